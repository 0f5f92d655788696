/* SPDX-License-Identifier: GPL-2.0 */
/* What a group's turns may have missed: how to correct a scaled count, and how far off it may be. */
#ifndef PFNL_DATA_RANGE_ESTIMATE_H
#define PFNL_DATA_RANGE_ESTIMATE_H

#include "data/range/scatter.h"
#include "data/value.h"

/* Of an event's count, summed over pools. It starts out all 0. */
struct estimate {
	double correction; /* to the count as scaled by its clock */
	struct noise noise; /* its weights are counts, at 95% */
	double above_squares; /* of what widens the range only upwards */
	bool unknown; /* nothing tells how far off some pool is */
};

/* Processes or boxes that are taken to count at one rate. */
struct pool_record {
	const struct layout *layout;
	enum unit unit;
	uint32_t id; /* the same only for the same counts */
	const uint64_t *words; /* their sum */
	double time; /* that the counts are scaled to */
	double glimpse; /* an event that ran for no longer than this is left out */
	const struct scatter *scatters; /* one for each group */
	double ipc; /* of the cycles that the scatters are from; 0 if they are not the pool's */
	bool logged; /* the scatters are from single turns */
	double uneven; /* the part by which looks are taken to differ, besides what the scatters show */
};

/* The event that most of the core's groups count, or NO_EVENT. */
int rotation_anchor(const struct rotation *core);

/* Adds to an estimate for each of the layout's events. */
void estimate_pool(struct estimate *estimates, const struct pool_record *pool);

/* Gives a scaled count its range. Raw was really counted, and guessed of it was never looked at. */
struct value estimate_range(const struct estimate *estimate, struct value count, double raw,
			    double guessed);

#endif
