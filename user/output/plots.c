// SPDX-License-Identifier: GPL-2.0
#include "output/plots.h"

#include <glib.h>

#include "base/text.h"
#include "output/human.h"

enum {
	BOXES = BIT(SCOPE_NONE),
	TOTALS = BIT(SCOPE_APPLICATION) | BIT(SCOPE_MACHINE),
	PROCESSES = BIT(SCOPE_PROCESS) | BIT(SCOPE_NEIGHBOUR),
	DEMAND_READS = BIT(PATH_DRD),
	READS = BIT(PATH_DRD) | BIT(PATH_RFO) | BIT(PATH_HWPF),
	LOADS_AND_STORES = BIT(PATH_LD) | BIT(PATH_ST),
	IO_PATHS = BIT(PATH_IO_READ) | BIT(PATH_IO_WRITE) | BIT(PATH_IO_PARTIAL),
	TIERS = BIT(PLACE_DRAM) | BIT(PLACE_SNC_DRAM) | BIT(PLACE_REMOTE_DRAM) | BIT(PLACE_CXL),
	ALL = INT_MAX,
};

/*
 * In a chart's or curve's name, %w is whose figure it is, %c its component, %s the set of boxes
 * that this is one of, %k their kind, %p the path, %l the place, %e the series and %m the metric.
 */
struct plot {
	enum model_id model;
	enum metric metric, second_metric; /* that it takes; the second may be 0 */
	unsigned int paths, places; /* a bit for each that it takes */
	const char *chart, *curve;
	unsigned int scopes, flags;
};

static const struct plot plots[] = {
	{ MODEL_BUILD, METRIC_BANDWIDTH, 0, READS, TIERS, "Reads from memory by %w, by tier", "%l",
	  TOTALS, PLOT_SUMMED | PLOT_STACKED },
	{ MODEL_BUILD, METRIC_BANDWIDTH, 0, READS, BIT(PLACE_DRAM) | BIT(PLACE_CXL),
	  "Reads from %l, by process", "%w", PROCESSES, PLOT_SUMMED | PLOT_CROWDED },
	{ MODEL_BUILD, METRIC_BANDWIDTH, 0, LOADS_AND_STORES, TIERS,
	  "Loads and stores at the memory, from all programs", "%c %p", BOXES, 0 },
	{ MODEL_ESTI, METRIC_LATENCY, 0, DEMAND_READS, TIERS,
	  "Latency of a demand read at %c, by tier", "%l", BOXES, 0 },
	{ MODEL_ESTI, METRIC_CXL_STALL_SHARE, 0, ALL, ALL, "Share of cycles stalled by CXL", "%w",
	  TOTALS | PROCESSES, PLOT_TABLED | PLOT_CROWDED },
	{ MODEL_ANALY, METRIC_QUEUE, 0, DEMAND_READS | LOADS_AND_STORES, ALL,
	  "Queue lengths beyond the cores", "%c %p %l", BOXES, PLOT_CROWDED },
	{ MODEL_ANALY, METRIC_QUEUE, 0, DEMAND_READS, ALL,
	  "Queue lengths of demand reads in the core, for %w", "%c", TOTALS, 0 },
	{ MODEL_ANALY, METRIC_QUEUE_SHARE, 0, ALL, ALL, "Share of the queue at %c, by process",
	  "%w", PROCESSES, PLOT_CROWDED },
	{ MODEL_LATENCY, METRIC_P50, 0, ALL, TIERS, "Median latency of the loads of %w, by tier",
	  "%l", TOTALS, 0 },
	{ MODEL_LATENCY, METRIC_P99, 0, ALL, TIERS, "99th percentile of the loads of %w, by tier",
	  "%l", TOTALS, 0 },
	{ MODEL_C2C, METRIC_LOCAL_HITMS, METRIC_REMOTE_HITMS, ALL, ALL, "Sampled HITMs of %w", "%m",
	  TOTALS, PLOT_RATE },
	{ MODEL_TIERING, METRIC_RESIDENT, 0, ALL, ALL, "Memory of %w, by tier", "%l", TOTALS,
	  PLOT_SUMMED | PLOT_STACKED | PLOT_HELD },
	{ MODEL_TIERING, METRIC_PROMOTED, METRIC_DEMOTED, ALL, ALL,
	  "Pages moved between tiers, on the whole machine", "%m", BOXES, PLOT_RATE },
	{ MODEL_TIERING, METRIC_MIGRATED, 0, ALL, ALL,
	  "Pages moved between nodes, on the whole machine", "%m", BOXES, PLOT_RATE },
	{ MODEL_MATER, METRIC_WINDOW_MEAN, 0, ALL, ALL, "Mean rates in each window, for %w", "%e",
	  TOTALS, PLOT_WINDOWS },
	{ MODEL_MATER, METRIC_MOVING_AVERAGE, METRIC_TREND, ALL, ALL, "%e, for %w", "%m", TOTALS,
	  0 },
	{ MODEL_DDIO, METRIC_BANDWIDTH, 0, IO_PATHS, ALL, "Devices' reads and writes at %c", "%p",
	  BOXES, PLOT_TABLED | PLOT_STACKED },
	{ MODEL_DDIO, METRIC_MISS_RATIO, 0, IO_PATHS, ALL,
	  "Share of devices' requests that miss the LLC at %c", "%p", BOXES, PLOT_TABLED },
	{ MODEL_DDIO, METRIC_IMBALANCE, 0, ALL, ALL, "The busiest slice's requests over the mean",
	  "%c", BOXES, 0 },
	{ MODEL_DIR, METRIC_LOOKUP_RATE, 0, ALL, ALL, "Directory lookups", "%c", BOXES, 0 },
	{ MODEL_DIR, METRIC_HIT_RATIO, 0, ALL, ALL, "Share of directory lookups that hit", "%c",
	  BOXES, 0 },
	{ MODEL_DIR, METRIC_UPDATE_BANDWIDTH, 0, ALL, ALL, "Bandwidth of directory updates", "%c",
	  BOXES, 0 },
	{ MODEL_BOUND, METRIC_OFF_CORE_SHARE, 0, ALL, ALL, "Share of cycles stalled beyond the L2",
	  "%w", TOTALS | PROCESSES, PLOT_TABLED },
	{ MODEL_BOUND, METRIC_IPC, 0, ALL, ALL, "Instructions for each cycle", "%w",
	  TOTALS | PROCESSES, PLOT_TABLED },
	{ MODEL_BOUND, METRIC_STALL_SHARE, 0, ALL, ALL, "Stalls of %w, by what was awaited", "%l",
	  TOTALS, PLOT_STACKED },
	{ MODEL_COUNTER, METRIC_EVENT, 0, ALL, ALL, "%k: %m", "%s", BOXES | TOTALS,
	  PLOT_SUMMED | PLOT_RATE },
};

