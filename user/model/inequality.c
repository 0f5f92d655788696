// SPDX-License-Identifier: GPL-2.0
#include "model/inequality.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

#define ACROSS_GROUPS_SHARE 0.10
#define SIGMAS 3
/* perf's turn for a group, at 250 ticks a second. */
#define CORE_TURN_SECONDS 0.004

/* So many CHAs see every group at every moment, and only the address hash is left to chance. */
enum {
	CHAS_FOR_NO_BLIND_TIME = 16,
	HASH_BURST = 100
};

static int find_known(const struct counts *counts, const char *name)
{
	int event = layout_find(&counts->run->layout, name);

	return event != NO_EVENT && value_known(counts->values[event]) ? event : NO_EVENT;
}

static int find_term(const struct counts *counts, const char *name)
{
	static const char *const filters[] = { "ACC", "EXP", "ACC_LOCAL", "EXP_LOCAL" };
	const char *filter = strstr(name, "_CXL_ACC");
	int live = NO_EVENT;

	if (!filter)
		return find_known(counts, name);
	for (size_t i = 0; i < ARRAY_SIZE(filters); i++) {
		char spelling[EVENT_NAME_MAX];
		int event;

		stpcpy(mempcpy(spelling, name, (size_t)(filter - name) + strlen("_CXL_")),
		       filters[i]);
		event = find_known(counts, spelling);
		if (event != NO_EVENT && (live == NO_EVENT || counts->values[event].number >
								      counts->values[live].number))
			live = event;
	}
	return live;
}

struct side side_of(const struct counts *counts, const char *const *names)
{
	struct side side = { .counts = counts, .whole = true };

	for (; *names; names++) {
		int event = find_term(counts, *names);

		if (event == NO_EVENT) {
			side.whole = false;
			continue;
		}
		side.events[side.nr++] = event;
		side.sum += counts->values[event].number;
		side.raw += counts->raw[event];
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

	if (a->counts != b->counts || layout->prescaled)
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
	if (side->counts->nr_boxes && !layout->prescaled) {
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
	if (ran_together(larger, smaller))
		return true;
	/* What was really counted is certain, however it was scaled. */
	least = fmax(larger->raw,
		     larger->sum - scaling_error(larger, larger->sum, leeway.peak_rate));
	most = smaller->sum + scaling_error(smaller, least, leeway.peak_rate);
	return least > most * (1 + fmax(leeway.share, ACROSS_GROUPS_SHARE)) + leeway.least;
}
