// SPDX-License-Identifier: GPL-2.0
/* PFAnalyser in the core: each stage's queue is its arrival rate times the time spent there. */
#include "base/memory.h"
#include "model/analy/analy.h"
#include "model/samples/timings.h"

/* In core cycles. The paper gives no time for finding that a line is not there. */
#define L1D_HIT_CYCLES 5
#define TAG_CYCLES 4

#define LITTLE_SAMPLED LITTLE ", with sampled load latencies"

/* A subject with fewer requests than this past its L2 gets no rows of its own. */
#define SHOWN_QUEUE_MIN 0.01

enum station {
	AT_L1D,
	AT_LFB,
	AT_L2,
	AT_LLC,
	AT_DEVICE,
	STATIONS
};

static const char *const station_columns[] = { "L1D", "LFB",	   "L2",
					       "LLC", DEVICE_NAME, "counted past L2",
					       NULL };
static const enum stage station_stages[STATIONS] = { STAGE_L1D, STAGE_LFB, STAGE_L2, STAGE_LLC,
						     STAGE_LLC };
static const struct table queue_table = { "Requests in each stage, for one running core",
					  station_columns };
static const struct table full_table = { "Share of cycles that a stage was full", NULL };

struct walk {
	const struct scene *scene;
	struct timings timings;
	size_t nr_visited;
	double total_cycles; /* of the last total */
};

/* One subject's rows. */
struct sheet {
	const struct scene *scene;
	const struct subject *subject;
	const struct counts *home;
	const struct timings *timings;
	struct value cycles, ghz;
	struct figure figure;
	bool shown;
	struct value longest;
	enum path longest_path;
	enum station longest_station;
};

/* The nanoseconds that a path's requests spend beyond the L2. */
struct far_time {
	struct value all, in_cha, in_device;
	bool all_sampled, device_sampled; /* some of it rests on sampled latencies */
};

static struct value sampled_past_l2(const struct sheet *sheet, enum path path, enum place place)
{
	struct value cycles = timings_mean(sheet->timings, sheet->subject, place);

	if (path != PATH_DRD)
		return value_unavailable("only demand loads are sampled");
	return value_excess(value_divide(cycles, sheet->ghz), value_measured(L2_HIT_NS));
}

/* As in the paper: the latency that the core sees, less that of the hop before. */
static struct value sampled_in_device(const struct sheet *sheet, enum path path)
{
	struct transit transit =
		scene_transit(sheet->scene, sheet->home, sheet->subject->counts, path);

	return value_excess(sampled_past_l2(sheet, path, PLACE_CXL),
			    value_or(sampled_past_l2(sheet, path, PLACE_LLC),
				     value_add(transit.mesh, transit.cha)));
}

static struct far_time far_time(const struct sheet *sheet, enum path path)
{
	const struct scene *scene = sheet->scene;
	const struct counts *core = sheet->subject->counts;
	struct value leaving = core_leaving(core, path),
		     in_cha = scene_cha_time(scene, sheet->home);
	struct far_time t = { .all = value_measured(0),
			      .in_cha = value_multiply(leaving, in_cha),
			      .in_device = core_served(core, path, PLACE_CXL) };

	for (enum place place = PLACE_LLC; place <= PLACE_CXL; place++) {
		struct value served = scene_served(scene, core, path, place);
		struct value ns = scene_latency(scene, sheet->home, path, tor_place(place));
		struct value sampled = sampled_past_l2(sheet, path, place);
		bool few =
			value_known(served) && !value_above(served, 0.01 * value_number(leaving));

		if (!core_has_place(core->run, path, place))
			continue;
		/* A place with too few requests to time adds little, so it is left out. */
		if (few)
			ns = value_or(ns, typical_latency(scene->analysis->run, tor_place(place)));
		t.all = value_add(t.all,
				  value_multiply(served, value_known(sampled) ? sampled : ns));
		t.all_sampled |= value_known(sampled);
		if (place != PLACE_CXL)
			continue;
		if (value_known(sampled))
			sampled = sampled_in_device(sheet, path);
		t.device_sampled = value_known(sampled);
		t.in_device = value_multiply(served,
					     t.device_sampled ? sampled : value_excess(ns, in_cha));
	}
	return t;
}

