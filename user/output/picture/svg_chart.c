// SPDX-License-Identifier: GPL-2.0
/* A chart over time. Each number is drawn as a step across its span, so nothing is made up. */
#include <math.h>

#include "base/text.h"
#include "output/human.h"
#include "output/picture/svg.h"

enum {
	LEFT = 78,
	RIGHT = SVG_WIDTH - 10,
	PLOT_HEIGHT = 150,
	STRIP_HEIGHT = 7, /* with the gap above it */
	MARKS_MAX = 100,
	MARK_ROOM = 120
};

#define EPISODE_OPACITY 0.1

static const struct look {
	const char *name;
	unsigned int colour;
	double opacity;
} looks[] = {
	[ABSENT] = { "no data", COLOUR_GREY, 0.25 },
	[MEASURED] = { "measured", COLOUR_SOFT, 1 },
	[SCALED] = { "scaled", COLOUR_TEAL, 0.3 },
	[MODELLED] = { "modelled", COLOUR_VIOLET, 0.35 },
	[PARTIAL] = { "partial", COLOUR_GOLD, 0.6 },
	[UNAVAILABLE] = { "unavailable", COLOUR_RED, 0.7 },
};

enum edge {
	EDGE_BASE,
	EDGE_LOW,
	EDGE_NUMBER,
	EDGE_HIGH
};

struct canvas {
	struct svg *svg;
	const struct chart *chart;
	const struct backdrop *backdrop;
	struct area plot;
	struct axis x, y;
	unsigned int qualities; /* a bit for each that is drawn */
	bool banded;
};

static double x_of(const struct canvas *canvas, uint64_t ns)
{
	return axis_place(&canvas->x, (double)ns / 1e9);
}

/* In a stacked chart, a curve stands on the sum of those before it. */
static double height_of(const struct chart *chart, size_t curve, size_t slot, enum edge edge)
{
	const struct point *point = &chart->curves[curve].points[slot];
	double height = (double[]){ 0, point->low, point->number, point->high }[edge];

	for (size_t c = 0; chart->flags & PLOT_STACKED && c < curve; c++)
		height += chart->curves[c].points[slot].number;
	return height;
}

static double y_of(const struct canvas *canvas, size_t curve, size_t slot, enum edge edge)
{
	return rint(10 * axis_place(&canvas->y, height_of(canvas->chart, curve, slot, edge))) / 10;
}

/* One wide range must not flatten the curves, so a band may be cut off at the top. */
static struct axis value_axis(const struct chart *chart, struct area plot)
{
	double low = 0, high = 0, highest = 0;

	for (size_t c = 0; c < chart->nr_curves; c++) {
		for (size_t s = 0; s < chart->nr_slots; s++) {
			low = fmin(low, height_of(chart, c, s, EDGE_NUMBER));
			high = fmax(high, height_of(chart, c, s, EDGE_NUMBER));
			highest = fmax(highest, height_of(chart, c, s, EDGE_HIGH));
		}
	}
	/* Shares that add up to all of a whole may round to a little more. */
	return axis_new(low, fmin(highest, 1.5 * high) * (1 - 1e-6), plot.bottom, plot.top);
}

static bool follows_gap(const struct chart *chart, size_t slot)
{
	return slot && chart->slots[slot].start_ns > chart->slots[slot - 1].end_ns;
}

/* One edge of a curve, through the slots from one to the other, forwards or back. */
static void put_steps(const struct canvas *canvas, size_t curve, enum edge edge, size_t from,
		      size_t to, bool back)
{
	for (size_t s = from, next;; s = next) {
		const struct slot *slot = &canvas->chart->slots[s];
		double y = y_of(canvas, curve, s, edge);

		next = back ? s - 1 : s + 1;
		if (s == to || y != y_of(canvas, curve, next, edge))
			g_string_append_printf(canvas->svg->text, "V%.4gH%.4g", y,
					       x_of(canvas, back ? slot->start_ns : slot->end_ns));
		if (s == to)
			return;
	}
}

