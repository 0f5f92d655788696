// SPDX-License-Identifier: GPL-2.0
/* Adds snapshots up, in bounded memory. */
#include <string.h>

#include "base/memory.h"
#include "data/prescaled.h"
#include "data/range/drift.h"
#include "data/range/turns.h"

static void add_words(uint64_t *sum, const uint64_t *words, size_t nr)
{
	for (size_t i = 0; i < nr; i++)
		sum[i] += words[i];
}

static void add_span(struct span *sum, const struct span *span)
{
	if (!span->end_ns)
		return;
	if (!sum->end_ns)
		sum->start_ns = span->start_ns;
	sum->end_ns = span->end_ns;
	sum->covered_ns += span->covered_ns;
}

/* The entry that holds this task's number, or the empty one that should. */
static uint32_t *index_entry(const struct snapshot *sum, const struct task *task)
{
	uint64_t key = ((uint64_t)(uint32_t)task->cpu << 32 | (uint32_t)task->pid) + task->born_ns;

	if (task->flags & TASK_OTHER)
		key += g_str_hash(task->job.cgroup ?: "") + g_str_hash(task->job.user ?: "");
	for (size_t at = key * 0x9e3779b97f4a7c15ULL >> 32;; at++) {
		uint32_t *entry = &sum->task_index[at & (sum->task_index_size - 1)];

		if (!*entry || (sum->tasks[*entry - 1].cpu == task->cpu &&
				!task_compare(&sum->tasks[*entry - 1], task)))
			return entry;
	}
}

static void index_rebuild(struct snapshot *sum)
{
	sum->task_index_size = 4 * MAX(sum->task_capacity, 16);
	free(sum->task_index);
	sum->task_index = xcalloc(sum->task_index_size, sizeof(uint32_t));
	for (size_t i = 0; i < sum->nr_tasks; i++)
		*index_entry(sum, &sum->tasks[i]) = (uint32_t)i + 1;
}

static void add_task(struct snapshot *sum, const struct run *run, const struct task *task,
		     const uint64_t *words)
{
	struct task latest = *task; /* for its name */
	uint32_t *entry;

	if (2 * sum->nr_tasks >= sum->task_index_size)
		index_rebuild(sum);
	entry = index_entry(sum, task);
	if (!*entry) {
		snapshot_add_task(sum, run, task);
		*entry = (uint32_t)sum->nr_tasks;
	} else {
		sampled_loads_add(&latest.sampled, &sum->tasks[*entry - 1].sampled);
	}
	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an entry names a task */
	latest.job = sum->tasks[*entry - 1].job; /* the sum's own texts */
	sum->tasks[*entry - 1] = latest;
	add_words(snapshot_task_words(sum, run, *entry - 1), words,
		  run->layout.rotations[UNIT_CORE].nr_words);
}

/* A task, and the cycles of its whole process or pool. */
struct ranked {
	const struct task *task;
	uint64_t cycles;
};

static int by_process(const void *a, const void *b)
{
	return task_compare(((const struct ranked *)a)->task, ((const struct ranked *)b)->task);
}

static int busiest_first(const void *left, const void *right)
{
	const struct ranked *a = left, *b = right;

	if (a->cycles != b->cycles)
		return a->cycles > b->cycles ? -1 : 1;
	return by_process(a, b);
}

static struct ranked *rank_tasks(const struct snapshot *sum, const struct run *run)
{
	struct ranked *ranks = xcalloc(sum->nr_tasks, sizeof(*ranks));

	for (size_t i = 0; i < sum->nr_tasks; i++)
		ranks[i] = (struct ranked){ &sum->tasks[i], *snapshot_task_words(sum, run, i) };
	qsort(ranks, sum->nr_tasks, sizeof(*ranks), by_process);
	for (size_t first = 0, end = 0; first < sum->nr_tasks;) {
		uint64_t cycles = 0;

		for (; end < sum->nr_tasks && !by_process(&ranks[first], &ranks[end]); end++)
			cycles += ranks[end].cycles;
		while (first < end)
			ranks[first++].cycles = cycles;
	}
	qsort(ranks, sum->nr_tasks, sizeof(*ranks), busiest_first);
	return ranks;
}

