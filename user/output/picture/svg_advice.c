// SPDX-License-Identifier: GPL-2.0
/* The two pictures of advise: what so much DRAM saves, and where and when CXL costs. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "output/human.h"
#include "output/picture/svg.h"

enum {
	CURVE_LEFT = 60,
	CURVE_HEIGHT = 170,
	MAP_LEFT = 10,
	RIGHT = SVG_WIDTH - 10,
	BAND_HEIGHT = 6,
	AREA_BANDS_MAX = 64,
	SHADES = 4 /* in the key */
};

struct curve_plot {
	struct svg *svg;
	const struct prospect *prospect;
	struct area area;
	struct axis x, y;
};

static struct svg *start(const struct prospect *prospect, const struct about *about,
			 const char *what)
{
	char span[HUMAN_MAX];
	g_autofree char *title = xasprintf("%s, for %s", what, prospect->subject);
	g_autofree char *subtitle =
		xasprintf("%s; modelled", human_span(span, prospect->start_ns, prospect->end_ns));

	return svg_new(MODEL_ADVISE, SVG_WIDTH, about, title, subtitle);
}

static double x_of(const struct curve_plot *plot, const struct saving *saving)
{
	return axis_place(&plot->x, (double)saving->dram_bytes);
}

static void put_point(const struct curve_plot *plot, const struct saving *saving, double share)
{
	svg_printf(plot->svg, "L%.4g %.4g", x_of(plot, saving),
		   axis_place(&plot->y, saving->share.ranged ? share : saving->share.number));
}

/* Both start where no DRAM saves nothing. */
static void put_curve(const struct curve_plot *plot)
{
	const struct saving *first = plot->prospect->savings,
			    *end = first + plot->prospect->nr_savings;

	svg_printf(plot->svg, "<path class=\"band\" fill=\"#%06x\" opacity=\"%g\" d=\"M%g %g",
		   COLOUR_BLUE, BAND_OPACITY, plot->area.left, plot->area.bottom);
	for (const struct saving *saving = first; saving < end; saving++)
		put_point(plot, saving, saving->share.high);
	for (const struct saving *saving = end; saving > first; saving--)
		put_point(plot, saving - 1, saving[-1].share.low);
	svg_printf(
		plot->svg,
		"\"/>\n<path class=\"line\" fill=\"none\" stroke=\"#%06x\" stroke-width=\"1.5\" d=\"M%g %g",
		COLOUR_BLUE, plot->area.left, plot->area.bottom);
	for (const struct saving *saving = first; saving < end; saving++)
		put_point(plot, saving, saving->share.number);
	svg_printf(plot->svg, "\"/>\n");
}

/* An unseen strip over all that is nearest to each point. */
static void put_readings(const struct curve_plot *plot)
{
	const struct saving *first = plot->prospect->savings,
			    *end = first + plot->prospect->nr_savings;
	struct area strip = plot->area;

	for (const struct saving *saving = first; saving < end; saving++) {
		char size[HUMAN_MAX], share[HUMAN_READING_MAX];
		g_autofree char *reading =
			xasprintf("%s of DRAM saves %s",
				  human_number(size, (double)saving->dram_bytes, "bytes"),
				  human_reading(share, &saving->share, "fraction"));

		strip.right = saving + 1 < end ? (x_of(plot, saving) + x_of(plot, saving + 1)) / 2 :
						 plot->area.right;
		svg_rect(plot->svg, strip, COLOUR_PAPER, 0, reading);
		strip.left = strip.right;
	}
}

struct svg *svg_savings(const struct prospect *prospect, const struct about *about)
{
	struct svg *svg = start(prospect, about, "What DRAM would save");
	double most = (double)prospect->savings[prospect->nr_savings - 1].dram_bytes;
	struct curve_plot plot = { svg,
				   prospect,
				   { CURVE_LEFT, svg->y + SVG_MARGIN, RIGHT,
				     svg->y + CURVE_HEIGHT },
				   .x = axis_new(0, most, CURVE_LEFT, RIGHT) };

