// SPDX-License-Identifier: GPL-2.0
#include "model/mater/series.h"

#include <stdio.h>

#include "base/memory.h"
#include "data/origin.h"
#include "model/esti/whatif.h"
#include "model/tor.h"

static struct value latency_of(const struct scene *scene, const struct subject *subject)
{
	(void)scene;
	return core_read_latency(subject->counts);
}

static const struct gauge gauges[GAUGES] = {
	{ "latency", "ns", METRIC_WINDOW_LATENCY, 10, latency_of },
	{ "slowdown", "fraction", METRIC_WINDOW_SLOWDOWN, 0.1, whatif_slowdown },
};

void series_keys_add_gauges(struct series_keys *keys)
{
	for (const struct gauge *gauge = gauges; gauge < gauges + GAUGES; gauge++) {
		struct series_key *key = APPEND(keys->list, keys->nr);

		*key = (struct series_key){ "",		UNIT_CORE,	   PATH_NONE,
					    PLACE_NONE, .event = NO_EVENT, .gauge = gauge };
		snprintf(key->name, sizeof(key->name), "%s", gauge->name);
	}
}

static struct value sum_over_paths(const struct series_key *key, const struct counts *core)
{
	struct value sum = value_measured(0);

	for (enum path path = PATH_DRD; path <= PATH_HWPF; path++)
		if (key->paths & BIT(path))
			sum = value_add(sum, key->place == PLACE_NONE ?
						     core_llc_misses(core, path) :
						     core_served(core, path, key->place));
	return sum;
}

struct value series_key_count(const struct series_key *key, const struct counts *counts)
{
	if (key->event != NO_EVENT)
		return counts->values[key->event];
	if (key->paths)
		return sum_over_paths(key, counts);
	if (key->unit == UNIT_CORE)
		return core_served(counts, key->path, key->place);
	if (key->unit != UNIT_CHA)
		return box_lines(counts, key->unit, key->path);
	return key->place == PLACE_NONE ? cha_requests(counts, key->path) :
					  cha_served(counts, key->path, key->place);
}

/* Counts in which each of the run's events is known. */
static struct counts probe_new(const struct run *run)
{
	struct counts probe = counts_new(run);

	for (size_t e = 0; e < run->layout.nr_events; e++)
		probe.values[e] = value_measured(1);
	return probe;
}

static bool offer(struct series_keys *keys, const struct counts *probe, struct series_key key,
		  bool chosen)
{
	if (!value_known(series_key_count(&key, probe)))
		return false;
	if (chosen)
		*APPEND(keys->list, keys->nr) = key;
	return true;
}

/* This and offer_sums() tell whether the run counted any of their series, chosen or not. */
static bool offer_map(struct series_keys *keys, const struct counts *probe, enum unit unit,
		      unsigned int paths, unsigned int stages)
{
	bool any = false;

	for (enum path path = 0; path < PATHS; path++) {
		bool by_place = unit == UNIT_CORE || (unit == UNIT_CHA && path != PATH_DWR);
		enum place last = by_place ? PLACE_OTHER : PLACE_NONE;

		for (enum place place = by_place ? 0 : PLACE_NONE; place <= last; place++) {
			struct series_key key = { "", unit, path, place, .event = NO_EVENT };

			/* A read's "other" is a remainder, and mostly noise. */
			if (place == PLACE_OTHER && path != PATH_DWR)
				continue;
			snprintf(key.name, sizeof(key.name), "%s%s%s", path_name(path),
				 by_place ? " at " : "", by_place ? place_name(place) : "");
			any |= offer(keys, probe, key,
				     paths & BIT(path) &&
					     (unit != UNIT_CORE ||
					      stages & BIT(place_stage(place, stages))));
		}
	}
	return any;
}

static bool offer_sums(struct series_keys *keys, const struct counts *probe, unsigned int paths)
{
	struct series_key sums[] = {
		{ "LLC misses", UNIT_CORE, PATH_NONE, PLACE_NONE, .event = NO_EVENT },
		{ "reads from CXL", UNIT_CORE, PATH_NONE, PLACE_CXL, .event = NO_EVENT }
	};
	bool any = false;

	for (struct series_key *sum = sums; sum < sums + ARRAY_SIZE(sums); sum++) {
		for (enum path path = PATH_DRD; path <= PATH_HWPF; path++) {
			struct series_key one = *sum;

			one.paths = BIT(path);
			if (offer(keys, probe, one, false)) {
				sum->paths |= paths & BIT(path);
				any = true;
			}
		}
		if (sum->paths)
			offer(keys, probe, *sum, true);
	}
	return any;
}

struct series_keys series_keys_choose(const struct analysis *analysis, enum unit unit,
				      unsigned int stages, bool process)
{
	const struct layout *layout = &analysis->run->layout;
	unsigned int paths = analysis->selection->paths;
	struct series_keys keys = { 0 };
	struct counts probe FREED_BY(counts_free) = probe_new(analysis->run);
	bool raw;

	raw = process ? !offer_sums(&keys, &probe, paths) :
			!offer_map(&keys, &probe, unit, paths, stages);
	/* Whoever chose the events of another tool will want to see them all. */
	if (!run_was_planned(analysis->run) && !process && paths == ALL_PATHS)
		raw = true;
	else if (process && run_was_planned(analysis->run))
		raw = false;
	for (size_t e = 0; raw && e < layout->nr_events; e++) {
		const struct event *event = &layout->events[e];
		struct series_key key = { "", unit, PATH_NONE, PLACE_NONE, .event = (int)e };

		snprintf(key.name, sizeof(key.name), "%s", event->name);
		offer(&keys, &probe, key,
		      event->unit == unit && !event->clock &&
			      !run_event_is_alias(analysis->run, e));
	}
	return keys;
}

char *series_key_formula(const struct series_key *key, const struct run *run)
{
	struct explanation explanation;
	struct origins origins = { 0 };
	struct counts probe FREED_BY(counts_free) = probe_new(run);
	char *formula;

	for (size_t e = 0; e < run->layout.nr_events; e++)
		probe.values[e].origin = origin_of_count(&origins, run->layout.events[e].name, "",
							 1, probe.values[e]);
	explanation_init(&explanation, series_key_count(key, &probe).origin);
	formula = xstrdup(explanation.formula);
	explanation_free(&explanation);
	origins_free(&origins);
	return formula;
}
