/* SPDX-License-Identifier: GPL-2.0 */
/* Puts the lines of a surveyed run into snapshots. */
#ifndef PFNL_IMPORT_FILL_H
#define PFNL_IMPORT_FILL_H

#include "import/survey.h"

#define FACT_TIMES "times"

typedef int snapshot_taker(const struct snapshot *snapshot, void *context, struct error *err);

/* The scanner stands at the run's start. Adds a fact to the run if its times cannot be believed. */
int perf_fill(struct perf_scanner scanner, struct perf_survey *survey, struct run *run,
	      snapshot_taker *take, void *context, struct error *err);

#endif
