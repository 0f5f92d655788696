/* SPDX-License-Identifier: GPL-2.0 */
/* Statistics of a series of points. A missing point is NAN, and is skipped. */
#ifndef PFNL_MODEL_MATER_STATISTICS_H
#define PFNL_MODEL_MATER_STATISTICS_H

#include <stdbool.h>
#include <stddef.h>

struct summary {
	size_t nr; /* of points that are there; with none, the rest is NAN */
	double minimum, maximum, mean;
};

struct summary summarise(const float *points, size_t nr);

/* The number with this share of the others below it. Reorders them; none may be missing. */
float quantile(float *numbers, size_t nr, double share);

enum {
	CORRELATION_POINTS_MIN = 8
};

/*
 * Pearson's r of the points or, with a lag of 1, of their changes. NAN if either is
 * constant or they have too few points in common.
 */
double correlation(const float *a, const float *b, size_t nr, size_t lag);

/* Whether they lie on the same side of their medians, or on opposite ones, more often than by chance. */
bool mostly_agree(const float *a, const float *b, size_t nr, bool opposite);

#endif
