/* SPDX-License-Identifier: GPL-2.0 */
/* Takes a file's lines as they were written, and finds which of perf's forms they have. */
#ifndef PFNL_IMPORT_FORM_H
#define PFNL_IMPORT_FORM_H

#include "import/scan.h"

/* A line as it was written, and a copy for a reader to cut up. */
struct perf_raw {
	char text[PERF_LINE_MAX], scratch[PERF_LINE_MAX];
	char rank[PERF_RANK_MAX];
	size_t number;
	bool unended; /* the file stops before its newline */
};

/* Reads the file once, to find its form. It must be able to seek. */
int perf_scanner_init(struct perf_scanner *scanner, FILE *file, const char *name,
		      struct error *err);

/* Keeps the start of a line that is too long. A progress bar's carriage return ends one too. */
bool perf_raw_next(struct perf_scanner *scanner, struct perf_raw *raw);
void perf_raw_read(struct perf_line *line, struct perf_raw *raw, char form);

#endif
