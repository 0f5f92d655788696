/* SPDX-License-Identifier: GPL-2.0 */
/* A session's core counters, over all CPUs. */
#ifndef PF_CORES_H
#define PF_CORES_H

#include <linux/cpumask.h>
#include <linux/mutex.h>

#include "core.h"
#include "movers.h"

/* The counts that have closed and wait to be sent. Only the delivery worker touches this. */
struct pf_core_span {
	struct pf_span span;
	struct cpumask lost;
	struct cpumask uncounted;
	struct cpumask shared;
	struct pf_names names;
};

struct pf_cores {
	const struct pf_plan *plan;
	struct pid_namespace *namespace;
	struct pf_job root;		/* of the owner's cgroup namespace */
	struct pf_watch watch;
	struct pf_movers movers;
	struct pf_core **by_cpu;	/* an entry is set once, and stays */

	/* Guards all below, and each core's start, stop and close. Inside the hotplug lock. */
	struct mutex lock;
	struct cpumask added;
	struct cpumask live;		/* those of them that have events */
	struct cpumask came;		/* online since the session opened */
	struct cpumask uncounted;	/* those that lacked counters in the open span */
	bool counting;
	u64 origin_ns;
	u64 stopped_ns;

	struct pf_core_span closed;
};

/* Process ids and cgroups will be given as the calling task's namespaces see them. */
int pf_cores_init(struct pf_cores *cores, const struct pf_plan *plan);
void pf_cores_uninit(struct pf_cores *cores);

int pf_cores_add_sampler(struct pf_cores *cores, unsigned int cpu, int fd,
			 struct netlink_ext_ack *extack);

/* These need the CPU hotplug lock. */
int pf_cores_add(struct pf_cores *cores, unsigned int cpu, const struct nlattr *fds,
		 struct netlink_ext_ack *extack);
void pf_cores_notice(struct pf_cores *cores, unsigned int cpu);
void pf_cores_lose(struct pf_cores *cores, unsigned int cpu);
void pf_cores_start(struct pf_cores *cores, u64 origin_ns);
void pf_cores_stop(struct pf_cores *cores);

/* For the delivery worker, in turn. */
bool pf_cores_close_span(struct pf_cores *cores, bool final);
void pf_cores_clear_span(struct pf_cores *cores);

static inline size_t pf_cores_bytes_per_cpu(const struct pf_plan *plan)
{
	return 2 * (pf_tasks_bytes(plan->timing.task_slots, plan->core_event_count) +
		    pf_turn_log_bytes(plan));
}

static inline struct pf_core *pf_cores_at(const struct pf_cores *cores, unsigned int cpu)
{
	/* Pairs with pf_cores_add(). */
	return smp_load_acquire(&cores->by_cpu[cpu]);
}

#endif
