/* SPDX-License-Identifier: GPL-2.0 */
/* Which place served a sampled load, and the sums of that which each task keeps. */
#ifndef PFNL_DATA_SAMPLE_PLACE_H
#define PFNL_DATA_SAMPLE_PLACE_H

#include "data/snapshot.h"

/* Served by memory whose tier is not known. */
#define PLACE_SOME_MEMORY PLACES

enum place sample_place(const struct topology *topology, const struct sample *sample);

/* The memory that holds its page, whatever served it. */
enum place sample_home(const struct topology *topology, const struct sample *sample);

/*
 * Gives the samples their time, and adds each load from memory to its task. Call it once, when a
 * snapshot has both.
 */
void snapshot_tally_samples(struct snapshot *snapshot, const struct topology *topology);

#endif
