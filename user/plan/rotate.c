// SPDX-License-Identifier: GPL-2.0
#include "plan/rotate.h"

#include <sys/param.h>

#include "base/clock.h"
#include "base/memory.h"

/* With longer ticks one CHA runs each group too seldom; shorter ones add cost and no accuracy. */
#define TICK_LONGEST_NS (200 * NS_PER_MS)
#define TICK_SHORTEST_NS (10 * NS_PER_MS)
/* If nothing rotates, a tick need only come before a counter wraps, in 24 minutes at the least. */
#define TICK_STATIC_NS (60 * NS_PER_SECOND)

static size_t common_divisor(size_t a, size_t b)
{
	while (b) {
		size_t rest = a % b;

		a = b;
		b = rest;
	}
	return a;
}

/* Numbers the counted boxes in each cluster. Gives the greatest common divisor of their CHAs. */
static size_t number_seats(struct layout *layout, const struct topology *topology)
{
	size_t divisor = 0;

	for (size_t first = 0, end = 0; first < topology->nr_boxes; first = end) {
		const struct box *a = &topology->boxes[first];
		unsigned int seats = 0;

		for (const struct box *b = a; end < topology->nr_boxes && b->unit == a->unit &&
					      b->socket == a->socket && b->cluster == a->cluster;
		     b++, end++)
			if (layout->seats[end].counted)
				layout->seats[end].phase = seats++;
		if (a->unit == UNIT_CHA)
			divisor = common_divisor(divisor, seats);
	}
	return divisor;
}

/*
 * Repeats the groups that matter most, which are the first few, up to a length. Each repeat follows
 * its original, so that the module writes fewer controls.
 */
static void pad_in_place(struct rotation *rotation, size_t length)
{
	size_t repeats = length - rotation->nr_groups;

	while (rotation->nr_groups < length)
		*APPEND(rotation->groups, rotation->nr_groups) = (struct group){ 0 };
	for (size_t g = length - 1; g; g--)
		rotation->groups[g] = rotation->groups[g < 2 * repeats ? g / 2 : g - repeats];
}

/*
 * With a length that divides the cluster, each group is on the same number of CHAs at every
 * moment, so a burst of traffic is weighed rightly whenever it comes.
 */
static void pad_chas(struct rotation *rotation, size_t cluster)
{
	for (size_t length = rotation->nr_groups;
	     length && length <= MIN(cluster, MIN(2 * rotation->nr_groups, ROTATION_MAX));
	     length++) {
		if (cluster % length == 0) {
			pad_in_place(rotation, length);
			return;
		}
	}
}

static uint64_t ticks_in_snapshot(const struct layout *layout, uint64_t snapshot_ns)
{
	uint64_t turns = layout->rotations[UNIT_CHA].nr_groups;

	for (enum unit unit = 0; layout->rotations[UNIT_CHA].nr_groups < 2 && unit < UNIT_CORE;
	     unit++)
		turns = MAX(turns, layout->rotations[unit].nr_groups);
	if (turns < 2)
		return howmany(snapshot_ns, TICK_STATIC_NS);
	if (snapshot_ns < turns * TICK_SHORTEST_NS)
		return MAX(snapshot_ns / TICK_SHORTEST_NS, 1);
	return turns * howmany(snapshot_ns, turns * TICK_LONGEST_NS);
}

void plan_rotations(struct layout *layout, const struct plan_request *request,
		    const struct topology *topology)
{
	const struct rotation *core = &layout->rotations[UNIT_CORE];
	uint64_t ticks, core_rotation_ns;

	pad_chas(&layout->rotations[UNIT_CHA], number_seats(layout, topology));
	for (size_t b = 0; b < topology->nr_boxes; b++)
		if (layout->seats[b].counted)
			layout->seats[b].phase %=
				layout->rotations[topology->boxes[b].unit].nr_groups;

	ticks = ticks_in_snapshot(layout, request->snapshot_ns);
	layout->ticks_per_snapshot = (unsigned int)ticks;
	layout->tick_ns = (request->snapshot_ns + ticks / 2) / ticks;
	core_rotation_ns = request->core_turn_ns * MAX(core->nr_groups, 1);
	layout->snapshots_per_core_span =
		(unsigned int)MAX(howmany(core_rotation_ns, request->snapshot_ns), 1);
}
