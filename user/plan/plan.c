// SPDX-License-Identifier: GPL-2.0
#include "plan/plan.h"

#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "plan/pack.h"
#include "plan/rotate.h"
#include "plan/shares.h"

struct planner {
	struct layout *layout;
	const struct plan_request *request;
	const struct processor *processor;
	const struct topology *topology;
	uint64_t rows; /* the chosen ones */
};

static uint64_t rows_of(unsigned int stages, unsigned int paths)
{
	uint64_t rows = 0;

	for (unsigned int stage = 0; stage < STAGES; stage++)
		if (stages & BIT(stage))
			rows |= (uint64_t)paths << stage * PATHS;
	return rows;
}

static uint64_t chosen_rows(const struct plan_request *request)
{
	const struct selection *selection = request->selection;

	if (!request->rows)
		return 0;
	/* The models use the latencies of demand reads for the other paths too. */
	if (request->whole_paths)
		return rows_of(ALL_STAGES, selection->paths | BIT(PATH_DRD) | BIT(PATH_LD));
	return rows_of(selection_stages(selection), selection->paths);
}

static bool set_wanted(const struct planner *planner, const struct event_set *set)
{
	const struct topology *topology = planner->topology;

	if ((set->flags & SET_SNC && topology->nr_clusters < 2) ||
	    (set->flags & SET_SOCKETS && topology->nr_sockets < 2) ||
	    (set->flags & SET_PORT_SPLITS && !topology->tier.port_splits) ||
	    (set->flags & SET_RETIRED_READS && !reads_by_retired_loads(topology)) ||
	    (set->events[0].flags & EVENT_CXL && !topology_has_slow_tier(topology)))
		return false;
	for (size_t i = 0; set->view && i < planner->request->nr_views; i++)
		if (!strcmp(planner->request->views[i], set->view))
			return true;
	return set->rows & planner->rows;
}

static struct group add_set_events(const struct planner *planner, const struct event_set *set)
{
	struct group group = { 0 };

	for (; group.size < SET_SIZE_MAX && set->events[group.size].name; group.size++) {
		struct event event =
			processor_event(planner->processor, set->unit, &set->events[group.size],
					planner->topology->tier.filter);

		group.events[group.size] = layout_add_event(planner->layout, &event);
	}
	return group;
}

static bool sets_want(const struct planner *planner, enum unit unit, bool only_views)
{
	for_each_event_set(set, planner->processor)
		if (set->unit == unit && (set->view || !only_views) && set_wanted(planner, set))
			return true;
	return false;
}

static bool unit_wanted(const struct planner *planner, enum unit unit)
{
	const struct raw_events *raw = planner->request->raw;

	for (size_t i = 0; raw && i < raw->nr; i++)
		if (raw->list[i].event.unit == unit)
			return true;
	return sets_want(planner, unit, false);
}

static bool box_chosen(const struct planner *planner, const struct box *box)
{
	const struct selection *selection = planner->request->selection;

	for (size_t c = 0; c < selection->nr_components; c++) {
		const struct component *component = &selection->components[c];
		bool ports = !planner->request->raw &&
			     component_means_ports(component, planner->topology);

		if (unit_in_stages(box->unit, component->stages) &&
		    range_has(&component->range, box->socket, box->id) &&
		    (!ports || topology_device_behind(planner->topology, box)))
			return true;
		/* CXL reads are counted at the CHAs. */
		if (box->unit == UNIT_CHA && component->stages & BIT(STAGE_CXL) &&
		    planner->rows & ROW(CXL, LD))
			return true;
	}
	return planner->request->whole_paths;
}

/* Raw events that all name their boxes, as uncore_cha_3 does, leave the other boxes alone. */
static bool box_named(const struct planner *planner, const struct box *box)
{
	const struct raw_events *raw = planner->request->raw;

	for (size_t i = 0; raw && i < raw->nr; i++)
		if (raw->list[i].event.unit == box->unit &&
		    (raw->list[i].box == ANY || raw->list[i].box == box->id))
			return true;
	return planner->request->rows || sets_want(planner, box->unit, true);
}

