// SPDX-License-Identifier: GPL-2.0
#include <linux/ktime.h>
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>

#include "core.h"

/*
 * A task runs on for a moment after it has been reaped. It then has no ids,
 * and its leader may have been freed. Interrupts are off, which holds back RCU.
 */
static struct task_struct *live_leader(struct task_struct *task)
{
	return pid_alive(task) ? READ_ONCE(task->group_leader) : NULL;
}

static noinline void rename(struct pf_row *row, const struct task_struct *leader)
{
	memcpy(row->comm, leader->comm, PF_COMM_LEN);
	/* What follows the NUL may be left over from older names. */
	strscpy_pad(row->task.name, (const char *)row->comm, PF_COMM_LEN);
	row->named_ns = ktime_get_mono_fast_ns();
}

static struct pf_row *pool_of(struct pf_core *core, struct pf_job job, bool watched)
{
	u32 flags = PF_TASK_OTHER | (watched ? PF_TASK_WATCHED : 0);
	struct pf_row *row = pf_tasks_pool(&core->open, job, flags);

	if (!row)
		return pf_tasks_fixed(&core->open, watched ? PF_ROW_OTHER_WATCHED : PF_ROW_OTHER);
	if (!row->task.flags) {
		row->task.flags = flags;
		row->job = pf_job_hold(job);
	}
	return row;
}

static noinline struct pf_row *add_row(struct pf_core *core, struct task_struct *task,
				       struct task_struct *leader)
{
	bool watched = pf_watch_has(core->watch, task);
	struct pf_job job = pf_job_of(task, leader);
	struct pf_row *row;

	if (!leader)
		return pool_of(core, job, watched);
	row = pf_tasks_recall(&core->open, task->tgid, leader->start_time, job);
	if (row)
		return row;
	row = pf_tasks_add(&core->open, task->tgid, leader->start_time);
	if (!row)
		return pool_of(core, job, watched);

	row->job = pf_job_hold(job);
	rcu_read_lock();
	row->task.pid = task_tgid_nr_ns(task, core->namespace);
	row->task.parent = task_ppid_nr_ns(task, core->namespace);
	rcu_read_unlock();
	row->task.flags = watched ? PF_TASK_WATCHED : 0;
	rename(row, leader);
	return row;
}

static __always_inline struct pf_row *row_of(struct pf_core *core, struct task_struct *task)
{
	struct task_struct *leader;
	struct pf_row *row;

	if (!task->tgid)
		return pf_tasks_fixed(&core->open, PF_ROW_IDLE);
	leader = live_leader(task);
	row = pf_tasks_find(&core->open, task->tgid);
	if (likely(row && (!leader || row->task.born_ns == leader->start_time)))
		return row;
	return add_row(core, task, leader);
}

/*
 * A process can change its job or its name while it runs, or become watched. The new job gets the
 * whole turn: a launcher joins its cgroup and then works on, for long and with no switch.
 */
static __always_inline void refresh(struct pf_core *core, struct task_struct *task)
{
	struct task_struct *leader = thread_group_leader(task) ? task : live_leader(task);
	struct pf_row *row = core->row;
	const u64 *comm;

	if (!row->tgid || !leader)
		return;
	if (unlikely(!pf_job_equal(row->job, pf_job_of(task, leader))))
		core->row = add_row(core, task, live_leader(task));
	row = core->row;
	if (row->tgid <= 0)
		return;
	comm = (const u64 *)leader->comm;
	if (unlikely(comm[0] != row->comm[0] || comm[1] != row->comm[1]))
		rename(row, leader);
	if (pf_watch_has(core->watch, task) && pid_alive(task))
		row->task.flags |= PF_TASK_WATCHED;
}

static __always_inline void book(struct pf_core *core, struct task_struct *task)
{
	refresh(core, task);
	if (unlikely(core->row->turn != core->open_log->number))
		pf_turn_log_note(core->open_log, core->row, core->events);
	pf_events_book(core->events, core->row->counts);
}

static void end_turn(struct pf_core *core)
{
	if (!core->row)
		return;
	book(core, current);
	pf_turn_log_end_turn(core->open_log, core->events);
}

void pf_core_start(struct pf_core *core)
{
	pf_events_take_baseline(core->events);
	core->row = row_of(core, current);
}

void pf_core_stop(struct pf_core *core)
{
	end_turn(core);
	core->row = NULL;
}

/* Under the runqueue's lock: it must not allocate, or wake anything. */
void pf_core_switch(struct pf_core *core, struct task_struct *prev, struct task_struct *next)
{
	if (!core->row || prev->signal == next->signal)
		return;
	book(core, prev);
	core->row = row_of(core, next);
	pf_turns_wake(&core->turns);
}

void pf_core_change_turn(struct pf_core *core, unsigned int next)
{
	end_turn(core);
	pf_events_set_turn(core->events, next);
}

/* The closed table must be empty. A core that is not counting may be closed from any CPU. */
void pf_core_close_span(struct pf_core *core)
{
	end_turn(core);
	swap(core->open, core->closed);
	swap(core->open_log, core->closed_log);
	if (!core->row)
		return;
	core->row = row_of(core, current);
	pf_deck_begin_span(&core->turns.deck);
}
