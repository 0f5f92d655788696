// SPDX-License-Identifier: GPL-2.0
/* The cost of a process's costliest areas, by address and time, for the report to draw. */
#include "model/advise/advice.h"

enum {
	BANDS_MAX = 48,
	AREAS_MAX = BANDS_MAX / 2,
	COLUMNS_MAX = 60,
	PAGE_BYTES = 4096
};

struct columns {
	size_t nr;
	uint64_t edges[COLUMNS_MAX + 1];
};

/* Each is of whole snapshots, since a sample's time is known no better. */
static struct columns columns_of(uint64_t start_ns, const GArray *ends)
{
	size_t each = (ends->len + COLUMNS_MAX - 1) / COLUMNS_MAX;
	struct columns columns = { 0, { start_ns } };

	for (size_t i = 0; i < ends->len; i += each)
		columns.edges[++columns.nr] =
			g_array_index(ends, uint64_t, MIN(i + each, ends->len) - 1);
	return columns;
}

static void emit_area(const struct advice *advice, const struct columns *columns,
		      const struct area *area, uint64_t bands)
{
	uint64_t pages = (area->end - area->start) / PAGE_BYTES;
	uint64_t height = MAX((pages + bands - 1) / bands, 1) * PAGE_BYTES;
	g_autofree struct bill *cells = xcalloc(bands * columns->nr, sizeof(*cells));
	struct figure figure = advice->figure;
	struct naming whole, band;

	for (size_t i = 0; i < area->samples.nr; i++) {
		const struct sample **sample = &area->samples.list[i];
		struct bill own = costs_bill(&advice->costs, (struct batch){ sample, 1 });
		size_t row = MIN(((*sample)->address - area->start) / height, bands - 1),
		       column = 0;

		while (column + 1 < columns->nr && (*sample)->time_ns > columns->edges[column + 1])
			column++;
		bill_add(&cells[row * columns->nr + column], &own, 1);
	}
	name_range(&whole, area->start, area->end, area->sample);
	figure.series = whole.label;
	figure.locus = &band.locus;
	for (size_t i = 0; i < bands * columns->nr; i++) {
		uint64_t start = area->start + i / columns->nr * height;

		if (!costs_rough(&advice->costs, &cells[i]))
			continue;
		name_range(&band, start, MIN(start + height, area->end), area->sample);
		figure.start_ns = columns->edges[i % columns->nr];
		figure.end_ns = columns->edges[i % columns->nr + 1];
		model_emit(advice->analysis, &figure, METRIC_HEAT, "fraction",
			   costs_share(&advice->costs, &cells[i], &advice->costs.all));
	}
}

static int by_address(const void *left, const void *right)
{
	return ORDER(((const struct region *)left)->start, ((const struct region *)right)->start);
}

void advice_map(const struct advice *advice, GArray *listed, const GArray *ends)
{
	struct columns columns = columns_of(advice->figure.start_ns, ends);

	g_array_set_size(listed, MIN(listed->len, AREAS_MAX));
	g_array_sort(listed, by_address);
	/* Each area has a band, and a share of the others by its cost. */
	for (guint i = 0; i < listed->len; i++) {
		const struct region *whole = &g_array_index(listed, struct region, i);
		double share = MIN(costs_rough(&advice->costs, &whole->bill), 1);

		emit_area(advice, &columns, whole->area,
			  1 + (uint64_t)(share * (BANDS_MAX - listed->len)));
	}
}
