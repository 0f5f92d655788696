/* SPDX-License-Identifier: GPL-2.0 */
/* A format is one of these, and a row in output.c. */
#ifndef PFNL_OUTPUT_WRITER_H
#define PFNL_OUTPUT_WRITER_H

#include <stdio.h>

#include "output/about.h"
#include "output/timeline.h"

/* Only figure() is required. A writer starts when there is first something to write. */
struct writer {
	const char *name;
	const char *endings[4]; /* of the files that get this format */
	const char *absent; /* why this build cannot write it, with the cure; or NULL */
	bool for_programs;
	bool document; /* of use only when whole: it needs a file, and replaces it in one step */

	/* Gives the state that the others take: the stream, as by default, or memory to be freed. */
	void *(*start)(FILE *out, const char *path);
	void (*name_spans)(void *state, const char *name); /* see output_name_spans() */
	void (*figure)(void *state, const struct figure *figure);
	void (*finding)(void *state, const struct finding *finding);
	void (*end_span)(void *state);
	/* A writer that has this is given each run's description and charts, after its last span. */
	void (*end_run)(void *state, const struct about *about, const struct timeline *timeline);
	/* Gives the cause of a failure that the stream does not show, or NULL. */
	const char *(*finish)(void *state);
	/* A writer that has this instead writes its own files. Cut short, it replaces none. */
	int (*finish_folder)(void *state, const char *path, bool cut_short, struct error *err);
};

extern const struct writer writer_table, writer_json, writer_csv, writer_influx, writer_xlsx,
	writer_html, writer_svg;

#endif
