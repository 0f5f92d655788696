/* SPDX-License-Identifier: GPL-2.0 */
/* Packs events into groups that the counters can hold. */
#ifndef PFNL_PLAN_PACK_H
#define PFNL_PLAN_PACK_H

#include "machine/processor.h"

struct packer {
	struct layout *layout;
	const struct processor *processor;
	enum unit unit;
	unsigned int counters; /* that a group may use */
	struct group resident; /* what every group starts with */
};

bool group_has(const struct group *group, int event);

/*
 * Puts events into the first group that holds them all, or a new one. If no group could, they
 * go separately; on a core, they first try a group without the residents. Fails only for an event
 * that fits no counter.
 */
int pack_together(struct packer *packer, const int *events, unsigned int nr, struct error *err);

bool pack_leaves_room_for_sampler(const struct packer *packer, const struct group *group);

/* Gives a box's groups one size, with each event in the place of the counter that counts it. */
void pack_finish(struct packer *packer);

#endif
