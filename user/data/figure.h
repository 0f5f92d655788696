/* SPDX-License-Identifier: GPL-2.0 */
/* The one kind of row that every model emits and every writer takes. */
#ifndef PFNL_DATA_FIGURE_H
#define PFNL_DATA_FIGURE_H

#include "data/component.h"
#include "data/job.h"
#include "data/metric.h"
#include "data/place.h"
#include "data/run.h"
#include "data/value.h"

/* What made a figure. */
enum model_id {
	MODEL_BUILD,
	MODEL_ESTI,
	MODEL_ANALY,
	MODEL_MATER,
	MODEL_COUNTER,
	MODEL_TIERING,
	MODEL_SAMPLER,
	MODEL_MARKS,
	MODEL_LATENCY,
	MODEL_C2C,
	MODEL_ADVISE,
	MODEL_DDIO,
	MODEL_DIR,
	MODEL_BOUND,
	MODEL_COMPARE,
	MODEL_CALIBRATE,
	MODEL_DAMAGE,
	MODEL_FAILURE,
	MODEL_SUMMARY,
};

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
	uint64_t dram_bytes; /* that a saving takes; else 0 */
	const char *address, *address_end, *offset, *instruction;
	const char *function, *source, *object, *mapping; /* any bytes */
	const char *sharing, *cpus, *nodes;
};

/*
 * Start one with figure_new(), since a zeroed node, path or place is not "none". A string that does not
 * apply is NULL. No string outlives the call that passes the figure.
 */
struct figure {
	const struct run *run;
	enum model_id model;
	uint64_t start_ns, end_ns; /* since the run began */
	enum scope scope;
	const char *process; /* any bytes */
	int pid; /* 0 if it does not apply */
	struct job job; /* one of the two, where a job takes the place of a process or neighbour */
	struct component_id component;
	int node; /* of the one slow device that it is about; else ANY */
	enum path path;
	enum place place;
	const char *series, *versus; /* what a figure over time is of, and is compared with */
	const struct locus *locus;
	enum metric metric;
	const char *own_name; /* of the event, mark or candidate, for those metrics; any bytes */
	const char *unit; /* a base unit: "requests", "bytes/s", "ns", "cycles", "fraction" */
	struct value value;
	bool headline; /* the row to quote, where a metric comes by several methods */
	struct cell cell;
	size_t nr_crowded_out; /* busy processes beside its own, for which tables have no room */
};

/* A plain sentence on the figures just emitted. */
struct finding {
	const struct figure *about; /* gives at least the run, model and span */
	const char *sentence;
	unsigned int caveats; /* enum caveat */
	const struct gist *gist; /* NULL for a detail that quotes no number */
};

/* Takes what a model emits. Embed it in the structure that holds the state. */
struct sink {
	void (*figure)(struct sink *sink, const struct figure *figure);
	void (*finding)(struct sink *sink, const struct finding *finding);
};

/* A figure with only its run, model and span filled in. */
struct figure figure_new(const struct run *run, enum model_id model, uint64_t start_ns,
			 uint64_t end_ns);

const char *figure_metric_name(const struct figure *figure);
const char *model_name(enum model_id model);
const char *scope_name(enum scope scope); /* NULL for SCOPE_NONE */

#endif
