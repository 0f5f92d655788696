/* SPDX-License-Identifier: GPL-2.0 */
/* Shared by the files that emit the advice for one process. */
#ifndef PFNL_MODEL_ADVISE_ADVICE_H
#define PFNL_MODEL_ADVISE_ADVICE_H

#include "model/advise/regions.h"

struct advice {
	const struct analysis *analysis;
	const struct subject *subject;
	struct figure figure; /* says whose it is */
	struct costs costs;
};

/* Shows a figure in a table, unless the process has no place in those. */
static inline void advice_show(const struct advice *advice, struct figure figure, struct cell cell,
			       enum metric metric, const char *unit, struct value value)
{
	cell.heading = advice->subject->label;
	figure.cell = advice->subject->minor ? (struct cell){ 0 } : cell;
	model_show(advice->analysis, &figure, metric, unit, value);
}

/* Emits all of it. Ends has the end of each snapshot, or is NULL for no map. */
void advice_give(const struct advice *advice, const struct snapshot *snapshot,
		 struct value slowdown, const GArray *ends);

/*
 * Emits the areas that cost most, and then every region; each the densest first. Sorts the regions.
 * Gives the areas that were listed, as an array of struct region.
 */
GArray *advice_list(const struct advice *advice, const GArray *areas, GArray *regions);

/* Emits the cost of those areas by address and time, and reorders them. */
void advice_map(const struct advice *advice, GArray *listed, const GArray *ends);

#endif
