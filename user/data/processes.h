/* SPDX-License-Identifier: GPL-2.0 */
/* A snapshot's tasks, summed over CPUs into processes. */
#ifndef PFNL_DATA_PROCESSES_H
#define PFNL_DATA_PROCESSES_H

#include "data/selection.h"
#include "data/snapshot.h"

struct process {
	struct task task; /* its cpu means nothing */
	uint64_t *words;
};

struct processes {
	struct process *list; /* the watched ones first; each kind from the busiest down */
	size_t nr, nr_watched;
	struct span span;
	const char *missing; /* why there are no core counts for these CPUs, or NULL */
	uint64_t *words;
	const struct snapshot *snapshot; /* that they are of */
};

void processes_sum(struct processes *processes, const struct snapshot *snapshot,
		   const struct run *run, const struct range *cpus);

/* The same, but a process or pool has an entry for each job that it ran in. */
void processes_sum_by(struct processes *processes, const struct snapshot *snapshot,
		      const struct run *run, const struct range *cpus, enum by_job by);

/* The same, for whichever CPUs were counted. */
void processes_sum_counted(struct processes *processes, const struct snapshot *snapshot,
			   const struct run *run);

double processes_cycles(const struct processes *processes, size_t first, size_t nr);

void processes_free(struct processes *processes);

#endif
