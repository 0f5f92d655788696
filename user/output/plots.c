// SPDX-License-Identifier: GPL-2.0
#include "output/plots.h"

#include <glib.h>

#include "base/text.h"
#include "output/names.h"

enum {
	BOXES = BIT(SCOPE_NONE),
	TOTALS = BIT(SCOPE_APPLICATION) | BIT(SCOPE_MACHINE),
	PROCESSES = BIT(SCOPE_PROCESS) | BIT(SCOPE_NEIGHBOUR),
};

#define READS "DRd RFO HWPF"
#define IO_PATHS "IO-read IO-write IO-partial"
#define TIERS "DRAM SNC-DRAM remote-DRAM CXL"

/*
 * In a chart's or line's name, %w is whose figure it is, %c its component, %s the set of boxes
 * that this is one of, %k their kind, %p the path, %l the place, %e the series and %m the metric.
 */
struct plot {
	const char *model;
	const char *metrics, *paths, *places; /* words that it takes; NULL takes all */
	const char *chart, *line;
	unsigned int scopes, flags;
};

static const struct plot plots[] = {
	{ "build", "bandwidth", READS, TIERS, "Reads from memory by %w, by tier", "%l", TOTALS,
	  PLOT_SUMMED | PLOT_STACKED },
	{ "build", "bandwidth", READS, "DRAM CXL", "Reads from %l, by process", "%w", PROCESSES,
	  PLOT_SUMMED | PLOT_CROWDED },
	{ "build", "bandwidth", "LD ST", TIERS, "Loads and stores at the memory, from all programs",
	  "%c %p", BOXES, 0 },
	{ "esti", "latency", "DRd", TIERS, "Latency of a demand read at %c, by tier", "%l", BOXES,
	  0 },
	{ "esti", "core_latency", NULL, NULL, "Latency of a read that leaves the core, by process",
	  "%w", PROCESSES, PLOT_TABLED | PLOT_CROWDED },
	{ "esti", "cxl_stall_share", NULL, NULL, "Share of cycles stalled by CXL", "%w",
	  TOTALS | PROCESSES, PLOT_TABLED | PLOT_CROWDED },
	{ "analy", "queue", "DRd LD ST", NULL, "Queue lengths beyond the cores", "%c %p %l", BOXES,
	  PLOT_CROWDED },
	{ "analy", "queue", "DRd", NULL, "Queue lengths of demand reads in the core, for %w", "%c",
	  TOTALS, 0 },
	{ "analy", "queue_share", NULL, NULL, "Share of the queue at %c, by process", "%w",
	  PROCESSES, PLOT_CROWDED },
	{ "latency", "p50", NULL, TIERS, "Median latency of the loads of %w, by tier", "%l", TOTALS,
	  0 },
	{ "latency", "p99", NULL, TIERS, "99th percentile of the loads of %w, by tier", "%l",
	  TOTALS, 0 },
	{ "c2c", "local_hitms remote_hitms", NULL, NULL, "Sampled HITMs of %w", "%m", TOTALS,
	  PLOT_RATE },
	{ "tiering", "resident", NULL, NULL, "Memory of %w, by tier", "%l", TOTALS,
	  PLOT_SUMMED | PLOT_STACKED | PLOT_HELD },
	{ "tiering", "promoted demoted", NULL, NULL,
	  "Pages moved between tiers, on the whole machine", "%m", BOXES, PLOT_RATE },
	{ "mater", "window_mean", NULL, NULL, "Mean rates in each window, for %w", "%e", TOTALS,
	  PLOT_WINDOWS },
	{ "mater", "moving_average trend", NULL, NULL, "%e, for %w", "%m", TOTALS, 0 },
	{ "ddio", "bandwidth", IO_PATHS, NULL, "Devices' reads and writes at %c", "%p", BOXES,
	  PLOT_TABLED | PLOT_STACKED },
	{ "ddio", "miss_ratio", IO_PATHS, NULL,
	  "Share of devices' requests that miss the LLC at %c", "%p", BOXES, PLOT_TABLED },
	{ "ddio", "imbalance", NULL, NULL, "The busiest slice's requests over the mean", "%c",
	  BOXES, 0 },
	{ "dir", "lookup_rate", NULL, NULL, "Directory lookups", "%c", BOXES, 0 },
	{ "dir", "hit_ratio", NULL, NULL, "Share of directory lookups that hit", "%c", BOXES, 0 },
	{ "dir", "update_bandwidth", NULL, NULL, "Bandwidth of directory updates", "%c", BOXES, 0 },
	{ "bound", "off_core_share", NULL, NULL, "Share of cycles stalled beyond the L2", "%w",
	  TOTALS | PROCESSES, PLOT_TABLED },
	{ "bound", "ipc", NULL, NULL, "Instructions for each cycle", "%w", TOTALS | PROCESSES,
	  PLOT_TABLED },
	{ "bound", "stall_share", NULL, NULL, "Stalls of %w, by what was awaited", "%l", TOTALS,
	  PLOT_STACKED },
	{ "counter", NULL, NULL, NULL, "%k: %m", "%s", BOXES | TOTALS, PLOT_SUMMED | PLOT_RATE },
};

static bool among(const char *word, const char *words)
{
	if (!words)
		return true;
	while (word && *words) {
		size_t length = strcspn(words, " ");

		if (!strncmp(word, words, length) && !word[length])
			return true;
		words += length + (words[length] == ' ');
	}
	return false;
}

static bool takes(const struct plot *plot, const struct figure *figure)
{
	if ((plot->flags & PLOT_TABLED && !figure->cell.table) ||
	    (plot->flags & PLOT_WINDOWS && !figure->cell.column))
		return false;
	return plot->scopes & BIT(figure->scope) && among(figure->metric, plot->metrics) &&
	       among(figure->path, plot->paths) && among(figure->place, plot->places);
}

static char *part_of_name(char letter, const struct figure *figure)
{
	const char *component = figure->component ? figure->component : "";

	switch (letter) {
	case 'w':
		return subject_name(figure);
	case 'c':
		return g_strdup(component);
	case 's':
		return g_strndup(component, component_set_length(component));
	case 'k':
		return g_strdup(component_kind(component));
	case 'p':
		return g_strdup(figure->path);
	case 'l':
		return g_strdup(figure->place);
	case 'e':
		return g_strdup(figure->series);
	default:
		return g_strdup(figure->metric);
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

static void place_by_cell(const struct figure *figure, placing_visitor *visit, void *context)
{
	const char *parts[] = { figure->cell.heading, figure->cell.row, figure->cell.column };
	g_autofree char *chart = text_printable(figure->cell.table->title);
	g_autoptr(GString) name = g_string_new(NULL);
	g_autofree char *line = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		if (parts[i] && *parts[i])
			g_string_append_printf(name, "%s%s", name->len ? ", " : "", parts[i]);
	line = text_printable(name->str);
	visit(figure, &(struct placing){ .chart = chart, .line = line }, context);
}

void plots_place(const struct figure *figure, placing_visitor *visit, void *context)
{
	bool has_plots = false;

	for (const struct plot *plot = plots; plot < plots + ARRAY_SIZE(plots); plot++) {
		g_autofree char *chart = NULL, *line = NULL;

		if (strcmp(plot->model, figure->model) != 0)
			continue;
		has_plots = true;
		if (!takes(plot, figure))
			continue;
		chart = fill_in(plot->chart, figure);
		line = fill_in(plot->line, figure);
		visit(figure, &(struct placing){ chart, line, plot->flags }, context);
	}
	if (!has_plots && figure->cell.table)
		place_by_cell(figure, visit, context);
}
