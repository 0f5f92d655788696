// SPDX-License-Identifier: GPL-2.0
#include "collect/pages/migrations.h"

#include <netlink/attr.h>

#include "base/file.h"
#include "collect/module.h"
#include "collect/pages/page_counts.h"
#include "collect/sent_task.h"

#define CGROUPS "/sys/fs/cgroup"

enum {
	/* The cgroups' counts lag up to 2 s behind the machine's, so they are read again. */
	CGROUP_READINGS = 4
};

_Static_assert((int)MOVE_FAILED == (int)PF_CAUSES, "the causes are the module's");

struct migrations {
	struct module module; /* a socket of its own; none if the module has failed to answer */
	uint64_t read_ns;
	struct page_counts machine;
	struct cgroup_counts cgroups;
	unsigned int cgroup_readings_left;
	int64_t untraced; /* Linux's count of migrations, less the module's and those given out */

	/* Of one reading. */
	struct snapshot *snapshot;
	uint32_t left;
};

static struct page_counts read_machine(void)
{
	g_autofree char *text = file_read(NULL, "/proc/vmstat");

	return page_counts_parse(text);
}

static void take_mover(struct nlattr **attributes, void *context)
{
	struct migrations *migrations = context;
	const struct nlattr *job = attributes[PF_A_JOB];
	struct pf_mover sent = { 0 };
	struct mover mover;

	nla_memcpy(&sent, attributes[PF_A_MOVER], sizeof(sent));
	/* The rows that come meanwhile are for the next reading, or this one might never end. */
	migrations->left = MIN(migrations->left - 1, sent.left);
	if (!attributes[PF_A_MOVER] || !migrations->snapshot)
		return;
	mover = (struct mover){ task_from_module(&sent.task), { [MOVE_FAILED] = sent.failed } };
	if (job)
		job_from_module(&mover.task.job, nla_data(job), (size_t)nla_len(job));
	memcpy(mover.pages, sent.moved, sizeof(sent.moved));
	migrations->untraced -= (int64_t)mover_pages(&mover, 0, MOVE_FAILED);
	snapshot_add_mover(migrations->snapshot, &mover);
}

/* With no snapshot, throws them away. */
static void read_movers(struct migrations *migrations, struct snapshot *snapshot)
{
	struct module *module = &migrations->module;
	struct error ignored;

	migrations->snapshot = snapshot;
	for (migrations->left = PF_MOVERS_KEPT; migrations->left && module->socket;)
		if (module_call(module, module_request(module, PF_CMD_GET_MOVER, 0), take_mover,
				migrations, &ignored))
			module_disconnect(module);
}

struct migrations *migrations_start(uint64_t now_ns)
{
	struct migrations *migrations = xcalloc(1, sizeof(*migrations));
	struct error ignored;

	module_connect(&migrations->module, &ignored);
	read_movers(migrations, NULL);
	migrations->machine = read_machine();
	migrations->read_ns = now_ns;
	if (migrations->machine.promoted || migrations->machine.demoted)
		cgroup_counts_read(&migrations->cgroups, CGROUPS, NULL);
	return migrations;
}

/* Linux's count is read first here, and last at the start, so it exceeds the module's only truly. */
void migrations_fill(struct migrations *migrations, struct snapshot *snapshot, uint64_t now_ns)
{
	struct span span = { migrations->read_ns, now_ns, now_ns - migrations->read_ns };
	struct page_counts before = migrations->machine, now = read_machine();
	struct tiering *tiering = &snapshot->tiering;
	struct mover unknown = { .task.flags = TASK_OTHER };

	migrations->read_ns = now_ns;
	migrations->machine = now;
	migrations->untraced += now.migrated - before.migrated;
	read_movers(migrations, snapshot);
	if (migrations->module.socket)
		tiering->movers_span = span;
	/* Some moves pass no tracepoint, as those of huge pages by NUMA balancing in Linux 5.10. */
	if (migrations->module.socket && migrations->untraced > 0) {
		unknown.pages[MOVE_OTHER] = (uint64_t)migrations->untraced;
		migrations->untraced = 0;
		snapshot_add_mover(snapshot, &unknown);
	}

	/* The counts are sums over the nodes that are online, so they can fall. */
	if (!now.has_tiers || now.promoted < before.promoted || now.demoted < before.demoted)
		return;
	tiering->span = span;
	tiering->promoted_pages = (uint64_t)(now.promoted - before.promoted);
	tiering->demoted_pages = (uint64_t)(now.demoted - before.demoted);
	if (tiering->promoted_pages || tiering->demoted_pages)
		migrations->cgroup_readings_left = CGROUP_READINGS;
	if (migrations->cgroup_readings_left) {
		migrations->cgroup_readings_left--;
		cgroup_counts_read(&migrations->cgroups, CGROUPS, snapshot);
	}
}

void migrations_stop(struct migrations *migrations)
{
	module_disconnect(&migrations->module);
	cgroup_counts_free(&migrations->cgroups);
	free(migrations);
}