	plot.x.high = fmax(most, 1);
	plot.y = axis_new(0, 1, plot.area.bottom, plot.area.top);
	svg_y_axis(svg, &plot.y, plot.area, "fraction", "of what CXL costs it");
	svg_x_axis(svg, &plot.x, plot.area, "bytes", "moved to DRAM");
	put_curve(&plot);
	put_readings(&plot);
	svg_key(svg, COLOUR_BLUE, 1, "saved, with the costliest pages first", NULL);
	svg_key(svg, COLOUR_BLUE, BAND_OPACITY, "95% range", NULL);
	return svg_end(svg, prospect->caveats);
}

/* The root keeps faint cells apart from empty ones. */
static double shade_of(double share, double most)
{
	return share > 0 ? fmax(sqrt(share / most), 0.05) : 0;
}

/* A map has thousands of cells, so most are below the 0.1% that tables round to. */
static const char *share_text(char text[HUMAN_MAX], double share)
{
	snprintf(text, HUMAN_MAX, "%.*f%%",
		 share > 0 ? (int)CLAMP(-floor(log10(share)) - 1, 0, 6) : 0, 100 * share);
	return text;
}

static double hottest(const struct prospect *prospect)
{
	double most = 0;

	for (size_t b = 0; b < prospect->nr_bands; b++)
		for (size_t c = 0; c < prospect->bands[b].nr_cells; c++)
			most = fmax(most, prospect->bands[b].cells[c].share);
	return most;
}

static void put_band(struct svg *svg, const struct band *band, const struct axis *time, double top,
		     double most)
{
	svg_printf(svg, "<g><desc>0x%" PRIx64 " to 0x%" PRIx64 "</desc>\n", band->start, band->end);
	for (const struct heat *cell = band->cells; cell < band->cells + band->nr_cells; cell++) {
		char span[HUMAN_MAX], share[HUMAN_MAX];
		g_autofree char *reading =
			xasprintf("%s: %s", human_span(span, cell->start_ns, cell->end_ns),
				  share_text(share, cell->share));

		svg_rect(svg,
			 (struct area){ axis_place(time, (double)cell->start_ns / 1e9), top,
					axis_place(time, (double)cell->end_ns / 1e9),
					top + BAND_HEIGHT },
			 COLOUR_ORANGE, shade_of(cell->share, most), reading);
	}
	svg_printf(svg, "</g>");
}

/* Draws the area that this band begins, below its name. Gives the first band of the next. */
static const struct band *put_area(struct svg *svg, const struct band *first,
				   const struct band *end, const struct axis *time, double most)
{
	const struct band *band = first;
	double top = svg->y + SVG_LINE + 2;

	svg_text(svg, MAP_LEFT, top - 4, "start", RIGHT - MAP_LEFT, first->area);
	for (; band < end && !strcmp(band->area, first->area); band++) {
		uint64_t row = (band->start - first->start) / MAX(first->end - first->start, 1);

		if (row >= AREA_BANDS_MAX)
			break;
		svg->y = top + (double)(row + 1) * BAND_HEIGHT;
		put_band(svg, band, time, svg->y - BAND_HEIGHT, most);
	}
	svg_printf(
		svg,
		"<path d=\"M%d %gH%dV%gH%dz\" fill=\"none\" stroke=\"#%06x\" stroke-width=\"0.5\"/>",
		MAP_LEFT, top, RIGHT, svg->y, MAP_LEFT, COLOUR_GREY);
	return band;
}

struct svg *svg_heat(const struct prospect *prospect, const struct about *about)
{
	struct svg *svg = start(prospect, about, "Share of CXL's cost by address and time");
	struct axis time = axis_of_time(prospect->start_ns, prospect->end_ns, MAP_LEFT, RIGHT);
	const struct band *end = prospect->bands + prospect->nr_bands;
	double most = hottest(prospect);
	char text[HUMAN_MAX];

	for (const struct band *band = prospect->bands; band < end;)
		band = put_area(svg, band, end, &time, most);
	svg_x_axis(svg, &time, (struct area){ MAP_LEFT, svg->y, RIGHT, svg->y }, NULL,
		   "time (s); addresses rise downwards");
	for (int i = 0; i < SHADES; i++)
		svg_key(svg, COLOUR_ORANGE, shade_of(most / pow(3, i), most),
			share_text(text, most / pow(3, i)), NULL);
	g_ptr_array_add(
		svg->notes,
		xstrdup("A cell is its share of all that CXL costs the process. The rows of different areas cover different sizes."));
	return svg_end(svg, prospect->caveats);
}
