// SPDX-License-Identifier: GPL-2.0
#include "model/samples/batch.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#define NO_LATENCY "no sampled load has a latency"

enum {
	RANGED_TAIL_MIN = 3 /* samples on each side of a percentile, for them to bound it */
};

double sample_wait(const struct sample *sample)
{
	return sample_weight(sample) * sample->latency;
}

double batch_sum(struct batch batch, sample_score *score)
{
	double sum = 0;

	for (size_t i = 0; i < batch.nr; i++)
		sum += score(batch.list[i]);
	return sum;
}

struct whole batch_whole(struct batch batch, sample_score *score)
{
	double sum = 0, squares = 0;

	for (size_t i = 0; i < batch.nr; i++) {
		sum += score(batch.list[i]);
		squares += pow(score(batch.list[i]), 2);
	}
	return (struct whole){ batch_value(batch, sum), squares };
}

double whole_size(struct whole whole)
{
	return whole.squares ? pow(value_number(whole.sum), 2) / whole.squares : 0;
}

/* A part of a few large scores is less sure than the whole's size suggests, so each side is weighed. */
struct value whole_share(struct whole whole, struct whole part)
{
	struct value share = value_divide(value_measured(value_number(part.sum)), whole.sum);
	double p = fmin(value_number(share), 1), rest = whole.squares - part.squares;
	double spread = pow(1 - p, 2) * part.squares + p * p * rest;
	double size = p > 0 && p < 1 && rest > 0 ?
			      p * (1 - p) * pow(value_number(whole.sum), 2) / spread :
			      whole_size(whole);
	struct value sampled = value_sampled_share(p * size, size);

	return value_range_cut(value_with_range(share, sampled.low, sampled.high), 0, 1);
}

double batch_effective_size(struct batch batch)
{
	return round(whole_size(batch_whole(batch, sample_weight)));
}

struct sorting {
	sample_order *order;
	const void *context;
};

static int in_order(const void *left, const void *right, void *argument)
{
	const struct sample *const *a = left, *const *b = right;
	const struct sorting *sorting = argument;
	int order = sorting->order(*a, *b, sorting->context);

	return order ? order : ORDER(*a, *b);
}

void batch_sort(struct batch batch, sample_order *order, const void *context)
{
	if (batch.nr)
		qsort_r(batch.list, batch.nr, sizeof(const struct sample *), in_order,
			&(struct sorting){ order, context });
}

struct batch batch_take(struct batch *rest, sample_order *order, const void *context)
{
	struct batch group = { rest->list, 0 };

	while (group.nr < rest->nr && !order(group.list[0], group.list[group.nr], context))
		group.nr++;
	rest->list += group.nr;
	rest->nr -= group.nr;
	return group;
}

/* A group, by where it lies in the sorted batch. */
struct candidate {
	uint32_t first, nr;
	double score;
};

static int best_first(const void *left, const void *right, void *list)
{
	const struct candidate *a = left, *b = right;
	const struct sample **samples = list;

	return ORDER(b->score, a->score) ?: ORDER(samples[a->first], samples[b->first]);
}

struct ranking batch_rank(struct batch batch, sample_order *order, const void *context,
			  sample_score *score, size_t most)
{
	struct candidate *candidates = xcalloc(batch.nr, sizeof(*candidates));
	const struct sample **ranked;
	struct ranking ranking;
	size_t nr = 0, used = 0;

	batch_sort(batch, order, context);
	for (struct batch rest = batch; rest.nr;) {
		struct batch group = batch_take(&rest, order, context);

		candidates[nr++] =
			(struct candidate){ (uint32_t)(group.list - batch.list), (uint32_t)group.nr,
					    batch_sum(group, score) };
	}
	qsort_r(candidates, nr, sizeof(*candidates), best_first, batch.list);

	most = MIN(most, nr);
	ranking = (struct ranking){ xcalloc(most, sizeof(struct batch)), most, batch, nr - most };
	ranked = xcalloc(batch.nr, sizeof(const struct sample *));
	for (size_t i = 0; i < nr; used += candidates[i++].nr) {
		memcpy(ranked + used, batch.list + candidates[i].first,
		       candidates[i].nr * sizeof(const struct sample *));
		if (i >= most)
			continue;
		ranking.groups[i] = (struct batch){ batch.list + used, candidates[i].nr };
		ranking.others.list += candidates[i].nr;
		ranking.others.nr -= candidates[i].nr;
	}
	memcpy(batch.list, ranked, batch.nr * sizeof(const struct sample *));
	free(ranked);
	free(candidates);
	return ranking;
}

struct value batch_value(struct batch batch, double number)
{
	for (size_t i = 0; i < batch.nr; i++)
		if (batch.list[i]->halvings)
			return value_modelled(value_measured(number), THINNED);
	return value_measured(number);
}

static int by_latency(const struct sample *a, const struct sample *b, const void *context)
{
	(void)context;
	return ORDER(a->latency, b->latency);
}

struct batch batch_timed(struct batch batch)
{
	batch_sort(batch, by_latency, NULL);
	if (batch.nr && !batch.list[0]->latency)
		batch_take(&batch, by_latency, NULL);
	return batch;
}

static double percentile(struct batch timed, double percent)
{
	double target = percent * batch_sum(timed, sample_weight), below = 0;
	size_t i = 0;

	for (; i + 1 < timed.nr; i++) {
		below += 100 * sample_weight(timed.list[i]);
		if (below == target)
			return ((double)timed.list[i]->latency + timed.list[i + 1]->latency) / 2;
		if (below > target)
			break;
	}
	return timed.list[i]->latency;
}

struct value batch_percentile(struct batch timed, unsigned int percent)
{
	double nr = batch_effective_size(timed);
	struct value cycles;
	size_t low, high;

	if (!timed.nr)
		return value_unavailable(NO_LATENCY);
	cycles = batch_value(timed, percentile(timed, percent));
	if (nr * MIN(percent, 100 - percent) < 100 * RANGED_TAIL_MIN)
		return cycles;
	quantile_ranks((size_t)nr, percent / 100.0, &low, &high);
	cycles = value_with_range(cycles, percentile(timed, 100 * ((double)low + 0.5) / nr),
				  percentile(timed, 100 * ((double)high + 0.5) / nr));
	return value_range_cut(cycles, 0, INFINITY);
}

static double mean_latency(struct batch timed)
{
	return batch_sum(timed, sample_wait) / batch_sum(timed, sample_weight);
}

struct value batch_mean(struct batch timed)
{
	struct value variation = batch_variation(timed), mean;
	double nr = batch_effective_size(timed), margin;

	if (!timed.nr)
		return value_unavailable(NO_LATENCY);
	mean = batch_value(timed, mean_latency(timed));
	if (!value_known(variation))
		return mean;
	margin = students_t(nr - 1) * value_number(variation) / sqrt(nr);
	return value_with_range(mean, value_number(mean) * fmax(1 - margin, 0),
				value_number(mean) * (1 + margin));
}

struct value batch_variation(struct batch timed)
{
	double mean = timed.nr ? mean_latency(timed) : 0, squares = 0;
	double nr = batch_effective_size(timed);

	if (nr < 2)
		return value_unavailable(timed.nr ? "one sample has no spread" : NO_LATENCY);
	for (size_t i = 0; i < timed.nr; i++)
		squares += sample_weight(timed.list[i]) * pow(timed.list[i]->latency - mean, 2);
	return batch_value(timed,
			   sqrt(squares / batch_sum(timed, sample_weight) * nr / (nr - 1)) / mean);
}
