/* SPDX-License-Identifier: GPL-2.0 */
/* Gathers what a run's pictures need beside its timeline, and draws them all. */
#ifndef PFNL_OUTPUT_PICTURE_GALLERY_H
#define PFNL_OUTPUT_PICTURE_GALLERY_H

#include "output/picture/svg.h"

/* It starts out all 0. Maps, advice and episodes are of their model's latest span. */
struct gallery {
	struct backdrop backdrop;
	struct flows flows;
	struct prospects prospects;
	uint64_t judged_from_ns; /* the start of the span that the episodes are of */
	unsigned int models_in_span; /* a bit for each that has had a figure in this span */
};

/* Both tell whether it is the first of its model in a span, which replaces those of the last. */
bool gallery_make_room(struct gallery *gallery, const struct figure *figure);
bool gallery_add(struct gallery *gallery, const struct figure *figure);

void gallery_end_span(struct gallery *gallery);

/* Gives an array of struct svg, to be unreffed. */
GPtrArray *gallery_draw(struct gallery *gallery, const struct about *about,
			const struct timeline *timeline);
void gallery_clear(struct gallery *gallery);

#endif
