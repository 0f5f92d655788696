/* SPDX-License-Identifier: GPL-2.0 */
/* Which figures are drawn over time, on which chart and line. */
#ifndef PFNL_OUTPUT_PLOTS_H
#define PFNL_OUTPUT_PLOTS_H

#include "data/figure.h"

/* Its strings are printable, and last only for the call. */
struct placing {
	const char *chart, *line;
	bool summed; /* with the line's other figures of this span; else it is the only one */
	bool stacked; /* the chart's lines are parts of a whole */
};

typedef void placing_visitor(const struct figure *figure, const struct placing *placing,
			     void *context);

/* A model that has no plots of its own gets a chart for each unit in each of its tables. */
void plots_place(const struct figure *figure, placing_visitor *visit, void *context);

#endif
