// SPDX-License-Identifier: GPL-2.0
/* The path map beyond the cores: the CHAs, the memory controllers and the CXL port. */
#include "base/memory.h"
#include "model/audit.h"
#include "model/build/build.h"
#include "model/device_lines.h"
#include "model/tier.h"

static const char *const cha_columns[] = {
	"all", "LLC", "DRAM", "remote-DRAM", "CXL", "ItoM", NULL
};
static const char *const memory_columns[] = { "LD",	      "ST",	 "LD bandwidth",
					      "ST bandwidth", "ingress", NULL };
static const struct table cha_table = { "Requests at the CHAs, from all programs", cha_columns };
static const struct table memory_table = { "Lines to and from memory, from all programs",
					   memory_columns };

static struct figure site_figure(const struct builder *builder, struct component_id component)
{
	struct figure figure =
		model_figure(builder->analysis, MODEL_BUILD, &builder->snapshot->span);

	figure.component = component;
	figure.node = component.of_node ? component.range.first : ANY;
	return figure;
}

/* A burst that only a place's turns saw arrived all the same. */
static struct value arrivals(const struct counts *chas, enum path path)
{
	struct value all = cha_requests(chas, path);

	for (enum place place = PLACE_LLC; place < PLACES; place++) {
		struct value served = cha_served(chas, path, place);

		if (served.coverage < 1 && value_known(all) &&
		    value_above(served, value_number(all)))
			all = value_of_any_place(value_add(all, value_excess(served, all)));
	}
	return all;
}

static void build_cha(const struct site *site, void *context)
{
	const struct builder *builder = context;
	struct figure figure = site_figure(builder, site->component);

	for (enum path path = PATH_DRD; path <= PATH_DWR; path++) {
		struct value all = arrivals(site->counts, path);

		if (!path_chosen(builder->analysis, path))
			continue;
		figure.path = path;
		figure.place = PLACE_NONE;
		figure.cell =
			(struct cell){ &cha_table, site->name, path_name(figure.path), "all" };
		model_show(builder->analysis, &figure, METRIC_ARRIVALS, "requests", all);
		if (path != PATH_DWR)
			model_emit(builder->analysis, &figure, METRIC_MISSES, "requests",
				   counts_quantity(site->counts, Q_CHA_MISSES(path)));

		if (path == PATH_RFO &&
		    quantity_reach(builder->analysis->run, Q_CHA_FULL_LINE_STORES) == REACH_COUNTED)
			model_show_in(builder->analysis, &figure, "ItoM", METRIC_FULL_LINE_STORES,
				      "requests",
				      counts_quantity(site->counts, Q_CHA_FULL_LINE_STORES));

		for (enum place place = PLACE_LLC; place < PLACES; place++) {
			struct value served = cha_served(site->counts, path, place);

			if (!cha_has_place(builder->analysis->run, path, place))
				continue;
			figure.place = place;
			figure.cell.column = place_name(place);
			build_emit_traffic(builder, &figure, served);
			if (value_above(all, 0))
				model_emit(builder->analysis, &figure, METRIC_SHARE, "fraction",
					   value_share(served, all));
		}
	}
}

static void emit_lines(const struct builder *builder, struct component_id component,
		       enum place place, bool in_table, struct value loads, struct value stores)
{
	struct figure figure = site_figure(builder, component);
	char name[COMPONENT_NAME_MAX];

	figure.place = place;
	figure.cell = (struct cell){ in_table ? &memory_table : NULL,
				     .row = component_name(&component, name) };
	for (enum path path = PATH_LD; path <= PATH_ST; path++) {
		struct value lines = path == PATH_LD ? loads : stores;

		if (!path_chosen(builder->analysis, path))
			continue;
		figure.path = path;
		model_show_in(builder->analysis, &figure, path_name(path), METRIC_REQUESTS,
			      "requests", lines);
		figure.cell.column = path == PATH_LD ? "LD bandwidth" : "ST bandwidth";
		model_show(builder->analysis, &figure, METRIC_BANDWIDTH, "bytes/s",
			   model_bandwidth(&figure, lines));
	}
}

static void build_controllers(const struct site *site, void *context)
{
	emit_lines(context, site->component, PLACE_DRAM, true,
		   box_lines(site->counts, UNIT_IMC, PATH_LD),
		   box_lines(site->counts, UNIT_IMC, PATH_ST));
}

static void build_port(const struct site *site, void *context)
{
	const struct builder *builder = context;
	struct figure figure = site_figure(builder, site->component);
	struct value loads = box_lines(site->counts, UNIT_M2PCIE, PATH_LD);
	struct value stores = box_lines(site->counts, UNIT_M2PCIE, PATH_ST);

	emit_lines(builder, site->component, PLACE_NONE, site->boxes.first != ANY, loads, stores);
	if (!path_chosen(builder->analysis, PATH_LD) && !path_chosen(builder->analysis, PATH_ST))
		return;
	figure.cell = (struct cell){ &memory_table, NULL, site->name, "ingress" };
	model_show(builder->analysis, &figure, METRIC_INGRESS, "requests",
		   counts_quantity(site->counts, Q_PORT_INSERTS));
}

/* The sum over the chosen links, and then each device that is wholly behind them. */
static void build_devices(const struct builder *builder, const struct range *links)
{
	const struct topology *topology = &builder->analysis->run->topology;
	struct port_survey survey = { builder->analysis, builder->snapshot, &builder->all_chas };

	emit_lines(builder, box_component(COMPONENT_CXL, links), PLACE_CXL, true,
		   tier_lines(&survey, links, PATH_LD), tier_lines(&survey, links, PATH_ST));
	if (links->first != ANY || tier_is_stand_in(builder->analysis->run))
		return;
	for (const struct slow_device *device = topology->devices;
	     device < topology->devices + topology->nr_devices; device++)
		if (device->node != ANY &&
		    (links->socket == ANY || links->socket == only_socket(device->sockets)))
			emit_lines(builder, device_component(COMPONENT_CXL, device->node),
				   PLACE_CXL, topology->nr_devices > 1,
				   device_lines(&survey, device, PATH_LD),
				   device_lines(&survey, device, PATH_ST));
}

void build_uncore(struct builder *builder)
{
	const struct analysis *analysis = builder->analysis;
	const struct selection *selection = analysis->selection;

	sites_visit(analysis, builder->snapshot, UNIT_CHA, build_cha, builder);
	sites_visit(analysis, builder->snapshot, UNIT_IMC, build_controllers, builder);
	sites_visit(analysis, builder->snapshot, UNIT_M2PCIE, build_port, builder);
	for (size_t c = 0; c < selection->nr_components; c++)
		if (selection->components[c].stages & BIT(STAGE_CXL))
			build_devices(builder, &selection->components[c].range);
}
