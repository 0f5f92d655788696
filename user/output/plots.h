/* SPDX-License-Identifier: GPL-2.0 */
/* Which figures are drawn over time, on which chart and curve. */
#ifndef PFNL_OUTPUT_PLOTS_H
#define PFNL_OUTPUT_PLOTS_H

#include "data/figure.h"

enum plot_flag {
	PLOT_SUMMED = 1, /* a curve is the sum of its figures in a span; else there is only one */
	PLOT_STACKED = 2, /* the curves are parts of a whole */
	PLOT_RATE = 4, /* counts, which grow with a span's length, are drawn per second */
	PLOT_HELD = 8, /* readings, such as of memory in use: each is drawn until the next */
	PLOT_CROWDED = 16, /* it has many curves, of which most are too small to matter */
	PLOT_TABLED = 32, /* only of the figures that the model puts in a table */
	PLOT_WINDOWS = 64, /* of the series that mater gives a column, in spans of any length */
	PLOT_BY_SUBJECT = 128, /* its curves are processes, or their totals */
};

/* Its strings are printable, and last only for the call. */
struct plotting {
	const char *chart, *curve;
	unsigned int flags;
	enum place place; /* that the curve stands for, or PLACE_NONE */
	size_t plot; /* its row in the table of plots; plots_count() if it has none */
};

typedef void plotting_visitor(const struct figure *figure, const struct plotting *plotting,
			      void *context);

/* A model that has no plots of its own gets a chart for each unit in each of its tables. */
void plots_visit(const struct figure *figure, plotting_visitor *visit, void *context);

size_t plots_count(void);

#endif
