// SPDX-License-Identifier: GPL-2.0
#include "data/samples/sampled_loads.h"

/* A real processor leaves about 1% without an address. */
#define UNPLACED_SHARE_MAX 0.1

void sampled_loads_count(struct sampled_loads *loads, enum place place, double weight)
{
	if (place > PLACE_CXL) {
		loads->unplaced += weight;
		return;
	}
	loads->weights[place - PLACE_DRAM] += weight;
	loads->placed += weight;
	loads->squares += weight * weight;
	loads->from_cxl += place == PLACE_CXL;
}

void sampled_loads_add(struct sampled_loads *sum, const struct sampled_loads *loads)
{
	for (unsigned int memory = 0; memory < MEMORIES; memory++)
		sum->weights[memory] += loads->weights[memory];
	sum->placed += loads->placed;
	sum->squares += loads->squares;
	sum->unplaced += loads->unplaced;
	sum->from_cxl += loads->from_cxl;
}

double sampled_loads_size(const struct sampled_loads *loads)
{
	if (loads->unplaced >= UNPLACED_SHARE_MAX * loads->placed)
		return 0;
	return loads->placed * loads->placed / loads->squares;
}
