// SPDX-License-Identifier: GPL-2.0
#include "import/timing.h"

#include <math.h>

/* perf reads the clock and the counters one after another, and a busy machine may come between. */
#define JITTER_NS 20e6

double perf_enabled_ns(const struct perf_line *line)
{
	return line->share > 0 ? fmin((double)line->ran_ns / fmin(line->share, 1), 1e18) : 0;
}

double perf_gauge_ns(const struct perf_line *line)
{
	/* Some versions of perf cut the percentage to a whole number. */
	return line->share < 0.1 ? 0 : perf_enabled_ns(line);
}

static void insert_sorted(double *list, size_t nr, double number)
{
	for (; nr && list[nr - 1] > number; nr--)
		list[nr] = list[nr - 1];
	list[nr] = number;
}

void perf_timing_add_interval(struct perf_timing *timing, uint64_t stated_ns)
{
	if (timing->nr_lengths < PERF_SAMPLES_MAX)
		insert_sorted(timing->lengths, timing->nr_lengths++, (double)stated_ns);
}

void perf_timing_add(struct perf_timing *timing, const struct perf_line *line,
		     struct perf_gauge cell, uint64_t stated_ns)
{
	double stated = (double)stated_ns;

	if (!timing->nr || (cell.steady && !timing->gauge.steady)) {
		timing->gauge = cell;
		timing->nr = 0;
		timing->first_ns = line->share < 1 ? 0 : perf_enabled_ns(line);
	}
	if (cell.row != timing->gauge.row || cell.place != timing->gauge.place ||
	    timing->nr == PERF_SAMPLES_MAX)
		return;
	insert_sorted(timing->paces, timing->nr++,
		      stated < JITTER_NS / 4 || line->switched ? 0 : perf_gauge_ns(line) / stated);
}

static double usual_pace(const struct perf_timing *timing)
{
	size_t unknown = 0;

	while (unknown < timing->nr && timing->paces[unknown] == 0)
		unknown++;
	return unknown < timing->nr ? timing->paces[(unknown + timing->nr) / 2] : 0;
}

uint64_t perf_timing_length(const struct perf_timing *timing, uint64_t stated_ns, double enabled_ns,
			    bool first, bool switched)
{
	double step = timing->lengths[timing->nr_lengths / 2], pace = usual_pace(timing);
	double stated = (double)stated_ns, busy = pace > 0 ? enabled_ns / pace : 0;

	if (switched)
		return busy > 0 ? (uint64_t)ceil(fmin(busy, stated)) : PERF_IN_DOUBT;
	/* A box's running time keeps step with the clock, unless it was off or lines are gone. */
	if (timing->gauge.steady && busy > 0)
		return busy < 0.6 * stated && stated - busy > JITTER_NS ? (uint64_t)ceil(busy) :
									  stated_ns;
	/* Of two intervals, the shorter is the step only if the counter ran as long in both. */
	if (timing->nr_lengths == 2 && fabs(busy - *timing->lengths) < 0.05 * *timing->lengths)
		step = *timing->lengths;
	/* If perf was held up, an interval is long and so is its running time. */
	if (!timing->nr || stated < 1.5 * step + JITTER_NS || busy > 1.25 * step)
		return stated_ns;
	return first ? (uint64_t)step : PERF_IN_DOUBT;
}

bool perf_timing_fills(const struct perf_timing *timing, uint64_t stated_ns)
{
	double boxes = timing->first_ns / fmax((double)stated_ns, 1), whole = fmax(round(boxes), 1);

	return !timing->gauge.steady || boxes == 0 ||
	       fabs(boxes / whole - 1) * (double)stated_ns < 0.1 * (double)stated_ns + JITTER_NS;
}
