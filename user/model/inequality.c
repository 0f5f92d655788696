// SPDX-License-Identifier: GPL-2.0
#include "model/inequality.h"

#include <math.h>

#define ACROSS_GROUPS_SHARE 0.10
#define SIGMAS 3
/* perf's turn for a group, at 250 ticks a second. */
#define CORE_TURN_SECONDS 0.004

/* With this many CHAs, each group is always on one of them: only the address hash is chance. */
enum {
	CHAS_FOR_NO_BLIND_TIME = 16,
	HASH_BURST = 100
};

static void add_sum(struct side *side, const struct event_sum *sum)
{
	const struct counts *counts = side->counts;

	for (const struct addend *addend = sum->addends; addend < sum->addends + sum->nr;
	     addend++) {
		struct value value = counts_addend_value(counts, sum, addend);
		int event = counts_addend(counts, addend);

		if (!value_known(value)) {
			side->whole = false;
			continue;
		}
		side->events[side->nr++] = event;
		side->sum += sum->factor * value_number(value);
		side->raw += sum->factor * counts->raw[event];
		side->below += sum->factor * (value_number(value) - value_least(value));
		side->above += sum->factor * (value_most(value) - value_number(value));
	}
}

struct side side_of_sum(const struct counts *counts, const struct event_sum *sum)
{
	struct side side = { .counts = counts, .whole = true };

	add_sum(&side, sum);
	return side;
}

struct side side_of_quantities(const struct counts *counts, const enum quantity *quantities)
{
	struct side side = { .counts = counts, .whole = true };

	for (; *quantities != QUANTITIES; quantities++) {
		const struct binding *binding = counts_binding(counts, *quantities);

		if (binding->nr_sums)
			add_sum(&side, binding->sums);
		else
			side.whole = false;
	}
	return side;
}

void side_blame(const struct side *side, const char **failed, const char *reason)
{
	for (size_t i = 0; i < side->nr; i++)
		if (!failed[side->events[i]])
			failed[side->events[i]] = reason;
}

static size_t terms_in(const struct group *group, const struct side *side)
{
	size_t nr = 0;

	for (size_t i = 0; i < side->nr; i++)
		for (unsigned int j = 0; j < group->size; j++)
			nr += group->events[j] == side->events[i];
	return nr;
}

/* Counts that always ran in one group share their error. An import's groups are not known. */
static bool ran_together(const struct side *a, const struct side *b)
{
	const struct layout *layout = &a->counts->run->layout;
	const struct rotation *rotation = &layout->rotations[layout->events[a->events[0]].unit];

	if (a->counts != b->counts || !run_was_planned(a->counts->run))
		return false;
	for (const struct group *g = rotation->groups; g < rotation->groups + rotation->nr_groups;
	     g++) {
		size_t nr = terms_in(g, a) + terms_in(g, b);

		if (nr && nr != a->nr + b->nr)
			return false;
	}
	return true;
}

/*
 * The most that scaling a true count of this size can be out by. At worst it came in bursts
 * that each filled a turn at the peak rate, and a burst was seen or missed by chance.
 */
static double scaling_error(const struct side *side, double size, double peak_rate)
{
	const struct layout *layout = &side->counts->run->layout;
	double coverage = 1, burst = peak_rate * CORE_TURN_SECONDS;

	for (size_t i = 0; i < side->nr; i++)
		coverage = fmin(coverage, side->counts->values[side->events[i]].coverage);
	if (side->counts->nr_boxes && run_was_planned(side->counts->run)) {
		bool chas = layout->events[side->events[0]].unit == UNIT_CHA;

		burst = peak_rate * (double)layout->tick_ns / 1e9;
		if (chas && side->counts->nr_boxes >= CHAS_FOR_NO_BLIND_TIME)
			burst = HASH_BURST;
	}
	return SIGMAS * sqrt(size * burst * (1 - coverage) / coverage);
}

bool side_exceeds(const struct side *larger, const struct side *smaller, struct leeway leeway)
{
	double least, most;

	if (!larger->nr || !smaller->whole ||
	    larger->sum <= smaller->sum * (1 + leeway.share) + leeway.least)
		return false;
	/* Each event's estimate has a correction of its own, so the raw counts must disagree too. */
	if (ran_together(larger, smaller) && larger->raw > smaller->raw * (1 + leeway.share))
		return true;
	/* What was really counted is certain, however it was scaled. */
	least = fmax(larger->raw,
		     larger->sum - fmax(scaling_error(larger, larger->sum, leeway.peak_rate),
					SIGMAS / NORMAL_95 * larger->below));
	most = smaller->sum + fmax(scaling_error(smaller, least, leeway.peak_rate),
				   SIGMAS / NORMAL_95 * smaller->above);
	return least > most * (1 + fmax(leeway.share, ACROSS_GROUPS_SHARE)) + leeway.least;
}
