/* SPDX-License-Identifier: GPL-2.0 */
/* Some of a snapshot's samples: groups of them, and the statistics of their latencies. */
#ifndef PFNL_MODEL_SAMPLES_BATCH_H
#define PFNL_MODEL_SAMPLES_BATCH_H

#include "data/samples/samples.h"
#include "data/value.h"

struct batch {
	const struct sample **list;
	size_t nr;
};

#define THINNED "a random part of the samples"
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* 0 puts two samples in one group. */
typedef int sample_order(const struct sample *a, const struct sample *b, const void *context);
typedef double sample_score(const struct sample *sample);

double sample_wait(const struct sample *sample); /* the cycles of the loads that it stands for */

double batch_sum(struct batch batch, sample_score *score);

/* The sum of some samples' scores, and of their squares, which tell its error. */
struct whole {
	struct value sum;
	double squares;
};

struct whole batch_whole(struct batch batch, sample_score *score);
double whole_size(struct whole whole); /* how many samples of equal score would tell as much */
struct value whole_share(struct whole whole, struct whole part); /* with its range */
double batch_effective_size(struct batch batch); /* the size by weight, rounded */

/* Samples that compare equal stay in the order in which they were taken. */
void batch_sort(struct batch batch, sample_order *order, const void *context);

/* Takes the first group off a sorted batch. */
struct batch batch_take(struct batch *rest, sample_order *order, const void *context);

struct ranking {
	struct batch *groups; /* from the highest score down; free it */
	size_t nr;
	struct batch others; /* all the groups that did not make it */
	size_t nr_others;
};

/* Finds the best groups, and reorders the batch so that each is a part of it. */
struct ranking batch_rank(struct batch batch, sample_order *order, const void *context,
			  sample_score *score, size_t most);

/* A number that was worked out from these samples: modelled, if they were thinned. */
struct value batch_value(struct batch batch, double number);

/* Sorts the batch by latency, and gives the part that has one. The next three need such a part. */
struct batch batch_timed(struct batch batch);

/* In cycles, each sample counting as its weight. Exactly between two samples it is their mean. */
struct value batch_percentile(struct batch timed, unsigned int percent);
struct value batch_mean(struct batch timed);
struct value batch_variation(struct batch timed); /* the standard deviation over the mean */

#endif
