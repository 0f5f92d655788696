/* SPDX-License-Identifier: GPL-2.0 */
/* Sends a recording to InfluxDB, from wherever the last attempt got to. */
#ifndef PFNL_INFLUX_UPLOAD_H
#define PFNL_INFLUX_UPLOAD_H

#include <stdio.h>

#include "influx/client.h"
#include "store/source.h"

/* Writes the figures of a sum of snapshots, and gives how many lines that took. */
typedef size_t summary_writer(const struct source *source, const struct snapshot *sum, FILE *out);

/* Start with only the first six set. */
struct upload {
	struct influx *influx;
	const char *name; /* to list it under, or NULL; the tags keep the recorded name */
	summary_writer *summarise;
	bool with_arguments; /* of the program; see data/disclosure.h */
	unsigned int retries; /* of each batch */
	void (*progress)(const struct source *source, uint64_t time_ns); /* or NULL */

	/* What the server has taken. */
	bool opened;
	uint64_t chunks, points;
	uint64_t summed_chunks; /* those of them that no summary still needs */
	size_t marks;
	bool careful; /* it has failed while it held hurried batches, so no more are hurried */
	bool partial; /* some points were refused */
	struct error why_partial;
};

/* Sends what the source has beyond that. Never gives DELIVERED_IN_PART: see partial. */
enum delivery upload_send(struct upload *upload, struct source *source, struct error *err);

#endif
