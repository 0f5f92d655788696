// SPDX-License-Identifier: GPL-2.0
/* The path map as the cores see it, for the application, its processes and the rest. */
#include <glib.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "model/build/build.h"

/* Below this many, a share says nothing worth a sentence. */
#define FINDING_READS_MIN 1000
/* Less would be shown as 0.0%. */
#define NAMED_SHARE_MIN 0.0005

static const char *const place_columns[] = { "SB",	 "L1D",		"LFB",	      "L2",
					     "LLC",	 "SNC-LLC",	"remote-LLC", "DRAM",
					     "SNC-DRAM", "remote-DRAM", "CXL",	      "other",
					     NULL };
static const struct table path_table = { "Requests served, by place", place_columns };
static const struct table neighbour_table = { "Demand reads of the busiest other processes",
					      place_columns };

/* Counts that are no place's, but belong on the map. */
static const struct extra {
	enum stage stage;
	enum path path;
	enum metric metric;
	enum quantity quantity;
} extras[] = {
	{ STAGE_L1D, PATH_HWPF, METRIC_MISSES, Q_L1D_PREFETCH_MISSES },
	{ STAGE_LLC, PATH_RFO, METRIC_FULL_LINE_STORES, Q_FULL_LINE_STORES },
	{ STAGE_LLC, PATH_HWPF, METRIC_LLC_PREFETCHES, Q_LLC_PREFETCHES },
	{ STAGE_LLC, PATH_DWR, METRIC_STREAMING_STORES, Q_STREAMING_STORES },
};

/* One subject's map. */
struct map {
	struct builder *builder;
	const struct subject *subject;
	const struct run *run;
	struct value served[PATH_DWR + 1][PLACES]; /* 0 where the path has no such place */
	struct figure figure;
};

/* Points the map's figure at a row; false if that row was not chosen. */
static bool aim(struct map *map, enum stage stage, enum path path, enum place place)
{
	map->figure.component = core_component(stage_component(stage), &map->subject->cpus);
	map->figure.path = path;
	map->figure.place = place;
	return map->subject->stages & BIT(stage) && path_chosen(map->builder->analysis, path);
}

/* Over whole rectangles of the map. A remainder too small to tell is left out. */
static struct value map_sum(const struct map *map, enum path first_path, enum path last_path,
			    enum place first_place, enum place last_place)
{
	struct value sum = value_measured(0);

	for (enum path path = first_path; path <= last_path; path++)
		for (enum place place = first_place; place <= last_place; place++)
			if (place != PLACE_OTHER || path == PATH_DWR ||
			    value_known(map->served[path][place]))
				sum = value_add(sum, map->served[path][place]);
	return first_place == last_place ? sum : value_of_any_place(sum);
}

static void emit_share(const struct map *map, enum metric metric, struct value part,
		       struct value whole)
{
	if (value_above(whole, 0))
		model_emit(map->builder->analysis, &map->figure, metric, "fraction",
			   value_share(part, whole));
}

static struct cell cell_of(const struct subject *subject, enum path path, enum place place)
{
	if (subject->minor || (subject->scope == SCOPE_NEIGHBOUR && path != PATH_DRD))
		return (struct cell){ 0 };
	if (subject->scope == SCOPE_NEIGHBOUR)
		return (struct cell){ &neighbour_table, NULL, subject->label, place_name(place) };
	return (struct cell){ &path_table, subject->label, path_name(path), place_name(place) };
}

static void emit_places(struct map *map, enum path path)
{
	struct value all = map_sum(map, path, path, PLACE_L1D, PLACE_OTHER);

	for (enum place place = 0; place < PLACES; place++) {
		struct value served = map->served[path][place];

		if (!core_has_place(map->run, path, place) ||
		    !aim(map, place_stage(place, map->subject->stages), path, place))
			continue;
		map->figure.cell = cell_of(map->subject, path, place);
		if (place == PLACE_OTHER && path != PATH_DWR && !value_known(served))
			map->figure.cell.table = NULL;
		if (place >= PLACE_LLC)
			build_emit_traffic(map->builder, &map->figure, served);
		else
			model_show(map->builder->analysis, &map->figure, METRIC_REQUESTS,
				   "requests", served);
		/* Stores are counted as issued, not as served, so they have no shares. */
		if (path != PATH_DWR)
			emit_share(map, METRIC_SHARE, served, all);
		if (path != PATH_DWR && place == PLACE_CXL)
			emit_share(map, METRIC_SHARE_OF_PLACE, served,
				   map_sum(map, PATH_DRD, PATH_HWPF, place, place));
	}
}

