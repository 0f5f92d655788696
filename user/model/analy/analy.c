// SPDX-License-Identifier: GPL-2.0
/* PFAnalyser: how many requests are in each stage, by Little's law. This file has the uncore. */
#include "model/analy/analy.h"

#include "base/memory.h"
#include "model/audit.h"

static const char *const path_columns[] = { "DRd", "RFO", "HWPF", "DWr", "LD", "ST", NULL };
static const struct table queue_table = { "Requests in the shared stages, from all programs",
					  path_columns };
static const struct table port_table = { "Share of cycles, at the busiest port of each", NULL };

static struct figure queue_figure(const struct scene *scene, struct component_id component,
				  const char *row, enum path path)
{
	struct figure figure = model_figure(scene->analysis, MODEL_ANALY, &scene->snapshot->span);

	figure.component = component;
	figure.path = path;
	figure.cell = (struct cell){ &queue_table, NULL, row, path_name(figure.path) };
	return figure;
}

static void emit_cha_path(const struct scene *scene, const struct site *site, enum path path)
{
	const struct analysis *analysis = scene->analysis;
	struct figure figure = queue_figure(scene, site->component, site->name, path);
	struct value all = value_measured(0);

	for (enum place place = PLACE_LLC; place <= PLACE_CXL; place++) {
		struct backlog b;

		if (!cha_has_place(analysis->run, path, place))
			continue;
		b = backlog_at(scene, site->counts, site->boxes.socket, path, place);
		figure.place = place;
		model_emit(analysis, &figure, METRIC_QUEUE, "requests", b.queue);
		model_emit(analysis, &figure, METRIC_QUEUE_EXCESS, "requests", b.excess);
		all = value_add(all, b.queue);
	}
	if (path == PATH_DWR)
		all = value_divide(tor_time(site->counts, path, PLACE_ANY_MISS),
				   value_measured(span_seconds(&site->counts->span) * 1e9));
	figure.place = PLACE_NONE;
	model_show(analysis, &figure, METRIC_QUEUE, "requests", value_of_any_place(all));
}

static void emit_cha(const struct site *site, void *context)
{
	const struct scene *scene = context;

	for (enum path path = PATH_DRD; path <= PATH_DWR; path++)
		if (path_chosen(scene->analysis, path))
			emit_cha_path(scene, site, path);
}

static void emit_controller(const struct site *site, void *context)
{
	const struct scene *scene = context;
	struct value ticks = value_times(box_ghz(site->counts, Q_MC_CLOCK),
					 span_seconds(&site->counts->span) * 1e9);

	for (enum path path = PATH_LD; path <= PATH_ST; path++) {
		struct figure figure = queue_figure(scene, site->component, site->name, path);

		if (path_chosen(scene->analysis, path))
			model_show(scene->analysis, &figure, METRIC_QUEUE, "requests",
				   value_divide(counts_quantity(site->counts, Q_MC_OCCUPANCY(path)),
						ticks));
	}
}

/* A request stays in the TOR all the while, but only its time beyond the CHA is the device's. */
static void emit_device(const struct scene *scene)
{
	struct value in_cha = scene_cha_time(scene, &scene->chas);

	for (enum path path = PATH_DRD; path <= PATH_HWPF; path++) {
		struct backlog b = backlog_of(scene, ANY, path, PLACE_CXL);
		struct figure figure = queue_figure(
			scene, box_component(COMPONENT_DEVICE, &RANGE_ALL), DEVICE_NAME, path);
		struct value queue = value_excess(b.queue, value_multiply(b.rate, in_cha));

		if (!path_chosen(scene->analysis, path))
			continue;
		figure.place = PLACE_CXL;
		model_show(scene->analysis, &figure, METRIC_QUEUE, "requests",
			   value_modelled(queue, LITTLE));
		figure.cell.row = "  of them, above idle";
		model_show(scene->analysis, &figure, METRIC_QUEUE_EXCESS, "requests", b.excess);
	}
}

