// SPDX-License-Identifier: GPL-2.0
#include "model/samples/timings.h"

#include <math.h>

#include "model/samples/sampled.h"

enum {
	MEAN_SAMPLES_MIN = 30,
	THRESHOLDS_MIN = 2 /* that a mean must reach */
};

struct timing {
	int pid, cpu;
	GQuark job;
	enum place place;
	bool watched;
	double weight, weight_squares, wait, squares;
};

static int by_origin(const struct sample *a, const struct sample *b, const void *topology)
{
	return ORDER(a->pid, b->pid)						   ?:
		       ORDER(a->job, b->job)					   ?:
		       ORDER(a->cpu, b->cpu)					   ?:
		       ORDER(a->flags & SAMPLE_WATCHED, b->flags & SAMPLE_WATCHED) ?:
		       ORDER(sample_place(topology, a), sample_place(topology, b));
}

static double squared_wait(const struct sample *sample)
{
	return sample_wait(sample) * sample->latency;
}

void timings_init(struct timings *timings, const struct run *run, const struct snapshot *snapshot)
{
	const struct samples *samples = &snapshot->samples;
	struct batch far = { xcalloc(samples->nr, sizeof(const struct sample *)), 0 };

	*timings = (struct timings){ run, sampling_coverage(run, snapshot, SAMPLE_LOAD), NULL, 0 };
	for (size_t i = 0; i < samples->nr; i++)
		if (samples->list[i].kind == SAMPLE_LOAD && samples->list[i].latency &&
		    samples->list[i].level >= LEVEL_LLC)
			far.list[far.nr++] = &samples->list[i];
	batch_sort(far, by_origin, &run->topology);
	for (struct batch rest = far; rest.nr;) {
		struct batch group = batch_take(&rest, by_origin, &run->topology);
		const struct sample *first = group.list[0];
		struct whole weight = batch_whole(group, sample_weight);

		*APPEND(timings->list, timings->nr) = (struct timing){
			.pid = first->pid,
			.cpu = first->cpu,
			.job = first->job,
			.place = sample_place(&run->topology, first),
			.watched = sample_is_watched(run, first),
			.weight = value_number(weight.sum),
			.weight_squares = weight.squares,
			.wait = batch_sum(group, sample_wait),
			.squares = batch_sum(group, squared_wait),
		};
	}
	free(far.list);
}

void timings_free(struct timings *timings)
{
	free(timings->list);
}

/* A sample has no birth time, so its watched flag tells apart two processes with one pid. */
static bool is_of(const struct timing *timing, const struct subject *subject)
{
	return range_has(&subject->cpus, ANY, timing->cpu) &&
	       timing->watched == subject_is_watched(subject) &&
	       subject_has_sample(subject, timing->pid, timing->job);
}

struct value timings_mean(const struct timings *timings, const struct subject *subject,
			  enum place place)
{
	struct timing sum = { 0 };
	double nr, mean, margin;

	for (size_t i = 0; i < timings->nr; i++) {
		const struct timing *timing = &timings->list[i];

		if (timing->place != place || !is_of(timing, subject))
			continue;
		sum.weight_squares += timing->weight_squares;
		sum.weight += timing->weight;
		sum.wait += timing->wait;
		sum.squares += timing->squares;
	}
	/* Weights differ between CPUs, so the groups' own sizes cannot be added. */
	nr = round(whole_size((struct whole){ value_measured(sum.weight), sum.weight_squares }));
	if (nr < MEAN_SAMPLES_MIN)
		return value_unavailable("too few loads were sampled");
	if (sum.wait < sum.weight * THRESHOLDS_MIN * timings->run->sampling.threshold)
		return value_unavailable("the sampling threshold hides the faster loads");
	mean = sum.wait / sum.weight;
	margin = NORMAL_95 * sqrt(fmax(sum.squares / sum.weight - mean * mean, 0) / (nr - 1));
	return value_with_range(value_times(timings->coverage, mean), fmax(mean - margin, 0),
				mean + margin);
}
