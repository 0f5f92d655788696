// SPDX-License-Identifier: GPL-2.0
#include "import/layout.h"

#include <string.h>

#include "base/memory.h"
#include "data/prescaled.h"
#include "machine/bind.h"

enum {
	WORDS_MAX = 1 << 24
};

static int place_id(const struct perf_place *place)
{
	return (int)strtol(place->label + strcspn(place->label, "0123456789"), NULL, 10);
}

static bool is_cpu(const struct perf_place *place)
{
	return *place->label == 'C';
}

/*
 * perf reads each socket's boxes from one CPU. If it went through all CPUs, the first is CPU 0, and
 * they stand for the sockets in order. Otherwise only the CPU is known.
 */
static void find_sockets(struct perf_survey *survey)
{
	const struct perf_place *end = survey->places + survey->nr_places;
	const char *target = survey->about.target ?: "";
	const char *cpus =
		g_str_has_prefix(target, CPU_TARGET) ? target + strlen(CPU_TARGET) : NULL;
	guint64 cpu;
	bool in_order = false;

	for (const struct perf_place *p = survey->places; p < end; p++)
		in_order |= p->reads_boxes && place_id(p) == 0;
	in_order &= !cpus;
	for (struct perf_place *place = survey->places; place < end; place++) {
		if (*place->label == 'S')
			place->socket = place_id(place);
		else if (*place->label == 'N')
			place->socket = SOCKET_OF_NODE + place_id(place);
		else if (is_cpu(place))
			place->socket = in_order ? 0 : SOCKET_OF_CPU + place_id(place);
		else if (cpus &&
			 g_ascii_string_to_unsigned(cpus, 10, 0, SOCKET_OF_NODE - 1, &cpu, NULL))
			place->socket = SOCKET_OF_CPU + (int)cpu;
		for (const struct perf_place *p = survey->places;
		     in_order && is_cpu(place) && place->reads_boxes && p < end; p++)
			place->socket += p->reads_boxes && place_id(p) < place_id(place);
	}
}

static int compare_boxes(const void *left, const void *right)
{
	const struct box *a = left, *b = right;

	if (a->socket != b->socket)
		return a->socket - b->socket;
	return a->unit != b->unit ? (int)a->unit - (int)b->unit : a->id - b->id;
}

static struct box box_of(const struct perf_row *row, const struct perf_place *place)
{
	return (struct box){ .unit = row->event.unit,
			     .socket = place->socket,
			     .id = row->event.box };
}

size_t perf_layout_box(const struct run *run, const struct perf_row *row,
		       const struct perf_place *place)
{
	const struct topology *t = &run->topology;
	struct box key = box_of(row, place);
	const struct box *box =
		t->nr_boxes ? bsearch(&key, t->boxes, t->nr_boxes, sizeof(key), compare_boxes) :
			      NULL;

	return box ? (size_t)(box - t->boxes) : t->nr_boxes;
}

static void add_boxes(struct run *run, const struct perf_survey *survey)
{
	struct topology *t = &run->topology;
	size_t nr = 0;

	for_each_row(row, survey)
		for (size_t p = 0; row->event.unit != UNIT_CORE && p < row->nr_cells; p++)
			if (row->cells[p].interval && !perf_survey_only_lists(survey, row, p))
				*APPEND(t->boxes, nr) = box_of(row, &survey->places[p]);
	if (nr)
		qsort(t->boxes, nr, sizeof(*t->boxes), compare_boxes);
	for (size_t b = 0; b < nr; b++)
		if (!b || compare_boxes(&t->boxes[t->nr_boxes - 1], &t->boxes[b]))
			t->boxes[t->nr_boxes++] = t->boxes[b];
	run->layout.seats = xcalloc(t->nr_boxes, sizeof(struct seat));
	for (size_t b = 0; b < t->nr_boxes; b++)
		run->layout.seats[b].counted = true;
}

