/* SPDX-License-Identifier: GPL-2.0 */
/* A pooled run keeps only the sums over each cluster's CPUs and CHAs, to last for weeks. */
#ifndef PFNL_DATA_POOLING_H
#define PFNL_DATA_POOLING_H

#include "data/component.h"
#include "data/snapshot.h"

#define FACT_POOLED "summed"
#define POOLED_REASON "the service keeps only the sums over each cluster's CPUs and CHAs"

bool run_is_pooled(const struct run *run);

/* Whether the run is pooled, and the range has only a part of some cluster. */
bool pooling_hides_cpus(const struct run *run, const struct range *cpus);
bool pooling_hides_chas(const struct run *run, const struct range *chas);

/*
 * What to show for one of the run's boxes: itself or, for a pooled CHA, all of its socket's.
 * False for those after the first.
 */
bool pooling_box_range(const struct run *run, const struct box *box, struct range *range);

/*
 * Makes the snapshot that is stored. A cluster's first CPU and first working CHA get its counts,
 * and processes that hardly ran are folded into their job. It spoils snapshot and scratch.
 */
void pooling_sum(struct snapshot *pooled, struct snapshot *scratch, struct snapshot *snapshot,
		 const struct run *run);

/* Shares a stored snapshot's counts out among each cluster's CHAs, as scaling expects them. */
void pooling_spread(struct snapshot *snapshot, const struct run *run);

#endif
