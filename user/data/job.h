/* SPDX-License-Identifier: GPL-2.0 */
/* The cgroup and the user that work is done for. */
#ifndef PFNL_DATA_JOB_H
#define PFNL_DATA_JOB_H

#include <glib.h>
#include <stdbool.h>

/* How a run's application begins if it is all that runs in some cgroups. */
#define APPLICATION_CGROUP "cgroup:"

enum {
	JOB_TEXT_MAX = 1024,
	JOB_LABEL_MAX = 65
};

/* Each is any bytes, or NULL if it is not known. The snapshot that holds the job owns them. */
struct job {
	const char *cgroup; /* as in /proc/PID/cgroup */
	const char *user; /* the name on the machine that recorded, or else the number */
};

/* What tells jobs apart. With BY_NO_JOB, nothing does. */
enum by_job {
	BY_NO_JOB,
	BY_CGROUP,
	BY_USER,
	BY_WHOLE_JOB = BY_CGROUP | BY_USER
};

/* Which of its texts a job has. */
static inline enum by_job job_kind(const struct job *job)
{
	return (job->cgroup ? BY_CGROUP : 0) | (job->user ? BY_USER : 0);
}

int job_compare(const struct job *a, const struct job *b, enum by_job by);

/* The job's cgroup or else its user. What is not known is "(other)". */
const char *job_text(const struct job *job, enum by_job by);

/* A number for that text, which lasts. */
GQuark job_key(const struct job *job, enum by_job by);

/* The job that has only that cgroup or user. Its text lasts too. */
struct job job_of_key(GQuark key, enum by_job by);

/* Whether a cgroup is this one or lies below it. */
bool cgroup_is_within(const char *cgroup, const char *ancestor);

/* What people call the job's cgroup, such as "slurm 812"; without one, its user. */
const char *job_label(const struct job *job, char label[JOB_LABEL_MAX]);

#endif
