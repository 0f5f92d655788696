// SPDX-License-Identifier: GPL-2.0
#include "data/value.h"

#include <math.h>
#include <stdio.h>

#include "data/origin.h"

#define RANGE_MATTERS_FROM 0.05
/* The part of an input's range over which its effect on a result is taken. */
#define SLOPE_STEP 0.125

typedef double operation(double a, double b);

const char *status_name(enum status status)
{
	static const char *const names[] = { "measured", "scaled", "modelled", "unavailable" };

	return names[status];
}

struct value value_measured(double number)
{
	return value_scaled(number, 1);
}

struct value value_scaled(double number, double coverage)
{
	if (!isfinite(number))
		return value_unavailable("the result is not a finite number");
	return (struct value){
		.number = number,
		.status = coverage < 1 ? STATUS_SCALED : STATUS_MEASURED,
		.coverage = fmin(coverage, 1),
	};
}

struct value value_unavailable(const char *reason)
{
	return (struct value){ .status = STATUS_UNAVAILABLE, .reason = reason };
}

struct value value_unavailable_event(const char *event, const char *reason)
{
	return (struct value){ .status = STATUS_UNAVAILABLE, .reason = reason, .event = event };
}

struct value value_modelled(struct value value, const char *method)
{
	if (value_known(value)) {
		value.status = STATUS_MODELLED;
		value.method = method;
	}
	return value;
}

struct value value_with_caveats(struct value value, unsigned int caveats)
{
	if (value_known(value))
		value.caveats |= caveats;
	return value;
}

struct value value_with_range(struct value value, double low, double high)
{
	value.ranged = value_known(value) && isfinite(low) && isfinite(high);
	value.low = low;
	value.high = high;
	value.noise = (struct noise){ 0 };
	return value;
}

/* How far the range reaches: downwards for a direction under 0, and less far for one within 1. */
static double reach(const struct value *value, double direction)
{
	if (!value->ranged)
		return 0;
	return direction *
	       (direction < 0 ? value->number - value->low : value->high - value->number);
}

struct value value_widened(struct value value, double low, double high)
{
	return value_with_range(value, value.number - hypot(reach(&value, -1), value.number - low),
				value.number + hypot(reach(&value, 1), high - value.number));
}

struct value value_range_cut(struct value value, double least, double most)
{
	value.low = fmin(fmax(value.low, least), value.number);
	value.high = fmax(fmin(value.high, most), value.number);
	return value;
}

bool value_range_matters(struct value value)
{
	return fmax(-reach(&value, -1), reach(&value, 1)) > RANGE_MATTERS_FROM * fabs(value.number);
}

struct value value_sampled(double nr)
{
	double low, high;

	poisson_range(nr, &low, &high);
	return value_with_range(value_measured(nr), low, high);
}

/* Wilson's range, which is not empty for a share of 0 or 1. */
struct value value_sampled_share(double some, double nr)
{
	struct value share = value_divide(value_measured(some), value_measured(nr));
	double more = NORMAL_95 * NORMAL_95, middle = (some + more / 2) / (nr + more);
	double margin = NORMAL_95 * sqrt(some * (1 - share.number) + more / 4) / (nr + more);

	return value_range_cut(value_with_range(share, middle - margin, middle + margin), 0, 1);
}

struct value value_of_any_place(struct value sum)
{
	sum.caveats &= ~(CAVEAT_STAND_IN | CAVEAT_CXL_AS_DRAM | CAVEAT_CXL_MAY_BE_REMOTE |
			 CAVEAT_FAR_CXL_LEFT_OUT);
	return sum;
}

/* Widens the result's range to hold what comes of these two errors, and of their opposites. */
static void try_errors(struct value *result, operation *compute, const struct value *a, double of_a,
		       const struct value *b, double of_b)
{
	for (int sign = -1; sign <= 1; sign += 2) {
		double number = compute(a->number + reach(a, sign * of_a),
					b->number + reach(b, sign * of_b));

		result->low = number < result->low ? number : result->low;
		result->high = number > result->high ? number : result->high;
	}
}

/*
 * The errors that two inputs may have together fill an ellipse. A result's extremes lie where that
 * is steepest for it or, if it has a bend as min() does, at the extremes of an input.
 */