static void emit_path(struct map *map, enum path path)
{
	const struct counts *counts = map->subject->counts;

	emit_places(map, path);
	if (aim(map, STAGE_L2, path, PLACE_NONE))
		model_emit(map->builder->analysis, &map->figure, METRIC_MISSES, "requests",
			   core_leaving(counts, path));
	if (aim(map, STAGE_LLC, path, PLACE_NONE)) {
		if (path != PATH_DWR)
			model_emit(map->builder->analysis, &map->figure, METRIC_MISSES, "requests",
				   core_llc_misses(counts, path));
		emit_share(map, METRIC_SHARE_OF_UNCORE,
			   map_sum(map, path, path, PLACE_LLC, PLACE_OTHER),
			   map_sum(map, PATH_DRD, PATH_DWR, PLACE_LLC, PLACE_OTHER));
	}
	for (const struct extra *extra = extras; extra < extras + ARRAY_SIZE(extras); extra++)
		if (extra->path == path && aim(map, extra->stage, path, PLACE_NONE))
			model_emit(map->builder->analysis, &map->figure, extra->metric, "requests",
				   counts_quantity(counts, extra->quantity));
}

/* The CHAs do not know who asked, so their traffic is shared out by the cores' counts. */
static void emit_attributed(struct map *map, enum path path)
{
	const struct builder *builder = map->builder;

	map->figure.component = box_component(COMPONENT_CHA, &RANGE_ALL);
	map->figure.path = path;
	for (enum place place = PLACE_DRAM; place <= PLACE_CXL; place++) {
		struct value share, traffic = cha_served(&builder->all_chas, path, place);

		if (!cha_has_place(map->run, path, place))
			continue;
		share = value_share(core_served_as_cha_sees(map->subject->counts, path, place),
				    core_served_as_cha_sees(&builder->all_cores, path, place));
		if (traffic.caveats & CAVEAT_MERGED_PREFETCHES)
			share = value_unavailable(
				"this processor's CHAs and cores count a path differently");
		/* Core counts may close less often than the CHAs'. */
		traffic = value_times(traffic, span_seconds(&builder->all_cores.span) /
						       span_seconds(&builder->all_chas.span));
		map->figure.place = place;
		model_emit(builder->analysis, &map->figure, METRIC_ATTRIBUTED_REQUESTS, "requests",
			   value_modelled(value_multiply(traffic, share), "offcore-share"));
	}
}

/* The path with the most requests among some places, or PATHS. */
static enum path hottest_path(const struct map *map, enum place first, enum place last)
{
	enum path hottest = PATHS;
	double most = 0;

	for (enum path path = PATH_DRD; path <= PATH_DWR; path++) {
		/* The store buffer's count includes the stores that hit in the L2. */
		bool stores = path == PATH_DWR && first == PLACE_SB;
		struct value sum = map_sum(map, path, path, first, stores ? first : last);

		if (!value_known(sum) || !path_chosen(map->builder->analysis, path))
			return PATHS;
		if (value_number(sum) > most) {
			most = value_number(sum);
			hottest = path;
		}
	}
	return hottest;
}

static bool has_room_for_finding(const struct map *map)
{
	return map->builder->nr_findings++ < FINDINGS_MAX;
}

static void find_hot_paths(const struct map *map)
{
	enum path core = hottest_path(map, PLACE_SB, PLACE_L2);
	enum path uncore = hottest_path(map, PLACE_LLC, PLACE_OTHER);
	struct value all = map_sum(map, PATH_DRD, PATH_DWR, PLACE_SB, PLACE_OTHER);

	if (core != PATHS && uncore != PATHS && has_room_for_finding(map))
		model_say(map->builder->analysis, &map->figure, (struct gist){ .value = &all },
			  "The hot path of %s is %s in the core and %s in the uncore.",
			  map->subject->label, path_name(core), path_name(uncore));
}

