/* SPDX-License-Identifier: GPL-2.0 */
/* A process's job: its cgroup in the unified hierarchy, and its real user. */
#ifndef PF_JOB_H
#define PF_JOB_H

#include <linux/cgroup.h>
#include <linux/cred.h>
#include <linux/sched.h>

struct sk_buff;

struct pf_job {
	struct cgroup *cgroup;	/* NULL if it is not known */
	kuid_t uid;
};

/*
 * The leader stands for its process, unless it is NULL or has ended: Linux moves no ended thread.
 * Preemption must be off, which holds back RCU. The result holds no reference.
 */
static inline struct pf_job pf_job_of(const struct task_struct *task,
				      const struct task_struct *leader)
{
	if (leader && !(leader->flags & PF_EXITING))
		task = leader;
	return (struct pf_job) {
#ifdef CONFIG_CGROUPS
		.cgroup = rcu_dereference_sched(task->cgroups)->dfl_cgrp,
#endif
		.uid = rcu_dereference_sched(task->real_cred)->uid,
	};
}

static inline bool pf_job_equal(struct pf_job a, struct pf_job b)
{
	return a.cgroup == b.cgroup && uid_eq(a.uid, b.uid);
}

/* A held cgroup keeps its name, even once it is removed. Holding is safe in any context. */
struct pf_job pf_job_hold(struct pf_job job);
void pf_job_drop(struct pf_job job);

/* A held job whose cgroup is the root of the calling task's cgroup namespace. */
struct pf_job pf_job_hold_root(void);

#define PF_JOB_BYTES_MAX (sizeof(u32) + PF_CGROUP_MAX)

/* Adds a PF_A_JOB, with the cgroup as seen from root. The message must have room for it. */
void pf_job_put(struct sk_buff *message, struct pf_job job, struct pf_job root);

#endif
