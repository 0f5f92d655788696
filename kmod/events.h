/* SPDX-License-Identifier: GPL-2.0 */
/* One CPU's perf events, which user space opened and handed over. */
#ifndef PF_EVENTS_H
#define PF_EVENTS_H

#include "deck.h"
#include "plan.h"

struct pf_event {
	struct perf_event *perf;
	u64 count;		/* when last booked */
	unsigned int index;
	unsigned int group_size;	/* of the group that it leads */
	struct file *file;	/* keeps perf alive */
};

struct pf_events {
	const struct pf_plan *plan;
	int cpu;
	unsigned int count;
	struct pf_event *leaders[PF_CORE_EVENTS_MAX];	/* by group */

	/* While the CPU counts, only its worker changes these, with interrupts off. */
	unsigned int turn;		/* the rotating group that is switched on, or PF_REST */
	unsigned int pinned_count;
	unsigned int running_count;
	struct pf_event *running[PF_CORE_EVENTS_MAX];	/* the pinned events, then that group's */

	struct file *sampler;		/* set at most once, at any time */
	bool sampling;			/* the worker's */
	struct pf_event each[];
};

/* Switches every rotating group off. Returns an ERR_PTR on failure. */
struct pf_events *pf_events_take(const struct pf_plan *plan, int cpu, const struct nlattr *fds,
				 struct netlink_ext_ack *extack);
int pf_events_take_sampler(struct pf_events *events, int fd, struct netlink_ext_ack *extack);
void pf_events_drop(struct pf_events *events);

/* A change of turn, in order. The first and last may sleep. Book the old group after the first. */
void pf_events_switch_off(struct pf_events *events, unsigned int next);
void pf_events_set_turn(struct pf_events *events, unsigned int next);
void pf_events_switch_on(struct pf_events *events);

/* Returns whether a pinned group had stopped counting, and tries to restart it. May sleep. */
bool pf_events_revive_pinned(struct pf_events *events);

/* These run on the events' CPU, with interrupts off. */
bool pf_events_owe_samples(const struct pf_events *events);	/* if the sampler came late */
void pf_events_take_baseline(struct pf_events *events);
void pf_events_book(struct pf_events *events, u64 *counts);

#endif
