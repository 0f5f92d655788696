// SPDX-License-Identifier: GPL-2.0
/* Where pages are, as the kernel tells it: migrations between tiers, and memory on each node. */
#include <glib.h>
#include <math.h>
#include <stdio.h>

#include "model/moves.h"
#include "model/tier.h"

#define UNREAD "the processes that did most of the work were not running when memory was last read"

static const struct table residency_table = { "Memory on each node, when last read", NULL };

/* Whether the reading is of a wrapper: its processes ran, but others did most of the work. */
static bool misses_the_workers(const struct run *run, const struct snapshot *snapshot)
{
	const struct tiering *tiering = &snapshot->tiering;
	g_autoptr(GHashTable) pids = g_hash_table_new(g_int_hash, g_int_equal);
	uint64_t read = 0, unread = 0;

	for (size_t i = 0; i < tiering->nr_residency; i++)
		g_hash_table_add(pids, &tiering->residency[i].pid);
	for (size_t i = 0; i < snapshot->nr_tasks; i++) {
		const struct task *task = &snapshot->tasks[i];

		/* Folded processes may well have been read. */
		if (task->flags == TASK_WATCHED)
			*(g_hash_table_contains(pids, &task->pid) ? &read : &unread) +=
				*snapshot_task_words(snapshot, run, i);
	}
	return read && unread > read;
}

/* One row: the sum of some readings, on each node. */
static void emit_nodes(const struct analysis *analysis, struct figure figure,
		       const struct residency *readings, size_t nr, const char *missing)
{
	const struct topology *topology = &analysis->run->topology;
	char column[COMPONENT_NAME_MAX];

	for (const struct node *node = topology->nodes; node < topology->nodes + topology->nr_nodes;
	     node++) {
		double bytes = 0, margin = 0;
		struct value value;

		for (size_t i = 0; i < nr; i++) {
			if (readings[i].node != node->id)
				continue;
			bytes += (double)readings[i].bytes;
			margin = hypot(margin, (double)readings[i].margin);
		}
		figure.place = tier_of_node(node);
		snprintf(column, sizeof(column), "node%d %s", node->id, place_name(figure.place));
		figure.component = node_component(node->id);
		figure.node = node->slow ? node->id : ANY;
		figure.cell.column = column;
		value = missing ? value_unavailable(missing) : value_measured(bytes);
		if (margin > 0 && !missing)
			value = value_with_range(
				value_modelled(value, "from a sample of the pages"),
				fmax(bytes - margin, 0), bytes + margin);
		if (readings[0].pid != readings[nr - 1].pid)
			value = value_modelled(value,
					       "a page that processes share counts for each");
		model_show(analysis, &figure, METRIC_RESIDENT, "bytes", value);
	}
}

static void emit_residency(const struct analysis *analysis, const struct snapshot *snapshot)
{
	const struct residency *readings = snapshot->tiering.residency;
	struct figure figure = model_figure(analysis, MODEL_TIERING, &snapshot->span);
	size_t nr = snapshot->tiering.nr_residency;
	char label[64];

	figure.scope = SCOPE_APPLICATION;
	figure.cell = (struct cell){ &residency_table, .row = "application" };
	emit_nodes(analysis, figure, readings, nr,
		   misses_the_workers(analysis->run, snapshot) ? UNREAD : NULL);

	figure.scope = SCOPE_PROCESS;
	figure.cell.row = label;
	for (size_t first = 0, end = 0; first < nr; first = end) {
		const struct task *owner = residency_owner(snapshot, &readings[first]);

		figure.pid = readings[first].pid;
		figure.process = owner ? owner->name : NULL;
		while (end < nr && readings[end].pid == figure.pid)
			end++;
		snprintf(label, sizeof(label), "%s (pid %d)",
			 figure.process ? figure.process : "process", figure.pid);
		emit_nodes(analysis, figure, readings + first, end - first, NULL);
	}
}

static void tiering_analyse(const struct analysis *analysis, const struct snapshot *snapshot)
{
	moves_emit(analysis, snapshot);
	if (snapshot->tiering.nr_residency)
		emit_residency(analysis, snapshot);
}

const struct model model_tiering = { .id = MODEL_TIERING, .analyse = tiering_analyse };
