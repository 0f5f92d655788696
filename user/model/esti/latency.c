// SPDX-License-Identifier: GPL-2.0
/* PFEstimator's first view: the time that one request takes. */
#include <stdio.h>

#include "base/memory.h"
#include "model/esti/esti.h"

static const char *const place_columns[] = { "LLC", "DRAM", "remote-DRAM", "CXL", "any", NULL };
static const struct table latency_table = { "Latency at the CHAs, of all programs' requests",
					    place_columns };
static const struct table residency_table = {
	"Residency at the CHAs in uncore cycles, of all programs' requests", place_columns
};
static const struct table transit_table = { "Where one CXL request spends its time", NULL };

struct timer {
	const struct scene *scene;
	size_t nr_timed; /* sites at which the slow tier's demand reads could be timed */
	struct value latency; /* of the last site's */
};

static void emit_latency(const struct analysis *analysis, const struct site *site,
			 struct figure figure, enum path path, enum place place)
{
	struct value cycles = tor_residency(site->counts, path, place);
	struct value ns = tor_latency(site->counts, path, place);
	bool main_one = path == PATH_DRD && (place == PLACE_DRAM || place == PLACE_CXL);

	if (!main_one && !tor_was_timed(analysis->run, path, place))
		return;
	figure.place = place;
	figure.cell = (struct cell){ &latency_table, site->name, path_name(figure.path),
				     place_name(figure.place) ?: "any" };
	model_show(analysis, &figure, METRIC_LATENCY, "ns", ns);
	figure.cell.table = value_known(cycles) && !value_known(ns) ? &residency_table : NULL;
	model_show(analysis, &figure, METRIC_RESIDENCY, "cycles", cycles);
}

static void emit_transit(const struct timer *timer, const struct site *site, struct figure figure,
			 enum path path)
{
	const struct scene *scene = timer->scene;
	struct transit t = scene_transit(scene, site->counts, &scene->cores, path);
	const struct {
		enum metric metric;
		const char *column;
		struct value ns;
	} parts[] = {
		{ METRIC_TIME_TOTAL, "in all", t.total },
		{ METRIC_TIME_MESH, "mesh", t.mesh },
		{ METRIC_TIME_CHA, "CHA", t.cha },
		{ METRIC_TIME_BEYOND_CHA, DEVICE_NAME, t.beyond },
		{ METRIC_TIME_FLEXBUS, "its FlexBus", t.flexbus },
		{ METRIC_TIME_DIMM, "its DIMM", t.dimm },
		{ METRIC_TIME_QUEUEING, "its queueing", t.queueing },
	};
	bool shown = value_known(t.beyond) &&
		     value_reaches(tor_requests(site->counts, path, PLACE_CXL), REQUESTS_MIN);

	if (!tier_exists(scene->analysis->run))
		return;
	figure.place = PLACE_CXL;
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		figure.cell = (struct cell){ shown ? &transit_table : NULL, site->name,
					     path_name(figure.path), parts[i].column };
		model_show(scene->analysis, &figure, parts[i].metric, "ns", parts[i].ns);
	}
}

static void find_latency(struct timer *timer, const struct site *site, const struct figure *about)
{
	const struct analysis *analysis = timer->scene->analysis;
	struct value slow = tor_residency(site->counts, PATH_DRD, PLACE_CXL);
	struct value ratio = value_divide(slow, tor_residency(site->counts, PATH_DRD, PLACE_DRAM));
	struct value ns = tor_latency(site->counts, PATH_DRD, PLACE_CXL);
	/* The socket that reads most from CXL comes first. */
	struct gist gist = {
		.cost = value_number(
			value_divide(tor_requests(site->counts, PATH_DRD, PLACE_CXL),
				     tor_requests(&timer->scene->chas, PATH_DRD, PLACE_CXL))),
		.place = PLACE_CXL,
		.value = value_known(ns) ? &ns : &slow,
		.unit = value_known(ns) ? "ns" : "cycles",
	};
	char against[64] = "", reason[REASON_MAX];

	timer->latency = slow;
	if (!value_known(slow))
		return;
	timer->nr_timed++;
	if (value_known(ratio))
		snprintf(against, sizeof(against), ", %.2f times as long as one from DRAM",
			 value_number(ratio));
	if (value_known(ns))
		model_say(analysis, about, gist, "At %s a demand read from CXL takes %.0f ns%s.",
			  site->name, value_number(ns), against);
	else
		model_say(analysis, about, gist,
			  "At %s a demand read from CXL takes %.0f uncore cycles%s. "
			  "Nanoseconds are not known: %s.",
			  site->name, value_number(slow), against, value_reason(&ns, reason));
}

