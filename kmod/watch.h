/* SPDX-License-Identifier: GPL-2.0 */
/* Which processes belong to the application: a bit for each process id. Needs no lock. */
#ifndef PF_WATCH_H
#define PF_WATCH_H

#include <linux/bitops.h>
#include <linux/sched.h>

struct pf_watch {
	unsigned long *processes;	/* by id in the initial namespace */
};

int pf_watch_init(struct pf_watch *watch);
void pf_watch_uninit(struct pf_watch *watch);
void pf_watch_add(struct pf_watch *watch, pid_t pid);
void pf_watch_inherit(struct pf_watch *watch, const struct task_struct *parent,
		      const struct task_struct *child);

static inline bool pf_watch_has(const struct pf_watch *watch, const struct task_struct *task)
{
	return test_bit(task->tgid, watch->processes);
}

#endif
