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
#define TIERS "DRAM SNC-DRAM remote-DRAM CXL"

/*
 * In a chart's or line's name, %w is whose figure it is, %c its component, %s the set of boxes
 * that this is one of, %k their kind, %p the path, %l the place and %m the metric.
 */
struct plot {
	const char *model;
	const char *metrics, *paths, *places; /* words that it takes; NULL takes all */
	unsigned int scopes;
	const char *chart, *line;
	unsigned int flags;
};

static const struct plot plots[] = {
	{ "build", "bandwidth", READS, TIERS, TOTALS, "Reads from memory by %w, by tier", "%l",
	  PLOT_SUMMED | PLOT_STACKED },
	{ "build", "bandwidth", READS, "DRAM CXL", PROCESSES, "Reads from %l, by process", "%w",
	  PLOT_SUMMED },
	{ "build", "bandwidth", "LD ST", TIERS, BOXES,
	  "Loads and stores at the memory, from all programs", "%c %p", 0 },
	{ "esti", "latency", "DRd", TIERS, BOXES, "Latency of a demand read at %c, by tier", "%l",
	  0 },
	{ "esti", "core_latency", NULL, NULL, PROCESSES,
	  "Latency of a read that leaves the core, by process", "%w", 0 },
	{ "esti", "cxl_stall_share", NULL, NULL, TOTALS | PROCESSES,
	  "Share of cycles stalled by CXL", "%w", 0 },
	{ "analy", "queue", "DRd LD ST", NULL, BOXES, "Queue lengths beyond the cores", "%c %p %l",
	  0 },
	{ "analy", "queue", "DRd", NULL, TOTALS,
	  "Queue lengths of demand reads in the core, for %w", "%c", 0 },
	{ "analy", "queue_share", NULL, NULL, PROCESSES, "Share of the queue at %c, by process",
	  "%w", 0 },
	{ "tiering", "resident", NULL, NULL, TOTALS, "Memory of %w, by tier", "%l",
	  PLOT_SUMMED | PLOT_STACKED | PLOT_HELD },
	{ "tiering", "promoted demoted", NULL, NULL, BOXES,
	  "Pages moved between tiers, on the whole machine", "%m", PLOT_RATE },
	{ "counter", NULL, NULL, NULL, BOXES | TOTALS, "%k: %m", "%s", PLOT_SUMMED | PLOT_RATE },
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
		if (!(plot->scopes & BIT(figure->scope)) || !among(figure->metric, plot->metrics) ||
		    !among(figure->path, plot->paths) || !among(figure->place, plot->places))
			continue;
		chart = fill_in(plot->chart, figure);
		line = fill_in(plot->line, figure);
		visit(figure, &(struct placing){ chart, line, plot->flags }, context);
	}
	if (!has_plots && figure->cell.table)
		place_by_cell(figure, visit, context);
}
