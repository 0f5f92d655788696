// SPDX-License-Identifier: GPL-2.0
#include "data/samples/sample_place.h"

#include <glib.h>

/* The address decides. Only some processors label CXL, and Optane has the same label. */
enum place sample_home(const struct topology *topology, const struct sample *sample)
{
	const struct node *node = topology_node(topology, sample->node);
	const struct cpu *cpu = topology_cpu(topology, sample->cpu);
	bool labelled = sample->flags & SAMPLE_LABELLED_SLOW;

	if (node && node->slow)
		return PLACE_CXL;
	if (node && node->socket == ANY)
		return PLACE_OTHER;
	if (topology->tier.flat || (node && node->mixed))
		return PLACE_SOME_MEMORY;
	if (!node && labelled && topology->nr_devices && !topology->tier.has_optane)
		return PLACE_CXL;
	if (!node || !cpu || labelled)
		return PLACE_SOME_MEMORY;
	if (node->id == cpu->node)
		return PLACE_DRAM;
	return node->socket == cpu->socket ? PLACE_SNC_DRAM : PLACE_REMOTE_DRAM;
}

enum place sample_place(const struct topology *topology, const struct sample *sample)
{
	static const enum place places[LEVELS] = {
		[LEVEL_UNKNOWN] = PLACE_OTHER,	[LEVEL_L1] = PLACE_L1D,
		[LEVEL_LFB] = PLACE_LFB,	[LEVEL_L2] = PLACE_L2,
		[LEVEL_LLC] = PLACE_LLC,	[LEVEL_REMOTE_CACHE] = PLACE_REMOTE_LLC,
		[LEVEL_UNCACHED] = PLACE_OTHER, [LEVEL_L1_MISS] = PLACE_OTHER,
	};

	return sample->level == LEVEL_MEMORY ? sample_home(topology, sample) :
					       places[sample->level];
}

/* All that a sample knows of its task. A CPU's folded tasks have pid 0. */
static void *key_of(int cpu, int pid, bool watched)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	return GSIZE_TO_POINTER(((size_t)(uint32_t)cpu << 32 | (uint32_t)pid) << 1 | watched);
}

void snapshot_tally_samples(struct snapshot *snapshot, const struct topology *topology)
{
	g_autoptr(GHashTable) tasks = snapshot->samples.nr ? g_hash_table_new(NULL, NULL) : NULL;

	for (size_t i = 0; tasks && i < snapshot->nr_tasks; i++) {
		struct task *task = &snapshot->tasks[i];

		if (!(task->flags & TASK_IDLE))
			g_hash_table_insert(
				tasks, key_of(task->cpu, task->pid, task->flags & TASK_WATCHED),
				task);
	}
	for (size_t i = 0; i < snapshot->samples.nr; i++) {
		struct sample *sample = &snapshot->samples.list[i];
		bool watched = sample->flags & SAMPLE_WATCHED;
		struct task *task;

		sample->time_ns = snapshot->core_span.end_ns;
		if (sample->level != LEVEL_MEMORY)
			continue;
		task = g_hash_table_lookup(tasks, key_of(sample->cpu, sample->pid, watched)) ?:
			       g_hash_table_lookup(tasks, key_of(sample->cpu, 0, watched));
		if (task)
			sampled_loads_count(&task->sampled, sample_home(topology, sample),
					    sample_weight(sample));
	}
}
