// SPDX-License-Identifier: GPL-2.0
/* The areas, for people to find in their code, and the regions, for scripts to move. */
#include <stdio.h>

#include "model/advise/advice.h"

enum {
	TOP_USUAL = 10,
	LINES_SHOWN = 3
};

/* A few samples on a few pages make a dense area, which is not worth a row. */
#define LISTED_SHARE_MIN 0.01

static const char *const area_columns[] = { "of the cost", "on CXL", "samples", NULL };
static const struct table area_table = {
	"Data to move to DRAM, the costliest for each byte first, with the lines that wait for it",
	area_columns
};

static struct value slow_bytes(const struct region *region)
{
	const struct bill *bill = &region->bill;
	double bytes = (double)(region->end - region->start);
	struct value share = value_sampled_share(bill->slow_samples, bill->samples);
	struct value value = value_measured(region->slow_bytes);

	if (region->slow_bytes < bytes)
		value = value_with_range(value, MIN(bytes * share.low, region->slow_bytes),
					 MAX(bytes * share.high, region->slow_bytes));
	return value_modelled(value, "its range, less the share of its samples that found DRAM");
}

static void show_cost(const struct advice *advice, struct figure figure, const char *row,
		      enum metric metric, const struct bill *bill)
{
	advice_show(advice, figure, (struct cell){ &area_table, NULL, row, "of the cost" }, metric,
		    "fraction", costs_share(&advice->costs, bill, &advice->costs.all));
}

static int by_site(const struct sample *a, const struct sample *b, const void *context)
{
	(void)context;
	return ORDER((uintptr_t)a->site, (uintptr_t)b->site);
}

static void emit_area(const struct advice *advice, const struct region *region)
{
	struct ranking lines =
		batch_rank(region->area->samples, by_site, NULL, sample_copies, LINES_SHOWN);
	struct figure figure = advice->figure;
	struct naming naming;

	figure.locus = &naming.locus;
	name_range(&naming, region->start, region->end, region->area->sample);
	show_cost(advice, figure, naming.label, METRIC_AREA_COST, &region->bill);
	advice_show(advice, figure, (struct cell){ &area_table, NULL, naming.label, "on CXL" },
		    METRIC_AREA_BYTES, "bytes", slow_bytes(region));
	advice_show(advice, figure, (struct cell){ &area_table, NULL, naming.label, "samples" },
		    METRIC_AREA_SAMPLES, "samples", value_measured(region->bill.samples));
	for (size_t i = 0; i < lines.nr; i++) {
		struct bill bill = costs_bill(&advice->costs, lines.groups[i]);

		if (i && costs_rough(&advice->costs, &bill) < LISTED_SHARE_MIN)
			continue;
		name_range(&naming, region->start, region->end, lines.groups[i].list[0]);
		snprintf(naming.label, sizeof(naming.label), "  %s in %s",
			 last_name(naming.locus.source	       ?:
					   naming.locus.object ?:
								 NOT_KNOWN),
			 naming.locus.function ?: NOT_KNOWN);
		show_cost(advice, figure, naming.label, METRIC_AREA_SOURCE_COST, &bill);
	}
	free(lines.groups);
}

static int costliest_first(const void *left, const void *right)
{
	const struct region *a = left, *b = right;

	return ORDER(b->cost_density * b->slow_bytes, a->cost_density * a->slow_bytes);
}

static GArray *list_areas(const struct advice *advice, const GArray *areas)
{
	GArray *listed = g_array_new(false, false, sizeof(struct region));
	size_t most = advice->analysis->options.top ?: TOP_USUAL;
	struct figure figure = advice->figure;
	struct bill others = { 0 };

	for (guint i = 0; i < areas->len; i++) {
		struct region whole =
			region_of_area(&advice->costs, &g_array_index(areas, struct area, i));

		g_array_append_val(listed, whole);
	}
	g_array_sort(listed, costliest_first);
	while (listed->len) {
		const struct region *last = &g_array_index(listed, struct region, listed->len - 1);

		if (listed->len <= most &&
		    (listed->len == 1 || last->cost_density * last->slow_bytes >= LISTED_SHARE_MIN))
			break;
		bill_add(&others, &last->bill, 1);
		g_array_set_size(listed, listed->len - 1);
	}
	g_array_sort(listed, by_cost_density);
	for (guint i = 0; i < listed->len; i++)
		emit_area(advice, &g_array_index(listed, struct region, i));
	figure.locus = &(struct locus){ .mapping = THE_OTHERS };
	if (costs_rough(&advice->costs, &others) > 0)
		show_cost(advice, figure, "all other areas", METRIC_AREA_COST, &others);
	return listed;
}

GArray *advice_list(const struct advice *advice, const GArray *areas, GArray *regions)
{
	GArray *listed = list_areas(advice, areas);
	struct figure figure = advice->figure;
	struct naming naming;

	figure.locus = &naming.locus;
	g_array_sort(regions, by_cost_density);
	for (guint i = 0; i < regions->len; i++) {
		const struct region *region = &g_array_index(regions, struct region, i);

		if (!region->cost_density)
			break;
		name_range(&naming, region->start, region->end, region->area->sample);
		model_emit(advice->analysis, &figure, METRIC_REGION_COST, "fraction",
			   costs_share(&advice->costs, &region->bill, &advice->costs.all));
		model_emit(advice->analysis, &figure, METRIC_REGION_BYTES, "bytes",
			   slow_bytes(region));
	}
	return listed;
}
