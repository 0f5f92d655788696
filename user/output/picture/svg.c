// SPDX-License-Identifier: GPL-2.0
/* What all pictures have: a title, axes and a key. */
#include "output/picture/svg.h"

#include <math.h>
#include <stdio.h>

#include "base/text.h"
#include "output/human.h"
#include "output/wrap.h"

/* No font is at hand to measure, so a letter is taken to be as wide as in the widest usual one. */
#define LETTER 6.9
#define CAPITAL 8.6
#define BOLD_LETTER 8.2

enum {
	SWATCH = 14,
	TITLE_LINES_MAX = 4
};

void svg_printf(struct svg *svg, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list args;

	va_start(args, format);
	text = g_markup_vprintf_escaped(format, args);
	va_end(args);
	g_string_append(svg->text, text);
}

void svg_text(struct svg *svg, double x, double y, const char *anchor, double room,
	      const char *text)
{
	g_autoptr(GPtrArray) lines = wrap_text(text, (size_t)fmax(room / LETTER, 2));

	svg_printf(svg, "<text x=\"%.4g\" y=\"%.4g\" text-anchor=\"%s\">%s%s</text>\n", x, y,
		   anchor, (char *)lines->pdata[0], lines->len > 1 ? "…" : "");
}

static void put_heading(struct svg *svg, const char *text, bool bold)
{
	g_autoptr(GPtrArray) lines = wrap_text(
		text, (size_t)((svg->width - 2 * SVG_MARGIN) / (bold ? BOLD_LETTER : LETTER)));

	for (size_t i = 0; i < MIN(lines->len, TITLE_LINES_MAX); i++)
		svg_printf(
			svg,
			"<text x=\"%d\" y=\"%.0f\" fill=\"#%06x\" font-size=\"%d\" font-weight=\"%s\">%s</text>\n",
			SVG_MARGIN, svg->y += SVG_LINE, bold ? COLOUR_INK : COLOUR_SOFT, 12 + bold,
			bold ? "bold" : "normal", (char *)lines->pdata[i]);
}

struct svg *svg_new(enum model_id model, int width, const struct about *about, const char *title,
		    const char *subtitle)
{
	g_autofree char *source =
		xasprintf("%s%s; %s", about->name, about->emulated ? " (emulated)" : "", subtitle);
	struct svg *svg = xcalloc(1, sizeof(*svg));

	*svg = (struct svg){ model,
			     xstrdup(title),
			     g_string_new(NULL),
			     g_ptr_array_new_with_free_func(free),
			     g_string_new(NULL),
			     .width = width };
	put_heading(svg, title, true);
	put_heading(svg, source, false);
	svg->y += SVG_MARGIN;
	return svg;
}

/* The head comes last, since it gives the height. */
struct svg *svg_end(struct svg *svg, unsigned int caveats)
{
	g_autoptr(GString) body = svg->text;
	double height = ceil(svg->y) + SVG_MARGIN;
	char text[CAVEATS_TEXT_MAX];

	if (caveats_text(caveats, text))
		g_ptr_array_add(svg->notes, xasprintf("Caveat: %s.", text));
	svg->text = g_string_new(NULL);
	svg_printf(svg,
		   "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%.0f\" "
		   "viewBox=\"0 0 %d %.0f\" role=\"img\" fill=\"#%06x\" font-size=\"12\" "
		   "font-family=\"Helvetica, Arial, sans-serif\">\n<title>%s</title><desc>",
		   svg->width, height, svg->width, height, COLOUR_INK, svg->title);
	for (size_t i = 0; i < svg->notes->len; i++)
		svg_printf(svg, "%s\n", (char *)svg->notes->pdata[i]);
	g_string_append(svg->text, "</desc>\n");
	svg_rect(svg, (struct area){ 0, 0, svg->width, height }, COLOUR_PAPER, 1, NULL);
	g_string_append_printf(svg->text, "%s</svg>\n", body->str);
	return svg;
}

void svg_free(void *data)
{
	struct svg *svg = data;

	free(svg->title);
	g_string_free(svg->text, true);
	g_string_free(svg->readings, true);
	g_ptr_array_unref(svg->notes);
	free(svg);
}

void svg_rect(struct svg *svg, struct area area, unsigned int colour, double opacity,
	      const char *reading)
{
	svg_printf(svg, "<rect x=\"%.4g\" y=\"%.4g\" width=\"%.4g\" height=\"%.4g\" fill=\"#%06x\"",
		   area.left, area.top, fmax(area.right - area.left, 0.5), area.bottom - area.top,
		   colour);
	if (opacity < 1)
		svg_printf(svg, " opacity=\"%.2f\"", opacity);
	if (reading)
		svg_printf(svg, "><desc>%s</desc></rect>\n", reading);
	else
		svg_printf(svg, "/>\n");
}

