/* SPDX-License-Identifier: GPL-2.0-only */
/* A chunk is some consecutive snapshots, which can be decoded without any other chunk. */
#ifndef PFNL_STORE_CHUNK_H
#define PFNL_STORE_CHUNK_H

#include "data/snapshot.h"
#include "store/frame.h"

/* A run's totals, up to and including some chunk. */
struct tally {
	uint64_t chunks; /* and so that chunk's number, from 1 */
	uint64_t snapshots, valid, lost;
	uint64_t end_ns;
};

struct chunk {
	struct tally tally;
	const void *frame;
	size_t size;
};

struct chunk_encoder {
	const struct run *run;
	struct bytes bytes; /* not yet compressed; empty it to begin another chunk */
	uint64_t *last_words;
	uint64_t last_number, last_end_ns;
};

void chunk_encoder_init(struct chunk_encoder *encoder, const struct run *run);
void chunk_encode(struct chunk_encoder *encoder, const struct snapshot *snapshot);
void chunk_encoder_free(struct chunk_encoder *encoder);

struct chunk_decoder {
	const struct run *run;
	struct unpacker unpacker;
	struct cursor rest;
	struct snapshot snapshot;
};

void chunk_decoder_init(struct chunk_decoder *decoder, const struct run *run);

/* Takes a chunk's content, which must last while it is decoded. */
void chunk_decoder_begin(struct chunk_decoder *decoder, struct cursor content);

/* Gives 1 and sets decoder->snapshot, 0 at the chunk's end, or -1 if it makes no sense. */
int chunk_decode(struct chunk_decoder *decoder);
void chunk_decoder_free(struct chunk_decoder *decoder);

#endif
