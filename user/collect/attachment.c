// SPDX-License-Identifier: GPL-2.0
#include "collect/attachment.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "base/memory.h"
#include "collect/session.h"

/* Each round catches the children that were born during the round before. */
enum {
	SCAN_ROUNDS_MAX = 4
};

/* Gives how many were new, or -1. */
static int watch_chosen(struct attachment *attachment, const struct module *module,
			const struct procs *procs, struct error *err)
{
	int *pids = xcalloc(procs->nr, sizeof(*pids));
	uint64_t now_ns = module_clock_ns();
	size_t nr = 0;
	int ret;

	for (const struct proc *proc = procs->list; proc < procs->list + procs->nr; proc++)
		if (proc->chosen && !members_has(attachment->members, proc->pid, now_ns))
			pids[nr++] = proc->pid;
	ret = session_watch(module, pids, nr, err);
	free(pids);
	return ret ? -1 : (int)nr;
}

int attachment_begin(struct attachment *attachment, struct members *members,
		     const struct module *module, const struct procs *chosen, struct error *err)
{
	int added;

	*attachment = (struct attachment){ members, .fd = -1 };
	added = watch_chosen(attachment, module, chosen, err);
	for (int round = 0; added > 0 && round < SCAN_ROUNDS_MAX; round++) {
		struct procs procs;
		uint64_t now_ns;

		procs_scan(&procs);
		now_ns = module_clock_ns();
		for (size_t i = 0; i < procs.nr; i++)
			procs.list[i].chosen = members_has(members, procs.list[i].pid, now_ns);
		procs_choose_descendants(&procs);
		added = watch_chosen(attachment, module, &procs, err);
		free(procs.list);
	}
	if (added < 0)
		return -1;
	if (!attachment_follow(attachment))
		return fail(err,
			    "the processes ended before counting could begin; launch the program "
			    "with --app instead");
	return 0;
}

bool attachment_follow(struct attachment *attachment)
{
	for (;;) {
		g_autoptr(GArray) pids = members_list(attachment->members);

		attachment_close(attachment);
		if (!pids->len)
			return false;
		attachment->fd = (int)syscall(SYS_pidfd_open, g_array_index(pids, int, 0), 0);
		/* Checked after opening, as until then the pid could pass to another process. */
		if (members_has(attachment->members, g_array_index(pids, int, 0),
				module_clock_ns()))
			return true;
	}
}

void attachment_close(struct attachment *attachment)
{
	if (attachment->members && attachment->fd >= 0)
		close(attachment->fd);
	attachment->fd = -1;
}