static double width_of(const char *text)
{
	double width = LETTER * (double)text_width(text);

	for (; *text; text++)
		width += g_ascii_isupper(*text) ? CAPITAL - LETTER : 0;
	return width;
}

void svg_key(struct svg *svg, unsigned int colour, double opacity, const char *name,
	     const char *number)
{
	g_autofree char *text = g_strjoin(": ", name, number, NULL);
	double width = SWATCH + width_of(text);

	if (!svg->x || svg->x + width > svg->width) {
		svg->x = SVG_MARGIN;
		svg->y += SVG_LINE;
	}
	svg_printf(svg, "<g class=\"key\" data-name=\"%s\">", name);
	svg_rect(svg, (struct area){ svg->x, svg->y - 9, svg->x + 10, svg->y + 1 }, colour, opacity,
		 NULL);
	svg_text(svg, svg->x + SWATCH, svg->y, "start", svg->width - SVG_MARGIN - SWATCH, text);
	svg_printf(svg, "</g>");
	svg->x += width + 10;
}

/* The 1, 2 or 5 times a power of ten that cuts a range into at most so many steps. */
static double round_step(double range, double steps)
{
	double power = pow(10, floor(log10(range / steps))), size = range / steps / power;

	if (size > 2)
		return power * (size > 5 ? 10 : 5);
	return power * (size > 1 ? 2 : 1);
}

struct axis axis_new(double low, double high, double from, double to)
{
	double step;

	high += high == low;
	step = round_step(high - low, 5);
	return (struct axis){ floor(low / step) * step, ceil(high / step) * step, step, from, to };
}

struct axis axis_of_time(uint64_t start_ns, uint64_t end_ns, double from, double to)
{
	double start = (double)start_ns / 1e9, end = (double)MAX(end_ns, start_ns + 1) / 1e9;

	/* A short part of a long run has long labels. */
	return (struct axis){ start, end,
			      round_step(end - start, end > 100 * (end - start) ? 3 : 6), from,
			      to };
}

double axis_place(const struct axis *axis, double number)
{
	return axis->from + (axis->to - axis->from) *
				    (CLAMP(number, axis->low, axis->high) - axis->low) /
				    (axis->high - axis->low);
}

static void put_ticks(struct svg *svg, const struct axis *axis, struct area plot, const char *unit,
		      bool upright)
{
	for (long i = lrint(ceil(axis->low / axis->step - 1e-6));
	     (double)i <= axis->high / axis->step + 1e-6; i++) {
		double number = (double)i * axis->step, at = axis_place(axis, number);
		struct area rule = { at - 0.5, unit ? plot.top : plot.bottom, at + 0.5,
				     plot.bottom + 4 };
		char text[HUMAN_MAX];

		if (i && unit)
			human_round(text, number, unit);
		else
			snprintf(text, sizeof(text), "%.12g", number);
		if (upright) {
			rule = (struct area){ plot.left, at - 0.5, plot.right, at + 0.5 };
			svg_text(svg, plot.left - 5, at + 4, "end", svg->width, text);
		} else {
			svg_text(svg, fmin(at, svg->width - LETTER / 2 * (double)strlen(text)),
				 plot.bottom + SVG_LINE, "middle", svg->width, text);
		}
		svg_rect(svg, rule, i && unit ? COLOUR_RULE : COLOUR_GREY, 1, NULL);
	}
}

void svg_x_axis(struct svg *svg, const struct axis *x, struct area plot, const char *unit,
		const char *label)
{
	put_ticks(svg, x, plot, unit, false);
	svg_text(svg, (plot.left + plot.right) / 2, plot.bottom + 2 * SVG_LINE, "middle",
		 plot.right - plot.left, label);
	svg->y = plot.bottom + 2 * SVG_LINE + 2;
}

void svg_y_axis(struct svg *svg, const struct axis *y, struct area plot, const char *unit,
		const char *label)
{
	put_ticks(svg, y, plot, unit, true);
	svg_printf(svg, "<g transform=\"rotate(-90)\">");
	svg_text(svg, -(plot.top + plot.bottom) / 2, 13, "middle", plot.bottom - plot.top + 20,
		 label);
	svg_printf(svg, "</g>");
}