size_t plots_count(void)
{
	return ARRAY_SIZE(plots);
}

/* A part of a figure that is there for the whole slow tier too, under the same component. */
static bool is_one_devices_part(const struct figure *figure)
{
	return figure->node != ANY && figure->component.kind != COMPONENT_NODE &&
	       !figure->component.of_node;
}

static bool takes(const struct plot *plot, const struct figure *figure)
{
	if ((plot->flags & PLOT_TABLED && !figure->cell.table) ||
	    (plot->flags & PLOT_WINDOWS && !figure->cell.column) ||
	    (plot->flags & PLOT_SUMMED && is_one_devices_part(figure)) ||
	    (figure->node != ANY && figure->scope == SCOPE_NONE && !figure->cell.table))
		return false;
	return plot->scopes & BIT(figure->scope) &&
	       (figure->metric == plot->metric ||
		(plot->second_metric && figure->metric == plot->second_metric)) &&
	       plot->paths & BIT(figure->path) && plot->places & BIT(figure->place);
}

static char *part_of_name(char letter, const struct figure *figure)
{
	struct component_id component = figure->component;
	char name[COMPONENT_NAME_MAX];

	switch (letter) {
	case 'w':
		return subject_name(figure);
	case 'c':
		return g_strdup(component_name(&component, name));
	case 's':
		if (component.range.first == component.range.last)
			component.range.first = component.range.last = ANY;
		return g_strdup(component_name(&component, name));
	case 'k':
		return g_strdup(component_kind_name(component.kind));
	case 'p':
		return g_strdup(path_name(figure->path));
	case 'l':
		if (is_one_devices_part(figure))
			return g_strdup_printf("%s node%d", place_name(figure->place),
					       figure->node);
		return g_strdup(place_name(figure->place));
	case 'e':
		return g_strdup(figure->series);
	default:
		return g_strdup(figure_metric_name(figure));
	}
}

static char *fill_in(const char *pattern, const struct figure *figure)
{
	g_autoptr(GString) name = g_string_new(NULL);

	for (const char *at = pattern; *at; at++) {
		g_autofree char *part = NULL;

		if (*at != '%') {
			g_string_append_c(name, *at);
			continue;
		}
		part = part_of_name(*++at, figure);
		g_string_append(name, part ? part : "");
	}
	return g_strstrip(text_printable(name->str));
}

/* The place whose colour a curve gets: the place, or cache of all cores, that it is named after. */
static enum place place_of_curve(const struct plot *plot, const struct figure *figure)
{
	const struct component_id *component = &figure->component;

	_Static_assert(COMPONENT_L2 - COMPONENT_SB == PLACE_L2, "they are in the same order");
	if (!strcmp(plot->curve, "%c") && component->range.first == ANY &&
	    component->kind >= COMPONENT_SB && component->kind <= COMPONENT_L2)
		return PLACE_SB + (component->kind - COMPONENT_SB);
	return strcmp(plot->curve, "%l") != 0 || is_one_devices_part(figure) ? PLACE_NONE :
									       figure->place;
}

static void plot_by_cell(const struct figure *figure, plotting_visitor *visit, void *context)
{
	const char *parts[] = { figure->cell.heading, figure->cell.row, figure->cell.column };
	g_autofree char *chart = text_printable(figure->cell.table->title);
	g_autoptr(GString) name = g_string_new(NULL);
	g_autofree char *curve = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (parts[i] && *parts[i])
			g_string_append_printf(name, "%s%s", name->len ? ", " : "", parts[i]);
	curve = text_printable(name->str);
	visit(figure, &(struct plotting){ chart, curve, 0, PLACE_NONE, plots_count() }, context);
}

void plots_visit(const struct figure *figure, plotting_visitor *visit, void *context)
{
	bool has_plots = false;

	for (const struct plot *plot = plots; plot < plots + ARRAY_SIZE(plots); plot++) {
		g_autofree char *chart = NULL, *curve = NULL;

		if (plot->model != figure->model)
			continue;
		has_plots = true;
		if (!takes(plot, figure))
			continue;
		chart = fill_in(plot->chart, figure);
		curve = fill_in(plot->curve, figure);
		visit(figure,
		      &(struct plotting){
			      chart, curve,
			      plot->flags | (strcmp(plot->curve, "%w") != 0 ? 0 : PLOT_BY_SUBJECT),
			      place_of_curve(plot, figure), plot - plots },
		      context);
	}
	if (!has_plots && figure->cell.table)
		plot_by_cell(figure, visit, context);
}
