/* SPDX-License-Identifier: GPL-2.0 */
/* The measured slowdown of runs B against runs A, and the stalls that explain it. */
#ifndef PFNL_MODEL_COMPARE_COMPARE_H
#define PFNL_MODEL_COMPARE_COMPARE_H

#include "model/model.h"

enum side {
	SIDE_A,
	SIDE_B,
	SIDES
};

/* It starts out all 0. */
struct comparison {
	struct contender *contenders; /* the application, then its programs by name */
	size_t nr_contenders;
	size_t nr_runs[SIDES];
};

/* Takes the sum of a run's snapshots. The run must outlive the comparison. */
void comparison_add(struct comparison *comparison, enum side side, const struct run *run,
		    const struct snapshot *sum, enum by_job by);

struct comparison comparison_copy(const struct comparison *comparison);

/* For the rest, each side needs a run. */

/* Whether the application, and each of its busier programs, ran about as many instructions. */
bool comparison_has_same_work(const struct comparison *comparison);

/* Whether the application took the very same cycles, for other work. */
bool comparison_has_fixed_time(const struct comparison *comparison);

/* The application's, with a range if there are repeats. */
struct value comparison_slowdown(const struct comparison *comparison, bool per_instruction);

/*
 * The first says that slowdown in a sentence, and the second emits all the other figures. They are
 * copies of about, which gives their run and span, B's name as series and A's as versus.
 */
void comparison_find(const struct comparison *comparison, const struct analysis *analysis,
		     const struct figure *about, bool per_instruction);
void comparison_emit(const struct comparison *comparison, const struct analysis *analysis,
		     const struct figure *about, bool per_instruction);

void comparison_free(struct comparison *comparison);

#endif
