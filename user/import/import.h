/* SPDX-License-Identifier: GPL-2.0 */
/* Turns perf stat's output into runs. docs/import.md says what is read, and how. */
#ifndef PFNL_IMPORT_IMPORT_H
#define PFNL_IMPORT_IMPORT_H

#include "import/fill.h"

#define FACT_RANK "rank or cgroup"
#define FACT_COUNTS "counts"

struct perf_run {
	struct perf_scanner start;
	struct perf_survey survey;
	struct run run; /* it has no name yet */
};

struct perf_file {
	struct perf_scanner scanner; /* at the file's end */
	struct perf_hints hints;
	struct perf_run *runs;
	size_t nr_runs;
};

/*
 * Checks every line of a file, which must be able to seek. The processor's name and perf's list of
 * events are NULL if they are not known. The file and the list must outlive the result.
 */
struct perf_file *perf_file_open(FILE *stream, const char *name, const char *processor,
				 const char *events, struct error *err);
void perf_file_close(struct perf_file *file);

/* Reads a run's lines again, and hands over a snapshot for each interval. */
int perf_file_read(struct perf_file *file, size_t index, snapshot_taker *take, void *context,
		   struct error *err);

#endif
