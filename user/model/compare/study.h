/* SPDX-License-Identifier: GPL-2.0 */
/* Groups of like runs, each held against the first, which is the baseline. */
#ifndef PFNL_MODEL_COMPARE_STUDY_H
#define PFNL_MODEL_COMPARE_STUDY_H

#include "model/model.h"

enum basis {
	BASIS_AUTOMATIC,
	BASIS_TOTAL,
	BASIS_INSTRUCTION
};

/* It starts out all 0. Names and runs must outlive it. */
struct study {
	enum by_job by; /* may be set before the first run */
	struct cohort *cohorts;
	size_t nr_cohorts;
	struct run heading; /* owns only its name and its array of facts */
};

void study_begin_group(struct study *study, const char *name);

/* Takes the sum of a run's snapshots, for the latest group. */
void study_add(struct study *study, const struct run *run, const struct snapshot *sum);

/* It needs two groups or more, each with a run. */
void study_emit(struct study *study, enum basis basis, struct sink *sink);

void study_free(struct study *study);

#endif
