/* SPDX-License-Identifier: GPL-2.0 */
/* The sampled loads that memory served, as a few sums that outlive the samples. */
#ifndef PFNL_DATA_SAMPLED_LOADS_H
#define PFNL_DATA_SAMPLED_LOADS_H

#include "data/place.h"

/* As an index, a memory is its place less PLACE_DRAM. */
enum {
	MEMORY_CXL = PLACE_CXL - PLACE_DRAM,
	MEMORIES
};

struct sampled_loads {
	double weights[MEMORIES];
	double placed, squares; /* the sums of those samples' weights, and of their squares */
	double unplaced; /* the weight of the samples that none of those memories is known for */
	double from_cxl; /* samples */
};

void sampled_loads_count(struct sampled_loads *loads, enum place place, double weight);
void sampled_loads_add(struct sampled_loads *sum, const struct sampled_loads *loads);

/* How many samples of equal weight would tell as much; 0 if too many could not be placed. */
double sampled_loads_size(const struct sampled_loads *loads);

#endif
