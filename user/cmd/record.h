/* SPDX-License-Identifier: GPL-2.0 */
/* What monitor keeps of a run: the recording or the service's files, and a live copy in InfluxDB. */
#ifndef PFNL_CMD_RECORD_H
#define PFNL_CMD_RECORD_H

#include "cmd/options.h"
#include "influx/feed.h"
#include "machine/config.h"
#include "store/keeper.h"
#include "store/recorder.h"

struct record {
	struct run *run;
	const struct options *options;
	const struct config *config;
	void (*on_mark)(void); /* may be set before the start; see recorder_on_mark() */
	void (*renew_facts)(struct run *run); /* for each new file of the service; may be NULL */
	const char
		*why_ended; /* may be set before the close, if the service was not just stopped */
	struct recorder *recorder; /* NULL unless the record is open */
	struct keeper keeper; /* only with --service */
	int file; /* an O_PATH descriptor for the feed, or -1 */
	struct influx *influx; /* or NULL */
	struct influx_feed *feed; /* likewise */
};

/* Names the run and makes every check that can be made before it starts. */
int record_open(struct record *record, struct run *run, const struct options *options,
		const struct config *config, struct error *err);

/* Counting has begun, and run->started_ns is set. */
int record_start(struct record *record, struct error *err);

/* The service may go on to a new file first. See keeper_add() for what it changes. */
int record_add(struct record *record, struct snapshot *snapshot, struct error *err);

/*
 * Stores the run's facts again, and a launched program's exit status if it is not negative.
 * A run that never started leaves nothing behind, and replaces nothing. Takes a record that is
 * not open, too.
 */
int record_close(struct record *record, int exit_status, struct error *err);

/* What --max-size and --max-age say, or the defaults. */
struct retention record_retention(const struct options *options);

#endif
