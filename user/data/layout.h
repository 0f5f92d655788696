/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a run counts, and where each count lies in a snapshot's words.
 *
 * Every box of a unit, and every CPU, takes turns at that unit's groups. A
 * group's words are its clock, then one count for each of its places. The clock
 * says how long the group ran: in nanoseconds on a box, in cycles on a core.
 * The core's first group is pinned, so its clock is all the cycles there were.
 */
#ifndef PFNL_DATA_LAYOUT_H
#define PFNL_DATA_LAYOUT_H

#include "data/topology.h"

enum {
	EVENT_NAME_MAX = 128,
	GROUP_SIZE_MAX = 8,
	NO_EVENT = -1
};

#define EVENT_CYCLES "CPU_CLK_UNHALTED.THREAD"

/* In a core event's config, as in the control word: it counts only there. Neither means both. */
enum {
	CORE_USER = 1 << 16,
	CORE_KERNEL = 1 << 17
};

struct event {
	char name[EVENT_NAME_MAX]; /* Intel's, where Intel has one */
	enum unit unit;
	uint64_t config, config1;
	bool derived; /* built from bit fields: Intel does not list it */
	bool clock; /* the box's own clock, which must move */
	uint8_t counters; /* if not 0, a bit for each that may count it; for planning, not stored */
	/* For imported counts that are not whole numbers: a word is worth 10^-decimals. */
	unsigned int decimals;
	char measure[16]; /* such as "MiB"; empty for a plain count */
};

struct group {
	unsigned int size;
	int events[GROUP_SIZE_MAX]; /* indices into layout.events, or NO_EVENT */
	unsigned int weight; /* of a core's group: its turns in a round; 0 stands for 1 */
	bool samples; /* the sampler runs during its turns; only a plan says */
};

struct rotation {
	struct group *groups; /* on a box, all of one size */
	size_t nr_groups;
	size_t nr_words; /* of one box or task; set by layout_finish() */
};

/* A box's part in the run. */
struct seat {
	bool counted;
	unsigned int phase; /* the group that it starts with */
	size_t offset; /* of its words; set by layout_finish() */
};

struct layout {
	struct event *events; /* no two of one name */
	size_t nr_events;
	struct rotation rotations[UNITS];
	struct seat *seats; /* one for each of topology.boxes */
	int *cpus; /* those whose core events are counted, by id */
	size_t nr_cpus;

	/*
	 * Counts were already scaled by the tool that they were imported from. See
	 * data/prescaled.h for what the words are then.
	 */
	bool prescaled;

	uint64_t tick_ns;
	unsigned int ticks_per_snapshot, snapshots_per_core_span;

	/* Set by layout_finish(). */
	size_t nr_words; /* of all the boxes */
	int *by_name; /* indices into events, sorted */
};

/* Gives the index of the event of this name, adding it if it is new. */
int layout_add_event(struct layout *layout, const struct event *event);

void layout_finish(struct layout *layout, const struct topology *topology);

static inline uint64_t layout_snapshot_ns(const struct layout *layout)
{
	return layout->tick_ns * layout->ticks_per_snapshot;
}

/* Ignores letter case. Gives NO_EVENT if the run has none of this name. */
int layout_find(const struct layout *layout, const char *name);

bool layout_has_cpu(const struct layout *layout, int cpu);

static inline unsigned int group_weight(const struct group *group)
{
	return group->weight ?: 1;
}

/* The planned share of the time for one of the core's groups; 1 for the pinned one. */
double rotation_share(const struct rotation *core, size_t group);
double layout_sampled_share(const struct layout *layout);

void layout_free(struct layout *layout);

#endif
