// SPDX-License-Identifier: GPL-2.0
#include "collect/attachment.h"

#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/memory.h"
#include "collect/session.h"

/* Each round catches the children that were born during the round before. */
enum {
	SCAN_ROUNDS_MAX = 4
};

static bool still_runs(const struct proc *member)
{
	struct proc now;

	return proc_read(&now, member->pid) && now.started == member->started;
}

static void add_member(struct procs *members, const struct proc *proc)
{
	size_t at = members->nr;

	(void)APPEND(members->list, members->nr);
	for (; at && members->list[at - 1].pid > proc->pid; at--)
		members->list[at] = members->list[at - 1];
	members->list[at] = *proc;
}

static void drop_ended(struct attachment *attachment)
{
	struct procs *members = &attachment->members;
	size_t kept = 0;

	for (size_t i = 0; i < members->nr; i++)
		if (still_runs(&members->list[i]))
			members->list[kept++] = members->list[i];
	members->nr = kept;
	attachment->prune_at = 2 * kept + 64;
}

/* Gives how many were new, or -1. */
static int watch_chosen(struct attachment *attachment, const struct module *module,
			const struct procs *procs, struct error *err)
{
	int *pids = xcalloc(procs->nr, sizeof(*pids));
	size_t nr = 0;
	int ret;

	for (const struct proc *proc = procs->list; proc < procs->list + procs->nr; proc++) {
		if (proc->chosen && !procs_find(&attachment->members, proc->pid)) {
			add_member(&attachment->members, proc);
			pids[nr++] = proc->pid;
		}
	}
	ret = session_watch(module, pids, nr, err);
	free(pids);
	return ret ? -1 : (int)nr;
}

int attachment_begin(struct attachment *attachment, const struct module *module,
		     const struct procs *chosen, struct error *err)
{
	int added;

	*attachment =
		(struct attachment){ .members.list = xcalloc(1, sizeof(struct proc)), .fd = -1 };
	added = watch_chosen(attachment, module, chosen, err);
	for (int round = 0; added > 0 && round < SCAN_ROUNDS_MAX; round++) {
		struct procs procs;

		procs_scan(&procs);
		for (size_t i = 0; i < procs.nr; i++)
			procs.list[i].chosen = procs_find(&attachment->members, procs.list[i].pid);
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

void attachment_learn(struct attachment *attachment, const struct snapshot *snapshot)
{
	for (const struct task *task = snapshot->tasks; task < snapshot->tasks + snapshot->nr_tasks;
	     task++) {
		struct proc proc;

		if (task->flags & TASK_WATCHED && task->pid > 0 &&
		    !procs_find(&attachment->members, task->pid) && proc_read(&proc, task->pid))
			add_member(&attachment->members, &proc);
	}
	if (attachment->members.nr > attachment->prune_at)
		drop_ended(attachment);
}

bool attachment_follow(struct attachment *attachment)
{
	for (;;) {
		if (attachment->fd >= 0)
			close(attachment->fd);
		attachment->fd = -1;
		drop_ended(attachment);
		if (!attachment->members.nr)
			return false;
		attachment->fd = (int)syscall(SYS_pidfd_open, attachment->members.list[0].pid, 0);
		/* Until it was opened, the pid could have passed to another process. */
		if (still_runs(&attachment->members.list[0]))
			return true;
	}
}

void attachment_free(struct attachment *attachment)
{
	if (attachment->members.list && attachment->fd >= 0)
		close(attachment->fd);
	free(attachment->members.list);
}
