/* SPDX-License-Identifier: GPL-2.0 */
/* Goes through a file of perf stat's output, a run at a time, and hands over its counts. */
#ifndef PFNL_IMPORT_SCAN_H
#define PFNL_IMPORT_SCAN_H

#include <glib.h>
#include <stdio.h>

#include "import/line.h"

enum {
	PERF_RUNS_MAX = 1000,
	PERF_ROWS_MAX = 4096, /* the events of a run */
	PERF_RANK_MAX = 64
};

/* The lines of one MPI rank and one cgroup, which make runs of their own. Both may be empty. */
struct perf_strand {
	char rank[PERF_RANK_MAX], cgroup[PERF_CGROUP_MAX];
};

/* A position in a file. A copy of it can read the same run again. */
struct perf_scanner {
	FILE *file;
	const char *name;
	off_t offset;
	size_t line_number; /* of the line before the offset */

	/* What the file as a whole is like. */
	char form; /* the separator of -x, or one of the two below */
	unsigned int marks;
	bool framed; /* its counts stand under headers, or after times */
	bool bare; /* no line gives a running time or a percentage */

	struct perf_strand strand; /* the only one that is read */
	GArray *strands; /* if set, any other that has counts is added */
	size_t counts_max; /* in a run; 0 for any number */

	size_t nr_foreign, first_foreign; /* lines that were passed over */
	size_t cut_line; /* the last, if it was passed over for being cut short */
};

enum {
	PERF_FORM_TEXT = 't',
	PERF_FORM_JSON = 'j'
};

#define CPU_TARGET "CPU(s) " /* and their list, from -C */

/* What a file says about a run. */
struct perf_about {
	char *target; /* a command, or "system wide"; NULL if not given. The caller frees it. */
	unsigned int repeats; /* of perf stat -r, whose counts are a mean; else 0 */
	int64_t started_ns;
	uint64_t elapsed_ns;
	size_t nr_counts;
	bool switched; /* its counters were turned off or on */
};

/* Gives NULL, or why the count cannot be taken. Intervals come in order. */
typedef const char *perf_visitor(const struct perf_line *line, struct perf_number count,
				 void *context);

/* Reads the next run. It has no counts if the file has ended. */
int perf_scan_run(struct perf_scanner *scanner, struct perf_about *about, perf_visitor *visit,
		  void *context, struct error *err);

#endif
