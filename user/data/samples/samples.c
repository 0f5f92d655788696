// SPDX-License-Identifier: GPL-2.0
#include "data/samples/samples.h"

#include <math.h>
#include <sys/param.h>

/* Samples are grouped into strata, each thinned at its own rate, so that rare kinds survive. */
enum {
	NODE_STRATA = 16,
	STRATA = (LEVELS + NODE_STRATA) * SAMPLE_KINDS * 2 * 2
};

struct thinning {
	uint64_t draws;
	uint8_t halvings[STRATA];
};

static size_t stratum_of(const struct sample *sample)
{
	size_t source = sample->level == LEVEL_MEMORY ?
				LEVELS + (uint16_t)sample->node % NODE_STRATA :
				sample->level;

	return ((source * SAMPLE_KINDS + sample->kind) * 2 + (sample->snoop == SNOOP_HITM)) * 2 +
	       !!(sample->flags & SAMPLE_WATCHED);
}

/* A coin toss, by SplitMix64. Dropping every second sample could fall into step with a loop. */
static bool toss(struct thinning *thinning)
{
	uint64_t bits = ++thinning->draws * 0x9e3779b97f4a7c15ULL;

	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9ULL;
	return ((bits ^ bits >> 27) * 0x94d049bb133111ebULL) >> 63;
}

static bool survives(struct thinning *thinning, struct sample *sample)
{
	for (; sample->halvings < thinning->halvings[stratum_of(sample)]; sample->halvings++)
		if (toss(thinning))
			return false;
	return true;
}

/* Halves the largest strata until a quarter of the room should come free. */
static void thin(struct samples *samples)
{
	size_t sizes[STRATA] = { 0 }, kept = 0;

	if (!samples->thinning)
		samples->thinning = xcalloc(1, sizeof(*samples->thinning));
	for (size_t i = 0; i < samples->nr; i++)
		sizes[stratum_of(&samples->list[i])]++;
	for (size_t freed = 0; freed < SAMPLES_MAX / 4;) {
		size_t largest = 0;

		for (size_t s = 1; s < STRATA; s++)
			if (sizes[s] > sizes[largest])
				largest = s;
		samples->thinning->halvings[largest]++;
		sizes[largest] /= 2;
		freed += sizes[largest];
	}
	for (size_t i = 0; i < samples->nr; i++)
		if (survives(samples->thinning, &samples->list[i]))
			samples->list[kept++] = samples->list[i];
	samples->nr = kept;
}

void samples_append(struct samples *samples, const struct sample *sample)
{
	while (samples->nr == SAMPLES_MAX)
		thin(samples);
	if (samples->nr == samples->capacity) {
		samples->capacity = samples->capacity ? 2 * samples->capacity : 64;
		samples->list = xreallocarray(samples->list, samples->capacity, sizeof(*sample));
	}
	samples->list[samples->nr] = *sample;
	samples->nr +=
		!samples->thinning || survives(samples->thinning, &samples->list[samples->nr]);
}

void samples_add(struct samples *sum, const struct samples *samples)
{
	for (size_t i = 0; i < samples->nr; i++)
		samples_append(sum, &samples->list[i]);
	sum->lost += samples->lost;
	sum->loss_untold |= samples->loss_untold;
	sum->throttles += samples->throttles;
	for (size_t kind = 0; kind < SAMPLE_KINDS; kind++) {
		sum->exposures[kind].enabled_ns += samples->exposures[kind].enabled_ns;
		sum->exposures[kind].running_ns += samples->exposures[kind].running_ns;
	}
}

/* Which node served its loads is enough to check its counts by. */
bool sample_keep_of_stranger(struct sample *sample)
{
	bool kept = sample->kind == SAMPLE_LOAD && sample->level == LEVEL_MEMORY;

	*sample = (struct sample){ .pid = sample->pid,
				   .period = sample->period,
				   .cpu = sample->cpu,
				   .node = sample->node,
				   .level = sample->level,
				   .halvings = sample->halvings,
				   .flags = sample->flags & SAMPLE_LABELLED_SLOW };
	return kept;
}

double sample_copies(const struct sample *sample)
{
	return sample->halvings ? ldexp(1, sample->halvings) : 1;
}

double sample_weight(const struct sample *sample)
{
	return sample_copies(sample) * MAX(sample->period, 1);
}

double samples_loads(const struct samples *samples, int pid, int node)
{
	const struct exposure *exposure = &samples->exposures[SAMPLE_LOAD];
	double loads = 0;

	for (size_t i = 0; i < samples->nr; i++) {
		const struct sample *sample = &samples->list[i];

		if (sample->kind == SAMPLE_LOAD && sample->level == LEVEL_MEMORY &&
		    sample->pid == pid && sample->node == node)
			loads += sample_weight(sample);
	}
	return loads * (double)exposure->enabled_ns / (double)MAX(exposure->running_ns, 1);
}

void samples_clear(struct samples *samples)
{
	free(samples->thinning);
	*samples = (struct samples){ .list = samples->list, .capacity = samples->capacity };
}

void samples_free(struct samples *samples)
{
	free(samples->thinning);
	free(samples->list);
	*samples = (struct samples){ 0 };
}
