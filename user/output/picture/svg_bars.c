// SPDX-License-Identifier: GPL-2.0
/* A comparison's chart. The bars lie on their sides, to leave room for the groups' names. */
#include <math.h>

#include "output/human.h"
#include "output/picture/svg.h"

enum {
	LEFT = 22,
	RIGHT = SVG_WIDTH - 62,
	NAME_HEIGHT = 20,
	BAR_HEIGHT = 18
};

#define BAR_OPACITY 0.6

static const unsigned int colours[BAR_KINDS] = { COLOUR_BLUE, COLOUR_VIOLET };

static struct axis axis_of(const struct bars *bars)
{
	double low = 0, high = 0;
	struct axis axis;

	for (const struct bar_group *g = bars->groups; g < bars->groups + bars->nr_groups; g++) {
		for (enum bar_kind kind = 0; kind < BAR_KINDS; kind++) {
			low = fmin(low, g->bars[kind].low);
			high = fmax(high, g->bars[kind].high);
		}
		for (size_t i = 0; i < g->nr_repeats; i++) {
			low = fmin(low, g->repeats[i]);
			high = fmax(high, g->repeats[i]);
		}
	}
	axis = axis_new(low, high, LEFT, RIGHT);
	/* The baseline's runs lie a little below 0, and are not worth a whole step of the axis. */
	axis.low = fmax(axis.low, low - axis.step / 10);
	return axis;
}

static void put_bar(struct svg *svg, const struct axis *axis, const struct bar *bar,
		    enum bar_kind kind, double top)
{
	double zero = axis_place(axis, 0), end = axis_place(axis, bar->number);
	struct value value = value_with_range(value_measured(bar->number), bar->low, bar->high);
	char number[HUMAN_MAX], range[HUMAN_RANGE_MAX];
	g_autofree char *reading = xasprintf(
		"%s: %s%s%s", bar_kind_names[kind], human_number(number, bar->number, "fraction"),
		bar->ranged ? "; 95% range " : "",
		bar->ranged ? human_range(range, &value, "fraction") : "");

	svg_rect(svg,
		 (struct area){ fmin(zero, end), top + 1, fmax(zero, end), top + BAR_HEIGHT - 1 },
		 colours[kind], BAR_OPACITY, reading);
	if (bar->ranged)
		svg_printf(
			svg,
			"<path class=\"range\" d=\"M%.4g %.4gv10m0-5H%.4gm0-5v10\" fill=\"none\" stroke=\"#%06x\"/>",
			axis_place(axis, bar->low), top + 4, axis_place(axis, bar->high),
			COLOUR_INK);
	svg_text(svg, SVG_WIDTH - SVG_MARGIN, top + 13, "end", SVG_WIDTH, number);
}

/* The first row is always there, for the rings: the baseline has no bar. */
static int rows_of(const struct bar_group *group)
{
	return 1 + group->bars[BAR_ESTIMATED].known;
}

static void put_group(struct svg *svg, const struct axis *axis, const struct bar_group *group,
		      double top)
{
	double x = axis_place(axis, 0) < SVG_WIDTH / 4.0 ? axis_place(axis, 0) + 4 : LEFT;
	char text[HUMAN_MAX];

	svg_text(svg, x, top - 4, "start", RIGHT - x, group->name);
	for (enum bar_kind kind = 0; kind < BAR_KINDS; kind++)
		if (group->bars[kind].known)
			put_bar(svg, axis, &group->bars[kind], kind, top + (int)kind * BAR_HEIGHT);
	for (size_t i = 0; group->nr_repeats > 1 && i < group->nr_repeats; i++)
		svg_printf(
			svg,
			"<circle cx=\"%.4g\" cy=\"%.4g\" r=\"2.5\" fill=\"#%06x\" stroke=\"#%06x\"><desc>one run: %s</desc></circle>\n",
			axis_place(axis, group->repeats[i]), top + BAR_HEIGHT / 2.0, COLOUR_PAPER,
			COLOUR_INK, human_number(text, group->repeats[i], "fraction"));
}

struct svg *svg_bars(const struct bars *bars, const struct about *about)
{
	struct svg *svg = svg_new(MODEL_COMPARE, SVG_WIDTH, about, bars->title,
				  "a line is a 95% range, and a ring is one run");
	struct area plot = { LEFT, svg->y, RIGHT, svg->y + SVG_MARGIN };
	struct axis axis = axis_of(bars);
	bool drawn[BAR_KINDS] = { 0 };
	double top = plot.top;

	for (size_t i = 0; i < bars->nr_groups; i++)
		plot.bottom += NAME_HEIGHT + rows_of(&bars->groups[i]) * BAR_HEIGHT;
	svg_x_axis(svg, &axis, plot, "fraction", bars_basis(bars));
	for (const struct bar_group *g = bars->groups; g < bars->groups + bars->nr_groups; g++) {
		put_group(svg, &axis, g, top + NAME_HEIGHT);
		top += NAME_HEIGHT + rows_of(g) * BAR_HEIGHT;
		for (enum bar_kind kind = 0; kind < BAR_KINDS; kind++)
			drawn[kind] |= g->bars[kind].known;
	}
	for (enum bar_kind kind = 0; kind < BAR_KINDS; kind++)
		if (drawn[kind])
			svg_key(svg, colours[kind], BAR_OPACITY, bar_kind_names[kind], NULL);
	return svg_end(svg, bars->caveats);
}
