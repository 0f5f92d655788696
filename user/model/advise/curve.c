// SPDX-License-Identifier: GPL-2.0
#include "model/advise/curve.h"

#include <math.h>

enum {
	/* Samples are dealt into folds by stretches of time, so that a burst stays in one. */
	STRETCHES = 64,
	FOLDS = 8,
	SCORED_ENOUGH = 40000, /* samples, after which more folds would add only time */
	RANGE = 1024, /* of the curve: its last size over its first */
	STEPS = 4, /* from a power of two to the next */
	BYTES_MIN = 4096
};

static size_t fold_of(const struct costs *costs, const struct sample *sample)
{
	return (size_t)((sample - costs->oldest) * STRETCHES /
			(costs->newest - costs->oldest + 1)) %
	       FOLDS;
}

/* The samples that are in a fold, or that are not, in the same order. Free the list. */
static struct batch pick(const struct costs *costs, size_t fold, bool within)
{
	struct batch part = { xcalloc(costs->samples.nr, sizeof(const struct sample *)), 0 };

	for (size_t i = 0; i < costs->samples.nr; i++)
		if ((fold_of(costs, costs->samples.list[i]) == fold) == within)
			part.list[part.nr++] = costs->samples.list[i];
	return part;
}

static bool is_before(const struct sample *sample, const struct region *region, uint64_t address)
{
	struct sample edge = { .address = address, .mapping = region->area->sample->mapping };

	return by_page(sample, &edge, NULL) < 0;
}

/* Replaces the regions' bills by those of other samples. Both are in order of address. */
static void rebill(const struct costs *costs, GArray *regions, struct batch others)
{
	for (size_t r = 0, at = 0; r < regions->len; r++) {
		struct region *region = &g_array_index(regions, struct region, r);
		size_t first;

		while (at < others.nr && is_before(others.list[at], region, region->start))
			at++;
		for (first = at; at < others.nr && is_before(others.list[at], region, region->end);)
			at++;
		region->bill = costs_bill(costs, (struct batch){ others.list + first, at - first });
	}
}

/* Adds the bills of the first regions that fit, and that of a part of the next. */
static void fill(struct bill *sum, const GArray *regions, double room, bool slow_only)
{
	for (guint i = 0; i < regions->len && room > 0; i++) {
		const struct region *region = &g_array_index(regions, struct region, i);
		double bytes =
			slow_only ? region->slow_bytes : (double)(region->end - region->start);

		if (slow_only && !region->cost_density)
			break;
		bill_add(sum, &region->bill, fmin(room / bytes, 1));
		room -= bytes;
	}
}

static void score_fold(struct curve *curve, const struct costs *costs, size_t fold,
		       double dram_bytes)
{
	struct batch choosers = pick(costs, fold, false), scorers = pick(costs, fold, true);
	g_autoptr(GArray) areas = areas_cut(costs->habits, choosers);
	g_autoptr(GArray) regions = regions_of(costs, areas);
	struct bill scored = costs_bill(costs, scorers);

	rebill(costs, regions, scorers);
	bill_add(&curve->scored, &scored, 1);
	g_array_sort(regions, by_cost_density);
	for (size_t i = 0; i < curve->nr; i++)
		fill(&curve->moved[i], regions, (double)curve->bytes[i], true);
	g_array_sort(regions, by_load_density);
	fill(&curve->best, regions, dram_bytes, false);
	free(choosers.list);
	free(scorers.list);
}

void curve_init(struct curve *curve, const struct costs *costs, uint64_t slow_bytes,
		double dram_bytes)
{
	*curve = (struct curve){ 0 };
	for (uint64_t power = BYTES_MIN; power && power < slow_bytes; power *= 2) {
		uint64_t step = MAX(power / STEPS, BYTES_MIN);

		for (uint64_t more = 0; more < power && power + more < slow_bytes; more += step)
			if (power >= slow_bytes / RANGE)
				curve->bytes[curve->nr++] = power + more;
	}
	curve->bytes[curve->nr++] = slow_bytes;
	for (size_t fold = 0; fold < FOLDS && curve->scored.samples < SCORED_ENOUGH; fold++)
		score_fold(curve, costs, fold, dram_bytes);
	curve->moved[curve->nr - 1] = curve->scored;
}
