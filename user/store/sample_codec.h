/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A snapshot's samples in a chunk. A text, code site or mapping is spelt out where the chunk
 * first uses it and goes by number from then on, so that a chunk needs no other.
 */
#ifndef PFNL_STORE_SAMPLE_CODEC_H
#define PFNL_STORE_SAMPLE_CODEC_H

#include "data/samples/samples.h"
#include "store/frame.h"

struct sample_encoder;
struct sample_decoder;

/* Both make the codec at their first use. Decoded samples point to symbols that it owns. */
void samples_encode(struct sample_encoder **encoder, struct bytes *out,
		    const struct samples *samples);
bool samples_decode(struct sample_decoder **decoder, struct cursor in, struct samples *samples);

/* These take NULL. An encoder serves one chunk; a decoder, for its symbols' sake, a whole run. */
void sample_decoder_begin_chunk(struct sample_decoder *decoder);
void sample_encoder_free(struct sample_encoder *encoder);
void sample_decoder_free(struct sample_decoder *decoder);

#endif
