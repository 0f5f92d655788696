/* SPDX-License-Identifier: GPL-2.0 */
/* The one kind of row that every model emits and every writer takes. */
#ifndef PFNL_DATA_FIGURE_H
#define PFNL_DATA_FIGURE_H

#include "data/run.h"
#include "data/value.h"

/* Whose figure it is. Processes are parts of the total before them, as are neighbours. */
enum scope {
	SCOPE_NONE, /* a box's, which serves everyone */
	SCOPE_APPLICATION, /* all that is watched, exited children included */
	SCOPE_PROCESS,
	SCOPE_REST, /* all that is not watched */
	SCOPE_NEIGHBOUR,
	SCOPE_MACHINE, /* everything, when no application is watched */
};

/* A table for people to read. */
struct table {
	const char *title;
	const char *const *columns; /* their order, ending in NULL; or NULL: as they come */
};

/* Where a figure stands in a table. A figure with no table is only for the other formats. */
struct cell {
	const struct table *table;
	const char *heading; /* above a run of rows; may be NULL */
	const char *row, *column;
};

/* The code or data that a figure from samples is about. Addresses are text, as in "0x40". */
struct locus {
	int tid;
	const char *address, *offset, *instruction;
	const char *function, *source, *object, *mapping; /* any bytes */
	const char *sharing, *cpus, *nodes;
};

/* A string that does not apply is NULL. None outlives the call that passes the figure. */
struct figure {
	const struct run *run;
	const char *model;
	uint64_t start_ns, end_ns; /* since the run began */
	enum scope scope;
	const char *process; /* any bytes */
	int pid; /* 0 if it does not apply */
	const char *component, *path, *place;
	const char *series, *versus; /* what a figure over time is of, and is compared with */
	const struct locus *locus;
	const char *metric;
	const char *unit; /* a base unit: "requests", "bytes/s", "ns", "cycles", "fraction" */
	struct value value;
	struct cell cell;
};

/* Takes what a model emits. Embed it in the structure that holds the state. */
struct sink {
	void (*figure)(struct sink *sink, const struct figure *figure);
	/* A plain sentence on the figures just emitted; about gives run, model and span. */
	void (*finding)(struct sink *sink, const struct figure *about, const char *sentence);
};

const char *scope_name(enum scope scope); /* NULL for SCOPE_NONE */

#endif
