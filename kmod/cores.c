// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/ktime.h>
#include <linux/mm.h>
#include <linux/pid_namespace.h>
#include <linux/slab.h>

#include "cores.h"
#include "refusal.h"
#include "tracepoints.h"

int pf_cores_init(struct pf_cores *cores, const struct pf_plan *plan)
{
	int error;

	cores->plan = plan;
	mutex_init(&cores->lock);
	cores->by_cpu = kcalloc(nr_cpu_ids, sizeof(*cores->by_cpu), GFP_KERNEL);
	if (!cores->by_cpu)
		return -ENOMEM;
	cores->namespace = get_pid_ns(task_active_pid_ns(current));
	error = pf_watch_init(&cores->watch, cores->namespace);
	if (error)
		goto put_namespace;
	pf_movers_init(&cores->movers, &cores->watch);
	error = pf_tracepoints_hook(cores);
	if (error)
		goto uninit_watch;
	cores->root = pf_job_hold_root();
	return 0;

uninit_watch:
	pf_movers_uninit(&cores->movers);
	pf_watch_uninit(&cores->watch);
put_namespace:
	put_pid_ns(cores->namespace);
	kfree(cores->by_cpu);
	return error;
}

static void drop_jobs(const struct pf_tasks *tasks)
{
	unsigned int i;

	for (i = PF_FIXED_ROWS; i < tasks->row_count; i++)
		pf_job_drop(pf_tasks_row(tasks, i)->job);
}

static void free_core(struct pf_core *core)
{
	drop_jobs(&core->closed);
	drop_jobs(&core->open);
	pf_events_drop(core->events);
	kvfree(core->closed_log);
	kvfree(core->open_log);
	pf_tasks_uninit(&core->closed);
	pf_tasks_uninit(&core->open);
	kfree(core);
}

void pf_cores_uninit(struct pf_cores *cores)
{
	int cpu;

	pf_tracepoints_unhook(cores);
	pf_movers_uninit(&cores->movers);
	for_each_cpu(cpu, &cores->added)
		free_core(cores->by_cpu[cpu]);
	pf_job_drop(cores->root);
	put_pid_ns(cores->namespace);
	pf_watch_uninit(&cores->watch);
	kfree(cores->by_cpu);
	mutex_destroy(&cores->lock);
}

static struct pf_core *new_core(struct pf_cores *cores, unsigned int cpu)
{
	struct pf_core *core = kzalloc_node(sizeof(*core), GFP_KERNEL, cpu_to_node(cpu));
	unsigned int slots = cores->plan->timing.task_slots;
	unsigned int events = cores->plan->core_event_count;

	if (!core)
		return NULL;
	core->watch = &cores->watch;
	core->namespace = cores->namespace;
	core->open_log = pf_turn_log_new(cores->plan, cpu);
	core->closed_log = pf_turn_log_new(cores->plan, cpu);
	if (!core->open_log || !core->closed_log ||
	    pf_tasks_init(&core->open, cpu, slots, events) ||
	    pf_tasks_init(&core->closed, cpu, slots, events)) {
		free_core(core);
		return NULL;
	}
	return core;
}

static void start_here(void *cores)
{
	struct pf_core *core = pf_cores_at(cores, smp_processor_id());

	pf_core_start(core);
	pf_turns_start(core);
}

static void stop_here(void *cores)
{
	pf_core_stop(pf_cores_at(cores, smp_processor_id()));
}

static void close_here(void *cores)
{
	pf_core_close_span(pf_cores_at(cores, smp_processor_id()));
}

static int install(struct pf_cores *cores, unsigned int cpu, const struct nlattr *fds,
		   struct netlink_ext_ack *extack)
{
	struct pf_events *events;
	struct pf_core *core;

	lockdep_assert_held(&cores->lock);
	/* This comes first: taking events switches them off, and they may be the running ones. */
	if (cpumask_test_cpu(cpu, &cores->live))
		return pf_refuse(extack, -EEXIST, "CPU %u has its events already", cpu);
	events = pf_events_take(cores->plan, cpu, fds, extack);
	if (IS_ERR(events))
		return PTR_ERR(events);
	core = cores->by_cpu[cpu] ?: new_core(cores, cpu);
	if (!core) {
		pf_events_drop(events);
		return pf_refuse(extack, -ENOMEM, "no memory for the tables of CPU %u", cpu);
	}

	core->events = events;
	pf_turns_init(core);
	/* Pairs with pf_cores_at(). */
	smp_store_release(&cores->by_cpu[cpu], core);
	cpumask_set_cpu(cpu, &cores->added);
	cpumask_set_cpu(cpu, &cores->live);
	if (cores->counting)
		smp_call_function_single(cpu, start_here, cores, true);
	return 0;
}

int pf_cores_add(struct pf_cores *cores, unsigned int cpu, const struct nlattr *fds,
		 struct netlink_ext_ack *extack)
{
	int error;

	if (!cores->plan->core_event_count)
		return pf_refuse(extack, -EINVAL, "the plan has no core groups");
	if (cpu >= nr_cpu_ids || !cpu_online(cpu))
		return pf_refuse(extack, -ENODEV, "CPU %u is not online", cpu);

