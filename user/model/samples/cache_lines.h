/* SPDX-License-Identifier: GPL-2.0 */
/* Samples by cache line, and how each line is shared. */
#ifndef PFNL_MODEL_SAMPLES_CACHE_LINES_H
#define PFNL_MODEL_SAMPLES_CACHE_LINES_H

#include "model/samples/sampled.h"

/* Scores: sample_copies(), or 0 for a sample of another sort. A HITM found its line modified. */
sample_score count_load, count_store, count_store_hit, count_store_miss, count_locked;
sample_score count_hitm, count_local_hitm, count_remote_hitm;
sample_score weigh_hitm; /* likewise its sample_weight(), which shares and ranks go by */

struct lines {
	struct batch all; /* the application's samples that have an address */
	struct ranking ranking; /* the lines with a HITM, from the most down */
};

void lines_init(struct lines *lines, const struct run *run, const struct samples *samples);
void lines_free(struct lines *lines);

struct sharing {
	const char *verdict; /* "false", "true", "mixed" or "unknown" */
	struct value false_share; /* of the HITMs that could be judged */
};

struct sharing line_sharing(struct batch line);

struct home {
	const struct node *node; /* that most samples found it on, or NULL */
	struct value share; /* of those that found it anywhere */
};

struct home line_home(const struct topology *topology, struct batch line);

#endif