static bool aim(struct sheet *sheet, enum stage stage, enum component_kind kind, const char *column)
{
	sheet->figure.component = core_component(kind, &sheet->subject->cpus);
	sheet->figure.cell.column = column;
	return sheet->subject->stages & BIT(stage);
}

static enum component_kind station_component(enum station station)
{
	return station == AT_DEVICE ? COMPONENT_DEVICE : stage_component(station_stages[station]);
}

/* Both are sums of the core cycles spent there. Own leaves out the time in later stages. */
static void emit_station(struct sheet *sheet, enum path path, enum station station,
			 struct value stay, struct value own, bool sampled)
{
	const struct analysis *analysis = sheet->scene->analysis;
	const char *method = sampled ? LITTLE_SAMPLED : LITTLE;

	own = value_modelled(value_divide(own, sheet->cycles), station == AT_LLC ? LITTLE : method);
	if (value_above(own, value_number(sheet->longest))) {
		sheet->longest = own;
		sheet->longest_path = path;
		sheet->longest_station = station;
	}
	if (!aim(sheet, station_stages[station], station_component(station),
		 station_columns[station]) ||
	    !path_chosen(analysis, path))
		return;
	model_show(analysis, &sheet->figure, METRIC_QUEUE, "requests",
		   value_modelled(value_divide(stay, sheet->cycles), method));
	if (station == AT_LLC)
		model_emit(analysis, &sheet->figure, METRIC_QUEUE_OWN, "requests", own);
}

static void emit_loads(struct sheet *sheet)
{
	const struct counts *core = sheet->subject->counts;
	struct value merged = core_served(core, PATH_DRD, PLACE_LFB);
	struct value missed = value_add(merged, counts_quantity(core, Q_LOADS_MISSING_L1D));
	struct value l1d =
		value_add(value_times(core_served(core, PATH_DRD, PLACE_L1D), L1D_HIT_CYCLES),
			  value_times(missed, TAG_CYCLES));
	struct value lfb =
		value_multiply(merged, value_divide(counts_quantity(core, Q_LFB_OCCUPANCY),
						    counts_quantity(core, Q_LFB_COMPLETIONS)));

	lfb = value_unless_zero(merged, lfb);
	emit_station(sheet, PATH_DRD, AT_L1D, l1d, l1d, false);
	emit_station(sheet, PATH_DRD, AT_LFB, lfb, lfb, false);
	if (aim(sheet, STAGE_LFB, COMPONENT_LFB, NULL) &&
	    path_chosen(sheet->scene->analysis, PATH_DRD))
		model_emit(sheet->scene->analysis, &sheet->figure, METRIC_OCCUPANCY, "requests",
			   value_divide(counts_quantity(core, Q_LFB_OCCUPANCY), sheet->cycles));
}

static struct value outstanding(const struct counts *core, enum path path)
{
	return counts_quantity(core, Q_CORE_OCCUPANCY(path));
}

static void emit_path(struct sheet *sheet, enum path path)
{
	const struct analysis *analysis = sheet->scene->analysis;
	const struct counts *core = sheet->subject->counts;
	struct value hit_ns = value_times(core_served(core, path, PLACE_L2), L2_HIT_NS);
	struct value l2 = value_add(value_multiply(hit_ns, sheet->ghz),
				    value_times(core_leaving(core, path), TAG_CYCLES));
	struct far_time far = far_time(sheet, path);
	struct value device = value_multiply(far.in_device, sheet->ghz);

	sheet->figure.path = path;
	sheet->figure.cell =
		(struct cell){ sheet->shown ? &queue_table : NULL, sheet->subject->label,
			       path_name(sheet->figure.path), NULL };
	if (path == PATH_DRD)
		emit_loads(sheet);
	emit_station(sheet, path, AT_L2, l2, l2, false);
	emit_station(sheet, path, AT_LLC, value_multiply(value_of_any_place(far.all), sheet->ghz),
		     value_multiply(far.in_cha, sheet->ghz), far.all_sampled);
	emit_station(sheet, path, AT_DEVICE, device, device, far.device_sampled);
	if (aim(sheet, STAGE_L2, COMPONENT_L2, station_columns[STATIONS]) &&
	    path_chosen(analysis, path))
		model_show(analysis, &sheet->figure, METRIC_OCCUPANCY, "requests",
			   value_divide(outstanding(core, path), sheet->cycles));
}

