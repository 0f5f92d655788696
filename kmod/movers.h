/* SPDX-License-Identifier: GPL-2.0 */
/* The pages that Linux has moved while it ran each process, by cause. */
#ifndef PF_MOVERS_H
#define PF_MOVERS_H

#include <linux/hashtable.h>
#include <linux/spinlock.h>

#include "job.h"
#include "watch.h"

struct pf_mover_row {
	struct hlist_node link;
	struct pf_job job;	/* held */
	s32 tgid;		/* in the initial namespace; 0 for a pool */
	struct pf_mover mover;
};

/* Starts out all 0. */
struct pf_movers {
	const struct pf_watch *watch;

	/* Guards all below. Never taken in interrupt context. */
	raw_spinlock_t lock;
	DECLARE_HASHTABLE(index, 8);
	struct pf_mover_row rows[PF_MOVERS_KEPT];	/* a ring */
	unsigned int first, count;
};

void pf_movers_init(struct pf_movers *movers, const struct pf_watch *watch);
void pf_movers_uninit(struct pf_movers *movers);

/* Books one migration to the current task. It runs in a tracepoint, and so must not sleep. */
void pf_movers_count(struct pf_movers *movers, int reason, u64 moved, u64 failed);

/* Takes the oldest row, whose job the caller must drop. False if there is none. */
bool pf_movers_next(struct pf_movers *movers, struct pf_mover_row *row);

#endif
