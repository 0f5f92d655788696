// SPDX-License-Identifier: GPL-2.0
#include <linux/tracepoint.h>
#include <trace/events/sched.h>

#include "compat.h"
#include "cores.h"
#include "tracepoints.h"

static void on_switch(void *data, bool preempted, PF_SWITCH_TASKS)
{
	struct pf_core *core = pf_cores_at(data, smp_processor_id());

	if (core)
		pf_core_switch(core, prev, next);
}

static void on_fork(void *data, struct task_struct *parent, struct task_struct *child)
{
	struct pf_cores *cores = data;

	pf_watch_inherit(&cores->watch, parent, child);
}

struct search {
	const char *name;
	struct tracepoint *found;
};

static void match(struct tracepoint *tracepoint, void *data)
{
	struct search *search = data;

	if (!strcmp(tracepoint->name, search->name))
		search->found = tracepoint;
}

/* These tracepoints are not exported. */
static struct tracepoint *find(const char *name)
{
	struct search search = { .name = name };

	for_each_kernel_tracepoint(match, &search);
	return search.found;
}

int pf_tracepoints_hook(struct pf_cores *cores)
{
	struct tracepoint *switches = find("sched_switch"), *forks = find("sched_process_fork");
	int error;

	/* Registering takes any function, so let the compiler check the prototypes. */
	check_trace_callback_type_sched_switch(on_switch);
	check_trace_callback_type_sched_process_fork(on_fork);

	if (!switches || !forks)
		return -EOPNOTSUPP;
	error = tracepoint_probe_register(forks, on_fork, cores);
	if (error)
		return error;
	error = tracepoint_probe_register(switches, on_switch, cores);
	if (error) {
		tracepoint_probe_unregister(forks, on_fork, cores);
		tracepoint_synchronize_unregister();
	}
	return error;
}

void pf_tracepoints_unhook(struct pf_cores *cores)
{
	tracepoint_probe_unregister(find("sched_switch"), on_switch, cores);
	tracepoint_probe_unregister(find("sched_process_fork"), on_fork, cores);
	tracepoint_synchronize_unregister();
}
