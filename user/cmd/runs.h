/* SPDX-License-Identifier: GPL-2.0 */
/* What the commands that read runs have in common: choosing them, and telling how it goes. */
#ifndef PFNL_CMD_RUNS_H
#define PFNL_CMD_RUNS_H

#include "cmd/options.h"
#include "catalogue/catalogue.h"

/* Lists the runs of the server that --influx names, or else of the store. */
int runs_read(struct catalogue *catalogue, const struct options *options, struct error *err);

bool runs_are_named(const struct options *options);

/* Chooses those that --app, --app-exist and the arguments name. */
int runs_choose(struct catalogue *catalogue, const struct options *options, struct error *err);

/* Before a run is analysed: gives it --config's idle latencies, and keeps --file off its input. */
int runs_prepare(struct source *source, const struct options *options, struct error *err);

/* With --follow: from now on, the first SIGINT or SIGTERM only ends the reading. */
int runs_follow(struct catalogue *catalogue, struct error *err);

/* As source_next(). After runs_follow(), it waits for as long as the run may grow. */
int runs_next(struct source *source, const struct snapshot **snapshot, struct error *err);

/* Says so if the run is unfinished, or from a later release. */
void runs_note_state(const struct source *source);

/* "recording", "ended", "cut off" or "damaged". Where the first and third look alike, "unfinished". */
const char *runs_state(const struct source *source);

/* After reading: fails if anything had to be skipped, and says how much. */
int runs_check_damage(struct source *source, struct error *err);

/* On a terminal, once the work has taken a second. */
void progress_show(const struct source *source, uint64_t time_ns);
void progress_clear(void);

#endif
