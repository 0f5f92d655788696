// SPDX-License-Identifier: GPL-2.0
#include "plan/shares.h"

#include <glib.h>
#include <math.h>

#include "base/memory.h"
#include "data/binding.h"
#include "machine/bind.h"

#define READS_FROM_CXL Q_CORE_SERVED(PATH_DRD, PLACE_CXL)

enum {
	ANCHORED_GROUP_LEAST = 5, /* the anchor and the four stalls on loads */
	SAMPLER_PARTS = 4 /* it runs for at least about one part in so many */
};

/* What the headline rests on. A group with one of these gets this part of the others' time. */
static const struct {
	enum quantity quantity;
	double part;
} favourites[] = {
	{ READS_FROM_CXL, 0.5 },
	{ Q_STALLS_L3_MISS, 0.65 },
	{ Q_CORE_OCCUPANCY(PATH_DRD), 0.65 },
	{ Q_CORE_SERVED(PATH_DRD, PLACE_DRAM), 0.2 },
	{ Q_CORE_SERVED(PATH_DRD, PLACE_SNC_DRAM), 0.12 },
	{ Q_CORE_SERVED(PATH_DRD, PLACE_REMOTE_DRAM), 0.12 },
	{ Q_CORE_LLC_MISSES(PATH_DRD), 0.1 }, /* stands in where the cores cannot see CXL */
	{ Q_CORE_SERVED(PATH_HWPF, PLACE_CXL), 0.07 },
	{ Q_CORE_SERVED(PATH_RFO, PLACE_CXL), 0.07 },
};

/* The run only borrows its parts, so free it with run_unbind(). */
static struct run bound_run(struct layout *layout, const struct topology *topology)
{
	struct run run = { .topology = *topology };

	layout_finish(layout, topology);
	run.layout = *layout;
	run_bind(&run);
	return run;
}

/* By the last socket's recipes, as the whole machine has none where its sockets differ. */
static const struct event_sum *best_sum(const struct run *run, enum quantity quantity)
{
	const struct binding *binding =
		&run->bindings->sets[run->bindings->nr_sets - 1].of[quantity];

	return binding->reach == REACH_COUNTED ? binding->sums : NULL;
}

int shares_anchor(const struct packer *packer, const struct topology *topology)
{
	struct run run FREED_BY(run_unbind) = bound_run(packer->layout, topology);
	const struct event_sum *sum = best_sum(&run, READS_FROM_CXL);
	int event = sum && sum->nr == 1 ? *sum->addends->events : NO_EVENT;

	if (event == NO_EVENT || !event_is_offcore(&run.layout.events[event]) ||
	    !processor_has_cxl(packer->processor) || packer->counters < ANCHORED_GROUP_LEAST)
		return NO_EVENT;
	return event;
}

/* An event that is in several groups needs its time from only one. */
static void favour(double *parts, const struct packer *packer, int event, double part)
{
	const struct rotation *core = &packer->layout->rotations[UNIT_CORE];

	for (size_t g = 1; g < core->nr_groups && !group_has(&packer->resident, event); g++) {
		if (group_has(&core->groups[g], event)) {
			parts[g] = fmax(parts[g], part);
			return;
		}
	}
}

static void weigh(const struct packer *packer, const struct topology *topology)
{
	const struct rotation *core = &packer->layout->rotations[UNIT_CORE];
	struct run run FREED_BY(run_unbind) = bound_run(packer->layout, topology);
	g_autofree double *parts = xcalloc(core->nr_groups, sizeof(*parts));
	double others = 0;

	for (size_t f = 0; f < ARRAY_SIZE(favourites); f++) {
		const struct event_sum *sum = best_sum(&run, favourites[f].quantity);

		for (size_t i = 0; sum && i < sum->nr; i++)
			favour(parts, packer, *sum->addends[i].events, favourites[f].part);
	}
	for (size_t g = 1; g < core->nr_groups; g++)
		others += !(parts[g] > 0);
	for (size_t g = 1; g < core->nr_groups; g++)
		core->groups[g].weight = (unsigned int)fmax(round(parts[g] * others), 1);
}

static void place_sampler(const struct packer *packer)
{
	struct rotation *core = &packer->layout->rotations[UNIT_CORE];
	unsigned int with = 0, without = 0, wanted;
	struct group own = packer->resident;

	for (struct group *g = core->groups + 1; g < core->groups + core->nr_groups; g++) {
		g->samples = pack_leaves_room_for_sampler(packer, g);
		*(g->samples ? &with : &without) += g->weight;
	}
	wanted = MAX(without / (SAMPLER_PARTS - 1), 1);
	if (with >= wanted)
		return;
	own.samples = true;
	own.weight = wanted - with;
	*APPEND(core->groups, core->nr_groups) = own;
}

void shares_assign(const struct packer *packer, const struct topology *topology, bool samples)
{
	weigh(packer, topology);
	if (samples)
		place_sampler(packer);
}