/* The area between two edges, or the line of one. It breaks where the curve is not known. */
static void put_outline(const struct canvas *canvas, size_t curve, enum edge lower, enum edge upper)
{
	const struct chart *chart = canvas->chart;
	const struct point *points = chart->curves[curve].points;

	svg_printf(canvas->svg, " d=\"");
	for (size_t first = 0, end; first < chart->nr_slots; first = end) {
		end = first + 1;
		if (!point_known(&points[first]))
			continue;
		while (end < chart->nr_slots && point_known(&points[end]) &&
		       !follows_gap(chart, end))
			end++;
		svg_printf(canvas->svg, "M%.4g %.4g", x_of(canvas, chart->slots[first].start_ns),
			   y_of(canvas, curve, first, upper));
		put_steps(canvas, curve, upper, first, end - 1, false);
		if (lower != upper)
			put_steps(canvas, curve, lower, end - 1, first, true);
	}
	svg_printf(canvas->svg, "\"/>\n");
}

static void put_curve(const struct canvas *canvas, size_t curve)
{
	unsigned int colour = canvas->chart->curves[curve].colour;
	bool stacked = canvas->chart->flags & PLOT_STACKED;

	if (stacked)
		svg_printf(canvas->svg, "<path class=\"area\" fill=\"#%06x\"", colour);
	else
		svg_printf(
			canvas->svg,
			"<path class=\"line\" fill=\"none\" stroke=\"#%06x\" stroke-width=\"1.5\" stroke-linejoin=\"round\"",
			colour);
	put_outline(canvas, curve, stacked ? EDGE_BASE : EDGE_NUMBER, EDGE_NUMBER);
}

/* Left out if the line would hide all of it. */
static void put_band(struct canvas *canvas, size_t curve)
{
	const struct chart *chart = canvas->chart;
	double widest = 0;

	for (size_t s = 0; s < chart->nr_slots; s++)
		widest = fmax(widest,
			      y_of(canvas, curve, s, EDGE_LOW) - y_of(canvas, curve, s, EDGE_HIGH));
	if (widest < 2)
		return;
	canvas->banded = true;
	svg_printf(canvas->svg, "<path class=\"band\" fill=\"#%06x\" opacity=\"%g\"",
		   chart->flags & PLOT_STACKED ? COLOUR_INK : chart->curves[curve].colour,
		   BAND_OPACITY);
	put_outline(canvas, curve, EDGE_LOW, EDGE_HIGH);
}

/* Leaves out a curve that is never known, which the key shows as n/a. */
static enum quality slot_quality(const struct chart *chart, size_t slot)
{
	enum quality quality = ABSENT;

	for (size_t c = 0; c < chart->nr_curves; c++)
		if (chart->curves[c].seconds > 0)
			quality = quality_combine(quality, chart->curves[c].points[slot].quality);
	return chart->slots[slot].gapped ? MAX(quality, PARTIAL) : quality;
}

/* The snapshots between two windows were not lost: a step happened in them. */
static const char *quality_label(const struct canvas *canvas, enum quality quality)
{
	return quality == ABSENT && canvas->chart->flags & PLOT_WINDOWS ? "in no window" :
									  looks[quality].name;
}

static void put_quality(struct canvas *canvas, enum quality quality, uint64_t start_ns,
			uint64_t end_ns)
{
	const struct look *look = &looks[quality];
	struct area area = { x_of(canvas, start_ns),
			     quality == ABSENT ? canvas->plot.top : canvas->plot.bottom + 2,
			     x_of(canvas, end_ns), canvas->plot.bottom + STRIP_HEIGHT };

	canvas->qualities |= BIT(quality);
	svg_rect(canvas->svg, area, look->colour, look->opacity, quality_label(canvas, quality));
}

static void put_status(struct canvas *canvas)
{
	const struct chart *chart = canvas->chart;
	const struct slot *slots = chart->slots;

	for (size_t first = 0, end; first < chart->nr_slots; first = end) {
		enum quality quality = slot_quality(chart, first);

		if (follows_gap(chart, first))
			put_quality(canvas, ABSENT, slots[first - 1].end_ns, slots[first].start_ns);
		end = first + 1;
		while (end < chart->nr_slots && slot_quality(chart, end) == quality &&
		       !follows_gap(chart, end))
			end++;
		if (quality != ABSENT)
			put_quality(canvas, quality, slots[first].start_ns, slots[end - 1].end_ns);
	}
}

