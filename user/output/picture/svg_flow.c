// SPDX-License-Identifier: GPL-2.0
/*
 * The path map. Each path is a lane through the core's stages, and then a ribbon to each place
 * beyond. Only ribbons are to scale with each other: the L1D's hits would dwarf them all.
 */
#include <math.h>
#include <stdio.h>

#include "output/human.h"
#include "output/picture/svg.h"

enum {
	WIDTH = 1040,
	TOP = 62, /* below the title */
	RIBBONS_HEIGHT = 220,
	LANE_MIN = 64,
	PLACE_MIN = 38,
	SPACE = 8,
	STAGE_X = 186,
	STAGE_STEP = 74,
	FROM_X = 520,
	TO_X = 840,
	NODE_WIDTH = 9,
};

static const char *const path_notes[FLOW_PATHS] = { "demand reads", "reads for ownership",
						    "prefetches", "stores" };

/* Where ribbons start or end. */
struct junction {
	bool present, lacking; /* some of it is unavailable */
	double requests;
	double y, next_y; /* of its middle; of the top of its next ribbon */
};

struct picture {
	struct svg *svg;
	const struct flow *flow;
	struct junction paths[FLOW_PATHS], places[PLACES];
	double leaving, most_in_core;
	double scale, height;
	bool lacking;
};

static void add_to(struct junction *junction, const struct served *served)
{
	junction->present = true;
	junction->lacking |= served->status == STATUS_UNAVAILABLE;
	junction->requests += served->requests;
}

static void add_up(struct picture *picture)
{
	for (size_t path = 0; path < FLOW_PATHS; path++) {
		for (size_t place = 0; place < PLACES; place++) {
			const struct served *served = &picture->flow->served[path][place];

			picture->paths[path].present |= served->present;
			if (place < FLOW_CORE_PLACES) {
				picture->most_in_core =
					fmax(picture->most_in_core, served->requests);
			} else if (served->present) {
				add_to(&picture->paths[path], served);
				add_to(&picture->places[place], served);
				picture->leaving += served->requests;
				picture->lacking |= served->status == STATUS_UNAVAILABLE;
			}
		}
	}
	picture->scale = picture->leaving > 0 ? RIBBONS_HEIGHT / picture->leaving : 0;
}

/* Gives the names of the places that served nothing, and takes them off the map. */
static GString *remove_idle_places(struct picture *picture)
{
	GString *names = g_string_new(NULL);

	for (size_t place = FLOW_CORE_PLACES; place < PLACES; place++) {
		struct junction *end = &picture->places[place];

		if (end->present && !end->lacking && end->requests == 0) {
			g_string_append_printf(names, "%s%s", names->len ? ", " : "",
					       place_name(place));
			end->present = false;
		}
	}
	return names;
}

/* Places junctions one under another, spread over this height. Gives the least height they need. */
static double stack(const struct picture *picture, struct junction *junctions, size_t nr,
		    double least, double height)
{
	double needed = 0, count = 0, y = TOP;

	for (size_t i = 0; i < nr; i++) {
		if (junctions[i].present) {
			needed += fmax(junctions[i].requests * picture->scale + SPACE, least);
			count++;
		}
	}
	for (struct junction *at = junctions; at < junctions + nr; at++) {
		double thickness = at->requests * picture->scale, room;

		if (!at->present)
			continue;
		room = fmax(thickness + SPACE, least) + fmax(height - needed, 0) / count;
		at->y = y + room / 2;
		at->next_y = at->y - thickness / 2;
		y += room;
	}
	return needed;
}

static void lay_out(struct picture *picture)
{
	for (int pass = 0; pass < 2; pass++)
		picture->height =
			fmax(stack(picture, picture->paths, FLOW_PATHS, LANE_MIN, picture->height),
			     stack(picture, picture->places, PLACES, PLACE_MIN, picture->height));
}

static void put_label(const struct picture *picture, double x, double y, const char *anchor,
		      const char *text)
{
	svg_text(picture->svg, x, y, anchor, WIDTH, text);
}

