// SPDX-License-Identifier: GPL-2.0
#include <linux/rculist.h>

#include "company.h"
#include "compat.h"

enum presence {
	ABSENT,
	DISABLED,
	COUNTING,
};

/* Pinned groups, such as the NMI watchdog's, come before ours anyway. */
static enum presence find_others(struct perf_event_context *context, const struct perf_event *own)
{
	enum presence presence = ABSENT;
	struct perf_event *event;

	list_for_each_entry_rcu(event, &context->event_list, event_entry) {
		const struct perf_event *leader = READ_ONCE(event->group_leader);

		if (event->pmu != own->pmu || leader->attr.pinned ||
		    (context == own->ctx && READ_ONCE(event->owner) == READ_ONCE(own->owner)))
			continue;
		if (READ_ONCE(leader->state) >= PERF_EVENT_STATE_INACTIVE)
			return COUNTING;
		presence = DISABLED;
	}
	return presence;
}

/* The CPU's list holds all our own events too, so it is walked only if it can hold others. */
bool pf_company_counts_cpu(struct pf_company *company)
{
	struct perf_event_context *context = company->own->ctx;
	u64 generation = READ_ONCE(context->generation);
	enum presence presence;

	lockdep_assert_irqs_disabled();
	if (generation == company->alone_at)
		return false;
	rcu_read_lock();
	presence = find_others(context, company->own);
	rcu_read_unlock();
	if (presence == ABSENT)
		company->alone_at = generation;
	return presence == COUNTING;
}

bool pf_company_counts_task(const struct pf_company *company)
{
	struct perf_event_context *of_task;
	bool found;

	lockdep_assert_irqs_disabled();
	rcu_read_lock();
	of_task = pf_perf_context_of(current);
	found = of_task && find_others(of_task, company->own) == COUNTING;
	rcu_read_unlock();
	return found;
}
