// SPDX-License-Identifier: GPL-2.0
#include "data/prescaled.h"

#include <math.h>

#include "base/memory.h"
#include "data/range/drift.h"

static const char not_listed[] = "is not in the file for this component";

struct total {
	double count, ran, wanted, boxes, box_ns;
	bool listed, asleep, blind, boxes_unknown;
};

/* Gives 0 if perf may have cut the percentage to a whole number, which can hide a box. */
static double boxes_merged(const uint64_t *words)
{
	double counted = (double)words[PRESCALED_COUNTED],
	       share = (double)words[PRESCALED_RAN] / counted;
	double most = (double)words[PRESCALED_ENABLED] / counted;
	double doubt = share < 1 ? most * 0.01 / (share + 0.01) : 0;

	return doubt < 1 ? fmax(round(most - doubt / 2), 1) : 0;
}

/* An interval that an event missed takes its rate in the others, at the same place. */
static void total_add(struct total *total, const uint64_t *words)
{
	double counted = (double)words[PRESCALED_COUNTED], missed = (double)words[PRESCALED_MISSED];

	total->listed |= counted > 0 || missed > 0 || words[PRESCALED_IDLE];
	total->asleep |= counted == 0 && words[PRESCALED_ENABLED] >= PRESCALED_ASLEEP;
	total->blind |= counted == 0 && missed > 0;
	if (counted == 0)
		return;
	total->count += (double)words[PRESCALED_COUNT] * (1 + missed / counted);
	total->ran += (double)words[PRESCALED_RAN];
	total->wanted += counted + missed;
	total->box_ns += (double)words[PRESCALED_ENABLED] * (1 + missed / counted);
	total->boxes += boxes_merged(words);
	total->boxes_unknown |= boxes_merged(words) == 0;
}

static struct value total_value(const struct total *total, const struct event *event)
{
	struct value value =
		value_unavailable(total->listed ? "was not counted by perf" : not_listed);

	if (total->asleep && !total->blind && total->wanted == 0)
		return value_measured(0);
	if (total->blind || total->wanted == 0) {
		value.event = event->name;
		return value;
	}
	value = value_scaled(total->count / pow(10, event->decimals), total->ran / total->wanted);
	if (event->unit != UNIT_CORE && !total->boxes_unknown && total->boxes > 1 &&
	    total->boxes <= UINT16_MAX)
		value.boxes = value.boxes_total = (unsigned int)total->boxes;
	return value;
}

static void note_place(struct snapshot *sum, const struct layout *layout, enum unit unit,
		       const uint64_t *words)
{
	const struct rotation *rotation = &layout->rotations[unit];

	for (size_t i = 0; i < rotation->nr_groups; words += 1 + rotation->groups[i++].size) {
		const struct group *g = &rotation->groups[i];
		struct total total = { 0 };

		if (1 + g->size != PRESCALED_WORDS || g->events[0] == NO_EVENT)
			continue;
		total_add(&total, words);
		drift_note(sum, layout, g->events[0], total.count, total.ran, total.wanted);
	}
}

void prescaled_follow(struct snapshot *sum, const struct snapshot *interval, const struct run *run)
{
	const struct layout *layout = &run->layout;

	for (size_t b = 0; b < run->topology.nr_boxes; b++)
		if (layout->seats[b].counted)
			note_place(sum, layout, run->topology.boxes[b].unit,
				   interval->words + layout->seats[b].offset);
	for (size_t t = 0; t < interval->nr_tasks; t++)
		note_place(sum, layout, UNIT_CORE, snapshot_task_words(interval, run, t));
}

static void sum_places(struct counts *counts, const struct snapshot *snapshot, enum unit unit,
		       const uint64_t *const *words, size_t nr)
{
	const struct layout *layout = &counts->run->layout;
	const struct rotation *rotation = &layout->rotations[unit];
	size_t offset = 0;

	for (size_t g = 0; g < rotation->nr_groups; offset += 1 + rotation->groups[g++].size) {
		int event = rotation->groups[g].events[0];
		struct total total = { 0 };

		if (1 + rotation->groups[g].size != PRESCALED_WORDS || event == NO_EVENT)
			continue;
		for (size_t i = 0; i < nr; i++)
			total_add(&total, words[i] + offset);
		/* With no elapsed time, the running times do not tell how many boxes there are. */
		total.boxes = counts->span.end_ns ? total.boxes : fmin(total.boxes, (double)nr);
		counts->box_ns[event] = total.box_ns;
		counts->values[event] =
			drift_range(snapshot, (size_t)event,
				    total_value(&total, &layout->events[event]), total.count);
		counts->raw[event] = counts->values[event].number * counts->values[event].coverage;
	}
}

void prescaled_of_boxes(struct counts *counts, const struct snapshot *snapshot, enum unit unit,
			const struct range *range)
{
	const struct run *run = counts->run;
	const uint64_t **words = xcalloc(run->topology.nr_boxes, sizeof(*words));
	unsigned int nr = 0;

	for (size_t b = 0; b < run->topology.nr_boxes; b++) {
		const struct box *box = &run->topology.boxes[b];

		if (box->unit == unit && run->layout.seats[b].counted &&
		    range_has(range, box->socket, box->id))
			words[nr++] = snapshot->words + run->layout.seats[b].offset;
	}
	counts->span = snapshot->span;
	counts->nr_boxes = nr;
	sum_places(counts, snapshot, unit, words, nr);
	free((void *)words);
}

void prescaled_of_processes(struct counts *counts, const struct processes *processes, size_t first,
			    size_t nr)
{
	const uint64_t **words = xcalloc(nr, sizeof(*words));

	for (size_t i = 0; i < nr; i++)
		words[i] = processes->list[first + i].words;
	counts->span = processes->span;
	counts->nr_boxes = 0;
	sum_places(counts, processes->snapshot, UNIT_CORE, words, nr);
	free((void *)words);
}

bool prescaled_is_listed(const struct value *value)
{
	return value->reason != not_listed;
}
