/* SPDX-License-Identifier: GPL-2.0 */
/* From raw words to a value for each event. This is the only code that scales. */
#ifndef PFNL_DATA_COUNTS_H
#define PFNL_DATA_COUNTS_H

#include "base/memory.h"
#include "data/processes.h"
#include "data/selection.h"
#include "data/value.h"

#define NOT_IN_RUN "was not counted in this run"
#define NOT_A_COUNT "was imported in a unit, not as a count"

enum {
	READ_PATHS = PATH_HWPF + 1
};

struct counts {
	const struct run *run;
	struct value *values; /* one for each of layout.events */
	double *raw; /* the same as they were counted, before scaling */
	double *box_ns; /* of an import: the time of each count, summed over its boxes; or 0 */
	struct span span; /* that they were scaled to */
	unsigned int nr_boxes; /* that they are the sum of; 0 for core counts */
	int socket; /* of those boxes; ANY for several sockets, and for core counts */
	struct value busy_ghz; /* of CHAs while they held requests; 0 unless a model has found it */
	bool keeps_brief; /* set it to scale even processes that ran too briefly, with a caveat */
	bool chas_apart; /* set it for events that may not hash evenly: each CHA is scaled alone */

	/* Of core counts: the same processes' samples, and what an audit made of the two. */
	struct sampled_loads sampled;
	bool mended;
	struct value from_memory[READ_PATHS][MEMORIES]; /* if mended; read it with core_served() */
};

/* Every value starts out unavailable. */
void counts_init(struct counts *counts, const struct run *run);
void counts_free(struct counts *counts);

static inline struct counts counts_new(const struct run *owner)
{
	struct counts counts;

	counts_init(&counts, owner);
	return counts;
}

/*
 * Sets the values of one unit's events to their sums over a range of boxes. Addresses
 * hash evenly over a cluster's CHAs, so those stand in for each other; other boxes do not.
 */
void counts_of_boxes(struct counts *counts, const struct snapshot *snapshot, enum unit unit,
		     const struct range *range);

/* Sets the values of the core's events to their sums over nr processes, from first on. */
void counts_of_processes(struct counts *counts, const struct processes *processes, size_t first,
			 size_t nr);

/*
 * Unavailable if the run has no such event. The name must outlive the value. Models do not know
 * events by name: they use counts_quantity().
 */
struct value counts_get(const struct counts *counts, const char *event);

/* Whether a list of the raw counts should have this event: an import may have it only elsewhere. */
bool counts_lists(const struct counts *counts, size_t event);

static inline double span_seconds(const struct span *span)
{
	return (double)(span->end_ns - span->start_ns) / 1e9;
}

#endif
