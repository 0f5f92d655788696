// SPDX-License-Identifier: GPL-2.0
/*
 * Samples flatter the pages that they fell on. Good and Turing's rule corrects that: the pages
 * that were seen n times can expect as many hits in all as those that were seen n + 1 times had.
 */
#include "model/advise/regions.h"

#include <math.h>

enum {
	HOT_PAGES_MAX = 32768 /* of a process; it bounds the output */
};

/* Hot pages are set apart if that wins this share of an area's hits, and so many deviations. */
#define GAIN_MIN 0.01
#define DEVIATIONS_MIN 3

/* Pages with at least so many hits are hot, and each is expected to get fewer, by the discount. */
struct heat {
	size_t least;
	double discount;
};

static struct region region_new(const struct costs *costs, const struct area *area, uint64_t start,
				uint64_t end, struct bill bill)
{
	double bytes = (double)(end - start);
	double slow = bill.samples > 0 ? ceil(bytes * (bill.slow_samples / bill.samples)) : 0;

	return (struct region){ start,
				end,
				area,
				bill,
				slow,
				slow ? costs_rough(costs, &bill) / slow : 0,
				bill.loads / bytes };
}

struct region region_of_area(const struct costs *costs, const struct area *area)
{
	return region_new(costs, area, area->start, area->end, costs_bill(costs, area->samples));
}

static int by_own_page(const struct sample *a, const struct sample *b, const void *context)
{
	const struct area *area = context;

	return ORDER(a->address / area->page_bytes, b->address / area->page_bytes);
}

static size_t hits_on(const struct costs *costs, struct batch page)
{
	double hits = 0;

	for (size_t i = 0; i < page.nr; i++)
		hits += habits_novelty(costs->habits, page.list[i]);
	return (size_t)lround(hits);
}

/* Pages[n] is how many had n hits, up to most. Lowers the bar for as long as that pays. */
static struct heat choose_heat(const double *pages, size_t most, double all_pages, double room)
{
	double all_hits = 0, hot_pages = 0, cold_hits;
	size_t least = most + 1;

	for (size_t n = 1; n <= most; n++)
		all_hits += (double)n * pages[n];
	cold_hits = all_hits;
	for (;;) {
		double record = GAIN_MIN * all_hits + DEVIATIONS_MIN * sqrt(cold_hits);
		double more_pages = 0, more_hits = 0;
		size_t best = least;

		for (size_t n = least - 1; n && hot_pages + more_pages + pages[n] <= room; n--) {
			double gain;

			more_pages += pages[n];
			more_hits += (double)(n + 1) * pages[n + 1];
			gain = more_hits - cold_hits * more_pages / fmax(all_pages - hot_pages, 1);
			if (gain > record) {
				record = gain;
				best = n;
			}
		}
		if (best == least)
			return (struct heat){ least,
					      (double)least * pages[least] / fmax(hot_pages, 1) };
		for (; least > best; least--) {
			hot_pages += pages[least - 1];
			cold_hits -= (double)least * pages[least];
		}
	}
}

static struct heat heat_of(const struct costs *costs, const struct area *area)
{
	g_autofree double *pages = xcalloc(area->samples.nr + 2, sizeof(*pages));
	size_t most = 0;

	for (struct batch rest = area->samples; rest.nr;) {
		size_t hits = hits_on(costs, batch_take(&rest, by_own_page, area));

		pages[hits]++;
		most = MAX(most, hits);
	}
	return choose_heat(pages, most,
			   (double)(area->end - area->start) / (double)area->page_bytes,
			   HOT_PAGES_MAX * (double)area->samples.nr / (double)costs->samples.nr);
}

static void add_regions(GArray *regions, const struct costs *costs, const struct area *area)
{
	g_autoptr(GArray) hot = g_array_new(false, false, sizeof(struct region));
	uint64_t at = area->start, cold_bytes = area->end - area->start;
	struct heat heat = heat_of(costs, area);
	struct bill cold = { 0 };

	for (struct batch rest = area->samples; rest.nr;) {
		struct batch page = batch_take(&rest, by_own_page, area);
		uint64_t start = page.list[0]->address / area->page_bytes * area->page_bytes;
		struct bill seen = costs_bill(costs, page), kept = { 0 };
		size_t hits = hits_on(costs, page);
		double doubt = hits < heat.least ? 1 : heat.discount / (double)hits;
		struct region region;

		bill_add(&cold, &seen, doubt);
		if (hits < heat.least)
			continue;
		bill_add(&kept, &seen, 1 - doubt);
		region = region_new(costs, area, MAX(start, area->start),
				    MIN(start + area->page_bytes, area->end), kept);
		cold_bytes -= region.end - region.start;
		g_array_append_val(hot, region);
	}
	for (guint i = 0; i <= hot->len; i++) {
		const struct region *next =
			i < hot->len ? &g_array_index(hot, struct region, i) : NULL;
		uint64_t end = next ? next->start : area->end;

		if (end > at) {
			struct bill part = { 0 };
			struct region gap;

			bill_add(&part, &cold, (double)(end - at) / (double)cold_bytes);
			gap = region_new(costs, area, at, end, part);
			g_array_append_val(regions, gap);
		}
		if (next) {
			g_array_append_val(regions, *next);
			at = next->end;
		}
	}
}

GArray *regions_of(const struct costs *costs, const GArray *areas)
{
	GArray *regions = g_array_new(false, false, sizeof(struct region));

	for (guint i = 0; i < areas->len; i++)
		add_regions(regions, costs, &g_array_index(areas, struct area, i));
	return regions;
}

/* Rounding must not decide among an area's gaps, which are all as dense. */
static int denser_first(double a, double b)
{
	return ORDER((float)b, (float)a);
}

int by_cost_density(const void *left, const void *right)
{
	const struct region *a = left, *b = right;

	return denser_first(a->cost_density, b->cost_density) ?: ORDER(a->start, b->start);
}

int by_load_density(const void *left, const void *right)
{
	const struct region *a = left, *b = right;

	return denser_first(a->load_density, b->load_density) ?: ORDER(a->start, b->start);
}
