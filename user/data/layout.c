// SPDX-License-Identifier: GPL-2.0
#include "data/layout.h"

#include <strings.h>

#include "base/memory.h"
#include "data/cpu_list.h"

int layout_add_event(struct layout *layout, const struct event *event)
{
	for (size_t i = 0; i < layout->nr_events; i++)
		if (!strcasecmp(layout->events[i].name, event->name))
			return (int)i;
	*APPEND(layout->events, layout->nr_events) = *event;
	return (int)layout->nr_events - 1;
}

static int compare_names(const void *a, const void *b, void *events)
{
	const struct event *all = events;

	return strcasecmp(all[*(const int *)a].name, all[*(const int *)b].name);
}

void layout_finish(struct layout *layout, const struct topology *topology)
{
	for (struct rotation *r = layout->rotations; r < layout->rotations + UNITS; r++) {
		r->nr_words = 0;
		for (size_t g = 0; g < r->nr_groups; g++)
			r->nr_words += 1 + r->groups[g].size;
	}

	layout->nr_words = 0;
	for (size_t b = 0; b < topology->nr_boxes; b++) {
		layout->seats[b].offset = layout->nr_words;
		if (layout->seats[b].counted)
			layout->nr_words += layout->rotations[topology->boxes[b].unit].nr_words;
	}

	layout->by_name = xreallocarray(layout->by_name, layout->nr_events, sizeof(int));
	for (size_t i = 0; i < layout->nr_events; i++)
		layout->by_name[i] = (int)i;
	qsort_r(layout->by_name, layout->nr_events, sizeof(int), compare_names, layout->events);
}

int layout_find(const struct layout *layout, const char *name)
{
	size_t low = 0, high = layout->nr_events;

	while (low < high) {
		size_t middle = (low + high) / 2;
		int order = strcasecmp(name, layout->events[layout->by_name[middle]].name);

		if (!order)
			return layout->by_name[middle];
		if (order < 0)
			high = middle;
		else
			low = middle + 1;
	}
	return NO_EVENT;
}

bool layout_has_cpu(const struct layout *layout, int cpu)
{
	return cpu_list_has(&(struct cpu_list){ layout->cpus, layout->nr_cpus }, cpu);
}

double rotation_share(const struct rotation *core, size_t group)
{
	double total = 0;

	for (size_t g = 1; g < core->nr_groups; g++)
		total += group_weight(&core->groups[g]);
	return group ? group_weight(&core->groups[group]) / total : 1;
}

double layout_sampled_share(const struct layout *layout)
{
	const struct rotation *core = &layout->rotations[UNIT_CORE];
	double share = 0;

	for (size_t g = 1; g < core->nr_groups; g++)
		share += core->groups[g].samples ? rotation_share(core, g) : 0;
	return share;
}

void layout_free(struct layout *layout)
{
	for (size_t unit = 0; unit < UNITS; unit++)
		free(layout->rotations[unit].groups);
	free(layout->events);
	free(layout->seats);
	free(layout->cpus);
	free(layout->by_name);
	*layout = (struct layout){ 0 };
}
