// SPDX-License-Identifier: GPL-2.0
/* scripts/fit-weights reads the steps that are named here, through --explain. */
#include "model/esti/fitted.h"

#include <math.h>

#include "data/origin.h"
#include "model/esti/weights.h"

#define WAIT_UNIT_CYCLES 100
/* The longest in the runs that the form was chosen on. It is not trusted beyond. */
#define WAIT_MAX_CYCLES 165
/* The spreads of the stall share, which is mostly too low. */
#define SHARE_SPREAD_BELOW 0.3
#define SHARE_SPREAD_ABOVE 1.5

static const struct term_of_fit {
	enum stall_part part;
	const char *name;
} terms[] = {
	{ STALL_PART_MEMORY, "on_misses" },
	{ STALL_PART_FAR_PREFETCHES, "on_prefetches" },
	{ STALL_PART_FAR_STORES, "on_stores" },
};

static struct value share_of_cycles(const struct stall_share *stalled,
				    const struct value stalls[STALL_PARTS],
				    const struct term_of_fit *term)
{
	return value_named(value_divide(stalls[term->part], value_named(stalled->cycles, "C")),
			   "%s", term->name);
}

/* Latency over parallelism: the cycles that each demand read costs. */
static struct value wait_of(const struct counts *core)
{
	return value_named(value_divide(counts_quantity(core, Q_READ_PAST_L2_CYCLES),
					counts_quantity(core, Q_CORE_LEAVING(PATH_DRD))),
			   "wait");
}

/*
 * How many times as fast as memory's latency a stall grows. It can be more than 1, because the
 * core hides a fixed part of each wait behind other work.
 */
static struct value growth(const struct fit *fit, const struct term_of_fit *term,
			   struct value wait_on_dram)
{
	struct value wait = value_min(wait_on_dram, value_measured(WAIT_MAX_CYCLES));

	return value_times(
		value_add(value_measured(1), value_times(wait, fit->wait / WAIT_UNIT_CYCLES)),
		term->part == STALL_PART_MEMORY ? fit->memory : fit->other);
}

/* A method's errors grow as the root of its estimate. They add to the counts'. */
static struct value spread_by(struct value slowdown, double below, double above,
			      struct value longer)
{
	double estimate = value_number(slowdown), root = sqrt(estimate * value_number(longer));

	slowdown = value_widened(slowdown, estimate - below * root, estimate + above * root);
	return value_range_cut(slowdown, 0, INFINITY);
}

static struct value with_range(struct value slowdown, const struct fit *fit, double spread,
			       struct value longer)
{
	return value_modelled(spread_by(slowdown, spread, spread, longer), fit->method);
}

struct value fitted_range_of_share(struct value slowdown, struct value ratio)
{
	return spread_by(slowdown, SHARE_SPREAD_BELOW, SHARE_SPREAD_ABOVE,
			 value_excess(ratio, value_measured(1)));
}

struct value fitted_if_slow(const struct counts *core, const struct stall_share *stalled,
			    struct value ratio)
{
	const struct fit *fit = fit_for(core->run);
	struct value one = value_measured(1), longer = value_excess(ratio, one);
	struct value wait = wait_of(core), bound = value_measured(0);

	for (const struct term_of_fit *term = terms; term < terms + ARRAY_SIZE(terms); term++)
		bound = value_add(bound,
				  value_multiply(share_of_cycles(stalled, stalled->stalls, term),
						 growth(fit, term, wait)));
	/* No more than the whole run can grow with latency. */
	if (value_above(bound, 1))
		bound = value_with_caveats(value_min(bound, one), CAVEAT_MAY_SATURATE);
	bound = value_range_cut(bound, 0, 1);
	return with_range(value_multiply(value_named(bound, "bound"), longer), fit,
			  fit->spread_from_dram, longer);
}

/*
 * The share of a run's cycles that DRAM would save. Caused holds the stalls that wait for the slow
 * tier, and weight is its share of the demand reads' time.
 */
static struct value share_saved(const struct counts *core, const struct stall_share *stalled,
				const struct value caused[STALL_PARTS], struct value weight,
				struct value ratio)
{
	const struct fit *fit = fit_for(core->run);
	struct value one = value_measured(1), longer = value_excess(ratio, one);
	struct value shorter = value_divide(longer, ratio);
	struct value wait =
		value_multiply(wait_of(core), value_excess(one, value_multiply(weight, shorter)));
	struct value saved = value_measured(0), slow = saved, all = saved, most;
	bool streams;

	for (const struct term_of_fit *term = terms; term < terms + ARRAY_SIZE(terms); term++) {
		struct value added = value_multiply(growth(fit, term, wait), longer);

		saved = value_add(saved,
				  value_multiply(share_of_cycles(stalled, caused, term),
						 value_divide(added, value_add(one, added))));
		slow = value_add(slow, caused[term->part]);
		all = value_add(all, stalled->stalls[term->part]);
	}
	/* Latency explains most for a program that does nothing but wait. */
	most = value_multiply(value_share(slow, all), shorter);
	if (!value_below(most, value_number(saved)))
		return value_within(saved, most);
	/* That is all there is to a chase, but a stream can lose more. */
	streams = value_below(caused[STALL_PART_MEMORY], value_number(slow) / 2);
	return value_with_caveats(value_min(saved, most), streams ? CAVEAT_MAY_SATURATE : 0);
}

static struct value slowdown_from(const struct run *run, struct value saved, struct value ratio)
{
	const struct fit *fit = fit_for(run);
	struct value one = value_measured(1);

	/* A total's sources are too many to cancel, and its range could reach 1. */
	saved = value_range_cut(saved, 0, 1 - 1 / fmax(value_most(ratio), 1));
	saved = value_named(saved, "saved");
	return with_range(value_divide(saved, value_excess(one, saved)), fit, fit->spread_from_slow,
			  value_excess(ratio, one));
}

struct value fitted_all_slow(const struct counts *core, const struct stall_share *stalled,
			     struct value ratio)
{
	return slowdown_from(core->run,
			     share_saved(core, stalled, stalled->stalls, value_measured(1), ratio),
			     ratio);
}

struct value fitted_stalls(const struct value stalls[STALL_PARTS])
{
	struct value sum = value_measured(0);

	for (const struct term_of_fit *term = terms; term < terms + ARRAY_SIZE(terms); term++)
		sum = value_add(sum, stalls[term->part]);
	return sum;
}

struct value fitted_excess(const struct counts *core, const struct stall_share *stalled,
			   struct value ratio)
{
	struct value caused = fitted_stalls(stalled->caused), rest;
	struct value excess = value_multiply(share_saved(core, stalled, stalled->caused,
							 stalled->shares[STALL_PART_MEMORY], ratio),
					     stalled->cycles);

	/* What never waited for the slow tier is not slowed by it, whatever its latency. */
	if (value_is_zero(caused))
		return value_unless_zero(caused, excess);
	if (!value_above(stalled->parts.cycles, 0))
		return excess;
	/* The form is not linear, so a total takes its busier processes' own figures. */
	rest = value_share(value_excess(caused, stalled->parts.caused), caused);
	return value_add(stalled->parts.excess, value_multiply(excess, rest));
}

struct value fitted_as_placed(const struct counts *core, const struct stall_share *stalled,
			      struct value ratio)
{
	return slowdown_from(core->run,
			     value_divide(fitted_excess(core, stalled, ratio), stalled->cycles),
			     ratio);
}