/* Gives how many counters each of the chosen boxes has; 0 if none is chosen. */
static unsigned int choose_boxes(const struct planner *planner, enum unit unit)
{
	unsigned int counters = 0;

	for (size_t b = 0; b < planner->topology->nr_boxes; b++) {
		const struct box *box = &planner->topology->boxes[b];

		if (box->unit != unit || !box_chosen(planner, box) || !box_named(planner, box))
			continue;
		planner->layout->seats[b].counted = true;
		counters = counters ? MIN(counters, box->counters) : box->counters;
	}
	return MIN(counters, GROUP_SIZE_MAX);
}

static int choose_cpus(const struct planner *planner, struct error *err)
{
	const struct cpu_list *only = &planner->request->cpus;
	const struct selection *selection = planner->request->selection;
	struct layout *layout = planner->layout;
	bool everywhere =
		planner->request->whole_paths && !(selection_stages(selection) & CORE_STAGES);

	for (size_t i = 0; i < planner->topology->nr_cpus; i++) {
		int cpu = planner->topology->cpus[i].id;
		bool spared = cpu_list_has(&planner->request->spared, cpu);
		bool chosen = everywhere && !spared;

		for (const struct component *c = selection->components;
		     c < selection->components + selection->nr_components; c++)
			chosen |= c->stages & CORE_STAGES && range_has(&c->range, ANY, cpu) &&
				  (!spared || c->range.first != ANY);
		if (chosen && (!only->nr || cpu_list_has(only, cpu)))
			*APPEND(layout->cpus, layout->nr_cpus) = cpu;
	}
	if (only->nr && !layout->nr_cpus)
		return fail_usage(err, "--cpus and --pmu have no CPU in common; change one");
	return 0;
}

/* The set's first event, cycles, leads every core group, so it is not listed as a member. */
static void add_pinned_group(const struct planner *planner, const struct event_set *set)
{
	struct rotation *core = &planner->layout->rotations[UNIT_CORE];
	struct group group = add_set_events(planner, set);

	memmove(group.events, group.events + 1, --group.size * sizeof(group.events[0]));
	*APPEND(core->groups, core->nr_groups) = group;
}

/* The recipes can choose the anchor only once they see all the events. */
static void choose_anchor(const struct planner *planner, struct packer *packer)
{
	for_each_event_set(set, planner->processor)
		if (set->unit == UNIT_CORE &&
		    (set->flags & SET_PINNED || (set_wanted(planner, set) && packer->counters)))
			add_set_events(planner, set);
	packer->resident.events[0] = shares_anchor(packer, planner->topology);
	packer->resident.size = packer->resident.events[0] != NO_EVENT;
}

static int pack_sets(const struct planner *planner, struct packer *packer, struct error *err)
{
	for_each_event_set(set, planner->processor) {
		struct group group;

		if (set->unit != packer->unit)
			continue;
		if (set->flags & SET_PINNED)
			add_pinned_group(planner, set);
		if (!set_wanted(planner, set) || !packer->counters)
			continue;
		group = add_set_events(planner, set);
		if (pack_together(packer, group.events, group.size, err))
			return -1;
		for (unsigned int i = 0; set->flags & SET_RESIDENT && i < group.size; i++)
			packer->resident.events[packer->resident.size++] = group.events[i];
	}
	return 0;
}

static int pack_raw_events(const struct planner *planner, struct packer *packer, struct error *err)
{
	const struct raw_events *raw = planner->request->raw;
	struct group group = { 0 };

	for (size_t i = 0; raw && i < raw->nr; i++) {
		const struct event *event = &raw->list[i].event, *known;
		int index;

		if (event->unit != packer->unit)
			continue;
		index = layout_add_event(planner->layout, event);
		known = &planner->layout->events[index];
		if (known->unit != event->unit || known->config != event->config ||
		    known->config1 != event->config1)
			return fail_usage(err, "two different events are named %s; rename one",
					  event->name);
		if (strcasecmp(event->name, EVENT_CYCLES) != 0)
			group.events[group.size++] = index;
		if (raw->list[i].joins_next && group.size < GROUP_SIZE_MAX)
			continue;
		if (pack_together(packer, group.events, group.size, err))
			return -1;
		group.size = 0;
	}
	return 0;
}

