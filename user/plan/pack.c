// SPDX-License-Identifier: GPL-2.0
#include "plan/pack.h"

#include <sys/param.h>

#include "base/memory.h"
#include "plan/raw_event.h"

enum {
	OFFCORE_REGISTERS = 2,
	/* Of the sampler's events, that of stores and the auxiliary one need the first counters. */
	SAMPLER_EVENTS = 3,
	SAMPLER_LOW_EVENTS = 2,
	LOW_COUNTERS = 4
};

static unsigned int allowed_counters(const struct packer *packer, int event)
{
	const struct event *own = &packer->layout->events[event];

	return processor_counters(packer->processor, own) & (own->counters ?: ~0U) &
	       (BIT(packer->counters) - 1);
}

/*
 * Gives each event a counter. Those that fit the fewest counters go first, and the rest in order,
 * so that a resident event keeps its counter from group to group. False if they do not fit.
 */
static bool assign(const struct packer *packer, const struct group *group, struct group *placed)
{
	unsigned int taken = 0, offcore = 0;

	placed->size = 0;
	for (unsigned int i = 0; i < GROUP_SIZE_MAX; i++)
		placed->events[i] = NO_EVENT;
	for (int choices = 0; choices <= GROUP_SIZE_MAX; choices++) {
		for (unsigned int i = 0; i < group->size; i++) {
			unsigned int allowed = allowed_counters(packer, group->events[i]), counter;

			if (__builtin_popcount(allowed) != choices)
				continue;
			if (!(allowed & ~taken))
				return false;
			counter = (unsigned int)__builtin_ctz(allowed & ~taken);
			taken |= BIT(counter);
			placed->events[counter] = group->events[i];
			placed->size = MAX(placed->size, counter + 1);
			offcore += event_is_offcore(&packer->layout->events[group->events[i]]);
		}
	}
	return offcore <= OFFCORE_REGISTERS;
}

bool group_has(const struct group *group, int event)
{
	for (unsigned int i = 0; i < group->size; i++)
		if (group->events[i] == event)
			return true;
	return false;
}

/* A CHA's counters share its filter registers. */
static bool filters_agree(const struct packer *packer, const struct group *group)
{
	const struct event *first = NULL;

	for (unsigned int i = 0; i < group->size; i++) {
		const struct event *event = &packer->layout->events[group->events[i]];

		if (!event_is_filtered(packer->processor, event))
			continue;
		if (first && first->config1 != event->config1)
			return false;
		first = event;
	}
	return true;
}

static bool try_adding(const struct packer *packer, struct group *group, const int *events,
		       unsigned int nr)
{
	struct group grown = *group, placed;

	for (unsigned int i = 0; i < nr; i++) {
		if (group_has(&grown, events[i]))
			continue;
		if (grown.size == GROUP_SIZE_MAX)
			return false;
		grown.events[grown.size++] = events[i];
	}
	if (!filters_agree(packer, &grown) || !assign(packer, &grown, &placed))
		return false;
	*group = grown;
	return true;
}

static bool holds_all(const struct group *group, const int *events, unsigned int nr)
{
	for (unsigned int i = 0; i < nr; i++)
		if (!group_has(group, events[i]))
			return false;
	return true;
}

static bool try_packing(struct packer *packer, const int *events, unsigned int nr)
{
	struct rotation *rotation = &packer->layout->rotations[packer->unit];
	size_t first = packer->unit == UNIT_CORE; /* nothing joins the pinned group */
	struct group fresh = packer->resident;

	/* Without its occupancy, this would count whatever else lands on counter 0. */
	for (unsigned int i = 0; i < nr && allowed_counters(packer, events[i]) != BIT(0); i++)
		if (event_reads_counter0(&packer->layout->events[events[i]]))
			return false;
	for (size_t g = 0; g < rotation->nr_groups; g++)
		if (holds_all(&rotation->groups[g], events, nr))
			return true;
	for (size_t g = first; g < rotation->nr_groups; g++)
		if (try_adding(packer, &rotation->groups[g], events, nr))
			return true;
	if (!try_adding(packer, &fresh, events, nr)) {
		fresh.size = 0;
		if (packer->unit != UNIT_CORE || !try_adding(packer, &fresh, events, nr))
			return false;
	}
	*APPEND(rotation->groups, rotation->nr_groups) = fresh;
	return true;
}

int pack_together(struct packer *packer, const int *events, unsigned int nr, struct error *err)
{
	if (try_packing(packer, events, nr))
		return 0;
	for (unsigned int i = 0; i < nr; i++)
		if (!try_packing(packer, &events[i], 1))
			return fail(err, "no free counter of the %s can count %s; leave it out",
				    unit_label(packer->unit),
				    packer->layout->events[events[i]].name);
	return 0;
}

bool pack_leaves_room_for_sampler(const struct packer *packer, const struct group *group)
{
	unsigned int low = SAMPLER_LOW_EVENTS;

	for (unsigned int i = 0; i < group->size; i++)
		low += allowed_counters(packer, group->events[i]) < BIT(LOW_COUNTERS);
	return low <= LOW_COUNTERS && group->size + SAMPLER_EVENTS <= packer->counters;
}

void pack_finish(struct packer *packer)
{
	struct rotation *rotation = &packer->layout->rotations[packer->unit];
	unsigned int width = 0;

	/* Linux chooses the core's counters. */
	if (packer->unit == UNIT_CORE)
		return;
	for (size_t g = 0; g < rotation->nr_groups; g++) {
		struct group loose = rotation->groups[g];

		assign(packer, &loose, &rotation->groups[g]);
		width = MAX(width, rotation->groups[g].size);
	}
	for (size_t g = 0; g < rotation->nr_groups; g++)
		rotation->groups[g].size = width;
}
