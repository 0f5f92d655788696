// SPDX-License-Identifier: GPL-2.0
#include "output/palette.h"

/* The first are the easiest to tell apart. DRAM's and CXL's are not among them. */
static const unsigned int colours[] = {
	COLOUR_TEAL, 0xd0437f, COLOUR_VIOLET, COLOUR_GOLD, 0x6db3ee, 0x85992a, COLOUR_GREY,
	0x9c6644,    0x3fc46b, 0xf29ac0,      0x3d4fa8,	   0x2cc6d6, 0xa3268f, 0x3b7a3b,
};

unsigned int place_colour(enum place place)
{
	static const int numbers[PLACES] = {
		[PLACE_SB] = 7,	      [PLACE_L1D] = 1,	       [PLACE_LFB] = 5,
		[PLACE_L2] = 3,	      [PLACE_SNC_LLC] = 8,     [PLACE_REMOTE_LLC] = 9,
		[PLACE_SNC_DRAM] = 4, [PLACE_REMOTE_DRAM] = 2, [PLACE_OTHER] = 6,
	};

	if (place == PLACE_DRAM || place == PLACE_CXL)
		return place == PLACE_DRAM ? COLOUR_BLUE : COLOUR_ORANGE;
	return colours[numbers[place]];
}

/* Past the list, steps of an odd size go through the middle tones without repeating. */
static unsigned int nth_colour(size_t n)
{
	return n < ARRAY_SIZE(colours) ? colours[n] : 0x404040 + ((n * 0x2f4b1d) & 0x7f7f7f);
}

/* Two processes never share a colour, even if no chart has both. */
static bool is_taken(const struct timeline *timeline, const struct chart *home, const char *name,
		     unsigned int colour)
{
	for (size_t i = 0; i < timeline->nr_charts; i++) {
		const struct chart *chart = &timeline->charts[i];

		if (!(chart->flags & home->flags & PLOT_BY_SUBJECT) && !chart_curve(chart, name))
			continue;
		for (size_t c = 0; c < chart->nr_curves; c++)
			if (chart->curves[c].colour == colour)
				return true;
	}
	return false;
}

static void paint(const struct timeline *timeline, const struct chart *home, const char *name)
{
	size_t n = 0;

	while (is_taken(timeline, home, name, nth_colour(n)))
		n++;
	for (size_t i = 0; i < timeline->nr_charts; i++) {
		struct curve *curve = chart_curve(&timeline->charts[i], name);

		if (curve && !curve->colour)
			curve->colour = nth_colour(n);
	}
}

void palette_paint(struct timeline *timeline)
{
	struct chart *end = timeline->charts + timeline->nr_charts;

	for (struct chart *chart = timeline->charts; chart < end; chart++)
		for (size_t c = 0; c < chart->nr_curves; c++)
			if (chart->curves[c].place < PLACES)
				chart->curves[c].colour = place_colour(chart->curves[c].place);
	for (struct chart *chart = timeline->charts; chart < end; chart++)
		for (size_t c = 0; c < chart->nr_curves; c++)
			if (!chart->curves[c].colour)
				paint(timeline, chart, chart->curves[c].name);
}
