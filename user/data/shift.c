// SPDX-License-Identifier: GPL-2.0
#include "data/shift.h"

#include <sys/param.h>

static void shift_span(struct span *span, uint64_t ns)
{
	if (!span->end_ns)
		return;
	span->start_ns += ns;
	span->end_ns += ns;
}

static void shorten_span(struct span *span, uint64_t ns)
{
	if (span->end_ns)
		span->start_ns = MIN(span->start_ns + ns, span->end_ns - span->covered_ns);
}

static void change_spans(struct snapshot *snapshot, void (*change)(struct span *, uint64_t),
			 uint64_t ns)
{
	change(&snapshot->span, ns);
	change(&snapshot->core_span, ns);
	change(&snapshot->tiering.span, ns);
	change(&snapshot->tiering.movers_span, ns);
}

void snapshot_shift(struct snapshot *snapshot, uint64_t numbers, uint64_t ns)
{
	snapshot->number += numbers;
	change_spans(snapshot, shift_span, ns);
	for (size_t i = 0; i < snapshot->samples.nr; i++)
		snapshot->samples.list[i].time_ns += ns;
}

void snapshot_leave_out(struct snapshot *sum, uint64_t gap_ns)
{
	change_spans(sum, shorten_span, gap_ns);
}
