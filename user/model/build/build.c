// SPDX-License-Identifier: GPL-2.0
/* PFBuilder: how many requests of each path each place served, from the core outwards. */
#include "model/build/build.h"

#include <stdio.h>

#include "base/memory.h"
#include "model/audit.h"

/* Fewer misses or bytes than this may fairly leave the CXL counters at rest. */
#define DOUBT_MISSES_MIN 100000
#define DOUBT_BYTES_MIN (16ULL << 20)

static uint64_t slow_bytes(const struct run *run, const struct snapshot *snapshot,
			   const struct task *task)
{
	const struct tiering *tiering = &snapshot->tiering;
	uint64_t bytes = 0;

	for (size_t r = 0; r < tiering->nr_residency; r++) {
		const struct residency *row = &tiering->residency[r];
		const struct node *node = topology_node(&run->topology, row->node);

		if (row->pid == task->pid && node && tier_of_node(node) == PLACE_CXL &&
		    !task_compare_process(residency_owner(snapshot, row), task))
			bytes += row->bytes;
	}
	return bytes;
}

static bool misses_without_cxl(const struct run *run, const struct processes *processes, size_t i)
{
	struct counts counts FREED_BY(counts_free) = counts_new(run);

	counts_of_processes(&counts, processes, i, 1);
	return !counts.sampled.from_cxl &&
	       value_reaches(core_llc_misses(&counts, PATH_DRD), DOUBT_MISSES_MIN) &&
	       value_is_zero(core_served(&counts, PATH_DRD, PLACE_CXL));
}

bool build_doubts_cxl_counters(const struct run *run, const struct snapshot *snapshot,
			       char sentence[FINDING_MAX])
{
	struct processes processes FREED_BY(processes_free) = { 0 };

	/* monitor asks at every snapshot, so nothing may be allocated before this. */
	if (!snapshot->tiering.nr_residency || core_sight(&run->topology, PATH_DRD) == SIGHT_BLIND)
		return false;
	processes_sum(&processes, snapshot, run, &RANGE_ALL);
	for (size_t i = 0; i < processes.nr_watched; i++) {
		const struct task *task = &processes.list[i].task;
		uint64_t bytes = slow_bytes(run, snapshot, task);

		if (bytes < DOUBT_BYTES_MIN || !misses_without_cxl(run, &processes, i))
			continue;
		snprintf(sentence, FINDING_MAX,
			 "Process %d has %llu MiB on the slow tier and misses the LLC, yet "
			 "no CXL read was counted: either those pages are cold, or the CXL "
			 "filter is wrong. pfnl calibrate settles it.",
			 task->pid, (unsigned long long)(bytes >> 20));
		return true;
	}
	return false;
}

static void build_analyse(const struct analysis *unaudited, const struct snapshot *snapshot)
{
	struct audit audit FREED_BY(audit_end);
	const struct analysis *analysis = audit_begin(&audit, unaudited, snapshot);
	struct builder builder = { analysis, snapshot, .all_chas = counts_new(analysis->run),
				   .all_cores = counts_new(analysis->run) };
	struct figure about = model_figure(analysis, MODEL_BUILD, &snapshot->span);
	char doubt[FINDING_MAX];

	audit_boxes(analysis, &builder.all_chas, snapshot, UNIT_CHA, &RANGE_ALL);
	audit_everyone(analysis, &builder.all_cores, snapshot);

	build_cores(&builder);
	build_uncore(&builder);
	if (!run_was_planned(analysis->run) && !builder.nr_findings &&
	    !value_known(core_served(&builder.all_cores, PATH_DRD, PLACE_DRAM)))
		model_finding(analysis, &about,
			      "This file does not tell which memory served the cores' reads; "
			      "pfnl plan --perf prints a perf stat command that does.");
	if (build_doubts_cxl_counters(analysis->run, snapshot, doubt))
		model_say(analysis, &about, (struct gist){ TOPIC_DOUBT, .place = PLACE_CXL }, "%s",
			  doubt);

	counts_free(&builder.all_chas);
	counts_free(&builder.all_cores);
}

const struct model model_build = { .id = MODEL_BUILD, .analyse = build_analyse };