static void put_name(const struct picture *picture, double x, double y, const char *anchor,
		     const char *name)
{
	svg_printf(picture->svg, "<g font-size=\"14\" font-weight=\"bold\">");
	put_label(picture, x, y, anchor, name);
	svg_printf(picture->svg, "</g>");
}

static void put_frame(const struct picture *picture)
{
	double left = STAGE_X - STAGE_STEP / 2.0;

	svg_rect(picture->svg,
		 (struct area){ left, 26, left + FLOW_CORE_PLACES * STAGE_STEP,
				TOP + 4 + picture->height },
		 COLOUR_RULE, 0.5, NULL);
	put_label(picture, left + 2 * STAGE_STEP, 16, "middle", "served in the core");
	put_label(picture, (FROM_X + TO_X) / 2.0, 16, "middle", "leaving the core");
	put_label(picture, TO_X, 16, "start", "served by");
	for (int place = 0; place < FLOW_CORE_PLACES; place++)
		put_name(picture, STAGE_X + place * STAGE_STEP, 48, "middle", place_name(place));
}

static const char *requests_text(char text[HUMAN_MAX], double requests, bool lacking)
{
	char number[HUMAN_MAX];

	if (lacking && requests == 0)
		return "n/a";
	snprintf(text, HUMAN_MAX, "%s%.32s", lacking ? "≥ " : "",
		 human_number(number, requests, NULL));
	return text;
}

static void put_node(const struct picture *picture, const struct junction *junction, int x,
		     unsigned int colour, const char *name)
{
	double half = fmax(junction->requests * picture->scale, 1.5) / 2;

	svg_rect(picture->svg,
		 (struct area){ x, junction->y - half, x + NODE_WIDTH, junction->y + half }, colour,
		 1, name);
}

static void put_lane(const struct picture *picture, size_t path)
{
	const struct junction *lane = &picture->paths[path];
	char text[HUMAN_MAX];

	put_name(picture, SVG_MARGIN, lane->y - 2, "start", path_name(path));
	put_label(picture, SVG_MARGIN, lane->y + 14, "start", path_notes[path]);
	svg_rect(
		picture->svg,
		(struct area){ STAGE_X - STAGE_STEP / 2.0, lane->y - 0.75, FROM_X, lane->y + 0.75 },
		COLOUR_GREY, 1, NULL);
	for (int place = 0; place < FLOW_CORE_PLACES; place++) {
		const struct served *served = &picture->flow->served[path][place];
		bool lacking = served->status == STATUS_UNAVAILABLE;
		double share = served->requests > 0 ? served->requests / picture->most_in_core : 0;
		double radius = fmax(17 * sqrt(share), 3);
		int x = STAGE_X + place * STAGE_STEP;

		if (!served->present)
			continue;
		svg_printf(
			picture->svg,
			"<circle cx=\"%d\" cy=\"%.1f\" r=\"%.1f\" fill=\"#%06x\" stroke=\"#%06x\"/>",
			x, lane->y, radius, share > 0 ? COLOUR_SOFT : COLOUR_PAPER, COLOUR_SOFT);
		put_label(picture, x, lane->y + radius + 14, "middle",
			  requests_text(text, served->requests, lacking));
	}
	if (lane->requests == 0 && !lane->lacking)
		return;
	put_node(picture, lane, FROM_X - NODE_WIDTH, COLOUR_SOFT, path_name(path));
	put_label(picture, FROM_X - NODE_WIDTH - 6, lane->y - 6, "end",
		  requests_text(text, lane->requests, lane->lacking));
}

