/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An area is a part of a mapping that is used alike: as densely, and by the same instructions.
 * Two arrays from one heap are two areas.
 */
#ifndef PFNL_MODEL_SAMPLES_AREAS_H
#define PFNL_MODEL_SAMPLES_AREAS_H

#include <glib.h>

#include "model/samples/sampled.h"

struct area {
	uint64_t start, end; /* whole small pages */
	uint64_t page_bytes; /* the least of it that Linux moves */
	struct batch samples; /* a part of the batch that was cut */
	const struct sample *sample; /* one by the line of code that has most of them */
};

/* Learns how each instruction goes through memory, from samples in the order of their taking. */
GHashTable *habits_learn(struct batch samples);

/*
 * How much a sample tells that the one before it did not: 1 if its instruction jumps about, and
 * little if it sweeps, since a sweep gives a burst of samples wherever the sampler's turn finds it.
 */
double habits_novelty(GHashTable *habits, const struct sample *sample);

/* The order that areas_cut() needs: by the mapping's name, and then by small page. */
int by_page(const struct sample *a, const struct sample *b, const void *context);

/* Gives an array of struct area, in the samples' order. The habits must know all the samples. */
GArray *areas_cut(GHashTable *habits, struct batch sorted);

/* What an area is called. The locus points to the texts here. */
struct naming {
	struct locus locus;
	char label[LABEL_TEXT_MAX], source[SOURCE_TEXT_MAX];
	char address[ADDRESS_TEXT_MAX], address_end[ADDRESS_TEXT_MAX], offset[ADDRESS_TEXT_MAX];
};

/* Names a range by the mapping and the code of a sample in it. */
void name_range(struct naming *naming, uint64_t start, uint64_t end, const struct sample *sample);

#endif
