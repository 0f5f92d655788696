// SPDX-License-Identifier: GPL-2.0
#include "collect/sent_task.h"

#include <string.h>
#include <sys/param.h>

#include "collect/proc.h"

struct task task_from_module(const struct pf_task *sent)
{
	struct task task = {
		.born_ns = sent->born_ns,
		.cpu = (int)sent->cpu,
		.pid = sent->pid,
		.parent = sent->parent,
		.flags = (sent->flags & PF_TASK_WATCHED ? TASK_WATCHED : 0) |
			 (sent->flags & PF_TASK_OTHER ? TASK_OTHER : 0) |
			 (sent->flags & PF_TASK_IDLE ? TASK_IDLE : 0),
	};

	memcpy(task.name, sent->name, strnlen(sent->name, sizeof(task.name) - 1));
	return task;
}

bool job_from_module(struct job *job, const char *payload, size_t size)
{
	uint32_t uid;
	const char *path = payload + sizeof(uid);

	if (size < sizeof(uid) || !memchr(path, '\0', MIN(size - sizeof(uid), JOB_TEXT_MAX)))
		return false;
	memcpy(&uid, payload, sizeof(uid));
	*job = (struct job){ *path ? path : NULL, user_name(uid) };
	return true;
}
