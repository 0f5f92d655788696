/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the season of a series: the number of points after which it repeats. */
#ifndef PFNL_MODEL_MATER_SEASON_H
#define PFNL_MODEL_MATER_SEASON_H

#include <stdbool.h>
#include <stddef.h>

/* The least-squares line through the points that are not NAN. */
struct line {
	double start, slope;
	double margin; /* half the slope's 95% range */
};

struct line line_fit(const float *points, size_t nr);

struct season {
	size_t points; /* after which it repeats best, from 2 to a third of them; or 0 */
	double period; /* in points too, but it need not be whole; points may hold several */
	bool slips; /* against points, so that no point tells of the one that many later */
};

struct season season_find(const float *points, size_t nr);

#endif
