// SPDX-License-Identifier: GPL-2.0
#include "data/range/peers.h"

#include <math.h>

#include "base/memory.h"
#include "data/pooling.h"

/* A pooled run no longer shows how its CHAs differed, so they are taken to have by this much. */
#define POOLED_UNEVENNESS 0.05

enum {
	PEERS_ENOUGH = 12
};

/* Memory is interleaved over CHAs and channels, but one port says nothing of another. */
static bool are_peers(const struct box *a, const struct box *b)
{
	return a->unit == b->unit && a->socket == b->socket && a->cluster == b->cluster &&
	       (a->unit == UNIT_CHA || a->unit == UNIT_IMC || a->unit == UNIT_M2M);
}

/* In step, only boxes that run a group at the same moments are compared. */
static void compare_peers(struct scatter *scatters, const struct snapshot *snapshot,
			  const struct run *run, size_t first, size_t end, bool in_step)
{
	const struct rotation *rotation = &run->layout.rotations[run->topology.boxes[first].unit];

	for (unsigned int phase = 0; phase < rotation->nr_groups; phase++) {
		for (size_t g = 0; in_step && g < rotation->nr_groups; g++)
			scatters[g].last_clock = 0;
		for (size_t b = first; b < end; b++) {
			const struct seat *seat = &run->layout.seats[b];
			const uint64_t *words = snapshot->words + seat->offset;

			if (!seat->counted || seat->phase != phase)
				continue;
			for (size_t g = 0; g < rotation->nr_groups;
			     words += 1 + rotation->groups[g++].size)
				scatter_look(&scatters[g], &rotation->groups[g], words, 0,
					     INFINITY);
		}
	}
}

/* The sum is over those in the range, but if they are few, their neighbours tell of its error too. */
static void estimate_peers(struct estimate *estimates, const struct snapshot *snapshot,
			   const struct run *run, const struct range *range, size_t first,
			   size_t end)
{
	const struct box *boxes = run->topology.boxes;
	enum unit unit = boxes[first].unit;
	const struct rotation *rotation = &run->layout.rotations[unit];
	g_autofree struct scatter *scatters = xcalloc(rotation->nr_groups, sizeof(*scatters));
	g_autofree uint64_t *sum = xcalloc(rotation->nr_words, sizeof(*sum));
	struct pool_record pool = { &run->layout, unit, .words = sum, .scatters = scatters };
	size_t nr = 0, last = first;

	for (size_t b = first; b < end; b++) {
		const struct seat *seat = &run->layout.seats[b];

		if (!range_has(range, boxes[b].socket, boxes[b].id) ||
		    (snapshot->faults[b] && !fault_is_mishap(snapshot->faults[b], unit)))
			continue;
		nr++;
		last = b;
		for (size_t i = 0; seat->counted && i < rotation->nr_words; i++)
			sum[i] += snapshot->words[seat->offset + i];
		pool.id = noise_id(pool.id, b);
	}
	if (!nr)
		return;
	for (size_t i = 0; i < rotation->nr_words; i++)
		pool.id = noise_id(pool.id, sum[i]);
	pool.time = (double)nr * (double)snapshot->span.covered_ns;
	if (nr < PEERS_ENOUGH && end - first > PEERS_ENOUGH) {
		end = MAX(last + 1, first + PEERS_ENOUGH);
		first = end - PEERS_ENOUGH;
	}
	/* If each group is always on as many boxes, a burst is weighed rightly whenever it comes. */
	compare_peers(scatters, snapshot, run, first, end,
		      nr % rotation->nr_groups == 0 && nr > rotation->nr_groups);
	if (unit == UNIT_CHA && run_is_pooled(run))
		pool.uneven = POOLED_UNEVENNESS;
	estimate_pool(estimates, &pool);
}

void estimate_boxes(struct estimate *estimates, const struct snapshot *snapshot,
		    const struct run *run, enum unit unit, const struct range *range)
{
	const struct box *boxes = run->topology.boxes;

	for (size_t first = 0, end; first < run->topology.nr_boxes; first = end) {
		end = first + 1;
		while (end < run->topology.nr_boxes && are_peers(&boxes[first], &boxes[end]))
			end++;
		if (boxes[first].unit == unit)
			estimate_peers(estimates, snapshot, run, range, first, end);
	}
}
