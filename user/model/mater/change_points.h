/* SPDX-License-Identifier: GPL-2.0 */
/* Cuts series into windows within which their means hold still. */
#ifndef PFNL_MODEL_MATER_CHANGE_POINTS_H
#define PFNL_MODEL_MATER_CHANGE_POINTS_H

#include <stddef.h>

enum {
	WINDOW_MIN = 3
};

struct signal {
	const float *rates; /* NAN where missing */
	double negligible; /* above 0: changes among rates below this mean nothing */
};

/* The points from the one up to, but not including, the other. */
struct window {
	size_t from, to;
};

/* Window i lies between edges[i] and edges[i + 1], less the points that straddle a step there. */
struct change_points {
	size_t *edges;
	size_t nr_edges;
	struct window *windows;
	size_t *phases; /* for each window; those whose means are within 10% share one */
	size_t nr_phases;
};

/* The signals are cut together. There must be at least one point. */
struct change_points change_points_find(const struct signal *signals, size_t nr_signals,
					size_t nr_points);
void change_points_free(struct change_points *changes);

#endif
