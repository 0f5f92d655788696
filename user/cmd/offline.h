/* SPDX-License-Identifier: GPL-2.0 */
/* Reads runs back, for the commands that analyse them. */
#ifndef PFNL_CMD_OFFLINE_H
#define PFNL_CMD_OFFLINE_H

#include "cmd/options.h"

/* The options that offline_run() obeys. */
#define OFFLINE_OPTIONS \
	"app app-exist pid cgroup path pmu by every from to last follow file format influx config with-arguments"

/*
 * Each list ends in NULL, or is NULL. A model with series_add() may be in either: it is given
 * each span of the series, and emits its figures at the run's end. A view is left out of a run
 * that did not record it.
 */
struct offline_job {
	const struct model *const *series; /* for each snapshot, or for each --every */
	const struct model *const *totals; /* once, after the series, for the sum of it all */
	const struct model *required; /* if not NULL, a run that did not record it fails */
	unsigned int spans_max; /* if not 0, and without --every: sums snapshots to about so many */
	const char *format; /* if not NULL, in place of --format */
};

/*
 * Takes the runs that --app, --app-exist and the arguments name through the job, one after
 * another, into the one output that --file and --format ask for. Gives 0, or -1 with an error.
 */
int offline_run(const struct options *options, const struct offline_job *job, struct error *err);

/* A command's run(), for the model of its name: totals, or a series if one is asked for. */
int offline_run_model(const struct options *options, struct error *err);

/* Is given a run and its sum. To keep the run, it copies it and sets the original to all 0. */
typedef void sum_taker(struct run *run, const struct snapshot *sum, void *context);

/* Reads each run that a word names, and sums it between --from and --to. Obeys --influx. */
int offline_sums(const struct options *options, const char *word, sum_taker *take, void *context,
		 struct error *err);

#endif
