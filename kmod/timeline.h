/* SPDX-License-Identifier: GPL-2.0 */
/* Joins the sockets' counts into snapshots, and decides where each one ends. */
#ifndef PF_TIMELINE_H
#define PF_TIMELINE_H

#include <linux/list.h>
#include <linux/spinlock.h>

#include "plan.h"
#include "ring.h"

#define PF_ALL_CHECKED U64_MAX

/* One socket's share of the open snapshot. Times count from the session's start. */
struct pf_share {
	struct list_head link;
	unsigned int first_word;
	unsigned int word_count;
	bool added;		/* the open snapshot holds something of it */
	u64 boundary;		/* the last that it has passed */
	u64 from_ns;		/* when its counts in the open snapshot begin */
	u64 to_ns;		/* and when they end */
	u64 unchecked_from;	/* the ring's first position with counts that await a check */
};

struct pf_timeline {
	const struct pf_plan *plan;
	u64 period_ns;
	u64 origin_ns;		/* the session's start, on the monotonic clock */

	/* Guards all below, the shares, and the ring's open slot. Taken in softirq context. */
	raw_spinlock_t lock;
	struct list_head shares;
	struct pf_ring ring;
	struct pf_snapshot *open;
	u64 boundary;		/* the last on which a snapshot ended, in periods */
	u64 batch_end;		/* the boundary from which to deliver; read without the lock too */
	u64 lost_count;
	struct pf_cost total_cost;
};

int pf_timeline_init(struct pf_timeline *timeline, const struct pf_plan *plan);
void pf_timeline_uninit(struct pf_timeline *timeline);

/* These need the lock. */
void pf_timeline_add(struct pf_timeline *timeline, struct pf_share *share, u64 *words,
		     struct pf_cost *cost);
void pf_timeline_add_fault(struct pf_timeline *timeline, u64 from, unsigned int planned_box,
			   enum pf_fault_reason reason);
void pf_timeline_vouch(struct pf_timeline *timeline, struct pf_share *share, bool checked);
bool pf_timeline_advance(struct pf_timeline *timeline, u64 boundary);
void pf_timeline_cut(struct pf_timeline *timeline, u64 end_ns);
void pf_timeline_finish(struct pf_timeline *timeline, u64 end_ns);

/* If so, the batch waits until every socket has checked its controls. */
static inline bool pf_timeline_batch_ends(const struct pf_timeline *timeline, u64 boundary)
{
	return boundary >= READ_ONCE(timeline->batch_end);
}

#endif
