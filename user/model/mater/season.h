/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the season of a series: the number of points after which it repeats. */
#ifndef PFNL_MODEL_MATER_SEASON_H
#define PFNL_MODEL_MATER_SEASON_H

#include <stddef.h>

/* The least-squares line through the points that are not NAN. */
struct line {
	double start, slope;
	double margin; /* half the slope's 95% range */
};

struct line line_fit(const float *points, size_t nr);

/* In points, from 2 to a third of them; or 0 if it does not repeat. */
size_t season_length(const float *points, size_t nr);

#endif