/* Rounded outwards to half pixels, so that the briefest shows, and any number make a short path. */
static void put_episodes(const struct canvas *canvas)
{
	const struct backdrop *backdrop = canvas->backdrop;
	bool within[2 * SVG_WIDTH] = { 0 };

	if (!backdrop->nr_episodes)
		return;
	for (const struct slot *e = backdrop->episodes;
	     e < backdrop->episodes + backdrop->nr_episodes; e++)
		for (int x = (int)(2 * x_of(canvas, e->start_ns)); x < 2 * x_of(canvas, e->end_ns);
		     x++)
			within[x] = true;
	svg_printf(canvas->svg, "<path class=\"episodes\" fill=\"#%06x\" opacity=\"%g\" d=\"",
		   COLOUR_RED, EPISODE_OPACITY);
	for (int x = 1; x < 2 * SVG_WIDTH; x++) {
		if (within[x] && !within[x - 1])
			svg_printf(canvas->svg, "M%g %gv%d", x / 2.0, canvas->plot.top,
				   PLOT_HEIGHT);
		else if (within[x - 1] && !within[x])
			svg_printf(canvas->svg, "H%gv%dz", x / 2.0, -PLOT_HEIGHT);
	}
	svg_printf(canvas->svg, "\"/>\n");
}

static void put_marks(const struct canvas *canvas)
{
	const struct backdrop *backdrop = canvas->backdrop;
	const struct about *about = backdrop->about;
	double top = canvas->plot.top - SVG_LINE;

	for (size_t i = 0, drawn = 0; i < about->nr_marks && drawn < MARKS_MAX; i++) {
		const struct mark *mark = &about->marks[i];
		double x = x_of(canvas, mark->time_ns), room = SVG_WIDTH - x;

		if (mark->time_ns < backdrop->start_ns || mark->time_ns > backdrop->end_ns)
			continue;
		drawn++;
		svg_printf(
			canvas->svg,
			"<path class=\"mark\" d=\"M%.4g %.4gV%.4g\" stroke=\"#%06x\" stroke-dasharray=\"3 3\"><desc>%s</desc></path>",
			x, top, canvas->plot.bottom, COLOUR_SOFT, mark->text);
		if (i + 1 < about->nr_marks && mark[1].time_ns <= backdrop->end_ns)
			room = x_of(canvas, mark[1].time_ns) - x;
		if (room > 30)
			svg_text(canvas->svg, x + 3, top + 9, "start", fmin(room - 10, MARK_ROOM),
				 mark->text);
	}
}

/* A curve's number is the one that a table has for the whole run; a mean of steps would differ. */
static void put_key(const struct canvas *canvas)
{
	const struct chart *chart = canvas->chart;
	struct svg *svg = canvas->svg;
	bool has_totals = false;
	char total[HUMAN_MAX];

	for (const struct curve *c = chart->curves; c < chart->curves + chart->nr_curves; c++) {
		const char *number =
			c->has_total ? human_number(total, c->total, chart->unit) : NULL;

		svg_key(svg, c->colour, 1, c->name, c->seconds > 0 ? number : "n/a");
		has_totals |= c->has_total;
	}
	if (has_totals)
		g_ptr_array_add(svg->notes,
				xstrdup("The key has the tables' numbers, of the whole span."));
	svg->x = 0;
	svg->y += 3;
	if (canvas->banded)
		svg_key(svg, COLOUR_INK, BAND_OPACITY, "95% range", NULL);
	if (canvas->backdrop->nr_episodes)
		svg_key(svg, COLOUR_RED, EPISODE_OPACITY, "episode", NULL);
	for (enum quality quality = ABSENT; quality <= UNAVAILABLE; quality++)
		if (canvas->qualities & BIT(quality))
			svg_key(svg, looks[quality].colour, looks[quality].opacity,
				quality_label(canvas, quality), NULL);
}