static int refuse_stray_raw_events(const struct planner *planner, enum unit unit, struct error *err)
{
	const struct raw_events *raw = planner->request->raw;

	for (size_t i = 0; raw && i < raw->nr; i++) {
		bool found = unit == UNIT_CORE && planner->layout->nr_cpus;

		for (size_t b = 0; b < planner->topology->nr_boxes; b++)
			found |= planner->layout->seats[b].counted &&
				 planner->topology->boxes[b].unit == unit &&
				 (raw->list[i].box == ANY ||
				  raw->list[i].box == planner->topology->boxes[b].id);
		if (raw->list[i].event.unit == unit && !found)
			return fail_usage(
				err,
				"nothing can count %s: the machine lacks that %s, or --pmu "
				"leaves it out; pfnl topo lists the boxes",
				raw->list[i].event.name, unit_label(unit));
	}
	return 0;
}

static int plan_unit(const struct planner *planner, enum unit unit, struct error *err)
{
	struct packer packer = { planner->layout, planner->processor, unit, .counters = 0 };

	if (!unit_wanted(planner, unit))
		return 0;
	if (unit == UNIT_CORE) {
		if (choose_cpus(planner, err))
			return -1;
		packer.counters =
			MIN(planner->processor->core_counters, planner->request->core_group_max);
	} else {
		packer.counters = choose_boxes(planner, unit);
	}
	if (refuse_stray_raw_events(planner, unit, err))
		return -1;
	if (unit == UNIT_CORE ? !planner->layout->nr_cpus : !packer.counters)
		return 0;
	if (unit == UNIT_CORE && !planner->request->for_perf)
		choose_anchor(planner, &packer);
	if (pack_sets(planner, &packer, err) || pack_raw_events(planner, &packer, err))
		return -1;
	if (unit == UNIT_CORE)
		shares_assign(&packer, planner->topology, planner->request->samples);
	if (planner->layout->rotations[unit].nr_groups > ROTATION_MAX)
		return fail_usage(err, "the %s's events need more than %d groups; choose fewer",
				  unit_label(unit), ROTATION_MAX);
	pack_finish(&packer);
	return 0;
}

static int check_view(const struct planner *planner, const char *view, struct error *err)
{
	const char *needed = NULL;

	for_each_event_set(set, planner->processor) {
		if (!set->view || strcmp(set->view, view) != 0)
			continue;
		if (planner->layout->rotations[set->unit].nr_groups)
			return 0;
		needed = unit_label(set->unit);
	}
	if (!needed)
		return fail(err, "pfnl has no events for %s on %s; leave that view out", view,
			    planner->processor->full_name);
	return fail_usage(err, "%s is counted on each %s, but --pmu leaves them all out", view,
			  needed);
}

int plan_make(struct layout *layout, const struct plan_request *request,
	      const struct processor *processor, const struct topology *topology, struct error *err)
{
	struct planner planner = { layout, request, processor, topology, chosen_rows(request) };
	int ret = selection_check(request->selection, topology, err);

	*layout = (struct layout){ .seats = xcalloc(topology->nr_boxes, sizeof(struct seat)) };
	/* The core comes first, so that events are listed from the core outwards. */
	for (unsigned int i = 0; !ret && i < UNITS; i++)
		ret = plan_unit(&planner, (UNIT_CORE + i) % UNITS, err);
	for (size_t i = 0; !ret && i < request->nr_views; i++)
		ret = check_view(&planner, request->views[i], err);
	if (!ret && !layout->nr_events)
		ret = fail_usage(err,
				 "these components have none of these paths: cores and CHAs "
				 "have DRd, RFO, HWPF and DWr; MC, PCIe and CXL have LD and ST");
	if (ret) {
		layout_free(layout);
		return -1;
	}
	plan_rotations(layout, request, topology);
	layout_finish(layout, topology);
	return 0;
}

double plan_coverage(const struct layout *layout, size_t event)
{
	enum unit unit = layout->events[event].unit;
	const struct rotation *rotation = &layout->rotations[unit];
	double share = 0;

	for (size_t g = 0; g < rotation->nr_groups; g++)
		if (group_has(&rotation->groups[g], (int)event))
			share += unit == UNIT_CORE ? rotation_share(rotation, g) :
						     1 / (double)rotation->nr_groups;
	/* Cycles are in no group's list. The rest undoes the error of adding up fractions. */
	return share > 0 && share < 1 - 1e-9 ? share : 1;
}