	mutex_lock(&cores->lock);
	error = install(cores, cpu, fds, extack);
	mutex_unlock(&cores->lock);
	return error;
}

int pf_cores_add_sampler(struct pf_cores *cores, unsigned int cpu, int fd,
			 struct netlink_ext_ack *extack)
{
	int error;

	mutex_lock(&cores->lock);
	if (cpu < nr_cpu_ids && cpumask_test_cpu(cpu, &cores->live))
		error = pf_events_take_sampler(cores->by_cpu[cpu]->events, fd, extack);
	else
		error = pf_refuse(extack, -ENODEV, "CPU %u has no events", cpu);
	mutex_unlock(&cores->lock);
	return error;
}

/* Notes a CPU that has come online. It counts nothing until user space gives it events. */
void pf_cores_notice(struct pf_cores *cores, unsigned int cpu)
{
	mutex_lock(&cores->lock);
	cpumask_set_cpu(cpu, &cores->came);
	cpumask_set_cpu(cpu, &cores->uncounted);
	mutex_unlock(&cores->lock);
}

/* Before the CPU goes offline, and perf ends its events for good. Its counts so far are kept. */
void pf_cores_lose(struct pf_cores *cores, unsigned int cpu)
{
	mutex_lock(&cores->lock);
	if (cpumask_test_and_clear_cpu(cpu, &cores->live)) {
		smp_call_function_single(cpu, stop_here, cores, true);
		pf_turns_cancel(cores->by_cpu[cpu]);
		pf_events_drop(cores->by_cpu[cpu]->events);
		cores->by_cpu[cpu]->events = NULL;
	}
	mutex_unlock(&cores->lock);
}

void pf_cores_start(struct pf_cores *cores, u64 origin_ns)
{
	mutex_lock(&cores->lock);
	cores->origin_ns = origin_ns;
	cores->counting = true;
	on_each_cpu_mask(&cores->live, start_here, cores, true);
	mutex_unlock(&cores->lock);
}

/* The counts stay in the open tables, since the closed ones may still wait to be sent. */
void pf_cores_stop(struct pf_cores *cores)
{
	int cpu;

	mutex_lock(&cores->lock);
	cores->stopped_ns = ktime_get_ns() - cores->origin_ns;
	cores->counting = false;
	on_each_cpu_mask(&cores->live, stop_here, cores, true);
	for_each_cpu(cpu, &cores->live)
		pf_turns_cancel(cores->by_cpu[cpu]);
	mutex_unlock(&cores->lock);
}

static void list_shared(struct pf_cores *cores)
{
	int cpu;

	cpumask_clear(&cores->closed.shared);
	for_each_cpu(cpu, &cores->added)
		if (xchg(&cores->by_cpu[cpu]->turns.gave_way, false))
			cpumask_set_cpu(cpu, &cores->closed.shared);
}

static void share_names(struct pf_cores *cores)
{
	struct pf_names *names = &cores->closed.names;
	int cpu;

	for_each_cpu(cpu, &cores->added)
		pf_names_gather(names, &cores->by_cpu[cpu]->closed);
	for_each_cpu(cpu, &cores->added)
		pf_names_apply(names, &cores->by_cpu[cpu]->closed);
	memset(names, 0, sizeof(*names));
}

/* Once counting has stopped, what is left belongs to the final snapshot and to no other. */
bool pf_cores_close_span(struct pf_cores *cores, bool final)
{
	struct pf_core_span *closed = &cores->closed;
	bool closes;
	int cpu;

	cpus_read_lock();
	mutex_lock(&cores->lock);
	closes = cores->counting || final;
	if (closes) {
		closed->span.start_ns = closed->span.end_ns;
		closed->span.end_ns = final ? cores->stopped_ns : ktime_get_ns() - cores->origin_ns;
		cpumask_andnot(&closed->lost, &cores->added, &cores->live);
		if (cores->counting)
			on_each_cpu_mask(&cores->live, close_here, cores, true);
		for_each_cpu(cpu, cores->counting ? &closed->lost : &cores->added)
			pf_core_close_span(cores->by_cpu[cpu]);
		cpumask_or(&closed->lost, &cores->added, &cores->came);
		cpumask_andnot(&closed->lost, &closed->lost, &cores->live);
		for_each_cpu(cpu, &cores->live)
			if (pf_events_revive_pinned(cores->by_cpu[cpu]->events))
				cpumask_set_cpu(cpu, &cores->uncounted);
		cpumask_copy(&closed->uncounted, &cores->uncounted);
		cpumask_and(&cores->uncounted, &closed->lost, cpu_online_mask);
		list_shared(cores);
		share_names(cores);
	}
	mutex_unlock(&cores->lock);
	cpus_read_unlock();
	return closes;
}

void pf_cores_clear_span(struct pf_cores *cores)
{
	int cpu;

	mutex_lock(&cores->lock);
	for_each_cpu(cpu, &cores->added) {
		drop_jobs(&cores->by_cpu[cpu]->closed);
		pf_tasks_clear(&cores->by_cpu[cpu]->closed);
		pf_turn_log_clear(cores->by_cpu[cpu]->closed_log);
	}
	mutex_unlock(&cores->lock);
}
