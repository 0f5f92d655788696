// SPDX-License-Identifier: GPL-2.0
#include "collect/assembly.h"

#include <libmnl/libmnl.h>
#include <linux/genetlink.h>
#include <string.h>
#include <uapi/pathfinder.h>

#include "base/memory.h"
#include "collect/sent_task.h"

/* Attributes are only 4-byte aligned, so everything is copied out of them. */
struct payload {
	const char *bytes;
	size_t size;
};

void assembly_init(struct assembly *assembly, const struct run *run)
{
	*assembly = (struct assembly){ .run = run };
	snapshot_init(&assembly->snapshot, run);
}

void assembly_free(struct assembly *assembly)
{
	snapshot_free(&assembly->snapshot);
	free(assembly->lost_cpus);
	free(assembly->uncounted_cpus);
	free(assembly->shared.ids);
	free(assembly->turns);
}

static bool take(struct payload *payload, void *to, size_t size)
{
	if (payload->size < size)
		return false;
	memcpy(to, payload->bytes, size);
	payload->bytes += size;
	payload->size -= size;
	return true;
}

static struct span whole_span(const struct pf_span *span)
{
	return (struct span){ span->start_ns, span->end_ns, span->end_ns - span->start_ns };
}

static bool take_part(struct assembly *assembly, struct payload *payload, struct pf_part *part)
{
	struct snapshot *snapshot = &assembly->snapshot;

	if (!take(payload, part, sizeof(*part)) || part->number != assembly->next_part++)
		return false;
	if (part->number)
		return part->snapshot == snapshot->number;
	snapshot_reuse(snapshot, assembly->run);
	snapshot->number = part->snapshot;
	snapshot->span = whole_span(&part->span);
	assembly->nr_words = assembly->nr_lost_cpus = assembly->nr_uncounted_cpus = 0;
	assembly->nr_turns = 0;
	return part->span.end_ns >= part->span.start_ns;
}

static bool take_words(struct assembly *assembly, struct payload *payload)
{
	size_t nr = payload->size / sizeof(uint64_t), first = assembly->nr_words;

	assembly->nr_words += nr;
	return assembly->nr_words <= assembly->run->layout.nr_words &&
	       take(payload, assembly->snapshot.words + first, nr * sizeof(uint64_t));
}

static bool take_faults(struct assembly *assembly, struct payload *payload)
{
	static const enum fault faults[] = {
		[PF_FAULT_BUSY] = FAULT_BUSY,
		[PF_FAULT_OVERWRITTEN] = FAULT_OVERWRITTEN,
		[PF_FAULT_UNREADABLE] = FAULT_UNREADABLE,
		[PF_FAULT_JUMPED] = FAULT_JUMPED,
		[PF_FAULT_NO_READER] = FAULT_NO_READER,
		[PF_FAULT_FROZEN] = FAULT_FROZEN,
		[PF_FAULT_DEAF] = FAULT_STANDS_STILL,
	};

	for (struct pf_fault fault; take(payload, &fault, sizeof(fault));) {
		if (fault.box >= assembly->run->topology.nr_boxes)
			return false;
		assembly->snapshot.faults[fault.box] =
			fault.reason < ARRAY_SIZE(faults) ? faults[fault.reason] : FAULT_UNREADABLE;
		assembly->has_faults = true;
	}
	return true;
}

static bool take_task(struct assembly *assembly, struct payload *payload)
{
	const struct run *run = assembly->run;
	struct pf_task sent;
	struct task task;

	if (!take(payload, &sent, sizeof(sent)))
		return false;
	task = task_from_module(&sent);
	task.job = assembly->job;
	assembly->job = (struct job){ 0 };
	return take(payload, snapshot_add_task(&assembly->snapshot, run, &task),
		    run->layout.rotations[UNIT_CORE].nr_words * sizeof(uint64_t));
}

