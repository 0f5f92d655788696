/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a run back, one snapshot at a time, from a recording or from InfluxDB. */
#ifndef PFNL_STORE_SOURCE_H
#define PFNL_STORE_SOURCE_H

#include "store/chunk.h"
#include "store/description.h"

struct source;

struct source_ops {
	/* Gives 1 and the frame of the first chunk after *number, and its number; 0; or -1. */
	int (*fetch)(struct source *source, uint64_t *number, struct bytes *frame,
		     struct error *err);
	/* How many chunks end before this time. Too low an answer only costs time. */
	uint64_t (*chunks_before)(struct source *source, uint64_t time_ns);
	void (*close)(struct source *source);
};

/* A time in which the service did not record. */
struct gap {
	uint64_t start_ns, end_ns;
	char *why;
};

struct source {
	struct run run;
	struct identity identity;
	struct ending ending;
	struct tally tally; /* when the source was opened; later chunks are not read */
	bool end_unknown; /* the end is damaged: the tally has only an upper bound on chunks */
	bool live; /* known to be still growing */
	bool elsewhere; /* unfinished, by another host that may still be writing it */
	bool remote; /* in InfluxDB, where live is never known */
	bool lacks_log; /* a file with no write-ahead log beside it */
	bool newer; /* from a later release, which may have stored what this one skips */
	struct gap *gaps; /* in time order */
	size_t nr_gaps;
	char *origin; /* the file, or the run and its database, for messages */

	/* Damaged parts are skipped. Whoever reads must pass this on. */
	unsigned int nr_damaged;
	struct error damage; /* the first */
	bool lost_uncounted; /* the tally lacks some snapshots that cannot be read */
	bool verified;
	int64_t nr_unreadable; /* snapshots, once verified; -1 if that cannot be told */

	const struct source_ops *ops;
	struct bytes opening, closing, chunk; /* frames as they are stored */
	struct tally before; /* of a run in several files, up to the file that chunk is from */
	uint64_t fetched, decoded; /* numbers of chunks */
	struct decompressor decompressor;
	struct chunk_decoder decoder;
};

/* Gives 1 and a snapshot that lasts until the next call, 0 at the end, or -1. */
int source_next(struct source *source, const struct snapshot **snapshot, struct error *err);

/* The two steps of source_next(). The second sets decoder.snapshot, until the chunk ends. */
int source_next_chunk(struct source *source, struct error *err);
bool source_next_in_chunk(struct source *source);

/* Before reading: passes over chunks that are not wanted. */
void source_skip_chunks(struct source *source, uint64_t chunks);
void source_skip_to(struct source *source, uint64_t time_ns);

/* Reads a file through, once. If it is damaged, the tally and the damage then say how badly. */
int source_verify(struct source *source, struct error *err);

/* The wall-clock time of the run's start; for an import that lacks one, of the import. */
int64_t source_epoch_ns(const struct source *source);

void source_close(struct source *source);

/* For the readers: decodes the opening and closing frames that they have fetched. */
int source_describe(struct source *source, struct error *err);
/* Sets the tally from source->chunk: the last one, or empty if there is none. */
void source_tally_last_chunk(struct source *source, bool fetched);
/* Ends the run, for this reader, before the first chunk that cannot be read, or the last ones. */
int source_tally_sound_chunks(struct source *source, bool past_holes, struct error *err);
void source_add_mark(struct source *source, uint64_t time_ns, const char *text);
void source_note_damage(struct source *source, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
