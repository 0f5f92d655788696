/* SPDX-License-Identifier: GPL-2.0 */
/* Which processes belong to the application, and a log of those that join and end. */
#ifndef PF_WATCH_H
#define PF_WATCH_H

#include <linux/bitops.h>
#include <linux/kfifo.h>
#include <linux/sched.h>
#include <linux/spinlock.h>
#include <uapi/pathfinder.h>

struct pf_watch {
	/*
	 * A bit for each id in the initial namespace; reading needs no lock. It outlasts its
	 * process, which runs on for a moment after its end, and is cleared when the id is reused.
	 */
	unsigned long *processes;
	struct pid_namespace *namespace;	/* in which the log gives ids */

	/* Guards all below, and changes to the bits. Never taken in interrupt context. */
	raw_spinlock_t lock;
	DECLARE_KFIFO(log, struct pf_change, PF_CHANGES_KEPT);
	unsigned long relist_from;	/* after an overflow, the next id to tell of again */
};

int pf_watch_init(struct pf_watch *watch, struct pid_namespace *namespace);
void pf_watch_uninit(struct pf_watch *watch);
void pf_watch_add(struct pf_watch *watch, pid_t pid);

/* These two run in tracepoints, and so must not sleep. */
void pf_watch_fork(struct pf_watch *watch, const struct task_struct *parent,
		   struct task_struct *child);
void pf_watch_exit(struct pf_watch *watch, struct task_struct *task);

/* Takes the oldest change. False if there is none. May sleep. */
bool pf_watch_next(struct pf_watch *watch, struct pf_change *change);

static inline bool pf_watch_has(const struct pf_watch *watch, const struct task_struct *task)
{
	return test_bit(task->tgid, watch->processes);
}

#endif
