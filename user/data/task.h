/* SPDX-License-Identifier: GPL-2.0 */
/* Which process something belongs to. */
#ifndef PFNL_DATA_TASK_H
#define PFNL_DATA_TASK_H

#include "data/job.h"
#include "data/samples/sampled_loads.h"
#include "data/samples/samples.h"

enum {
	TASK_NAME_MAX = 16
};

/* Linux reuses pids, so only a pid and a birth together name one process. */
struct process_id {
	int pid;
	uint64_t born_ns; /* on CLOCK_MONOTONIC */
};

/* Recordings store these as numbers. */
enum task_flag {
	TASK_WATCHED = 1, /* part of the application */
	TASK_OTHER = 2, /* many processes together, with no pid or name */
	TASK_IDLE = 4,
};

/* One process in one job on one CPU. Sums compare and fold it only by the calls below. */
struct task {
	uint64_t born_ns;
	int cpu, pid, parent;
	unsigned int flags;
	char name[TASK_NAME_MAX]; /* any bytes, ending in a NUL */
	struct job job;
	struct sampled_loads sampled; /* not stored, but tallied from the samples; sums add it up */
};

/* Orders by pid and then by birth; 0 if both are one process. */
int process_id_compare(struct process_id a, struct process_id b);

static inline struct process_id task_process(const struct task *task)
{
	return (struct process_id){ task->pid, task->born_ns };
}

/* Orders tasks by process; 0 if their counts belong in one process's row. */
int task_compare_process(const struct task *a, const struct task *b);

/* The same, and then by job; 0 if a sum may add up their counts on one CPU. */
int task_compare(const struct task *a, const struct task *b);

/*
 * The task that takes this one's counts when a sum has no room for it. A process goes into its
 * job's pool, that into its user's, and that into everyone's.
 */
struct task task_folded(const struct task *task);

/* A sample has no birth, so its mark is what tells the application from a stranger. */
bool sample_belongs_to(const struct sample *sample, const struct task *task);

#endif
