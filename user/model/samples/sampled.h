/* SPDX-License-Identifier: GPL-2.0 */
/* What the models of samples share: what served a sample, its names, and how it was taken. */
#ifndef PFNL_MODEL_SAMPLES_SAMPLED_H
#define PFNL_MODEL_SAMPLES_SAMPLED_H

#include "data/samples/sample_place.h"
#include "model/samples/batch.h"
#include "model/model.h"
#include "model/places.h"

#define NOT_KNOWN "(unknown)"
#define THE_OTHERS "(other)"

enum {
	ADDRESS_TEXT_MAX = 20,
	REMEDY_TEXT_MAX = 160,
	SOURCE_TEXT_MAX = SYMBOL_TEXT_MAX + 12,
	LABEL_TEXT_MAX = 4 * SYMBOL_TEXT_MAX
};

/* Its texts are NULL where the sample has none. */
const struct code_site *sample_site(const struct sample *sample);
const struct mapping *sample_mapping(const struct sample *sample);

/* A load that the LFB or the L2 served slowly, as its line was still on its way. */
static inline bool sample_is_late(const struct sample *sample)
{
	return sample->kind == SAMPLE_LOAD &&
	       (sample->level == LEVEL_LFB || sample->level == LEVEL_L2);
}

int by_pid(const struct sample *a, const struct sample *b, const void *context);

/* Whether it is the application's. With no application, all are. */
bool sample_is_watched(const struct run *run, const struct sample *sample);

const char *address_text(char text[ADDRESS_TEXT_MAX], uint64_t address);
const char *source_text(char text[SOURCE_TEXT_MAX], const struct code_site *site); /* or NULL */
const char *last_name(const char *path);

/* True also for a run that can say why it has none. */
bool sampling_recorded(const struct run *run);

/* 1, with the coverage of a kind's samples; or why there are none. */
struct value sampling_coverage(const struct run *run, const struct snapshot *snapshot,
			       enum sample_kind kind);

/* A figure from samples, with their coverage. It keeps its range, if it has one. */
struct value sampling_covered(struct value value, struct value coverage);

/* What to do about too few samples, as the end of a sentence. */
const char *sampling_remedy(char text[REMEDY_TEXT_MAX], const struct run *run);

/* How the first nr_kinds kinds were sampled, and a finding for each thing that is amiss. */
void sampling_emit(const struct analysis *analysis, enum model_id model,
		   const struct snapshot *snapshot, unsigned int nr_kinds);

#endif