static enum place busiest_memory(const double lines[PLACES])
{
	enum place most = PLACE_DRAM;

	for (enum place place = PLACE_DRAM; place <= PLACE_CXL; place++)
		most = lines[place] > lines[most] ? place : most;
	return most;
}

/* Those but the first, the busiest first. That the slow tier serves nothing is worth saying too. */
static void list_other_memories(GString *text, const struct run *run, double lines[PLACES],
				enum place first, double all)
{
	const char *comma;

	lines[first] = -1;
	for (int left = PLACE_CXL - PLACE_DRAM; left; left--) {
		enum place place = busiest_memory(lines);

		if (lines[place] >= NAMED_SHARE_MIN * all ||
		    (place == PLACE_CXL && tier_exists(run)))
			g_string_append_printf(text, ", %.1f%% from %s", 100 * lines[place] / all,
					       place_name(place));
		lines[place] = -1;
	}
	comma = strrchr(text->str, ',');
	if (comma) {
		gssize at = comma - text->str;

		g_string_insert(g_string_erase(text, at, 1), at, " and");
	}
}

static void find_memory(const struct map *map)
{
	struct value all = value_measured(0), share = all;
	g_autoptr(GString) others = NULL;
	double at[PLACES] = { 0 };
	bool every_path = true;
	enum place first;

	for (enum path path = PATH_DRD; path <= PATH_HWPF; path++) {
		every_path = every_path && path_chosen(map->builder->analysis, path);
		if (!path_chosen(map->builder->analysis, path))
			continue;
		all = value_add(all, map_sum(map, path, path, PLACE_DRAM, PLACE_CXL));
		for (enum place place = PLACE_DRAM; place <= PLACE_CXL; place++)
			at[place] += value_number(map->served[path][place]);
	}
	if (!value_reaches(all, FINDING_READS_MIN) || !has_room_for_finding(map))
		return;
	first = busiest_memory(at);
	for (enum path path = PATH_DRD; path <= PATH_HWPF; path++)
		if (path_chosen(map->builder->analysis, path))
			share = value_add(share, map->served[path][first]);
	share = value_share(share, all);
	others = g_string_new(NULL);
	list_other_memories(others, map->run, at, first, value_number(all));
	model_say(map->builder->analysis, &map->figure,
		  (struct gist){ .place = PLACE_CXL, .value = &share, .unit = "fraction" },
		  "Beyond the caches%s, %s reads %.1f%% of its lines from %s%s.",
		  every_path ? "" : " and on the chosen paths", map->subject->label,
		  100 * value_number(share), place_name(first), others->str);
}

static void build_subject(const struct subject *subject, void *context)
{
	struct builder *builder = context;
	const struct analysis *analysis = builder->analysis;
	struct map map = { builder, subject, analysis->run,
			   .figure = model_figure(analysis, MODEL_BUILD, &subject->counts->span) };
	bool attribute = stages_chosen(analysis, BIT(STAGE_CHA)) &&
			 run_knows_processes(analysis->run) && subject->scope != SCOPE_MACHINE;

	subject_claim(subject, &map.figure);
	for (enum path path = PATH_DRD; path <= PATH_DWR; path++)
		for (enum place place = 0; place < PLACES; place++)
			map.served[path][place] =
				core_has_place(map.run, path, place) ?
					core_served(subject->counts, path, place) :
					value_measured(0);
	for (enum path path = PATH_DRD; path <= PATH_DWR; path++) {
		emit_path(&map, path);
		if (attribute && path_chosen(builder->analysis, path))
			emit_attributed(&map, path);
	}

	if (subject->minor || subject->scope == SCOPE_REST)
		return;
	map.figure = model_figure(analysis, MODEL_BUILD, &builder->snapshot->span);
	find_memory(&map);
	if (!subject->process)
		find_hot_paths(&map);
}

void build_cores(struct builder *builder)
{
	subjects_visit(builder->analysis, builder->snapshot, build_subject, builder);
}
