/* SPDX-License-Identifier: GPL-2.0 */
/* Takes a run's samples of loads and stores from Linux perf, and names their addresses. */
#ifndef PFNL_COLLECT_PEBS_H
#define PFNL_COLLECT_PEBS_H

#include "data/snapshot.h"

struct pebs;

/* Whether this machine will take these samples, so that a plan can leave them a turn. */
int pebs_check(const struct sampling *sampling, const struct run *run, struct error *err);

/*
 * Opens what run->sampling asks for, on the layout's CPUs. Gives NULL, which all that follow
 * take, if it asks for nothing or cannot be had; in the second case it then says why.
 */
struct pebs *pebs_open(struct run *run);

/* If the run has an application, only these and their later descendants are sampled. */
void pebs_watch(struct pebs *pebs, int pid);

/* Call just before counting begins, and with the time at which it did, on CLOCK_MONOTONIC. */
void pebs_start(struct pebs *pebs);
void pebs_set_origin(struct pebs *pebs, uint64_t began_ns);

/* Call when the descriptor is readable, and a few times a second to catch processes alive. */
int pebs_fd(const struct pebs *pebs); /* or -1 */
void pebs_drain(struct pebs *pebs, bool announced);

/* Samples travel with the core's counts: a snapshot that has none gets none. */
void pebs_fill(struct pebs *pebs, struct snapshot *snapshot);

/* A CPU's events die when it goes offline. Does nothing if it still is. */
void pebs_reopen(struct pebs *pebs, int cpu);

void pebs_stop(struct pebs *pebs);

/* The names that the samples point to go with it. */
void pebs_free(struct pebs *pebs);

#endif
