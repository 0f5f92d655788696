/* SPDX-License-Identifier: GPL-2.0 */
/* One CPU's perf events, which user space opened and handed over. */
#ifndef PF_EVENTS_H
#define PF_EVENTS_H

#include "plan.h"

struct pf_event {
	struct perf_event *perf;
	u64 count;		/* when last booked */
	size_t group_size;	/* of the group that it leads */
	struct file *file;	/* keeps perf alive */
};

struct pf_events {
	int cpu;
	unsigned int count;
	struct pf_event each[];
};

/* Returns an ERR_PTR on failure. */
struct pf_events *pf_events_take(const struct pf_plan *plan, int cpu, const struct nlattr *fds,
				 struct netlink_ext_ack *extack);
void pf_events_drop(struct pf_events *events);

/* These run on the events' CPU, with interrupts off. */
void pf_events_take_baseline(struct pf_events *events);
void pf_events_book(struct pf_events *events, u64 *counts);

#endif
