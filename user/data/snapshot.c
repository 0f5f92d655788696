// SPDX-License-Identifier: GPL-2.0
#include "data/snapshot.h"

#include <string.h>

#include "base/memory.h"

/* In less time than this, even a clock that works may not tick. */
enum {
	CLOCK_CHECK_MIN_NS = 100000
};

void snapshot_init(struct snapshot *snapshot, const struct run *run)
{
	*snapshot = (struct snapshot){
		.words = xcalloc(run->layout.nr_words, sizeof(uint64_t)),
		.faults = xcalloc(run->topology.nr_boxes, 1),
	};
}

void snapshot_free(struct snapshot *snapshot)
{
	free(snapshot->words);
	free(snapshot->faults);
	free(snapshot->tasks);
	free(snapshot->task_words);
	free(snapshot->task_index);
	scatters_free(&snapshot->scatters);
	free(snapshot->drifts);
	if (snapshot->texts)
		g_string_chunk_free(snapshot->texts);
	free(snapshot->tiering.residency);
	free(snapshot->tiering.movers.list);
	samples_free(&snapshot->samples);
	*snapshot = (struct snapshot){ 0 };
}

void snapshot_clear(struct snapshot *snapshot, const struct run *run)
{
	memset(snapshot->words, 0, run->layout.nr_words * sizeof(uint64_t));
	snapshot_reuse(snapshot, run);
}

void snapshot_reuse(struct snapshot *snapshot, const struct run *run)
{
	memset(snapshot->faults, 0, run->topology.nr_boxes);
	if (snapshot->samples.thinning)
		samples_clear(&snapshot->samples);
	scatters_free(&snapshot->scatters);
	free(snapshot->drifts);
	if (snapshot->texts)
		g_string_chunk_free(snapshot->texts);
	*snapshot = (struct snapshot){
		.words = snapshot->words,
		.faults = snapshot->faults,
		.tasks = snapshot->tasks,
		.task_words = snapshot->task_words,
		.task_capacity = snapshot->task_capacity,
		.task_index = snapshot->task_index,
		.tiering.residency = snapshot->tiering.residency,
		.tiering.movers.list = snapshot->tiering.movers.list,
		.samples.list = snapshot->samples.list,
		.samples.capacity = snapshot->samples.capacity,
	};
}

const char *snapshot_keep_text(struct snapshot *snapshot, const char *text)
{
	if (text && !snapshot->texts)
		snapshot->texts = g_string_chunk_new(JOB_TEXT_MAX);
	return text ? g_string_chunk_insert_const(snapshot->texts, text) : NULL;
}

uint64_t *snapshot_add_task(struct snapshot *snapshot, const struct run *run,
			    const struct task *task)
{
	size_t bytes = run->layout.rotations[UNIT_CORE].nr_words * sizeof(uint64_t);

	if (snapshot->nr_tasks == snapshot->task_capacity) {
		size_t capacity = snapshot->task_capacity ? 2 * snapshot->task_capacity : 16;

		snapshot->tasks = xreallocarray(snapshot->tasks, capacity, sizeof(*task));
		snapshot->task_words = xreallocarray(snapshot->task_words, capacity, bytes);
		snapshot->task_capacity = capacity;
	}
	snapshot->tasks[snapshot->nr_tasks] = *task;
	snapshot->tasks[snapshot->nr_tasks].job =
		(struct job){ snapshot_keep_text(snapshot, task->job.cgroup),
			      snapshot_keep_text(snapshot, task->job.user) };
	return memset(snapshot_task_words(snapshot, run, snapshot->nr_tasks++), 0, bytes);
}

void snapshot_add_mover(struct snapshot *snapshot, const struct mover *mover)
{
	struct mover *copy = APPEND(snapshot->tiering.movers.list, snapshot->tiering.movers.nr);

	*copy = *mover;
	copy->task.job = (struct job){ snapshot_keep_text(snapshot, mover->task.job.cgroup),
				       snapshot_keep_text(snapshot, mover->task.job.user) };
}

bool snapshot_knows_jobs(const struct snapshot *snapshot)
{
	for (size_t i = 0; i < snapshot->nr_tasks; i++)
		if (snapshot->tasks[i].job.user)
			return true;
	return false;
}

