// SPDX-License-Identifier: GPL-2.0
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <linux/perf_event.h>
#include <linux/slab.h>

#include "events.h"
#include "refusal.h"

/* perf's file operations are not exported, but only the kernel can name an anonymous inode. */
static bool is_perf_file(const struct file *file)
{
	return file_inode(file)->i_sb->s_magic == ANON_INODE_FS_MAGIC &&
	       !strcmp(file->f_path.dentry->d_name.name, "[perf_event]");
}

static bool follows_cgroup(const struct perf_event *perf)
{
#ifdef CONFIG_CGROUP_PERF
	return perf->cgrp;
#else
	return false;
#endif
}

static const char *event_flaw(const struct file *file, int cpu, const struct file *leader)
{
	struct perf_event *perf = file->private_data;
	const struct pmu *pmu;

	if (!is_perf_file(file))
		return "is not a perf event";
	/* Newer kernels leave an event with no PMU once its device has gone. */
	pmu = READ_ONCE(perf->pmu);
	if (!pmu || pmu->type != PERF_TYPE_RAW)
		return "is not an event of the core PMU";
	if (perf->attach_state & PERF_ATTACH_TASK || follows_cgroup(perf))
		return "follows a task or a cgroup";
	if (perf->cpu != cpu)
		return "counts on another CPU";
	if (READ_ONCE(perf->group_leader) != leader->private_data)
		return "is not in the group that the plan gives it";
	return NULL;
}

static bool leads_rotating_group(const struct perf_event *perf)
{
	return perf == READ_ONCE(perf->group_leader) && !perf->attr.pinned;
}

static const char *counting_flaw(struct perf_event *perf)
{
	if (is_sampling_event(perf))
		return "is a sampling event";
	if (READ_ONCE(perf->state) < PERF_EVENT_STATE_INACTIVE && !leads_rotating_group(perf))
		return "is disabled, or is pinned and found no counter";
	return NULL;
}

static int take_event(struct pf_events *events, const struct pf_event *leader, int fd,
		      struct netlink_ext_ack *extack)
{
	struct pf_event *event = &events->each[events->count];
	const char *flaw;

	event->file = fget(fd);
	if (!event->file)
		return pf_refuse(extack, -EBADF, "descriptor %d is not open", fd);
	event->index = events->count++;
	event->perf = event->file->private_data;
	flaw = event_flaw(event->file, events->cpu, leader->file) ?: counting_flaw(event->perf);
	return flaw ? pf_refuse(extack, -EINVAL, "descriptor %d %s", fd, flaw) : 0;
}

static void list_as_running(struct pf_events *events, struct pf_event *leader)
{
	unsigned int i;

	for (i = 0; i < leader->group_size; i++)
		events->running[events->running_count++] = leader + i;
}

static void keep_only_pinned_on(struct pf_events *events)
{
	unsigned int group;

	for (group = 0; group < events->plan->core_group_count; group++) {
		struct pf_event *leader = events->leaders[group];

		if (leader->perf->attr.pinned)
			list_as_running(events, leader);
		else
			perf_event_disable(leader->perf);
	}
	events->pinned_count = events->running_count;
	events->turn = PF_REST;
}

struct pf_events *pf_events_take(const struct pf_plan *plan, int cpu, const struct nlattr *fds,
				 struct netlink_ext_ack *extack)
{
	const s32 *fd = nla_data(fds);
	struct pf_events *events;
	unsigned int group, i;
	int error = 0;

	if (nla_len(fds) != plan->core_event_count * sizeof(*fd))
		return ERR_PTR(pf_refuse(extack, -EINVAL, "the plan needs %u descriptors for a CPU",
					 plan->core_event_count));
	events = kzalloc_node(struct_size(events, each, plan->core_event_count), GFP_KERNEL,
			      cpu_to_node(cpu));
	if (!events)
		return ERR_PTR(pf_refuse(extack, -ENOMEM, "no memory for the events"));
	events->plan = plan;
	events->cpu = cpu;

	for (group = 0; group < plan->core_group_count && !error; group++) {
		struct pf_event *leader = &events->each[events->count];

		events->leaders[group] = leader;
		leader->group_size = plan->core_group_sizes[group];
		for (i = 0; i < leader->group_size && !error; i++)
			error = take_event(events, leader, *fd++, extack);
	}
	if (error) {
		pf_events_drop(events);
		return ERR_PTR(error);
	}
	keep_only_pinned_on(events);
	return events;
}

