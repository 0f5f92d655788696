/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How long the counts of an interval took. The times alone do not say: lines may have been
 * removed, and counters paused.
 */
#ifndef PFNL_IMPORT_TIMING_H
#define PFNL_IMPORT_TIMING_H

#include "import/scan.h"

enum {
	PERF_SAMPLES_MAX = 31
};

/* The one count of each interval whose running time is looked at. */
struct perf_gauge {
	size_t row, place;
	bool steady; /* a box's, which runs even while programs sleep */
};

struct perf_timing {
	struct perf_gauge gauge;
	double lengths[PERF_SAMPLES_MAX]; /* of the first intervals, counted or not; sorted */
	size_t nr_lengths;
	/* Of the first that counted the gauge: its running time over their length, or 0; sorted. */
	double paces[PERF_SAMPLES_MAX];
	size_t nr;
	double first_ns; /* the running time in the first of them, if it ran throughout */
};

#define PERF_IN_DOUBT UINT64_MAX

/* The time for which a count was enabled, summed over what perf merged; 0 if not known. */
double perf_enabled_ns(const struct perf_line *line);
double perf_gauge_ns(const struct perf_line *line); /* also 0 if it is too rough */

void perf_timing_add_interval(struct perf_timing *timing, uint64_t stated_ns);

/* Takes each count, with the length that the file's times give its interval. */
void perf_timing_add(struct perf_timing *timing, const struct perf_line *line,
		     struct perf_gauge cell, uint64_t stated_ns);

/* An interval's true length, or PERF_IN_DOUBT. The gauge's enabled_ns is 0 if not known. */
uint64_t perf_timing_length(const struct perf_timing *timing, uint64_t stated_ns, double enabled_ns,
			    bool first, bool switched);

/* For a run of one span: false if no number of boxes can have run for all of it. */
bool perf_timing_fills(const struct perf_timing *timing, uint64_t stated_ns);

#endif
