/* SPDX-License-Identifier: GPL-2.0 */
/* A region is what is moved or left as one: an area, a hot page in it, or a gap between those. */
#ifndef PFNL_MODEL_ADVISE_REGIONS_H
#define PFNL_MODEL_ADVISE_REGIONS_H

#include "model/advise/costs.h"

struct region {
	uint64_t start, end;
	const struct area *area;
	struct bill bill; /* that its samples lead one to expect */
	double slow_bytes;
	double cost_density, load_density; /* for each slow byte, and for each byte */
};

/* Gives an array of struct region, in the areas' order. */
GArray *regions_of(const struct costs *costs, const GArray *areas);

struct region region_of_area(const struct costs *costs, const struct area *area);

/* For sorting regions, the densest first. */
int by_cost_density(const void *left, const void *right);
int by_load_density(const void *left, const void *right);

#endif
