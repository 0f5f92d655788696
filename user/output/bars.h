/* SPDX-License-Identifier: GPL-2.0 */
/* The chart of a comparison: for each group of runs, its slowdowns with their ranges. */
#ifndef PFNL_OUTPUT_BARS_H
#define PFNL_OUTPUT_BARS_H

#include "data/figure.h"

enum bar_kind {
	BAR_MEASURED,
	BAR_ESTIMATED,
	BAR_KINDS
};

struct bar {
	bool known, ranged;
	double number, low, high; /* with no range, all three are the same */
};

struct bar_group {
	char *name; /* printable */
	struct bar bars[BAR_KINDS];
	double *repeats; /* each run's own measured slowdown */
	size_t nr_repeats;
};

/* It starts out all 0. */
struct bars {
	char *title; /* printable; NULL if there is nothing to draw */
	unsigned int caveats;
	bool per_instruction;
	struct bar_group *groups;
	size_t nr_groups;
};

extern const char *const bar_kind_names[BAR_KINDS];

/* Ignores a figure that is not drawn so. */
void bars_add(struct bars *bars, const struct figure *figure);
const char *bars_basis(const struct bars *bars); /* the name of the axis */
void bars_free(struct bars *bars);

#endif
