// SPDX-License-Identifier: GPL-2.0
#include "collect/members.h"

#include <netlink/attr.h>

#include "base/clock.h"

/* Longer than a sample waits in perf's ring, so that a process's last ones are still judged. */
#define TIDY_NS NS_PER_SECOND
#define LIVING UINT64_MAX

/* The latest member that has had a pid. */
struct member {
	int pid;
	uint64_t born_ns, ended_ns;
	bool expired; /* it had ended at the last tidying, and the next one forgets it */
};

struct members {
	GMutex lock; /* guards all below */
	struct module module; /* a socket of their own, as the session's is one thread's */
	GHashTable *by_pid;
	uint64_t known_ns; /* every change until then has been taken */
	uint64_t tidied_ns;
	bool more; /* the last reply was full */
	struct error failure; /* empty while the module answers */
};

struct members *members_new(void)
{
	struct members *members = xcalloc(1, sizeof(*members));

	g_mutex_init(&members->lock);
	members->by_pid = g_hash_table_new_full(g_int_hash, g_int_equal, NULL, free);
	return members;
}

void members_free(struct members *members)
{
	if (!members)
		return;
	module_disconnect(&members->module);
	g_hash_table_destroy(members->by_pid);
	g_mutex_clear(&members->lock);
	free(members);
}

int members_connect(struct members *members, struct error *err)
{
	return module_connect(&members->module, err);
}

void members_change(struct members *members, struct pf_change change)
{
	struct member *member = g_hash_table_lookup(members->by_pid, &change.pid);

	if (change.kind == PF_CHANGE_JOINED) {
		member = xcalloc(1, sizeof(*member));
		*member = (struct member){ change.pid, change.time_ns, .ended_ns = LIVING };
		g_hash_table_replace(members->by_pid, &member->pid, member);
	} else if (change.kind == PF_CHANGE_ENDED && member && member->ended_ns == LIVING) {
		member->ended_ns = change.time_ns;
	} else if (change.kind == PF_CHANGE_LOST) {
		g_hash_table_remove_all(members->by_pid);
	}
}

static void take_changes(struct nlattr **attributes, void *context)
{
	struct pf_change changes[PF_CHANGES_IN_REPLY];
	size_t bytes = (size_t)nla_memcpy(changes, attributes[PF_A_CHANGES], sizeof(changes));
	struct members *members = context;

	for (size_t i = 0; i < bytes / sizeof(*changes); i++)
		members_change(members, changes[i]);
	members->more = bytes == sizeof(changes);
}

/* With the lock held. */
static void catch_up(struct members *members)
{
	const struct module *module = &members->module;

	members->known_ns = module_clock_ns();
	for (members->more = module->socket; members->more && !*members->failure.text;)
		module_call(module, module_request(module, PF_CMD_GET_CHANGES, 0), take_changes,
			    members, &members->failure);
}

bool members_has(struct members *members, int pid, uint64_t time_ns)
{
	const struct member *member;
	bool has;

	g_mutex_lock(&members->lock);
	if (time_ns >= members->known_ns)
		catch_up(members);
	member = g_hash_table_lookup(members->by_pid, &pid);
	has = member && member->born_ns <= time_ns && time_ns < member->ended_ns;
	g_mutex_unlock(&members->lock);
	return has;
}

static int ascending(gconstpointer a, gconstpointer b)
{
	return *(const int *)a - *(const int *)b;
}

static void add_if_living(gpointer pid, gpointer member, gpointer pids)
{
	if (((const struct member *)member)->ended_ns == LIVING)
		g_array_append_vals(pids, pid, 1);
}

GArray *members_list(struct members *members)
{
	GArray *pids = g_array_new(false, false, sizeof(int));

	g_mutex_lock(&members->lock);
	catch_up(members);
	g_hash_table_foreach(members->by_pid, add_if_living, pids);
	g_mutex_unlock(&members->lock);
	g_array_sort(pids, ascending);
	return pids;
}

static gboolean expire(gpointer pid, gpointer value, gpointer unused)
{
	struct member *member = value;
	bool expired = member->expired;

	(void)pid;
	(void)unused;
	member->expired = member->ended_ns != LIVING;
	return expired;
}

int members_tidy(struct members *members, uint64_t now_ns, struct error *err)
{
	int ret;

	g_mutex_lock(&members->lock);
	catch_up(members);
	if (now_ns >= members->tidied_ns + TIDY_NS) {
		g_hash_table_foreach_remove(members->by_pid, expire, NULL);
		members->tidied_ns = now_ns;
	}
	ret = *members->failure.text ? fail(err, "%s", members->failure.text) : 0;
	g_mutex_unlock(&members->lock);
	return ret;
}
