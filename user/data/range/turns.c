// SPDX-License-Identifier: GPL-2.0
#include "data/range/turns.h"

#include <math.h>

#include "base/memory.h"
#include "data/processes.h"

/* A process that ran for less has no two turns to compare. */
#define SCATTER_CYCLES_MIN 1e7

/* The turns that the log had no room for are taken to be like all else that is not in it. */
static void finish(struct process_scatter *scatter, const struct layout *layout,
		   const uint64_t *words)
{
	const struct rotation *core = &layout->rotations[UNIT_CORE];
	double cycles = (double)words[0], instructions = words_instructions(layout, words);
	double rest_ipc =
		fmax(instructions - scatter->instructions, 0) / fmax(cycles - scatter->cycles, 1);
	uint64_t codes[SCATTER_CODES_MAX];

	scatter->logged = true;
	scatter->cycles = cycles;
	scatter->instructions = instructions;
	for (size_t g = 1; g < core->nr_groups; g++) {
		struct scatter *group = &scatter->groups[g];
		double rest;

		words += 1 + core->groups[g - 1].size;
		rest = fmax((double)words[0] - group->clock, 0);
		group->turn_squares += rest * fmax(scatter_turn(group, rest), group->last_clock);
		group->instructions += rest * rest_ipc;
		group->clock += rest;
		/* A live run must show what its recording will. */
		scatter_pack(group, &core->groups[g], codes);
		scatter_unpack(group, &core->groups[g], codes);
	}
}

void snapshot_digest_turns(struct snapshot *snapshot, const struct run *run,
			   const struct turn *turns, size_t nr)
{
	struct processes processes FREED_BY(processes_free) = { 0 };
	const uint64_t *words[SCATTERS_IN_SNAPSHOT] = { 0 };
	struct scatters kept = { 0 };

	if (!nr)
		return;
	processes_sum_counted(&processes, snapshot, run);
	for (size_t i = 0; i < processes.nr && kept.nr < SCATTERS_IN_SNAPSHOT; i++) {
		if ((double)processes.list[i].words[0] < SCATTER_CYCLES_MIN)
			continue;
		words[kept.nr] = processes.list[i].words;
		scatters_append(&kept, &run->layout, &processes.list[i].task);
	}
	for (const struct turn *turn = turns; turn < turns + nr; turn++) {
		struct process_scatter *scatter =
			scatters_find(&kept, &snapshot->tasks[turn->task]);
		double ipc = (double)turn->instructions / fmax((double)turn->cycles, 1);

		if (!scatter)
			continue;
		scatter->cycles += (double)turn->words[0];
		scatter->instructions += (double)turn->words[0] * ipc;
		scatter_look(&scatter->groups[turn->group],
			     &run->layout.rotations[UNIT_CORE].groups[turn->group], turn->words,
			     ipc, INFINITY);
	}
	for (size_t i = 0; i < kept.nr; i++)
		finish(&kept.list[i], &run->layout, words[i]);
	snapshot->scatters = kept;
}

/* In a full sum, a newcomer takes the place of a process that has run for less. */
static struct process_scatter *admit(struct scatters *sum, const struct layout *layout,
				     const struct task *task, double cycles)
{
	struct process_scatter *least = sum->list;

	if (sum->nr == SCATTERS_IN_SUM) {
		for (size_t i = 1; i < sum->nr; i++)
			least = sum->list[i].cycles < least->cycles ? &sum->list[i] : least;
		if (least->cycles >= cycles)
			return NULL;
		free(least->groups);
		*least = sum->list[--sum->nr];
	}
	return scatters_append(sum, layout, task);
}

void scatters_add_snapshot(struct scatters *sum, const struct snapshot *snapshot,
			   const struct run *run)
{
	struct processes processes FREED_BY(processes_free) = { 0 };

	if (!snapshot->nr_tasks || run->layout.rotations[UNIT_CORE].nr_groups < 2)
		return;
	processes_sum_counted(&processes, snapshot, run);
	for (size_t i = 0; i < processes.nr; i++) {
		const struct process *p = &processes.list[i];
		struct process_scatter *scatter = scatters_find(sum, &p->task);

		if (!scatter && (double)p->words[0] >= SCATTER_CYCLES_MIN)
			scatter = admit(sum, &run->layout, &p->task, (double)p->words[0]);
		if (scatter)
			process_scatter_look(scatter, &run->layout, p->words,
					     scatters_find(&snapshot->scatters, &p->task));
	}
}
