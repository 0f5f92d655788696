// SPDX-License-Identifier: GPL-2.0
/* The raw counts: for each box and CPU, unless a range or --by asks for sums. */
#include <glib.h>
#include <string.h>

#include "data/pooling.h"
#include "model/subjects.h"

static const struct table box_table = { "Counts on each box", NULL };
static const struct table core_table = { "Counts on the cores", NULL };

/* Events have long names: more than a few make better rows than columns. */
enum {
	EVENT_COLUMNS_MAX = 4
};

static void emit_events(const struct analysis *analysis, struct figure *figure,
			const struct counts *counts, enum unit unit)
{
	const struct layout *layout = &analysis->run->layout;
	bool events_are_rows = layout->nr_events > EVENT_COLUMNS_MAX;
	const char *label = figure->cell.row;

	for (size_t e = 0; e < layout->nr_events; e++) {
		const struct event *event = &layout->events[e];

		if (event->unit != unit || !counts_lists(counts, e))
			continue;
		figure->metric = METRIC_EVENT;
		figure->own_name = event->name;
		figure->cell.row = events_are_rows ? event->name : label;
		figure->cell.column = events_are_rows ? label : event->name;
		figure->unit = *event->measure ? event->measure : "events";
		figure->value = counts->values[e];
		analysis->sink->figure(analysis->sink, figure);
	}
}

static void emit_subject(const struct subject *subject, void *context)
{
	const struct analysis *analysis = context;
	struct figure figure = model_figure(analysis, MODEL_COUNTER, &subject->counts->span);

	subject_claim(subject, &figure);
	figure.component = core_component(COMPONENT_CORE, &subject->cpus);
	figure.cell = (struct cell){ subject->minor ? NULL : &core_table, .row = subject->label };
	emit_events(analysis, &figure, subject->counts, UNIT_CORE);
}

/* perf's S0-D0-C1 is socket0-die0-core1, N0 is node0, and T412 is thread412. */
static struct component_id cpu_group(const char *label)
{
	static const char letters[] = "SDCNT";
	static const char *const words[] = { "socket", "die", "core", "node", "thread" };
	struct component_id group = box_component(COMPONENT_CPU_GROUP, &RANGE_ALL);
	char name[COMPONENT_NAME_MAX], *end = name;

	for (; *label && end + sizeof("socket") < name + COMPONENT_NAME_MAX; label++) {
		if (!label[strspn(label, "0123456789")]) {
			group.range.first = group.range.last = (int)strtol(label, NULL, 10);
			break;
		}
		if (strchr(letters, *label))
			end = stpcpy(end, words[strchr(letters, *label) - letters]);
		else
			*end++ = *label;
	}
	*end = '\0';
	group.group = g_intern_string(name);
	return group;
}

/* An imported run's counts for each socket, die, core, node or thread. False if it has none. */
static bool emit_cpu_groups(const struct analysis *analysis, const struct snapshot *snapshot,
			    struct counts *counts)
{
	struct figure figure = model_figure(analysis, MODEL_COUNTER, &snapshot->span);
	char name[COMPONENT_NAME_MAX];

	figure.scope = analysis->run->application ? SCOPE_APPLICATION : SCOPE_MACHINE;
	for (size_t t = 0; t < snapshot->nr_tasks; t++) {
		struct process group = { .words = snapshot_task_words(snapshot, analysis->run, t) };
		struct processes alone = { .list = &group, .nr = 1, .snapshot = snapshot };

		if (!*snapshot->tasks[t].name)
			continue;
		counts_of_processes(counts, &alone, 0, 1);
		figure.component = cpu_group(snapshot->tasks[t].name);
		figure.cell = (struct cell){ &core_table,
					     .row = component_name(&figure.component, name) };
		emit_events(analysis, &figure, counts, UNIT_CORE);
	}
	return figure.component.kind == COMPONENT_CPU_GROUP;
}

static void emit_boxes(const struct analysis *analysis, const struct snapshot *snapshot,
		       struct counts *counts, enum unit unit, const struct range *range)
{
	struct figure figure = model_figure(analysis, MODEL_COUNTER, &snapshot->span);
	char name[COMPONENT_NAME_MAX];

	counts_of_boxes(counts, snapshot, unit, range);
	figure.component = unit_component(unit, range);
	figure.cell = (struct cell){ &box_table, .row = component_name(&figure.component, name) };
	emit_events(analysis, &figure, counts, unit);
}

static void emit_component(const struct analysis *analysis, const struct snapshot *snapshot,
			   struct counts *counts, const struct component *component)
{
	const struct run *run = analysis->run;
	const struct range *range = &component->range;
	unsigned int summed = 0;

	for (size_t b = 0; b < run->topology.nr_boxes; b++) {
		const struct box *box = &run->topology.boxes[b];
		struct range one;

		if (!run->layout.seats[b].counted || summed & 1U << box->unit ||
		    !unit_in_stages(box->unit, component->stages) ||
		    !range_has(range, box->socket, box->id))
			continue;
		if (range->socket != ANY)
			summed |= 1U << box->unit;
		if (summed || pooling_box_range(run, box, &one))
			emit_boxes(analysis, snapshot, counts, box->unit, summed ? range : &one);
	}
}

static void counter_analyse(const struct analysis *analysis, const struct snapshot *snapshot)
{
	struct selection selection = *analysis->selection;
	struct analysis cores = *analysis;
	bool grouped = false;
	struct counts counts FREED_BY(counts_free) = counts_new(analysis->run);

	selection.by_core = !selection.by_process && !selection.by_job;
	cores.selection = &selection;
	selection.by_core &= !run_is_pooled(analysis->run);
	/* With -A, only a percore event is counted for groups. */
	if (!run_knows_processes(analysis->run) && selection.by_core &&
	    selection_stages(&selection) & CORE_STAGES)
		grouped = emit_cpu_groups(analysis, snapshot, &counts);
	if (!grouped || analysis->run->layout.nr_cpus)
		subjects_visit(&cores, snapshot, emit_subject, &cores);
	for (size_t c = 0; c < selection.nr_components; c++)
		emit_component(analysis, snapshot, &counts, &selection.components[c]);
}

const struct model model_counter = { .id = MODEL_COUNTER, .analyse = counter_analyse };
