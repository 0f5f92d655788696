/* SPDX-License-Identifier: GPL-2.0 */
/* An InfluxDB server: its write APIs, and v1's queries. One thread at a time. */
#ifndef PFNL_INFLUX_CLIENT_H
#define PFNL_INFLUX_CLIENT_H

#include <jansson.h>
#include <stdint.h>

#include "base/error.h"

/* All but the URL may be empty. The URL's own db, org and bucket come first. */
struct influx_settings {
	const char *url, *database, *org, *bucket, *token_file;
	const char *token_url; /* of the only server that token_file is for */
};

enum {
	INFLUX_RETRIES = 5 /* their pauses come to eight seconds */
};

/* How a write went. All but the first leave an error. */
enum delivery {
	DELIVERED,
	DELIVERED_IN_PART, /* some points were refused, and sending them again would not help */
	DELIVERY_POSTPONED, /* try again, after influx_pause_ns() */
	DELIVERY_REFUSED,
};

struct influx;

/* Checks the settings and reads the token, but does not connect. */
struct influx *influx_open(const struct influx_settings *settings, struct error *err);
void influx_close(struct influx *influx);

const char *influx_name(const struct influx *influx); /* its URL, with the database */

/* Whether it is version 3, where a write waits up to a second for the disk unless it is hurried. */
bool influx_can_hurry(struct influx *influx);

/*
 * Writing the same lines twice leaves each point once. Hurried lines are safe only once a later
 * write, not hurried, is delivered.
 */
enum delivery influx_write(struct influx *influx, const char *lines, size_t size, bool hurried,
			   struct error *err);

/* The last write failed, and not for its points' own sake, such as their age. */
bool influx_is_closed(const struct influx *influx);

/* Grows with each failure in a row, or is what the server asked for. */
uint64_t influx_pause_ns(const struct influx *influx);

/* Requests are given up at this time on CLOCK_MONOTONIC. Any thread may set it. */
void influx_set_deadline(struct influx *influx, uint64_t deadline_ns);

struct influx_query {
	const char *fields, *measurement;
	int64_t recording; /* the value of that tag; 0 for any */
	int64_t first_ns, last_ns;
	size_t limit; /* of rows; 0 for all */
	bool newest_first;
};

/* Gives an array of rows, each an array that begins with its time in nanoseconds. */
json_t *influx_query(struct influx *influx, struct influx_query query, struct error *err);

#endif
