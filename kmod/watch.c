// SPDX-License-Identifier: GPL-2.0
#include <linux/ktime.h>
#include <linux/pid_namespace.h>
#include <linux/rcupdate.h>
#include <linux/sched/signal.h>
#include <linux/threads.h>
#include <linux/vmalloc.h>

#include "watch.h"

int pf_watch_init(struct pf_watch *watch, struct pid_namespace *namespace)
{
	watch->namespace = namespace;
	raw_spin_lock_init(&watch->lock);
	INIT_KFIFO(watch->log);
	watch->relist_from = PID_MAX_LIMIT;
	watch->processes = vzalloc(BITS_TO_LONGS(PID_MAX_LIMIT) * sizeof(long));
	return watch->processes ? 0 : -ENOMEM;
}

void pf_watch_uninit(struct pf_watch *watch)
{
	vfree(watch->processes);
}

static bool lives(const struct task_struct *task)
{
	return atomic_read(&task->signal->live);
}

/* A change that finds the log full is not needed: the living are told of again. */
static void tell(struct pf_watch *watch, enum pf_change_kind kind, struct task_struct *task)
{
	struct pf_change change = {
		.time_ns = kind == PF_CHANGE_JOINED ? task->start_time : ktime_get_ns(),
		.pid = task_tgid_nr_ns(task, watch->namespace),
		.kind = kind,
	};

	lockdep_assert_held(&watch->lock);
	if (kfifo_put(&watch->log, change))
		return;
	kfifo_reset(&watch->log);
	change = (struct pf_change) { .time_ns = ktime_get_ns(), .kind = PF_CHANGE_LOST };
	kfifo_put(&watch->log, change);
	watch->relist_from = 0;
}

/* pid is as the calling task sees it. */
void pf_watch_add(struct pf_watch *watch, pid_t pid)
{
	struct task_struct *task;

	rcu_read_lock();
	task = pid_task(find_vpid(pid), PIDTYPE_PID);
	if (task)
		task = pid_task(task_tgid(task), PIDTYPE_TGID);
	raw_spin_lock(&watch->lock);
	/* Setting the bit is a barrier: if the process still lives, its exit will see the bit. */
	if (task && !test_and_set_bit(task->tgid, watch->processes) && lives(task))
		tell(watch, PF_CHANGE_JOINED, task);
	raw_spin_unlock(&watch->lock);
	rcu_read_unlock();
}

/*
 * A stranger may get an id whose bit is still set. Until this clears it, relist() would take the
 * stranger for a member, so the id is reported as ended once more.
 */
void pf_watch_fork(struct pf_watch *watch, const struct task_struct *parent,
		   struct task_struct *child)
{
	bool watched = pf_watch_has(watch, parent);

	if (child->tgid == parent->tgid || (!watched && !pf_watch_has(watch, child)))
		return;
	raw_spin_lock(&watch->lock);
	assign_bit(child->tgid, watch->processes, watched);
	tell(watch, watched ? PF_CHANGE_JOINED : PF_CHANGE_ENDED, child);
	raw_spin_unlock(&watch->lock);
}

/* Runs for every thread. A process ends with its last, which need not be its first. */
void pf_watch_exit(struct pf_watch *watch, struct task_struct *task)
{
	if (lives(task) || !pf_watch_has(watch, task))
		return;
	raw_spin_lock(&watch->lock);
	tell(watch, PF_CHANGE_ENDED, task);
	raw_spin_unlock(&watch->lock);
}

/* Looks at one id, or passes over a word of clear bits, so that the lock is held only briefly. */
static void relist(struct pf_watch *watch)
{
	unsigned long end = round_up(watch->relist_from + 1, BITS_PER_LONG);
	unsigned long id = find_next_bit(watch->processes, end, watch->relist_from);
	struct task_struct *task;

	watch->relist_from = min(id + 1, end);
	if (id == end)
		return;
	rcu_read_lock();
	task = pid_task(find_pid_ns(id, &init_pid_ns), PIDTYPE_TGID);
	if (task && lives(task))
		tell(watch, PF_CHANGE_JOINED, task);
	rcu_read_unlock();
}

bool pf_watch_next(struct pf_watch *watch, struct pf_change *change)
{
	bool found, relisting;

	do {
		cond_resched();
		raw_spin_lock(&watch->lock);
		found = kfifo_get(&watch->log, change);
		relisting = !found && watch->relist_from < PID_MAX_LIMIT;
		if (relisting)
			relist(watch);
		raw_spin_unlock(&watch->lock);
	} while (relisting);
	return found;
}
