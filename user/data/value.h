/* SPDX-License-Identifier: GPL-2.0 */
/* A number with its status. Arithmetic never gives a result better than its worst input. */
#ifndef PFNL_DATA_VALUE_H
#define PFNL_DATA_VALUE_H

#include <stdbool.h>
#include <stddef.h>

#include "data/caveat.h"
#include "data/range/interval.h"

/* From best to worst. */
enum status {
	STATUS_MEASURED,
	STATUS_SCALED,
	STATUS_MODELLED,
	STATUS_UNAVAILABLE
};

/* Its strings are literals, or belong to the run. */
struct value {
	double number; /* finite; meaningless when unavailable */
	enum status status;
	unsigned int caveats; /* enum caveat: those of all its inputs */
	double coverage; /* the share of the time that its worst input was counted */
	const char *method; /* when modelled */
	const char *reason; /* when unavailable; print it with value_reason() */
	const char *event; /* the event that the reason is about, if any */
	unsigned int boxes, boxes_total; /* a sum covers boxes of boxes_total; else both 0 */
	bool ranged; /* it has a 95% range, from low to high */
	double low, high;
	struct noise noise; /* the sources that it may share; a weight of 1 is its whole error */
	const struct origin *origin; /* under --explain, how it was worked out; else NULL */
};

enum {
	REASON_MAX = 256
};

const char *status_name(enum status status);

struct value value_measured(double number);
struct value value_scaled(double number, double coverage); /* measured if coverage is 1 */
struct value value_unavailable(const char *reason);
struct value value_unavailable_event(const char *event, const char *reason);
struct value value_modelled(struct value value, const char *method);
struct value value_with_caveats(struct value value, unsigned int caveats);

/*
 * Arithmetic carries ranges. An input without one is exact if it was counted throughout; if it
 * was not, the result has no range either. A range that is given here shares no error with others.
 */
struct value value_with_range(struct value value, double low, double high);

/* Adds a further error, of which this range alone would tell. */
struct value value_widened(struct value value, double low, double high);

/* Cuts the range, but not the number, to what is possible. */
struct value value_range_cut(struct value value, double least, double most);

/* The range reaches further than a twentieth of the number, so a table should show it. */
bool value_range_matters(struct value value);

/* A count of samples, and the share of nr samples that some are. Neither need be whole. */
struct value value_sampled(double nr);
struct value value_sampled_share(double some, double nr);

/* For a sum over all places, which is the same whichever of them is called CXL. */
struct value value_of_any_place(struct value sum);

static inline bool value_known(struct value value)
{
	return value.status != STATUS_UNAVAILABLE;
}

/* For a sentence or a decision; 0 if unavailable. A figure needs the arithmetic below instead. */
static inline double value_number(struct value value)
{
	return value_known(value) ? value.number : 0;
}

/* The ends of its range, or its number if it has none. */
static inline double value_least(struct value value)
{
	return value_known(value) && value.ranged ? value.low : value_number(value);
}

static inline double value_most(struct value value)
{
	return value_known(value) && value.ranged ? value.high : value_number(value);
}

/* These four are false of a value that is unavailable. */
static inline bool value_above(struct value value, double limit)
{
	return value_known(value) && value.number > limit;
}

static inline bool value_reaches(struct value value, double limit)
{
	return value_known(value) && value.number >= limit;
}

static inline bool value_below(struct value value, double limit)
{
	return value_known(value) && value.number < limit;
}

static inline bool value_is_zero(struct value value)
{
	return value_known(value) && value.number == 0;
}

/* A statistic of a and b, which the arithmetic below cannot give, with their status and caveats. */
struct value value_from(double number, struct value a, struct value b);

struct value value_add(struct value a, struct value b);
struct value value_subtract(struct value a, struct value b);
struct value value_excess(struct value a, struct value b); /* a - b, but not below 0 */
struct value value_multiply(struct value a, struct value b);
struct value value_divide(struct value a, struct value b); /* unavailable if b is 0 */
struct value value_min(struct value a, struct value b);
struct value value_times(struct value a, double factor);
struct value value_or(struct value first, struct value second); /* the first that is known */

/* Counts from different turns may put a part above its whole. These hold it, and its range, in. */
struct value value_within(struct value part, struct value whole);
struct value value_share(struct value part, struct value whole);

/* For a product or a quotient of first. If that is 0 so is this, even if the rest is not known. */
struct value value_unless_zero(struct value first, struct value result);

const char *value_reason(const struct value *value, char text[REASON_MAX]);

#endif
