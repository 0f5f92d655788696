/* SPDX-License-Identifier: GPL-2.0 */
/* What monitor keeps of a run: the recording, and a live copy in InfluxDB. */
#ifndef PFNL_CMD_RECORD_H
#define PFNL_CMD_RECORD_H

#include "cmd/options.h"
#include "machine/config.h"

struct record;

/* Names the run and makes every check that can be made before it starts. */
struct record *record_open(struct run *run, const struct options *options,
			   const struct config *config, struct error *err);

/* Counting has begun, and run->started_ns is set. */
int record_start(struct record *record, struct error *err);

/* Neither waits for a database. On failure what was written so far stays readable. */
int record_add(struct record *record, const struct snapshot *snapshot, struct error *err);

/* Call at least four times a second, whether snapshots come or not. */
int record_tick(struct record *record, struct error *err);

/*
 * Stores the run's facts again, and a launched program's exit status if it is not negative.
 * A run that never started leaves nothing behind, and replaces nothing. Frees the record.
 */
int record_close(struct record *record, int exit_status, struct error *err);

#endif
