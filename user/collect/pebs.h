/* SPDX-License-Identifier: GPL-2.0 */
/* Takes a run's samples of loads and stores from Linux perf, and names their addresses. */
#ifndef PFNL_COLLECT_PEBS_H
#define PFNL_COLLECT_PEBS_H

#include "collect/members.h"
#include "collect/module.h"
#include "data/snapshot.h"

struct pebs;

/* Whether this machine will take the run's samples, so that a plan can leave them a turn. */
int pebs_check(const struct run *run, struct error *err);

/*
 * Opens what run->sampling asks for, on the layout's CPUs. With members, it names only their
 * samples. Gives NULL if nothing is asked for, or with a note if samples cannot be had. Every call
 * below takes NULL. The module's open session gives the sampler its turns; with no module, it runs
 * all the time.
 */
struct pebs *pebs_open(struct run *run, struct members *members, const struct module *module);

/* Call just before counting begins, and with the time at which it did, by module_clock_ns(). */
void pebs_start(struct pebs *pebs);
void pebs_set_origin(struct pebs *pebs, uint64_t began_ns);

/* Call a few times a second, to read processes' maps before they end; at once if fd is readable. */
int pebs_fd(const struct pebs *pebs); /* or -1 */
void pebs_drain(struct pebs *pebs, bool at_once);

/*
 * Whether a snapshot should wait: briefly for the number of its lost samples, or for its samples'
 * names until patience_ns after its end.
 */
bool pebs_awaits(struct pebs *pebs, const struct snapshot *snapshot, uint64_t patience_ns);

/* Only a snapshot that has core counts is given samples. */
void pebs_fill(struct pebs *pebs, struct snapshot *snapshot);

/* Opens a CPU's events again, as they end when it goes offline. Does nothing until it is back. */
void pebs_reopen(struct pebs *pebs, int cpu);

void pebs_stop(struct pebs *pebs);

/* Also frees the names that the samples point to. */
void pebs_free(struct pebs *pebs);

#endif
