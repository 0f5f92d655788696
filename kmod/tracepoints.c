// SPDX-License-Identifier: GPL-2.0
#include <linux/migrate.h>
#include <linux/tracepoint.h>
#include <trace/events/migrate.h>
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

	pf_watch_fork(&cores->watch, parent, child);
}

static void on_exit(void *data, PF_EXIT_TASK)
{
	struct pf_cores *cores = data;

	pf_watch_exit(&cores->watch, task);
}

static void on_migrate(void *data, unsigned long moved, unsigned long failed,
		       unsigned long huge_moved, unsigned long huge_failed,
		       unsigned long huge_split, PF_MIGRATE_REST)
{
	struct pf_cores *cores = data;

	pf_movers_count(&cores->movers, reason, moved, failed);
}

/* Switches come last, as only core counters need them. */
static const struct {
	const char *name;
	void *function;
} hooks[] = {
	{ "sched_process_fork", on_fork },
	{ "sched_process_exit", on_exit },
#ifdef CONFIG_MIGRATION
	{ "mm_migrate_pages", on_migrate },
#endif
	{ "sched_switch", on_switch },
};

static unsigned int hook_count(const struct pf_cores *cores)
{
	return ARRAY_SIZE(hooks) - !cores->plan->core_event_count;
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

static void unhook_first(struct pf_cores *cores, unsigned int count)
{
	while (count--)
		tracepoint_probe_unregister(find(hooks[count].name), hooks[count].function, cores);
	tracepoint_synchronize_unregister();
}

int pf_tracepoints_hook(struct pf_cores *cores)
{
	unsigned int i;

	/* Registering takes any function, so let the compiler check the prototypes. */
	check_trace_callback_type_sched_switch(on_switch);
	check_trace_callback_type_sched_process_fork(on_fork);
	check_trace_callback_type_sched_process_exit(on_exit);
	check_trace_callback_type_mm_migrate_pages(on_migrate);

	for (i = 0; i < hook_count(cores); i++) {
		struct tracepoint *point = find(hooks[i].name);
		int error = point ? tracepoint_probe_register(point, hooks[i].function, cores) :
				    -EOPNOTSUPP;

		if (error) {
			unhook_first(cores, i);
			return error;
		}
	}
	return 0;
}

void pf_tracepoints_unhook(struct pf_cores *cores)
{
	unhook_first(cores, hook_count(cores));
}
