/* SPDX-License-Identifier: GPL-2.0 */
/* What the repeats of an experiment say of its mean. Ranges are Student's, of 95%. */
#ifndef PFNL_MODEL_COMPARE_REPEATS_H
#define PFNL_MODEL_COMPARE_REPEATS_H

#include "data/value.h"

/* It starts out all 0. One repeat that is unavailable makes every result so. */
struct repeats {
	size_t nr;
	struct value sum;
	double squares; /* of the distances from the mean */
};

void repeats_add(struct repeats *repeats, struct value value);

struct value repeats_mean(const struct repeats *repeats);
struct value repeats_deviation(const struct repeats *repeats);

/* How far the mean's range reaches each way; 0 for a single run. */
double repeats_margin(const struct repeats *repeats);

/* The same for the logarithm of the ratio of two means, which are taken to vary alike. */
double repeats_ratio_margin(const struct repeats *a, const struct repeats *b);

#endif
