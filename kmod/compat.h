/* SPDX-License-Identifier: GPL-2.0 */
/* Every difference between kernels. The build writes features.h from probes.c. */
#ifndef PF_COMPAT_H
#define PF_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/irq_work.h>
#include <linux/sched.h>
#include <linux/sched/isolation.h>
#include <linux/timer.h>

#include "features.h"

#ifndef PF_HAVE_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

#ifndef PF_HAVE_TIMER_DELETE
#define timer_delete del_timer
#endif

#ifndef PF_HAVE_TIMER_DELETE_SYNC
#define timer_delete_sync del_timer_sync
#endif

#ifndef IRQ_WORK_INIT_HARD
#define IRQ_WORK_INIT_HARD(function) \
	((struct irq_work) { .node.u_flags = IRQ_WORK_HARD_IRQ, .func = (function) })
#endif

/* The context that holds a task's own events of the core PMU, or NULL. RCU keeps it. */
static inline struct perf_event_context *pf_perf_context_of(struct task_struct *task)
{
#ifdef PF_HAVE_PERF_CONTEXT_ARRAY
	return READ_ONCE(task->perf_event_ctxp[perf_hw_context]);
#else
	return READ_ONCE(task->perf_event_ctxp);
#endif
}

#ifndef PF_HAVE_HOUSEKEEPING_TYPES
#define HK_TYPE_DOMAIN HK_FLAG_DOMAIN
#define HK_TYPE_TICK HK_FLAG_TICK
#endif

#ifdef PF_HAVE_SWITCH_STATE
#define PF_SWITCH_TASKS struct task_struct *prev, struct task_struct *next, unsigned int state
#else
#define PF_SWITCH_TASKS struct task_struct *prev, struct task_struct *next
#endif

#if defined(PF_HAVE_MIGRATE_REASON_TYPE)
#define PF_MIGRATE_REST unsigned long split, enum migrate_mode mode, enum migrate_reason reason
#elif defined(PF_HAVE_MIGRATE_LARGE_SPLIT)
#define PF_MIGRATE_REST unsigned long split, enum migrate_mode mode, int reason
#else
#define PF_MIGRATE_REST enum migrate_mode mode, int reason
#endif

#ifdef PF_HAVE_EXIT_GROUP
#define PF_EXIT_TASK struct task_struct *task, bool group_dead
#else
#define PF_EXIT_TASK struct task_struct *task
#endif

#endif
