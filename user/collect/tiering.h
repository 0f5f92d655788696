/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's account of page placement: promotions, demotions, and pages on each node. */
#ifndef PFNL_COLLECT_TIERING_H
#define PFNL_COLLECT_TIERING_H

#include <stdio.h>

#include "data/snapshot.h"

struct placement;

/* Call as counting begins. Also puts the kernel's tiering settings among the run's facts. */
struct placement *placement_start(struct run *run, struct error *err);

/* Watches a process before any snapshot has shown it. */
void placement_watch(struct placement *placement, int pid);

/* Learns the watched processes from a snapshot, and gives it what was read since the last. */
void placement_fill(struct placement *placement, struct snapshot *snapshot);

void placement_stop(struct placement *placement); /* takes NULL */

/* False if the kernel does not count both. */
bool vmstat_read(FILE *vmstat, uint64_t *promoted_pages, uint64_t *demoted_pages);

/* Appends a process's bytes on each node that holds any. */
void numa_maps_read(FILE *numa_maps, int pid, struct tiering *tiering);

#endif