static bool take_turn(struct assembly *assembly, struct payload *payload)
{
	size_t nr_tasks = assembly->snapshot.nr_tasks;
	struct pf_turn sent;
	struct turn *turn;

	_Static_assert(sizeof(turn->words) == sizeof(sent.counts), "a turn holds a whole group");
	if (!take(payload, &sent, sizeof(sent)) || sent.tasks_after >= nr_tasks || !sent.group ||
	    sent.group >= assembly->run->layout.rotations[UNIT_CORE].nr_groups)
		return false;
	turn = APPEND(assembly->turns, assembly->nr_turns);
	*turn = (struct turn){ .task = nr_tasks - 1 - sent.tasks_after,
			       .group = sent.group,
			       .cycles = sent.cycles,
			       .instructions = sent.instructions };
	memcpy(turn->words, sent.counts, sizeof(turn->words));
	return true;
}

static bool take_attribute(struct assembly *assembly, uint16_t type, struct payload *payload)
{
	struct pf_span span;
	struct pf_cost cost;

	switch (type) {
	case PF_A_WORDS:
		return take_words(assembly, payload);
	case PF_A_FAULTS:
		return take_faults(assembly, payload);
	case PF_A_JOB:
		return job_from_module(&assembly->job, payload->bytes, payload->size);
	case PF_A_TASK:
		return take_task(assembly, payload);
	case PF_A_TURN:
		return take_turn(assembly, payload);
	case PF_A_CORE_SPAN:
		if (!take(payload, &span, sizeof(span)))
			return false;
		assembly->snapshot.core_span = whole_span(&span);
		return span.end_ns >= span.start_ns;
	case PF_A_LOST_CPUS:
		for (int cpu; take(payload, &cpu, sizeof(cpu));)
			*APPEND(assembly->lost_cpus, assembly->nr_lost_cpus) = cpu;
		return true;
	case PF_A_UNCOUNTED_CPUS:
		for (int cpu; take(payload, &cpu, sizeof(cpu));)
			*APPEND(assembly->uncounted_cpus, assembly->nr_uncounted_cpus) = cpu;
		return true;
	case PF_A_SHARED_CPUS:
		for (int cpu; take(payload, &cpu, sizeof(cpu));)
			cpu_list_add(&assembly->shared, cpu);
		return true;
	case PF_A_COST:
		if (!take(payload, &cost, sizeof(cost)))
			return false;
		assembly->snapshot.cost = (struct cost){ cost.busy_ns, cost.longest_ns, cost.ticks,
							 cost.missed_ticks };
		return true;
	default:
		return true;
	}
}

static int finish(struct assembly *assembly, const struct pf_part *part)
{
	struct snapshot *snapshot = &assembly->snapshot;
	const struct run *run = assembly->run;

	if (assembly->nr_words != run->layout.nr_words)
		return -1;
	for (size_t b = 0; assembly->has_faults && b < run->topology.nr_boxes; b++)
		if (snapshot->faults[b])
			snapshot_set_fault(snapshot, run, b, snapshot->faults[b]);
	snapshot_check_clocks(snapshot, run);
	if (assembly->nr_turns)
		snapshot_digest_turns(snapshot, run, assembly->turns, assembly->nr_turns);
	assembly->final = part->flags & PF_PART_FINAL;
	assembly->has_faults = false;
	assembly->next_part = 0;
	return 1;
}

int assembly_add(struct assembly *assembly, const struct nlmsghdr *message)
{
	const struct nlattr *attribute;
	struct pf_part part = { 0 };
	bool has_part = false;

	assembly->job = (struct job){ 0 };
	mnl_attr_for_each(attribute, message, GENL_HDRLEN) {
		struct payload payload = { mnl_attr_get_payload(attribute),
					   mnl_attr_get_payload_len(attribute) };
		uint16_t type = mnl_attr_get_type(attribute);

		if (has_part ? !take_attribute(assembly, type, &payload) :
			       type != PF_A_PART || !take_part(assembly, &payload, &part))
			return -1;
		has_part = true;
	}
	return part.flags & PF_PART_LAST ? finish(assembly, &part) : 0;
}