int pf_events_take_sampler(struct pf_events *events, int fd, struct netlink_ext_ack *extack)
{
	struct file *file;
	const char *flaw;

	if (events->sampler)
		return pf_refuse(extack, -EEXIST, "CPU %d has its sampler already", events->cpu);
	file = fget(fd);
	if (!file)
		return pf_refuse(extack, -EBADF, "descriptor %d is not open", fd);
	flaw = event_flaw(file, events->cpu, file);
	if (flaw) {
		fput(file);
		return pf_refuse(extack, -EINVAL, "descriptor %d %s", fd, flaw);
	}
	perf_event_disable(file->private_data);
	/* Pairs with sampler_for(). */
	smp_store_release(&events->sampler, file);
	return 0;
}

void pf_events_drop(struct pf_events *events)
{
	unsigned int i;

	for (i = 0; events && i < events->count; i++)
		fput(events->each[i].file);
	if (events && events->sampler)
		fput(events->sampler);
	kfree(events);
}

/* The sampler's leader, if it runs in that turn. */
static struct perf_event *sampler_for(const struct pf_events *events, unsigned int turn)
{
	/* Pairs with pf_events_take_sampler(). */
	const struct file *file = smp_load_acquire(&events->sampler);

	if (!file || turn == PF_REST || !(events->plan->core_shares[turn].flags & PF_SHARE_SAMPLES))
		return NULL;
	return file->private_data;
}

bool pf_events_owe_samples(const struct pf_events *events)
{
	return !events->sampling && sampler_for(events, events->turn);
}

void pf_events_switch_off(struct pf_events *events, unsigned int next)
{
	if (events->sampling && !sampler_for(events, next)) {
		perf_event_disable(events->sampler->private_data);
		events->sampling = false;
	}
	if (events->turn != PF_REST)
		perf_event_disable(events->leaders[events->turn]->perf);
}

/* A group counts nothing while it is off, so its last booking is still its baseline. */
void pf_events_set_turn(struct pf_events *events, unsigned int next)
{
	events->turn = next;
	events->running_count = events->pinned_count;
	if (next != PF_REST)
		list_as_running(events, events->leaders[next]);
}

void pf_events_switch_on(struct pf_events *events)
{
	struct perf_event *sampler = sampler_for(events, events->turn);

	if (events->turn != PF_REST)
		perf_event_enable(events->leaders[events->turn]->perf);
	if (sampler && !events->sampling) {
		perf_event_enable(sampler);
		events->sampling = true;
	}
}

/* perf gives up a pinned group for good once an older one has taken its counter. */
bool pf_events_revive_pinned(struct pf_events *events)
{
	unsigned int group;
	bool any = false;

	for (group = 0; group < events->plan->core_group_count; group++) {
		struct perf_event *leader = events->leaders[group]->perf;

		if (leader->attr.pinned && READ_ONCE(leader->state) < PERF_EVENT_STATE_INACTIVE) {
			perf_event_enable(leader);
			any = true;
		}
	}
	return any;
}

/* An event that is off the counters is up to date, and its counter now holds another event. */
static __always_inline u64 read_count(struct perf_event *perf, int cpu)
{
	if (READ_ONCE(perf->oncpu) == cpu)
		perf->pmu->read(perf);
	return local64_read(&perf->count);
}

void pf_events_take_baseline(struct pf_events *events)
{
	unsigned int i;

	lockdep_assert_irqs_disabled();
	for (i = 0; i < events->count; i++)
		events->each[i].count = read_count(events->each[i].perf, events->cpu);
}

/* Adds to counts what each event has counted since it was last booked. */
void pf_events_book(struct pf_events *events, u64 *counts)
{
	struct pf_event **running = events->running, **end = running + events->running_count;
	int cpu = events->cpu;

	lockdep_assert_irqs_disabled();
	for (; running < end; running++) {
		struct pf_event *event = *running;
		u64 count = read_count(event->perf, cpu);

		counts[event->index] += count - event->count;
		event->count = count;
	}
}