static void add_reading(GString *text, const struct point *point, const char *unit)
{
	struct value value =
		value_with_range(value_measured(point->number), point->low, point->high);
	char reading[HUMAN_READING_MAX];

	if (point_known(point))
		g_string_append_printf(text, "|%s", human_reading(reading, &value, unit));
	else
		g_string_append(text, point->quality == ABSENT ? "|-" : "|n/a");
}

/* In the form that report.js describes. Times have as many decimals as tell the steps apart. */
static void add_readings(const struct canvas *canvas)
{
	const struct chart *chart = canvas->chart;
	const struct axis *x = &canvas->x;
	double parts =
		pow(10, fmax(0, ceil(log10(10 * (double)chart->nr_slots / (x->high - x->low)))));
	GString *text = canvas->svg->readings;

	g_string_printf(text, "%g|%g|%.12g|%.12g", x->from, x->to, x->low, x->high);
	for (size_t s = 0; s < chart->nr_slots; s++) {
		const struct slot *slot = &chart->slots[s];

		if (!s || follows_gap(chart, s))
			g_string_append_printf(text, ";%.12g",
					       rint((double)slot->start_ns / 1e9 * parts) / parts);
		g_string_append_printf(text, ";%.12g",
				       rint((double)slot->end_ns / 1e9 * parts) / parts);
		for (size_t c = 0; c < chart->nr_curves; c++)
			add_reading(text, &chart->curves[c].points[s], chart->unit);
	}
}

static char *subtitle_of(const struct chart *chart)
{
	const struct slot *middle = &chart->slots[(chart->nr_slots - 1) / 2];
	GString *text = g_string_new(NULL);
	char step[HUMAN_MAX];

	if (chart->flags & PLOT_WINDOWS)
		g_string_append(text, "a step for each window");
	else
		g_string_append_printf(
			text, "steps of %s",
			human_round(step, (double)(middle->end_ns - middle->start_ns) / 1e9, "s"));
	if (chart->stride > 1)
		g_string_append_printf(text, ", each the mean of %u spans", chart->stride);
	g_string_append_printf(text, "%s%s%s", chart->flags & PLOT_STACKED ? "; stacked" : "",
			       chart->flags & PLOT_HELD ? "; a reading stands until the next" : "",
			       chart->curves_left_out ? "; only the largest are drawn" : "");
	return g_string_free(text, false);
}

/* The ticks give these units themselves. */
static const char *quantity_in(const char *unit)
{
	static const char *const names[][2] = {
		{ "bytes/s", "bandwidth" },
		{ "bytes", "memory" },
		{ "ns", "latency" },
		{ "fraction", "share" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(unit, names[i][0]))
			return names[i][1];
	return unit;
}

struct svg *svg_chart(const struct chart *chart, const struct backdrop *backdrop)
{
	g_autofree char *subtitle = subtitle_of(chart),
			*label = text_printable(quantity_in(chart->unit));
	struct svg *svg = svg_new(chart->model, SVG_WIDTH, backdrop->about, chart->title, subtitle);
	double top = svg->y + (backdrop->about->nr_marks ? SVG_LINE : 0) + SVG_MARGIN;
	struct area plot = { LEFT, top, RIGHT, top + PLOT_HEIGHT }, with_strip = plot;
	struct canvas canvas = { svg,
				 chart,
				 backdrop,
				 plot,
				 axis_of_time(backdrop->start_ns, backdrop->end_ns, LEFT, RIGHT),
				 .y = value_axis(chart, plot) };

	with_strip.bottom += STRIP_HEIGHT;
	svg_y_axis(svg, &canvas.y, plot, chart->unit, label);
	svg_x_axis(svg, &canvas.x, with_strip, NULL, "time (s)");
	put_status(&canvas);
	put_episodes(&canvas);
	for (size_t c = 0; c < chart->nr_curves; c++)
		put_curve(&canvas, c);
	for (size_t c = 0; c < chart->nr_curves; c++) {
		put_band(&canvas, c);
		if (chart->curves[c].reason && !svg->notes->len)
			g_ptr_array_add(svg->notes,
					xasprintf("Where %s is first missing: %s.",
						  chart->curves[c].name, chart->curves[c].reason));
	}
	put_marks(&canvas);
	put_key(&canvas);
	add_readings(&canvas);
	return svg_end(svg, chart->caveats);
}
