/* SPDX-License-Identifier: GPL-2.0 */
/* What an OPEN request asks for, once checked. Touches no hardware. */
#ifndef PF_PLAN_H
#define PF_PLAN_H

#include <linux/list.h>
#include <net/netlink.h>

#include "discovery.h"

/* No counter moves by more than 2^8 a nanosecond: a full queue of 64, at 4 GHz. */
#define PF_COUNT_RATE_SHIFT 8

struct pf_rotation {
	struct list_head link;
	unsigned int width;
	unsigned int groups;
	const u64 *filters;	/* [groups], after the controls; NULL if its boxes have none */
	u64 controls[];		/* [groups][width] */
};

struct pf_planned_box {
	const struct pf_box *box;
	const struct pf_rotation *rotation;
	unsigned int phase;
	unsigned int first_word;	/* within a snapshot */
};

/* Never changes after pf_plan_init(). */
struct pf_plan {
	struct pf_timing timing;
	enum pf_busy_policy busy_policy;
	struct list_head rotations;
	struct pf_planned_box *boxes;	/* in the order of the machine's boxes */
	unsigned int box_count;
	unsigned int word_count;
	u8 core_group_sizes[PF_CORE_EVENTS_MAX];
	struct pf_core_share core_shares[PF_CORE_EVENTS_MAX];
	unsigned int core_group_count;
	unsigned int core_event_count;
};

/* attributes is the parsed request; rotations may repeat, so they are taken from all of it. */
int pf_plan_init(struct pf_plan *plan, const struct pf_uncore *uncore,
		 const struct nlmsghdr *request, struct nlattr **attributes,
		 struct netlink_ext_ack *extack);
void pf_plan_uninit(struct pf_plan *plan);

static inline u64 pf_plan_period(const struct pf_plan *plan)
{
	return plan->timing.tick_ns * plan->timing.ticks_per_snapshot;
}

/* Each group has the time that it ran, then its counts. */
static inline unsigned int pf_rotation_words(const struct pf_rotation *rotation)
{
	return rotation->groups * (1 + rotation->width);
}

#endif
