// SPDX-License-Identifier: GPL-2.0
#include "data/processes.h"

#include "base/memory.h"
#include "data/pooling.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_entries(const struct task *a, const struct task *b, enum by_job by)
{
	return task_compare_process(a, b) ?: job_compare(&a->job, &b->job, by);
}

/* Within a process, its busiest CPU comes first and gives the name. */
static int by_process(const void *left, const void *right, void *by)
{
	const struct process *a = left, *b = right;
	int order = compare_entries(&a->task, &b->task, *(enum by_job *)by);

	if (!order)
		order = COMPARE(b->words[0], a->words[0]);
	return order ? order : COMPARE(a->task.cpu, b->task.cpu);
}

static int watched_then_busiest(const void *left, const void *right)
{
	const struct process *a = left, *b = right;
	int order = COMPARE(b->task.flags & TASK_WATCHED, a->task.flags & TASK_WATCHED);

	if (!order)
		order = COMPARE(b->words[0], a->words[0]);
	return order ? order : task_compare_process(&a->task, &b->task);
}

static bool has_cpu(const struct range *cpus, const struct run *run, int id)
{
	const struct cpu *cpu = cpus->socket == ANY ? NULL : topology_cpu(&run->topology, id);

	return range_has(cpus, cpu ? cpu->socket : ANY, id);
}

static const char *why_missing(const struct snapshot *snapshot, const struct run *run,
			       const struct range *cpus)
{
	size_t present = 0, counted = 0;

	if (run->layout.prescaled)
		return NULL;
	for (size_t i = 0; i < run->topology.nr_cpus; i++)
		present += has_cpu(cpus, run, run->topology.cpus[i].id);
	for (size_t i = 0; i < run->layout.nr_cpus; i++)
		counted += has_cpu(cpus, run, run->layout.cpus[i]);
	if (counted < present || !run->layout.rotations[UNIT_CORE].nr_groups)
		return "core events were not counted on all of these CPUs";
	if (pooling_hides_cpus(run, cpus))
		return POOLED_REASON;
	if (!snapshot->core_span.end_ns)
		return "the span is shorter than one rotation of the core's groups";
	if (!snapshot->core_span.covered_ns)
		return "a CPU ran uncounted: it came back online or another program took a counter";

	/* Working counters always count some cycles, as taking the snapshot takes some. */
	for (size_t i = 0; i < snapshot->nr_tasks; i++)
		if (*snapshot_task_words(snapshot, run, i))
			return NULL;
	return "the cycle counters stood still: another program may hold them";
}

static void sum_tasks(struct processes *processes, const struct snapshot *snapshot,
		      const struct run *run, const struct range *cpus, enum by_job by,
		      const char *missing)
{
	size_t nr_words = run->layout.rotations[UNIT_CORE].nr_words;
	struct process *list = xcalloc(snapshot->nr_tasks, sizeof(*list));
	size_t nr_tasks = 0, nr = 0, distinct = 0;

	*processes = (struct processes){
		.list = list, .span = snapshot->core_span, .missing = missing, .snapshot = snapshot
	};
	for (size_t i = 0; !processes->missing && i < snapshot->nr_tasks; i++)
		if (has_cpu(cpus, run, snapshot->tasks[i].cpu))
			list[nr_tasks++] =
				(struct process){ snapshot->tasks[i],
						  snapshot_task_words(snapshot, run, i) };
	qsort_r(list, nr_tasks, sizeof(*list), by_process, &by);
	for (size_t i = 0; i < nr_tasks; i++)
		distinct += !i || compare_entries(&list[i - 1].task, &list[i].task, by);

	processes->words = xcalloc(distinct * nr_words, sizeof(uint64_t));
	for (size_t i = 0; i < nr_tasks; i++) {
		struct process part = list[i];

		if (!nr || compare_entries(&list[nr - 1].task, &part.task, by)) {
			list[nr] = (struct process){ part.task, processes->words + nr * nr_words };
			processes->nr_watched += !!(part.task.flags & TASK_WATCHED);
			nr++;
		} else {
			sampled_loads_add(&list[nr - 1].task.sampled, &part.task.sampled);
		}
		for (size_t word = 0; word < nr_words; word++)
			list[nr - 1].words[word] += part.words[word];
	}
	processes->nr = nr;
	qsort(list, nr, sizeof(*list), watched_then_busiest);
}

void processes_sum(struct processes *processes, const struct snapshot *snapshot,
		   const struct run *run, const struct range *cpus)
{
	processes_sum_by(processes, snapshot, run, cpus, BY_NO_JOB);
}

void processes_sum_by(struct processes *processes, const struct snapshot *snapshot,
		      const struct run *run, const struct range *cpus, enum by_job by)
{
	sum_tasks(processes, snapshot, run, cpus, by, why_missing(snapshot, run, cpus));
}

void processes_sum_counted(struct processes *processes, const struct snapshot *snapshot,
			   const struct run *run)
{
	sum_tasks(processes, snapshot, run, &RANGE_ALL, BY_NO_JOB, NULL);
}

double processes_cycles(const struct processes *processes, size_t first, size_t nr)
{
	double cycles = 0;

	for (size_t i = first; i < first + nr; i++)
		cycles += (double)processes->list[i].words[0];
	return cycles;
}

void processes_free(struct processes *processes)
{
	free(processes->list);
	free(processes->words);
}
