/* SPDX-License-Identifier: GPL-2.0 */
/* A process and its job, as the module sends them. */
#ifndef PFNL_COLLECT_SENT_TASK_H
#define PFNL_COLLECT_SENT_TASK_H

#include <uapi/pathfinder.h>

#include "data/task.h"

struct task task_from_module(const struct pf_task *sent);

/* From the payload of a PF_A_JOB, into which the cgroup then points. False if it is unsound. */
bool job_from_module(struct job *job, const char *payload, size_t size);

#endif