static void time_chas(const struct site *site, void *context)
{
	struct timer *timer = context;
	const struct analysis *analysis = timer->scene->analysis;
	struct figure figure = model_figure(analysis, MODEL_ESTI, &site->counts->span);

	figure.component = site->component;
	for (enum path path = PATH_DRD; path <= PATH_DWR; path++) {
		if (!path_chosen(analysis, path))
			continue;
		figure.path = path;
		for (enum place place = PLACE_LLC; place <= PLACE_ANY_MISS; place++)
			if (tor_can_time(analysis->run, path, place))
				emit_latency(analysis, site, figure, path, place);
		if (path != PATH_DWR)
			emit_transit(timer, site, figure, path);
	}
	find_latency(timer, site, &figure);
}

/* The memory controller's queues are the only place that tells loads from stores. */
static void time_controller(const struct site *site, void *context)
{
	static const char *const columns[] = { "LD", "ST", NULL };
	static const struct table table = { "Time in the memory controllers' queues", columns };
	const struct scene *scene = ((struct timer *)context)->scene;
	const struct analysis *analysis = scene->analysis;
	struct figure figure = model_figure(analysis, MODEL_ESTI, &site->counts->span);
	/* A controller's clock stops when its socket sleeps, as the CHAs' does. */
	bool doubt = scene_chas(scene, site->boxes.socket)->busy_ghz.caveats & CAVEAT_CLOCK_VARIED;
	struct value ghz = value_with_caveats(box_ghz(site->counts, Q_MC_CLOCK),
					      doubt ? CAVEAT_MEAN_CLOCK : 0);

	figure.component = site->component;
	figure.place = PLACE_DRAM;
	for (enum path path = PATH_LD; path <= PATH_ST; path++) {
		struct value cycles = mean_stay(counts_quantity(site->counts, Q_MC_OCCUPANCY(path)),
						counts_quantity(site->counts, Q_MC_INSERTS(path)));

		if (!path_chosen(analysis, path))
			continue;
		figure.path = path;
		figure.cell = (struct cell){ &table, NULL, site->name, path_name(figure.path) };
		model_show(analysis, &figure, METRIC_TIME_IN_QUEUE, "ns",
			   value_divide(cycles, ghz));
	}
}

void esti_latencies(const struct scene *scene)
{
	const struct analysis *analysis = scene->analysis;
	struct figure about = model_figure(analysis, MODEL_ESTI, &scene->snapshot->span);
	struct timer timer = { scene, 0, value_unavailable("no CHA was counted") };
	char reason[REASON_MAX];

	scene_visit_chas(scene, time_chas, &timer);
	sites_visit(analysis, scene->snapshot, UNIT_IMC, time_controller, &timer);
	if (!timer.nr_timed && stages_chosen(analysis, BIT(STAGE_CHA)))
		model_finding_on(analysis, &about, PLACE_CXL,
				 "The latency of CXL is not known: %s.",
				 value_reason(&timer.latency, reason));
	else if (!stages_chosen(analysis, CORE_STAGES | BIT(STAGE_CHA)))
		model_finding(
			analysis, &about,
			"Latencies are measured at the CHAs and stalls at the cores: add them "
			"to --pmu for the whole picture.");
}
