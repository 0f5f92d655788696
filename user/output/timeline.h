/* SPDX-License-Identifier: GPL-2.0 */
/* One run's figures over time, for charts, in bounded memory however long the run is. */
#ifndef PFNL_OUTPUT_TIMELINE_H
#define PFNL_OUTPUT_TIMELINE_H

#include <glib.h>

#include "output/bars.h"
#include "output/plots.h"

enum {
	CHARTS_MAX = 24, /* of one model */
	CURVES_MAX = 8,
	SLOTS_MAX = 512
};

/* From best to worst; a partial number lacks some of its terms or boxes. */
enum quality {
	ABSENT,
	MEASURED,
	SCALED,
	MODELLED,
	PARTIAL,
	UNAVAILABLE
};

struct point {
	float number; /* the mean over the seconds in which it was known */
	float low, high; /* its 95% range; with none, the number */
	float seconds;
	enum quality quality;
};

struct curve {
	char *name;
	enum place place; /* whose colour it has, or PLACE_NONE */
	unsigned int colour; /* see palette_paint() */
	bool has_total;
	double total; /* the figure that a table has for the whole run */
	char *reason; /* why it was first unavailable, or NULL */
	struct point *points; /* one for each slot */
	double area, seconds; /* number x seconds, and seconds, over the whole run */
	struct value pending; /* of the span that is still arriving */
	enum quality pending_quality;
	unsigned int pending_terms, most_terms; /* that are known */
};

/* One span or, on a long run, several. */
struct slot {
	uint64_t start_ns, end_ns;
	unsigned int spans;
	bool gapped;
};

struct chart {
	enum model_id model;
	char *title, *unit;
	unsigned int caveats; /* of all its numbers */
	unsigned int flags; /* a bit for each enum plot_flag */
	bool curves_left_out;
	struct curve *curves;
	struct slot *slots;
	size_t nr_curves, nr_slots;
	unsigned int stride; /* the spans in a full slot */

	uint64_t start_ns, end_ns; /* of the span that is still arriving */
	GHashTable *terms; /* already summed in that span; two ranges may name the same box */
};

struct timeline {
	struct chart *charts;
	size_t nr_charts;
	unsigned int charts_left_out; /* a bit for each model that had too many */
	struct bars bars; /* a comparison has these instead */
};

/* A figure that goes back in time is not drawn: it is the run's total, after its series. */
void timeline_add(struct timeline *timeline, const struct figure *figure);

/* Leaves each chart its largest curves. A chart of nothing but zeros has none. */
void timeline_finish(struct timeline *timeline);

/* Whether the model ran on a span that had ended by then. */
bool timeline_has_before(const struct timeline *timeline, enum model_id model, uint64_t ns);

void timeline_free(struct timeline *timeline);

struct curve *chart_curve(const struct chart *chart, const char *name); /* or NULL */

/* The quality of two numbers together. */
enum quality quality_combine(enum quality a, enum quality b);

static inline bool point_known(const struct point *point)
{
	return point->quality != ABSENT && point->quality != UNAVAILABLE;
}

#endif
