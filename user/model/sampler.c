// SPDX-License-Identifier: GPL-2.0
/* What the module's sampling cost, and what it missed. */
#include "base/memory.h"
#include "model/model.h"

static const struct table table = { "The sampler itself", NULL };

static void sampler_analyse(const struct analysis *analysis, const struct snapshot *snapshot)
{
	const struct span *span = &snapshot->span;
	const struct cost *cost = &snapshot->cost;
	const struct {
		const char *metric, *unit;
		uint64_t number;
	} rows[] = {
		{ "cpu_time", "ns", cost->busy_ns },
		{ "longest_tick", "ns", cost->longest_ns },
		{ "ticks", "ticks", cost->ticks },
		{ "missed_ticks", "ticks", cost->missed_ticks },
		{ "gaps", "ns", span->end_ns - span->start_ns - span->covered_ns },
	};
	struct figure figure = model_figure(analysis, &model_sampler, span);

	/* An imported run had no sampler. */
	for (size_t i = 0; cost->ticks && i < ARRAY_SIZE(rows); i++) {
		figure.cell = (struct cell){ &table, .row = "module", .column = rows[i].metric };
		model_show(analysis, &figure, rows[i].metric, rows[i].unit,
			   value_measured((double)rows[i].number));
	}
}

const struct model model_sampler = { .name = "sampler", .analyse = sampler_analyse };