/* Keeps the busiest processes and the busiest pools, each on all its CPUs. Totals stay exact. */
static void fold_least_busy(struct snapshot *sum, const struct run *run)
{
	struct ranked *ranks = rank_tasks(sum, run);
	struct snapshot old = *sum;
	long processes_left = SUM_TASKS_MAX / 2, pools_left = SUM_POOLS_MAX;
	bool kept = false;

	sum->tasks = NULL;
	sum->task_words = NULL;
	sum->nr_tasks = sum->task_capacity = sum->task_index_size = 0;
	for (size_t i = 0; i < old.nr_tasks; i++) {
		const struct task *task = ranks[i].task;
		long *left = task->flags & TASK_OTHER ? &pools_left : &processes_left;
		struct task other = task_folded(task);

		if (!i || by_process(&ranks[i - 1], &ranks[i]))
			kept = *left > 0;
		--*left;
		add_task(sum, run, kept ? task : &other,
			 snapshot_task_words(&old, run, (size_t)(task - old.tasks)));
	}
	sum->tasks_kept = sum->nr_tasks;
	free(ranks);
	free(old.tasks);
	free(old.task_words);
}

static void add_tiering(struct snapshot *total, const struct tiering *tiering)
{
	struct tiering *sum = &total->tiering;

	add_span(&sum->span, &tiering->span);
	sum->promoted_pages += tiering->promoted_pages;
	sum->demoted_pages += tiering->demoted_pages;
	add_span(&sum->movers_span, &tiering->movers_span);
	for (size_t i = 0; i < tiering->movers.nr; i++)
		snapshot_add_mover(total, &tiering->movers.list[i]);
	movers_limit(&sum->movers);
	if (!tiering->nr_residency)
		return;
	sum->nr_residency = 0;
	for (size_t i = 0; i < tiering->nr_residency; i++)
		*APPEND(sum->residency, sum->nr_residency) = tiering->residency[i];
}

void snapshot_add(struct snapshot *sum, const struct snapshot *snapshot, const struct run *run)
{
	sum->number = snapshot->number;
	add_span(&sum->span, &snapshot->span);
	add_words(sum->words, snapshot->words, run->layout.nr_words);
	/* A box in use must be scaled over the time that it failed, even if it later stands still. */
	for (size_t b = 0; b < run->topology.nr_boxes; b++)
		if (snapshot->faults[b] && (snapshot->faults[b] != FAULT_STANDS_STILL ||
					    !sum->faults[b] || !snapshot_box_ns(sum, run, b)))
			sum->faults[b] = snapshot->faults[b];

	add_span(&sum->core_span, &snapshot->core_span);
	for (size_t i = 0; i < snapshot->nr_tasks; i++) {
		if (sum->nr_tasks >= MAX(SUM_TASKS_MAX, sum->tasks_kept + SUM_TASKS_MAX / 4))
			fold_least_busy(sum, run);
		add_task(sum, run, &snapshot->tasks[i], snapshot_task_words(snapshot, run, i));
	}
	if (run->layout.prescaled) {
		prescaled_follow(sum, snapshot, run);
	} else {
		scatters_add_snapshot(&sum->scatters, snapshot, run);
		drift_note_boxes(sum, snapshot, run);
	}
	drift_step(sum, &run->layout, &snapshot->span);

	sum->cost.busy_ns += snapshot->cost.busy_ns;
	sum->cost.longest_ns = MAX(sum->cost.longest_ns, snapshot->cost.longest_ns);
	sum->cost.ticks += snapshot->cost.ticks;
	sum->cost.missed_ticks += snapshot->cost.missed_ticks;
	add_tiering(sum, &snapshot->tiering);
}
