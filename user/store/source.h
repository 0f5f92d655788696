/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads a run back, one snapshot at a time, from a recording or from InfluxDB. */
#ifndef PFNL_STORE_SOURCE_H
#define PFNL_STORE_SOURCE_H

#include "store/chunk.h"
#include "store/description.h"

struct source;

struct source_ops {
	/* Gives 1 and the first readable chunk after source->chunk, 0 at the end, or -1. */
	int (*next_chunk)(struct source *source, struct chunk *chunk, struct error *err);
	void (*close)(struct source *source);
};

struct source {
	struct run run;
	struct identity identity;
	struct ending ending;
	struct tally tally; /* of all that had been written when it was opened */
	bool live; /* still being written */
	bool damaged; /* some of what was asked for could not be read; the user has been told */
	uint64_t from_ns; /* set before reading, it lets earlier chunks be skipped */

	/* For the readers. */
	const struct source_ops *ops;
	char *origin; /* the file or database, for messages */
	struct chunk chunk; /* the last one read */
	struct chunk_decoder decoder;
};

/* Gives 1 and a snapshot that lasts until the next call, 0 at the end, or -1. */
int source_next(struct source *source, const struct snapshot **snapshot, struct error *err);

void source_close(struct source *source);

#endif