static void put_ribbon(struct picture *picture, size_t path, size_t place)
{
	double requests = picture->flow->served[path][place].requests;
	double from = picture->paths[path].next_y, to = picture->places[place].next_y;
	double thickness = requests * picture->scale, drawn = fmax(thickness, 0.5);
	int middle = (FROM_X + TO_X) / 2;
	char text[HUMAN_MAX];

	svg_printf(picture->svg,
		   "<path fill=\"#%06x\" opacity=\"0.55\" d=\"M%d %.1fC%d %.1f %d %.1f %d %.1fv%.1f"
		   "C%d %.1f %d %.1f %d %.1fz\"><desc>%s served by %s: %s</desc></path>\n",
		   place_colour(place), FROM_X, from, middle, from, middle, to, TO_X, to, drawn,
		   middle, to + drawn, middle, from + drawn, FROM_X, from + drawn, path_name(path),
		   place_name(place), human_number(text, requests, NULL));
	picture->paths[path].next_y += thickness;
	picture->places[place].next_y += thickness;
}

static void put_place(const struct picture *picture, size_t place)
{
	const struct junction *end = &picture->places[place];
	double writes = picture->flow->served[PATH_DWR][place].requests;
	double seconds = (double)(picture->flow->end_ns - picture->flow->start_ns) / 1e9;
	g_autoptr(GString) line = g_string_new(
		writes == end->requests && writes > 0 ? "written back" : place_name(place));
	char text[HUMAN_MAX];

	put_node(picture, end, TO_X, place_colour(place), place_name(place));
	/* A share of a whole that is not known would mislead. */
	if (!picture->lacking && picture->leaving > 0)
		g_string_append_printf(
			line, ": %s",
			human_number(text, end->requests / picture->leaving, "fraction"));
	put_name(picture, TO_X + 18, end->y - 2, "start", line->str);
	g_string_assign(line, requests_text(text, end->requests, end->lacking));
	if (!end->lacking && seconds > 0)
		g_string_append_printf(
			line, " lines, %s",
			human_number(text, LINE_BYTES * end->requests / seconds, "bytes/s"));
	put_label(picture, TO_X + 18, end->y + 13, "start", line->str);
}

static enum status worst_known_status(const struct flow *flow)
{
	enum status worst = STATUS_MEASURED;

	for (size_t path = 0; path < FLOW_PATHS; path++)
		for (size_t place = 0; place < PLACES; place++)
			if (flow->served[path][place].status != STATUS_UNAVAILABLE)
				worst = MAX(worst, flow->served[path][place].status);
	return worst;
}

struct svg *svg_flow(const struct flow *flow, const struct about *about)
{
	char span[HUMAN_MAX];
	g_autofree char *title = xasprintf("From core to DIMM: %s", flow->subject);
	g_autofree char *subtitle =
		xasprintf("%s; requests, %s", human_span(span, flow->start_ns, flow->end_ns),
			  status_name(worst_known_status(flow)));
	struct svg *svg = svg_new(MODEL_BUILD, WIDTH, about, title, subtitle);
	struct picture picture = { .svg = svg, .flow = flow };
	g_autoptr(GString) idle = NULL;

	add_up(&picture);
	idle = remove_idle_places(&picture);
	lay_out(&picture);
	svg_printf(svg, "<g class=\"flow\" transform=\"translate(0 %.0f)\">", svg->y);
	put_frame(&picture);
	for (size_t path = 0; path < FLOW_PATHS; path++)
		for (size_t place = FLOW_CORE_PLACES; place < PLACES; place++)
			if (flow->served[path][place].requests > 0)
				put_ribbon(&picture, path, place);
	for (size_t path = 0; path < FLOW_PATHS; path++)
		if (picture.paths[path].present)
			put_lane(&picture, path);
	for (size_t place = FLOW_CORE_PLACES; place < PLACES; place++)
		if (picture.places[place].present)
			put_place(&picture, place);
	svg_printf(svg, "</g>");
	svg->y += TOP + picture.height + 4;
	g_ptr_array_add(
		svg->notes,
		xstrdup("Ribbons are to scale with each other, as are circles; shares are of all that leaves the core on these paths."));
	if (idle->len)
		g_ptr_array_add(svg->notes, xasprintf("None was counted at: %s.", idle->str));
	if (picture.lacking)
		g_ptr_array_add(svg->notes,
				xstrdup("Some counts are unavailable, so the map is incomplete."));
	return svg_end(svg, flow->caveats);
}
