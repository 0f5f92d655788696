/* SPDX-License-Identifier: GPL-2.0 */
/* Gives snapshots and their sums the scatter of their busiest processes. */
#ifndef PFNL_DATA_RANGE_TURNS_H
#define PFNL_DATA_RANGE_TURNS_H

#include "data/snapshot.h"

enum {
	SCATTERS_IN_SNAPSHOT = 16,
	SCATTERS_IN_SUM = 128
};

/* What one task counted during one turn of a group. */
struct turn {
	size_t task, group;
	uint64_t cycles, instructions; /* on the pinned counters */
	uint64_t words[1 + GROUP_SIZE_MAX];
};

/* For a snapshot that has all its tasks. Each CPU's turns are in order, but need not be all. */
void snapshot_digest_turns(struct snapshot *snapshot, const struct run *run,
			   const struct turn *turns, size_t nr);

void scatters_add_snapshot(struct scatters *sum, const struct snapshot *snapshot,
			   const struct run *run);

#endif
