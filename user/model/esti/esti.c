// SPDX-License-Identifier: GPL-2.0
/* PFEstimator: what the slow tier costs, in the time of requests and in the stalls of cores. */
#include "model/esti/esti.h"

#include "base/memory.h"
#include "model/audit.h"

#define BY_REQUESTS "back-propagation"

static const char *const path_columns[] = { "DRd", "RFO", "HWPF", NULL };
static const struct table waiting_table = {
	"Time that all CXL requests waited, from the DIMM back; each row includes its part of those above",
	path_columns
};

struct chain {
	const struct scene *scene;
	enum path path;
	struct hop device, chas;
	/* The same for all subjects, or a process could wait for longer than its total. */
	struct value mesh_ns;
};

static struct value in_seconds(struct value ns)
{
	return value_modelled(value_times(ns, 1e-9), BY_REQUESTS);
}

static void emit_hop(const struct chain *chain, struct figure figure, const char *row,
		     const struct hop *hop)
{
	const struct analysis *analysis = chain->scene->analysis;
	struct value total = in_seconds(hop_total(hop));

	figure.path = chain->path;
	figure.place = PLACE_CXL;
	model_emit(analysis, &figure, METRIC_WAITING_OWN, "s", in_seconds(hop->own));
	/* The other tables say what is missing. */
	if (row && value_above(total, 0))
		figure.cell = (struct cell){ &waiting_table, NULL, row, path_name(figure.path) };
	model_show(analysis, &figure, METRIC_WAITING, "s", total);
}

static struct figure box_figure(const struct scene *scene, struct component_id component)
{
	struct figure figure = model_figure(scene->analysis, MODEL_ESTI, &scene->snapshot->span);

	figure.component = component;
	return figure;
}

static struct value time_in_cha(const struct chain *chain, const struct counts *cha)
{
	struct value all = tor_time(cha, chain->path, PLACE_CXL);
	struct value own = value_multiply(tor_requests(cha, chain->path, PLACE_CXL),
					  scene_cha_time(chain->scene, cha));

	return value_unless_zero(all, value_min(all, own));
}

/* The DIMM's only feeder is its port. Without the port's counts they are one stage. */
static void start_chain(struct chain *chain)
{
	const struct scene *scene = chain->scene;
	struct value in_cha = time_in_cha(chain, &scene->chas);
	struct value beyond = value_excess(tor_time(&scene->chas, chain->path, PLACE_CXL), in_cha);
	struct value in_port =
		value_min(beyond, value_multiply(tor_requests(&scene->chas, chain->path, PLACE_CXL),
						 scene->port_ns));
	struct hop dimm = hop_new(value_named(value_excess(beyond, in_port), "W_dimm"));

	chain->device = value_known(dimm.own) ? hop_after(&dimm, in_port) : hop_new(beyond);
	chain->chas = hop_after(&chain->device, in_cha);
	chain->mesh_ns = scene_transit(scene, &scene->chas, &scene->cores, chain->path).mesh;
	if (!stages_chosen(scene->analysis, BIT(STAGE_PCIE) | BIT(STAGE_CXL)))
		return;
	emit_hop(chain, box_figure(scene, box_component(COMPONENT_DIMM, &RANGE_ALL)), "DIMM",
		 &dimm);
	emit_hop(chain, box_figure(scene, box_component(COMPONENT_DEVICE, &RANGE_ALL)), DEVICE_NAME,
		 &chain->device);
}

static void hand_to_site(const struct site *site, void *context)
{
	const struct chain *chain = context;
	struct hop feeders[] = { hop_new(time_in_cha(chain, site->counts)),
				 hop_new(value_measured(0)) };
	struct value loads[2] = { tor_requests(site->counts, chain->path, PLACE_CXL) };

	loads[1] =
		value_excess(tor_requests(&chain->scene->chas, chain->path, PLACE_CXL), loads[0]);
	hop_hand_on(&chain->device, feeders, loads, ARRAY_SIZE(feeders));
	emit_hop(chain, box_figure(chain->scene, site->component), site->name, &feeders[0]);
}

static void hand_to_subject(const struct subject *subject, void *context)
{
	const struct chain *chain = context;
	const struct scene *scene = chain->scene;
	struct hop feeders[] = { hop_new(value_measured(0)), hop_new(value_measured(0)) };
	struct value loads[2], mesh;
	struct figure figure;

	if (!(subject->stages & BIT(STAGE_LLC)))
		return;
	scene_loads(scene, subject->counts, chain->path, PLACE_CXL, loads);
	mesh = scene_transit(scene, scene_home(scene, subject), subject->counts, chain->path).mesh;
	mesh = value_or(chain->mesh_ns, mesh);
	feeders[0].own = value_unless_zero(loads[0], value_multiply(loads[0], mesh));
	hop_hand_on(&chain->chas, feeders, loads, ARRAY_SIZE(feeders));

	figure = box_figure(scene, core_component(COMPONENT_CORE_LLC, &subject->cpus));
	subject_claim(subject, &figure);
	/* Core counts may close less often than the CHAs'. */
	if (subject->counts->span.covered_ns != scene->chas.span.covered_ns)
		feeders[0].inherited =
			value_times(feeders[0].inherited, span_seconds(&subject->counts->span) /
								  span_seconds(&scene->chas.span));
	emit_hop(chain, figure, subject->minor ? NULL : subject->label, &feeders[0]);
}

/* The time that all requests to the slow tier wait, handed back from the DIMM to the processes. */
static void emit_waiting(const struct scene *scene)
{
	const struct analysis *analysis = scene->analysis;

	for (enum path path = PATH_DRD; path <= PATH_HWPF; path++) {
		struct chain chain = { .scene = scene, .path = path };

		if (!path_chosen(analysis, path) || !scene->nr_sockets)
			continue;
		start_chain(&chain);
		scene_visit_chas(scene, hand_to_site, &chain);
		subjects_visit(analysis, scene->snapshot, hand_to_subject, &chain);
	}
}

static void esti_analyse(const struct analysis *unaudited, const struct snapshot *snapshot)
{
	struct audit audit FREED_BY(audit_end);
	const struct analysis *analysis = audit_begin(&audit, unaudited, snapshot);
	struct scene scene FREED_BY(scene_free);

	scene_init(&scene, analysis, snapshot);
	esti_stalls(&scene);
	esti_latencies(&scene);
	emit_waiting(&scene);
}

const struct model model_esti = {
	.id = MODEL_ESTI, .alias = "estimate", .needs_whole_paths = true, .analyse = esti_analyse
};