/* A sum would dilute the one port that matters among the idle ones: take the busiest. */
static void emit_port(const struct site *site, void *context)
{
	const struct scene *scene = context;
	const struct topology *topology = &scene->analysis->run->topology;
	struct figure figure = model_figure(scene->analysis, MODEL_ANALY, &site->counts->span);
	bool link = site->unit == UNIT_CXLCM;
	enum quantity cycles = link ? Q_LINK_FULL_CYCLES : Q_PORT_BUSY_CYCLES;
	enum quantity clock = link ? Q_LINK_CLOCK : Q_PORT_CLOCK;
	struct value most = value_share(counts_quantity(site->counts, cycles),
					counts_quantity(site->counts, clock));
	struct counts port FREED_BY(counts_free) = counts_new(scene->analysis->run);

	for (const struct box *box = topology->boxes; box < topology->boxes + topology->nr_boxes;
	     box++) {
		struct value share;

		if (box->unit != site->unit || !range_has(&site->boxes, box->socket, box->id))
			continue;
		audit_boxes(scene->analysis, &port, scene->snapshot, box->unit,
			    &(struct range){ box->socket, box->id, box->id });
		share = value_share(counts_quantity(&port, cycles), counts_quantity(&port, clock));
		if (!value_known(most) ? value_known(share) :
					 value_above(share, value_number(most)))
			most = share;
	}
	figure.component = site->component;
	figure.cell = (struct cell){ &port_table, NULL, site->name, link ? "full" : "not empty" };
	if (value_is_zero(most) && site->boxes.first == ANY)
		figure.cell.table = NULL;
	model_show(scene->analysis, &figure, link ? METRIC_FULL : METRIC_BUSY, "fraction", most);
}

static void *analy_begin(const struct analysis *analysis)
{
	struct watch *watch = xcalloc(1, sizeof(*watch));

	watch_init(watch, analysis);
	return watch;
}

static void analy_watch(void *watch, const struct snapshot *snapshot)
{
	watch_add(watch, snapshot);
}

static void analy_end(void *watch)
{
	watch_free(watch);
	free(watch);
}

static void analy_conclude(void *state, const struct analysis *unaudited,
			   const struct snapshot *snapshot)
{
	struct watch *watch = state;
	struct audit audit FREED_BY(audit_end);
	const struct analysis *analysis = audit_begin(&audit, unaudited, snapshot);
	struct scene scene FREED_BY(scene_free);

	scene_init(&scene, analysis, snapshot);
	watch_settle(watch);
	episodes_emit(analysis, watch->episodes, watch->nr_episodes, &snapshot->span);
	analy_cores(&scene);
	scene_visit_chas(&scene, emit_cha, &scene);
	sites_visit(analysis, snapshot, UNIT_IMC, emit_controller, &scene);
	if (stages_chosen(analysis, BIT(STAGE_CHA) | BIT(STAGE_PCIE) | BIT(STAGE_CXL)))
		emit_device(&scene);
	if (path_chosen(analysis, PATH_LD) || path_chosen(analysis, PATH_ST)) {
		sites_visit(analysis, snapshot, UNIT_M2PCIE, emit_port, &scene);
		sites_visit(analysis, snapshot, UNIT_CXLCM, emit_port, &scene);
	}
	analy_verdict(unaudited, &scene, watch);
	watch_restart(watch);
}

static void analy_analyse(const struct analysis *analysis, const struct snapshot *snapshot)
{
	void *watch = analy_begin(analysis);

	analy_watch(watch, snapshot);
	analy_conclude(watch, analysis, snapshot);
	analy_end(watch);
}

static const struct watcher watcher = { analy_begin, analy_watch, analy_conclude, analy_end };

const struct model model_analy = {
	.id = MODEL_ANALY,
	.alias = "analyse",
	.needs_whole_paths = true,
	.reads_samples = true,
	.analyse = analy_analyse,
	.watcher = &watcher,
};