static void carry_range(struct value *result, operation *compute, const struct value *a,
			const struct value *b)
{
	double by_a = (compute(a->number + reach(a, SLOPE_STEP), b->number) -
		       compute(a->number + reach(a, -SLOPE_STEP), b->number)) /
		      SLOPE_STEP;
	double by_b = (compute(a->number, b->number + reach(b, SLOPE_STEP)) -
		       compute(a->number, b->number + reach(b, -SLOPE_STEP))) /
		      SLOPE_STEP;
	double together = fmax(fmin(noise_covariance(&a->noise, &b->noise), 1), -1);
	double width = sqrt(fmax(by_a * by_a + by_b * by_b + 2 * together * by_a * by_b, 0));

	result->low = result->high = result->number;
	try_errors(result, compute, a, 1, b, together);
	try_errors(result, compute, a, together, b, 1);
	if (width > 0)
		try_errors(result, compute, a, (by_a + together * by_b) / width, b,
			   (by_b + together * by_a) / width);
	result->ranged = isfinite(result->high - result->low);
	width = fmax(width, result->high - result->low);
	if (result->ranged && width > 0)
		result->noise = noise_blend(&a->noise, by_a / width, &b->noise, by_b / width);
}

static bool error_is_known(const struct value *value)
{
	return value->ranged || value->coverage >= 1;
}

/* Without a function to compute it by, the number gets no range. */
static struct value operate(const char *operator, double number, operation *compute,
			    const struct value *a, const struct value *b)
{
	struct value worst = b->status > a->status ? *b : *a;
	const struct value *sparser = a;

	if (!value_known(worst))
		return worst;
	if (!isfinite(number))
		return value_measured(number);
	if (!a->boxes_total || b->boxes_total - b->boxes > a->boxes_total - a->boxes)
		sparser = b;
	worst.number = number;
	worst.ranged = false;
	worst.noise = (struct noise){ 0 };
	worst.caveats = a->caveats | b->caveats;
	worst.coverage = fmin(a->coverage, b->coverage);
	worst.boxes = sparser->boxes;
	worst.boxes_total = sparser->boxes_total;
	worst.origin = origin_of_operation(operator, number, a, b);
	if (compute && (a->ranged || b->ranged) && error_is_known(a) && error_is_known(b))
		carry_range(&worst, compute, a, b);
	return worst;
}

static double plus(double a, double b)
{
	return a + b;
}

static double minus(double a, double b)
{
	return a - b;
}

static double times(double a, double b)
{
	return a * b;
}

static double over(double a, double b)
{
	return a / b;
}

struct value value_from(double number, struct value a, struct value b)
{
	return operate("function_of", number, NULL, &a, &b);
}

struct value value_add(struct value a, struct value b)
{
	return operate("+", a.number + b.number, plus, &a, &b);
}

struct value value_subtract(struct value a, struct value b)
{
	return operate("-", a.number - b.number, minus, &a, &b);
}

struct value value_excess(struct value a, struct value b)
{
	struct value difference = value_subtract(a, b), zero;

	if (difference.number >= 0)
		return value_range_cut(difference, 0, INFINITY);
	zero = value_measured(0);
	return operate("max", 0, fmax, &difference, &zero);
}

struct value value_multiply(struct value a, struct value b)
{
	return operate("*", a.number * b.number, times, &a, &b);
}

struct value value_divide(struct value a, struct value b)
{
	bool unbounded = b.ranged && b.low <= 0 && b.high >= 0;

	if (value_known(a) && value_known(b) && b.number == 0)
		return value_unavailable("there was nothing to divide by");
	return operate("/", a.number / b.number, unbounded ? NULL : over, &a, &b);
}

struct value value_min(struct value a, struct value b)
{
	return operate("min", fmin(a.number, b.number), fmin, &a, &b);
}

struct value value_times(struct value a, double factor)
{
	struct value constant = { .number = factor, .coverage = 1 };

	return factor == 1 ? a : operate("*", a.number * factor, times, &a, &constant);
}

struct value value_within(struct value part, struct value whole)
{
	struct value held;

	if (!value_known(part) || !value_known(whole))
		return part;
	if (part.number <= whole.number)
		return value_range_cut(part, -INFINITY, whole.number + reach(&whole, 1));
	/* A part that came out too large is no surer for that. */
	held = value_min(part, whole);
	held.low = fmin(held.low, fmax(held.number + reach(&part, -1), 0));
	return held;
}

struct value value_share(struct value part, struct value whole)
{
	struct value share = value_divide(part, whole);

	if (!share.ranged && whole.ranged && error_is_known(&part))
		share = value_with_range(share, (part.number + reach(&part, -1)) / whole.high,
					 fmax(share.number, 1));
	return value_range_cut(value_within(share, value_measured(1)), 0, 1);
}

struct value value_unless_zero(struct value first, struct value result)
{
	if (!value_is_zero(first))
		return result;
	first.low = result.ranged ? fmin(result.low, 0) : 0;
	first.high = result.ranged ? fmax(result.high, 0) : 0;
	return first;
}

struct value value_or(struct value first, struct value second)
{
	return !value_known(first) && value_known(second) ? second : first;
}

const char *value_reason(const struct value *value, char text[REASON_MAX])
{
	if (!value->event)
		return value->reason;
	snprintf(text, REASON_MAX, "%s %s", value->event, value->reason);
	return text;
}
