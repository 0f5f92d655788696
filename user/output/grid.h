/* SPDX-License-Identifier: GPL-2.0 */
/* Gathers a model's figures into the tables that their cells name. All its text is printable. */
#ifndef PFNL_OUTPUT_GRID_H
#define PFNL_OUTPUT_GRID_H

#include <glib.h>

#include "data/figure.h"
#include "data/gist.h"

struct grid_cell {
	const char *text; /* NULL if there is no figure here */
	const char *bare, *range; /* the parts of the text; the range may be NULL */
	const char *margin; /* with a range, how far that reaches: "+-1.2k" */
	double number;
	double reach; /* its range's width; INFINITY if that must be shown, and 0 if it need not */
	enum status status;
	const char *unit;
};

struct grid_row {
	const char *heading; /* empty if there is none */
	const char *label;
	struct grid_cell *cells; /* by column; those past nr_cells are empty */
	size_t nr_cells;
};

struct grid_column {
	const char *label;
	bool used, known; /* it has a figure; one that is not unavailable */
};

/* Why some cells are unavailable. */
struct grid_reason {
	const char *text;
	GPtrArray *events; /* that it is about */
};

struct grid {
	const char *title;
	struct grid_column *columns;
	struct grid_row **rows;
	size_t nr_columns, nr_rows;
	GHashTable *last_rows; /* the last row of each heading and label */

	struct grid_reason *reasons;
	size_t nr_reasons;
	GPtrArray *methods;
	unsigned int caveats; /* of all its cells */
	unsigned int statuses; /* a bit for that of each cell */
	bool has_ranges, hides_ranges;
	bool needs_ranges; /* in full: they are what it is read for */
	size_t nr_crowded_out; /* as in struct figure */
	double least_coverage, most_coverage; /* of the scaled cells; 1 and 0 if there are none */
	unsigned int boxes, boxes_total; /* of the sum that lacks the largest share of its boxes */

	const char **workings; /* the lines of --explain; an indented one belongs to that above */
	size_t nr_workings;
	GHashTable *meanings; /* the last of those lines for each name */
};

struct remark {
	enum model_id model;
	const char *text, *grounds, *caveats; /* the last two may be NULL */
	enum topic topic;
	double cost;
};

/* One model's tables and findings. */
struct section {
	const char *run;
	bool emulated;
	enum model_id model;
	uint64_t start_ns, end_ns;
	struct grid *grids;
	size_t nr_grids;
	struct remark *findings; /* the costliest first, and otherwise as they came */
	size_t nr_findings;
	GStringChunk
		*texts; /* owns its strings, of which equal ones have one address; NULL if empty */
};

struct sections {
	struct section *list;
	size_t nr;
	struct remark *answers; /* by topic, then by cost; see sections_settle() */
	size_t nr_answers;
};

/* Adds an empty section if the model has none. */
struct section *section_of(struct sections *sections, enum model_id model);
void section_clear(struct section *section);

/* Leaves out a figure that has no table. */
void sections_add_figure(struct sections *sections, const struct figure *figure);
void sections_add_finding(struct sections *sections, const struct finding *finding);

/*
 * Comes once, after the last of them. Drops each finding that repeats another, moves the costliest
 * of each topic to the answers, and chooses the ranges that cells show.
 */
void sections_settle(struct sections *sections);
void sections_clear(struct sections *sections);

/* NULL if it is empty. */
const struct grid_cell *grid_cell(const struct grid_row *row, size_t column);

/*
 * The sentences to print below a table, on what its cells do not show. Margins tells that those
 * stand for its ranges. Unref the result.
 */
GPtrArray *grid_notes(const struct grid *grid, bool margins);

#endif
