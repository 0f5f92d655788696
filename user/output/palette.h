/* SPDX-License-Identifier: GPL-2.0 */
/* The colours of charts, as 0xRRGGBB. They show on white and on a dark page alike. */
#ifndef PFNL_OUTPUT_PALETTE_H
#define PFNL_OUTPUT_PALETTE_H

#include "output/timeline.h"

/* report.css names the first four, to change them on a dark page. */
enum colour {
	COLOUR_INK = 0x1a2230,
	COLOUR_SOFT = 0x5a6577,
	COLOUR_RULE = 0xe1e5eb,
	COLOUR_PAPER = 0xffffff,
	COLOUR_GREY = 0x8d97a7,
	COLOUR_RED = 0xd23434,
	COLOUR_GOLD = 0xc9960f,
	COLOUR_TEAL = 0x12998a,
	COLOUR_VIOLET = 0x8558d1,
	COLOUR_BLUE = 0x2673d4,
	COLOUR_ORANGE = 0xea6a1a,
};

unsigned int place_colour(enum place place);

/* A name gets one colour in all charts, which no other curve of those charts has. */
void palette_paint(struct timeline *timeline);

#endif
