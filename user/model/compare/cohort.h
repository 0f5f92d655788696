/* SPDX-License-Identifier: GPL-2.0 */
/* What a study keeps of one group of runs. */
#ifndef PFNL_MODEL_COMPARE_COHORT_H
#define PFNL_MODEL_COMPARE_COHORT_H

#include "model/compare/compare.h"
#include "model/compare/repeats.h"

struct member {
	const struct run *run;
	struct span span;
};

struct cohort {
	const char *name;
	enum side side; /* of its own runs in the comparison */
	struct comparison comparison; /* the baseline's runs, and its own */
	struct member *members, *left_out;
	size_t nr_members, nr_left_out;

	/* What esti says of each run's application. */
	struct estimates {
		struct repeats cxl_share, latency, slowdown;
		struct repeats margin; /* how far the slowdown's range reaches above it */
	} estimates;
};

/* The baseline is NULL for the baseline itself. Otherwise all its runs have been added. */
void cohort_add(struct cohort *cohort, const struct cohort *baseline, const struct run *run,
		const struct snapshot *sum, enum by_job by);

/* Of a run, from the best to the worst. */
enum outcome {
	OUTCOME_FINISHED,
	OUTCOME_INTERRUPTED,
	OUTCOME_CUT_OFF, /* the recording ended before the work did */
	OUTCOME_FAILED,
	OUTCOMES
};

enum outcome run_outcome(const struct run *run);
int run_exit_status(const struct run *run); /* 0 if it has none */

void cohort_free(struct cohort *cohort);

#endif