static void emit_full(struct sheet *sheet)
{
	static const struct sign {
		enum stage stage;
		enum path path;
		enum metric metric;
		const char *column;
		enum quantity cycles;
	} signs[] = {
		{ STAGE_SB, PATH_DWR, METRIC_FULL, "SB", Q_SB_FULL_CYCLES },
		{ STAGE_LFB, PATH_DRD, METRIC_FULL, "LFB", Q_LFB_FULL_CYCLES },
		{ STAGE_L2, PATH_DRD, METRIC_FULL, "L2", Q_L2_FULL_CYCLES },
		{ STAGE_L2, PATH_DRD, METRIC_FULL_OUTBOUND, "L2's way out", Q_L2_EXIT_FULL_CYCLES },
	};
	const struct analysis *analysis = sheet->scene->analysis;

	for (const struct sign *sign = signs; sign < signs + ARRAY_SIZE(signs); sign++) {
		struct value share = value_share(
			counts_quantity(sheet->subject->counts, sign->cycles), sheet->cycles);

		sheet->figure.path = sign->path;
		sheet->figure.cell =
			(struct cell){ sheet->shown && value_known(share) ? &full_table : NULL,
				       .row = sheet->subject->label };
		if (aim(sheet, sign->stage, stage_component(sign->stage), sign->column) &&
		    path_chosen(analysis, sign->path))
			model_show(analysis, &sheet->figure, sign->metric, "fraction", share);
	}
}

/* The paper's culprit. A long queue need not be a slow one: L1D hits alone can make it. */
static void emit_longest(struct sheet *sheet, bool first)
{
	const struct analysis *analysis = sheet->scene->analysis;

	/* Without the time beyond the L2, one of the core's own stages would win by default. */
	if (!value_known(sheet->longest) || !value_known(far_time(sheet, PATH_DRD).all))
		return;
	aim(sheet, STAGE_LLC, station_component(sheet->longest_station), NULL);
	sheet->figure.path = sheet->longest_path;
	model_emit(analysis, &sheet->figure, METRIC_LONGEST_QUEUE, "requests", sheet->longest);
	if (first)
		model_say(analysis, &sheet->figure,
			  (struct gist){ .value = &sheet->longest, .unit = "requests" },
			  "The longest queue of %s is %s at %s, with %.2g requests.",
			  sheet->subject->label, path_name(sheet->longest_path),
			  station_columns[sheet->longest_station], value_number(sheet->longest));
}

static void analyse_subject(const struct subject *subject, void *context)
{
	struct walk *walk = context;
	const struct counts *core = subject->counts;
	struct sheet sheet = {
		.scene = walk->scene,
		.subject = subject,
		.home = scene_home(walk->scene, subject),
		.timings = &walk->timings,
		.cycles = counts_quantity(core, Q_CYCLES),
		.ghz = core_ghz(core),
		.figure = model_figure(walk->scene->analysis, MODEL_ANALY, &core->span),
		.longest = value_unavailable("no queue is known"),
	};
	double past_l2 = value_number(outstanding(core, PATH_DRD)) +
			 value_number(outstanding(core, PATH_RFO)) +
			 value_number(outstanding(core, PATH_HWPF));
	bool first = !walk->nr_visited++;

	sheet.shown = first || (!subject->minor && subject->scope != SCOPE_REST &&
				past_l2 > SHOWN_QUEUE_MIN * value_number(sheet.cycles));
	/* A process that is all of the application would only repeat its rows. */
	if (!subject->process)
		walk->total_cycles = value_number(sheet.cycles);
	else if (subject->scope == SCOPE_PROCESS &&
		 value_number(sheet.cycles) > 0.99 * walk->total_cycles)
		sheet.shown = false;
	subject_claim(subject, &sheet.figure);
	for (enum path path = PATH_DRD; path <= PATH_HWPF; path++)
		emit_path(&sheet, path);
	emit_full(&sheet);
	emit_longest(&sheet, first);
}

void analy_cores(const struct scene *scene)
{
	struct walk walk = { .scene = scene };

	timings_init(&walk.timings, scene->analysis->run, scene->snapshot);
	subjects_visit(scene->analysis, scene->snapshot, analyse_subject, &walk);
	timings_free(&walk.timings);
}
