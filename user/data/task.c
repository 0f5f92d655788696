// SPDX-License-Identifier: GPL-2.0
#include "data/task.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

int process_id_compare(struct process_id a, struct process_id b)
{
	return COMPARE(a.pid, b.pid) ?: COMPARE(a.born_ns, b.born_ns);
}

int task_compare_process(const struct task *a, const struct task *b)
{
	return process_id_compare(task_process(a), task_process(b)) ?: COMPARE(a->flags, b->flags);
}

int task_compare(const struct task *a, const struct task *b)
{
	return task_compare_process(a, b) ?: job_compare(&a->job, &b->job, BY_WHOLE_JOB);
}

struct task task_folded(const struct task *task)
{
	struct job job = task->job;

	if (task->flags & TASK_OTHER)
		job = (struct job){ .user = job.cgroup ? job.user : NULL };
	return (struct task){ .cpu = task->cpu,
			      .flags = TASK_OTHER | (task->flags & TASK_WATCHED),
			      .job = job,
			      .sampled = task->sampled };
}

bool sample_belongs_to(const struct sample *sample, const struct task *task)
{
	return sample->pid == task->pid &&
	       !(sample->flags & SAMPLE_WATCHED) == !(task->flags & TASK_WATCHED);
}
