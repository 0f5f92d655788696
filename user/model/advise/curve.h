/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What DRAM would win, if it were filled with the densest regions. Regions are chosen by most of
 * the samples and scored by the others, since a choice looks too good to the samples that made it.
 */
#ifndef PFNL_MODEL_ADVISE_CURVE_H
#define PFNL_MODEL_ADVISE_CURVE_H

#include "model/advise/regions.h"

enum {
	CURVE_POINTS_MAX = 64
};

struct curve {
	size_t nr;
	uint64_t bytes[CURVE_POINTS_MAX]; /* rising; the last is all, which saves all */
	struct bill moved[CURVE_POINTS_MAX]; /* of so many bytes from the slow tier */
	struct bill best; /* of the bytes of either tier that would serve most loads */
	struct bill scored; /* the whole, of which those are parts */
};

/* Up to slow_bytes, which is not 0; with the best choice of dram_bytes. */
void curve_init(struct curve *curve, const struct costs *costs, uint64_t slow_bytes,
		double dram_bytes);

#endif