const struct task *residency_owner(const struct snapshot *snapshot, const struct residency *row)
{
	const struct task *owner = NULL;

	for (size_t i = 0; i < snapshot->nr_tasks; i++) {
		const struct task *task = &snapshot->tasks[i];

		if (task->pid == row->pid && task->flags & TASK_WATCHED &&
		    (!owner || task->born_ns >= owner->born_ns))
			owner = task;
	}
	return owner;
}

void snapshot_set_fault(struct snapshot *snapshot, const struct run *run, size_t box,
			enum fault fault)
{
	const struct rotation *rotation = &run->layout.rotations[run->topology.boxes[box].unit];
	const struct seat *seat = &run->layout.seats[box];

	snapshot->faults[box] = (uint8_t)fault;
	if (seat->counted)
		memset(snapshot->words + seat->offset, 0, rotation->nr_words * sizeof(uint64_t));
}

static bool clock_stood_still(const struct layout *layout, const struct rotation *rotation,
			      const uint64_t *words)
{
	uint64_t watched_ns = 0;

	for (const struct group *g = rotation->groups; g < rotation->groups + rotation->nr_groups;
	     words += 1 + g->size, g++) {
		for (unsigned int i = 0; i < g->size; i++) {
			if (g->events[i] == NO_EVENT || !layout->events[g->events[i]].clock)
				continue;
			if (words[1 + i])
				return false;
			watched_ns += words[0];
		}
	}
	return watched_ns >= CLOCK_CHECK_MIN_NS;
}

void snapshot_check_clocks(struct snapshot *snapshot, const struct run *run)
{
	const struct layout *layout = &run->layout;
	unsigned int clocked = 0;

	for (size_t e = 0; e < layout->nr_events; e++)
		if (layout->events[e].clock)
			clocked |= BIT(layout->events[e].unit);
	for (size_t b = 0; clocked && b < run->topology.nr_boxes; b++) {
		enum unit unit = run->topology.boxes[b].unit;

		if (clocked & BIT(unit) && layout->seats[b].counted &&
		    clock_stood_still(layout, &layout->rotations[unit],
				      snapshot->words + layout->seats[b].offset))
			snapshot_set_fault(snapshot, run, b, FAULT_STANDS_STILL);
	}
}

double snapshot_box_ns(const struct snapshot *snapshot, const struct run *run, size_t box)
{
	const struct rotation *rotation = &run->layout.rotations[run->topology.boxes[box].unit];
	const uint64_t *words = snapshot->words + run->layout.seats[box].offset;
	double ns = 0;

	for (size_t g = 0; run->layout.seats[box].counted && g < rotation->nr_groups;
	     words += 1 + rotation->groups[g++].size)
		ns += (double)words[0];
	return ns;
}

bool snapshot_has_faults(const struct snapshot *snapshot, const struct run *run)
{
	size_t nr = run->topology.nr_boxes;

	return nr &&
	       (snapshot->faults[0] || memcmp(snapshot->faults, snapshot->faults + 1, nr - 1) != 0);
}

bool snapshot_is_valid(const struct snapshot *snapshot, const struct run *run)
{
	size_t nr_boxes = snapshot_has_faults(snapshot, run) ? run->topology.nr_boxes : 0;
	const struct span *core = &snapshot->core_span;

	for (size_t b = 0; b < nr_boxes; b++)
		if (fault_is_mishap(snapshot->faults[b], run->topology.boxes[b].unit))
			return false;
	return core->covered_ns == core->end_ns - core->start_ns;
}

const char *fault_reason(enum fault fault)
{
	static const char *const reasons[FAULTS] = {
		[FAULT_NONE] = "the box was not counted",
		[FAULT_BUSY] = "another program holds the box",
		[FAULT_OVERWRITTEN] = "another program overwrote the box's controls",
		[FAULT_UNREADABLE] = "the box could not be read",
		[FAULT_JUMPED] = "another program reset the box's counters",
		[FAULT_NO_READER] = "the box's socket had no CPU online to read it",
		[FAULT_STANDS_STILL] = "the box's clock stood still: it is unused or frozen",
		[FAULT_FROZEN] = "another program froze the socket's boxes",
	};

	return reasons[fault < FAULTS ? fault : FAULT_UNREADABLE];
}
