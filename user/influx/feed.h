/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keeps InfluxDB up with a live recording. It reads the file, in a thread of its own, so the
 * recorder never waits for it and an outage costs no memory. Errors are reported as notes.
 */
#ifndef PFNL_INFLUX_FEED_H
#define PFNL_INFLUX_FEED_H

#include "influx/upload.h"

struct influx_feed;

struct influx_feed *feed_start(struct upload upload, const char *path, struct error *err);

/* Lets go of the recording, so that it can be closed. */
void feed_pause(struct influx_feed *feed);

/* After that: sends the rest, for a few seconds at most, and frees the feed. */
void feed_finish(struct influx_feed *feed, const char *run_name);

#endif
