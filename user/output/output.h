/* SPDX-License-Identifier: GPL-2.0 */
/* Writes figures in one of the formats. */
#ifndef PFNL_OUTPUT_OUTPUT_H
#define PFNL_OUTPUT_OUTPUT_H

#include "base/spool.h"
#include "data/figure.h"

struct output;

/*
 * With no path, writes to standard output. With no format, the path's ending chooses
 * one, and standard output gets a table. An old file is replaced only by a whole new one.
 */
struct output *output_open(const char *format, const char *path, struct error *err);

/* The same, but a file grows span by span if its format allows, to be read meanwhile. */
struct output *output_open_live(const char *format, const char *path, struct error *err);

/* Programs read this format, so nothing else may be mixed into its stream. */
bool output_is_for_programs(const struct output *output);

/* Comes before any figure. From then on, writing never waits for a pipe's or terminal's reader. */
int output_spool(struct output *output, struct spools *spools, struct error *err);

/* The bytes that such a reader has yet to take. */
size_t output_backlog(const struct output *output);

/* Comes before a run's figures. There may be several runs, one after another. */
void output_begin_run(struct output *output, const struct run *run);

/* Tells the sums that follow from snapshots, which have no name, and from other sums. */
void output_name_spans(struct output *output, const char *name);

struct sink *output_sink(struct output *output);

/* Ends one span's figures. Reports any failure to write them. */
int output_end_span(struct output *output, struct error *err);

/* Says that a run could not be read to its end. An old file then stays as it was. */
void output_cut_short(struct output *output);

/* Finishes the file and frees the output. If nothing was written, a file stays as it was. */
int output_close(struct output *output, struct error *err);

#endif
