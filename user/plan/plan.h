/* SPDX-License-Identifier: GPL-2.0 */
/* A pure function from a request and a machine to counter groups. */
#ifndef PFNL_PLAN_PLAN_H
#define PFNL_PLAN_PLAN_H

#include "data/cpu_list.h"
#include "machine/processor.h"
#include "plan/raw_event.h"

struct plan_request {
	const struct selection *selection;
	bool rows; /* count what the selection's rows need */
	bool whole_paths; /* and every stage of their paths, as stalls and queues need */
	const struct raw_events *raw; /* may be NULL */
	const char *const *views; /* the names of those whose events are counted too */
	size_t nr_views;
	bool samples; /* some of the core's turns leave room for the sampler */
	bool for_perf; /* which gives all groups the same time, so they must be few */
	uint64_t snapshot_ns;
	struct cpu_list cpus; /* if any, core events are counted on no others */
	struct cpu_list spared; /* nor on these, unless the selection gives their numbers */

	/* What the kernel's perf can do. */
	uint64_t core_turn_ns; /* the shortest turn that its tick allows */
	unsigned int core_group_max; /* events beside the leader; 0 leaves only the pinned */
};

int plan_make(struct layout *layout, const struct plan_request *request,
	      const struct processor *processor, const struct topology *topology,
	      struct error *err);

/* The share of the time for which one box or CPU counts the event. */
double plan_coverage(const struct layout *layout, size_t event);

#endif
