// SPDX-License-Identifier: GPL-2.0
/* One process's advice: what moving its regions would save, and how well it is placed now. */
#include <stdio.h>

#include "model/advise/advice.h"
#include "model/advise/curve.h"
#include "model/tier.h"

enum {
	CURVE_SHOWN = 64, /* the table has the powers of two down to this part of the whole */
	SIZING_SAMPLES_MIN = 30,
	SIZE_TEXT_MAX = 32
};

#define DRAM_SHARE_MIN 0.02 /* of its loads; with less, it is hardly on both tiers */
#define LEAD_MIN 0.1 /* over a random choice, for a choice to be worth making */
#define KNEE_TOLERANCE 0.02
#define FOREMOST_SHARE 0.1

static const struct table wait_table = { "What CXL's cost is a wait for", NULL };
static const struct table curve_table = { "What DRAM would save, filled with the costliest bytes",
					  NULL };
static const struct table placement_table = { "The present placement", NULL };

static const char *size_text(char text[SIZE_TEXT_MAX], double bytes)
{
	static const char *const units[] = { "kB", "MB", "GB", "TB" };
	size_t unit = 0;

	for (bytes /= 1000; bytes >= 999.5 && unit + 1 < ARRAY_SIZE(units); unit++)
		bytes /= 1000;
	snprintf(text, SIZE_TEXT_MAX, "%.3g %s", bytes, units[unit]);
	return text;
}

static struct value resident(const struct snapshot *snapshot, const struct advice *advice,
			     enum place tier)
{
	struct value bytes = value_unavailable("the process's memory on each node was not read");

	for (size_t i = 0; i < snapshot->tiering.nr_residency; i++) {
		const struct residency *row = &snapshot->tiering.residency[i];
		const struct node *node = topology_node(advice->costs.topology, row->node);

		if (row->pid == advice->costs.pid && node)
			bytes = value_measured(value_number(bytes) + (tier_of_node(node) == tier ?
									      (double)row->bytes :
									      0));
	}
	return bytes;
}

/*
 * What was resident at the end, unless more was in use before. A few samples far apart make a vast
 * area of a mapping that may be mostly empty, so those count only if nothing better is known.
 */
static uint64_t all_slow_bytes(const GArray *regions, struct value resident_bytes)
{
	double bytes = 0;

	for (guint i = 0; i < regions->len; i++) {
		const struct region *region = &g_array_index(regions, struct region, i);

		if (region->area->samples.nr >= SIZING_SAMPLES_MIN ||
		    !value_above(resident_bytes, 0))
			bytes += region->slow_bytes;
	}
	return (uint64_t)CLAMP(MAX(bytes, value_number(resident_bytes)), 1, 0x1p62);
}

static void emit_waits(const struct advice *advice)
{
	static const enum path paths[WAITS] = { PATH_DRD, PATH_HWPF, PATH_DWR };
	const struct costs *costs = &advice->costs;
	struct figure figure = advice->figure;

	for (enum wait wait = 0; wait < WAITS; wait++) {
		struct value share = value_modelled(costs->shares[wait], STALL_SHARE);

		figure.path = paths[wait];
		advice_show(advice, figure,
			    (struct cell){ &wait_table, NULL, "of the cost", wait_name(wait) },
			    METRIC_WAIT_COST, "fraction", share);
		if (advice->subject->minor || costs->located[wait] ||
		    !value_reaches(share, UNLOCATED_SHARE_MIN))
			continue;
		model_say(
			advice->analysis, &advice->figure,
			(struct gist){ .value = &share, .unit = "fraction" },
			"Too few samples tell where %s waits for %s, so the areas and the curve leave out %.0f%% of its cost.",
			advice->subject->label, wait_name(wait), 100 * value_number(share));
	}
}

/* Pages that were seen on one tier, then on the other, and then on the first again. */
static double ping_pong_pages(const struct costs *costs)
{
	double pages = 0;

	for (struct batch rest = costs->samples; rest.nr;) {
		struct batch page = batch_take(&rest, by_page, NULL);
		size_t moves = 0;

		for (size_t i = 1; i < page.nr; i++)
			moves += (sample_home(costs->topology, page.list[i]) == PLACE_CXL) !=
				 (sample_home(costs->topology, page.list[i - 1]) == PLACE_CXL);
		pages += moves > 1;
	}
	return pages;
}

static void emit_placement(const struct advice *advice, const struct curve *curve,
			   struct value dram_bytes, double ping_pong)
{
	const struct costs *costs = &advice->costs;
	struct value served = bill_share_of_loads(&costs->on_dram, &costs->all);
	struct value best = bill_share_of_loads(&curve->best, &curve->scored);
	struct value quality = value_known(dram_bytes) ? value_share(served, best) : dram_bytes;
	struct cell cell = { &placement_table, NULL, "loads from DRAM", "of the best" };
	char size[SIZE_TEXT_MAX];

	quality = value_modelled(quality, "the loads that the best choice of pages would serve");
	advice_show(advice, advice->figure, cell, METRIC_PLACEMENT_QUALITY, "fraction", quality);
	cell.column = "pages seen to move and move back";
	advice_show(advice, advice->figure, cell, METRIC_PING_PONG, "pages",
		    value_measured(ping_pong));
	if (!advice->subject->minor && value_known(quality) &&
	    value_reaches(served, DRAM_SHARE_MIN))
		model_say(
			advice->analysis, &advice->figure,
			(struct gist){ .value = &quality, .unit = "fraction" },
			"The %s of DRAM that %s has serves %.0f%% of the loads that the best choice of its pages would.",
			size_text(size, value_number(dram_bytes)), advice->subject->label,
			100 * value_number(quality));
}

