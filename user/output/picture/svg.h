/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A picture as an SVG that needs nothing else: it holds its title, its key and its colours.
 * The page shows the same text that a file gets.
 */
#ifndef PFNL_OUTPUT_PICTURE_SVG_H
#define PFNL_OUTPUT_PICTURE_SVG_H

#include "output/about.h"
#include "output/picture/flow.h"
#include "output/palette.h"
#include "output/picture/prospect.h"

/* At this width, text is legible on a phone and in one column of a paper. */
enum {
	SVG_WIDTH = 400,
	SVG_MARGIN = 6,
	SVG_LINE = 16
};

#define BAND_OPACITY 0.22 /* of a 95% range around a line */

/* All its text is printable. */
struct svg {
	enum model_id model;
	char *title;
	GString *text; /* the document, once it is ended */
	GPtrArray *notes; /* for the page to put below it, and for its description */
	GString *readings; /* of a chart over time: see report.js */
	bool folded; /* on the page, until it is asked for */

	int width;
	double x, y; /* where the next entry of the key goes; nothing is drawn below y */
};

/* The subtitle follows the run's name. */
struct svg *svg_new(enum model_id model, int width, const struct about *about, const char *title,
		    const char *subtitle);
struct svg *svg_end(struct svg *svg, unsigned int caveats);
void svg_free(void *data); /* a struct svg */

/* Escapes every argument. */
void svg_printf(struct svg *svg, const char *format, ...) PRINTF_LIKE(2, 3);

/* Cuts short a text that would be wider than the room. The anchor is "start", "middle" or "end". */
void svg_text(struct svg *svg, double x, double y, const char *anchor, double room,
	      const char *text);

struct area {
	double left, top, right, bottom;
};

/* The page shows the reading to one who points at it. It may be NULL. */
void svg_rect(struct svg *svg, struct area area, unsigned int colour, double opacity,
	      const char *reading);

/* Adds an entry to the key, below all that is drawn. The number may be NULL. */
void svg_key(struct svg *svg, unsigned int colour, double opacity, const char *name,
	     const char *number);

struct axis {
	double low, high, step;
	double from, to; /* where low and high are drawn */
};

/* Holds the range, and ends at round numbers. */
struct axis axis_new(double low, double high, double from, double to);

/* In seconds, from edge to edge. */
struct axis axis_of_time(uint64_t start_ns, uint64_t end_ns, double from, double to);

double axis_place(const struct axis *axis, double number); /* never beyond its ends */

/* The first goes below the plot, and moves svg->y past itself. With no unit, it is of time. */
void svg_x_axis(struct svg *svg, const struct axis *x, struct area plot, const char *unit,
		const char *label);
void svg_y_axis(struct svg *svg, const struct axis *y, struct area plot, const char *unit,
		const char *label);

/* What all of a run's charts over time share, so that they align. */
struct backdrop {
	const struct about *about;
	uint64_t start_ns, end_ns;
	struct slot *episodes;
	size_t nr_episodes;
};

struct svg *svg_chart(const struct chart *chart, const struct backdrop *backdrop);
struct svg *svg_flow(const struct flow *flow, const struct about *about);
struct svg *svg_bars(const struct bars *bars, const struct about *about);
struct svg *svg_savings(const struct prospect *prospect, const struct about *about);
struct svg *svg_heat(const struct prospect *prospect, const struct about *about);

#endif