static int compare_ints(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

static void add_cpus(struct run *run, const struct perf_survey *survey)
{
	struct layout *layout = &run->layout;
	struct topology *t = &run->topology;

	for (size_t p = 0; p < survey->nr_places; p++)
		if (is_cpu(&survey->places[p]))
			*APPEND(layout->cpus, layout->nr_cpus) = place_id(&survey->places[p]);
	if (layout->nr_cpus)
		qsort(layout->cpus, layout->nr_cpus, sizeof(int), compare_ints);
	for (size_t i = 0; i < layout->nr_cpus; i++)
		*APPEND(t->cpus, t->nr_cpus) = (struct cpu){ layout->cpus[i], ANY, ANY };
}

struct task perf_layout_task(const struct perf_survey *survey, size_t place)
{
	/* Each place gets a birth time of its own, so that no sum takes two for one process. */
	struct task task = { .born_ns = place, .cpu = ANY, .flags = TASK_WATCHED };

	if (is_cpu(&survey->places[place]))
		task.cpu = place_id(&survey->places[place]);
	else
		memcpy(task.name, survey->places[place].label, sizeof(task.name));
	return task;
}

static int add_event(struct layout *layout, const struct perf_row *row, const char *name,
		     bool alias)
{
	struct event event = { .unit = row->event.unit, .derived = alias };
	struct rotation *rotation = &layout->rotations[event.unit];
	size_t nr_before = layout->nr_events;
	struct group *group;
	int index;

	snprintf(event.name, sizeof(event.name), "%s", name);
	snprintf(event.measure, sizeof(event.measure), "%s", row->measure);
	index = layout_add_event(layout, &event);
	if (layout->events[index].derived != alias || layout->events[index].unit != event.unit ||
	    strcmp(layout->events[index].measure, event.measure) != 0)
		return NO_EVENT;
	layout->events[index].decimals = MAX(layout->events[index].decimals, row->decimals);
	if (layout->nr_events == nr_before)
		return index;
	if (event.unit == UNIT_CORE && !rotation->nr_groups)
		*APPEND(rotation->groups, rotation->nr_groups) = (struct group){ 0 };
	group = APPEND(rotation->groups, rotation->nr_groups);
	*group = (struct group){ .size = PRESCALED_WORDS - 1 };
	for (size_t i = 0; i < GROUP_SIZE_MAX; i++)
		group->events[i] = i ? NO_EVENT : index;
	return index;
}

static bool has_modes(const struct perf_row *row)
{
	return row->event.unit == UNIT_CORE && !row->event.software;
}

/* The modes that a row's event was counted in, by all its rows that keep within some. */
static unsigned int modes_covered(const struct perf_survey *survey, const struct perf_row *row,
				  unsigned int within)
{
	unsigned int modes = 0;

	for_each_row(r, survey)
		if (r->counted && !(r->event.modes & ~within) &&
		    !strcasecmp(r->event.alias, row->event.alias))
			modes |= r->event.modes;
	return modes;
}

/*
 * Models must not mix counts of different modes. They get all modes if any count has no modifier;
 * else those that every event was counted in; else the first event's. A hybrid processor's counts
 * are scaled as if each kind of core had run alone, so they get none of those.
 */
static unsigned int models_modes(const struct perf_survey *survey)
{
	unsigned int common = ALL_MODES, first = 0;
	bool whole = false;

	for_each_row(row, survey) {
		if (row->event.small_core && row->total > 0)
			return 0;
		if (!has_modes(row))
			continue;
		whole |= row->event.modes == ALL_MODES;
		first = first ? first : row->event.modes;
		common &= modes_covered(survey, row, ALL_MODES) ?: row->event.modes;
	}
	return whole || !first ? ALL_MODES : common ? common : first;
}

/* Another row already gives this alias the same box's count, in some of the same modes. */
static bool alias_is_taken(const struct perf_survey *survey, const struct perf_row *row, int index)
{
	for_each_row(r, survey)
		if (r->alias_index == index && r->event.modes & row->event.modes &&
		    (r->event.box == row->event.box || r->event.box == ANY ||
		     row->event.box == ANY))
			return true;
	return false;
}

/* In which turn a row may give its alias a count. The parts of one event add up, in turn 1. */
static int alias_turn(const struct perf_survey *survey, const struct perf_row *row,
		      unsigned int modes)
{
	if (!*row->event.alias || (has_modes(row) && (!modes || row->event.modes & ~modes)))
		return -1;
	if (!has_modes(row) || row->event.modes == modes)
		return row->counted ? 0 : 2;
	return row->counted && modes_covered(survey, row, modes) == modes ? 1 : -1;
}

/* Words for modes that are all within a half of the modes, or all outside it; else none. */
static const char *side_of(unsigned int modes, unsigned int half, const char *within,
			   const char *outside)
{
	if (!(modes & ~half))
		return within;
	return modes & half ? "" : outside;
}

static void add_aliases(struct run *run, struct perf_survey *survey)
{
	unsigned int modes = models_modes(survey);

	if (!modes)
		run_set_fact(run, FACT_PART, "on two kinds of core, which models cannot add up");
	else if (modes != ALL_MODES)
		run_set_fact(run, FACT_PART, "only%s%s",
			     side_of(modes, MODES_HOST, " for the host", " for guests"),
			     side_of(modes, MODES_USER, " in user mode", " in kernel mode"));
	for (int turn = 0; turn <= 2; turn++) {
		for_each_row(row, survey) {
			int index = alias_turn(survey, row, modes) == turn ?
					    add_event(&run->layout, row, row->event.alias, true) :
					    NO_EVENT;

			if (index != NO_EVENT && !alias_is_taken(survey, row, index))
				row->alias_index = index;
		}
	}
}

/* Models read the repetition that has the plain name, so it must be one that was counted. */
static void name_the_counted(struct perf_survey *survey, struct perf_row *row)
{
	struct perf_row *other = row;
	char name[EVENT_NAME_MAX];

	while (!other->counted && other->repetition)
		other = &survey->rows[other->repetition];
	if (other == row || !other->counted || strchr(row->name, '#'))
		return;
	memcpy(name, row->name, sizeof(name));
	memcpy(row->name, other->name, sizeof(name));
	memcpy(other->name, name, sizeof(name));
}

int perf_layout_make(struct run *run, struct perf_survey *survey, struct error *err)
{
	struct layout *layout = &run->layout;

	layout->prescaled = true;
	layout->ticks_per_snapshot = layout->snapshots_per_core_span = 1;
	find_sockets(survey);
	add_boxes(run, survey);
	for_each_row(row, survey) {
		const char *processor = perf_event_processor(&row->event);

		if (processor && !*run->topology.processor)
			g_strlcpy(run->topology.processor, processor,
				  sizeof(run->topology.processor));
		name_the_counted(survey, row);
		row->index = add_event(layout, row, row->name, false);
		if (row->index == NO_EVENT)
			return fail(
				err,
				"event %s has two units or two kinds of PMU; rename one with name=",
				row->name);
	}
	add_aliases(run, survey);
	if (layout->rotations[UNIT_CORE].nr_groups)
		add_cpus(run, survey);
	layout_finish(layout, &run->topology);
	run_bind(run);
	if (layout->nr_words > WORDS_MAX)
		return fail(err, "%zu events on %zu boxes are too many; let perf merge the boxes",
			    layout->nr_events, run->topology.nr_boxes);
	return 0;
}