static struct value saving_at(const struct advice *advice, const struct curve *curve, size_t point)
{
	return costs_share(&advice->costs, &curve->moved[point], &curve->scored);
}

/* The first point that is about as far as any above the line of a random choice; or else all. */
static size_t knee_of(const struct advice *advice, const struct curve *curve)
{
	double leads[CURVE_POINTS_MAX], most = LEAD_MIN;
	size_t knee = 0;

	for (size_t i = 0; i < curve->nr; i++) {
		leads[i] = value_number(saving_at(advice, curve, i)) -
			   (double)curve->bytes[i] / (double)curve->bytes[curve->nr - 1];
		most = MAX(most, leads[i]);
	}
	while (knee + 1 < curve->nr && leads[knee] < most - KNEE_TOLERANCE)
		knee++;
	return knee;
}

/* At_stake is the share of the process's cycles that DRAM would save if all were moved. */
static void emit_curve(const struct advice *advice, const struct curve *curve,
		       struct value at_stake)
{
	uint64_t all = curve->bytes[curve->nr - 1], knee = curve->bytes[knee_of(advice, curve)];
	struct figure figure = advice->figure;
	char size[SIZE_TEXT_MAX];

	for (size_t i = 0; i < curve->nr; i++) {
		struct value saving = saving_at(advice, curve, i);
		uint64_t bytes = curve->bytes[i];
		bool shown = bytes == all || bytes == knee ||
			     (!(bytes & (bytes - 1)) && bytes >= all / CURVE_SHOWN &&
			      bytes <= all / 4 * 3);
		struct cell cell = { shown ? &curve_table : NULL, NULL,
				     size_text(size, (double)bytes), "of the cost" };

		figure.locus = &(struct locus){ .dram_bytes = bytes };
		advice_show(advice, figure, cell, METRIC_SAVING, "fraction", saving);
		cell.column = "of its cycles";
		advice_show(advice, figure, cell, METRIC_CYCLES_SAVING, "fraction",
			    value_multiply(saving, at_stake));
	}
}

/* The densest area that has a good part of the cost; or else the costliest. */
static const struct area *foremost(const GArray *listed)
{
	const struct area *best = g_array_index(listed, struct region, 0).area;
	double most = 0;

	for (guint i = 0; i < listed->len && most < FOREMOST_SHARE; i++) {
		const struct region *whole = &g_array_index(listed, struct region, i);

		if (whole->cost_density * whole->slow_bytes <= most)
			continue;
		most = whole->cost_density * whole->slow_bytes;
		best = whole->area;
	}
	return best;
}

static void find_advice(const struct advice *advice, const struct curve *curve,
			const struct area *first, struct value at_stake)
{
	size_t knee = knee_of(advice, curve);
	struct value saving = saving_at(advice, curve, knee);
	double saved = value_number(saving) * value_number(at_stake);
	struct gist gist = { TOPIC_ADVICE, saved / MAX(1 - saved, 0.01), PLACE_CXL, &saving,
			     "fraction" };
	char size[SIZE_TEXT_MAX], part[64] = "all", cycles[64] = "";
	struct naming naming;

	name_range(&naming, first->start, first->end, first->sample);
	if (knee + 1 < curve->nr)
		snprintf(part, sizeof(part), "the costliest %s of",
			 size_text(size, (double)curve->bytes[knee]));
	if (value_known(at_stake))
		snprintf(cycles, sizeof(cycles), " about %.0f%% of its cycles, or", 100 * saved);
	model_say(
		advice->analysis, &advice->figure, gist,
		"Move to DRAM %s the %s that %s has on CXL, starting with what it uses at %.300s, in %.200s: that saves%s %.0f%% of what CXL costs it.",
		part, size_text(size, (double)curve->bytes[curve->nr - 1]), advice->subject->label,
		last_name(naming.locus.source		?:
				  naming.locus.function ?:
							  naming.locus.address),
		last_name(naming.locus.mapping), cycles, 100 * value_number(saving));
}

void advice_give(const struct advice *advice, const struct snapshot *snapshot,
		 struct value slowdown, const GArray *ends)
{
	struct value one = value_measured(1);
	struct value at_stake = value_excess(one, value_divide(one, value_add(one, slowdown)));
	const struct costs *costs = &advice->costs;
	struct value dram_bytes = resident(snapshot, advice, PLACE_DRAM);
	g_autoptr(GArray) areas = areas_cut(costs->habits, costs->samples);
	g_autoptr(GArray) regions = regions_of(costs, areas);
	g_autoptr(GArray) listed = NULL;
	double ping_pong = ping_pong_pages(costs);
	struct curve curve;

	curve_init(&curve, costs, all_slow_bytes(regions, resident(snapshot, advice, PLACE_CXL)),
		   value_number(dram_bytes));
	/* From here on the samples are out of order. */
	listed = advice_list(advice, areas, regions);
	emit_curve(advice, &curve, at_stake);
	if (!advice->subject->minor)
		find_advice(advice, &curve, foremost(listed), at_stake);
	emit_waits(advice);
	emit_placement(advice, &curve, dram_bytes, ping_pong);
	if (ends)
		advice_map(advice, listed, ends);
}
