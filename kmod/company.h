/* SPDX-License-Identifier: GPL-2.0 */
/* Tells whether someone else wants this CPU's core counters. */
#ifndef PF_COMPANY_H
#define PF_COMPANY_H

#include <linux/perf_event.h>

struct pf_company {
	const struct perf_event *own;	/* any of the session's events on this CPU */
	u64 alone_at;	/* a generation of the CPU's perf context in which no other had events */
};

/* These run on the event's CPU, with interrupts off. */
bool pf_company_counts_cpu(struct pf_company *company);
bool pf_company_counts_task(const struct pf_company *company);

#endif
