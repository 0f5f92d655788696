// SPDX-License-Identifier: GPL-2.0
#include <linux/nsproxy.h>
#include <net/netlink.h>
#include <uapi/pathfinder.h>

#include "job.h"

#ifdef CONFIG_CGROUPS
struct pf_job pf_job_hold(struct pf_job job)
{
	/* This fails only if the task has just left a cgroup, and that has just been removed. */
	if (job.cgroup && !cgroup_tryget(job.cgroup))
		job.cgroup = NULL;
	return job;
}

void pf_job_drop(struct pf_job job)
{
	if (job.cgroup)
		cgroup_put(job.cgroup);
}

struct pf_job pf_job_hold_root(void)
{
	struct cgroup *root = current->nsproxy->cgroup_ns->root_cset->dfl_cgrp;

	return pf_job_hold((struct pf_job) { .cgroup = root });
}

/* cgroup_path_ns() would wait for cgroup_mutex, and so hold up snapshots. */
static void write_path(struct pf_job job, struct pf_job root, char *path)
{
	struct cgroup *cgroup;
	int length;

	for (cgroup = job.cgroup; cgroup; cgroup = cgroup_parent(cgroup)) {
		/* A path takes time with the square of its depth, which any user may choose. */
		if (cgroup->level > PF_CGROUP_LEVELS_MAX)
			continue;
		length = kernfs_path_from_node(cgroup->kn, root.cgroup->kn, path, PF_CGROUP_MAX);
		/* Some kernels give the length that fitted, so a full buffer may be a cut one. */
		if (length > 0 && length < PF_CGROUP_MAX - 1)
			return;
	}
	*path = '\0';
}
#else
struct pf_job pf_job_hold(struct pf_job job)
{
	return job;
}

void pf_job_drop(struct pf_job job)
{
}

struct pf_job pf_job_hold_root(void)
{
	return (struct pf_job) { 0 };
}

static void write_path(struct pf_job job, struct pf_job root, char *path)
{
	*path = '\0';
}
#endif

void pf_job_put(struct sk_buff *message, struct pf_job job, struct pf_job root)
{
	struct {
		u32 uid;
		char path[PF_CGROUP_MAX];
	} sent;

	sent.uid = from_kuid_munged(&init_user_ns, job.uid);
	write_path(job, root, sent.path);
	__nla_put(message, PF_A_JOB, sizeof(sent.uid) + strlen(sent.path) + 1, &sent);
}
