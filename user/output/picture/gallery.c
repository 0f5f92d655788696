// SPDX-License-Identifier: GPL-2.0
#include "output/picture/gallery.h"

bool gallery_make_room(struct gallery *gallery, const struct figure *figure)
{
	struct backdrop *backdrop = &gallery->backdrop;

	if (figure->end_ns && (!backdrop->end_ns || figure->start_ns < backdrop->start_ns))
		backdrop->start_ns = figure->start_ns;
	backdrop->end_ns = MAX(backdrop->end_ns, figure->end_ns);
	if (gallery->models_in_span & BIT(figure->model))
		return false;
	gallery->models_in_span |= BIT(figure->model);
	if (figure->model == MODEL_BUILD)
		flows_clear(&gallery->flows);
	if (figure->model == MODEL_ADVISE)
		prospects_clear(&gallery->prospects);
	if (figure->model == MODEL_ANALY) {
		backdrop->nr_episodes = 0;
		gallery->judged_from_ns = figure->start_ns;
	}
	return true;
}

bool gallery_add(struct gallery *gallery, const struct figure *figure)
{
	struct backdrop *backdrop = &gallery->backdrop;
	bool first = gallery_make_room(gallery, figure);

	flows_add(&gallery->flows, figure);
	prospects_add(&gallery->prospects, figure);
	if (figure->model == MODEL_ANALY)
		gallery->judged_from_ns = MIN(gallery->judged_from_ns, figure->start_ns);
	if (figure->metric == METRIC_EPISODE)
		*APPEND(backdrop->episodes, backdrop->nr_episodes) =
			(struct slot){ figure->start_ns, .end_ns = figure->end_ns };
	return first;
}

void gallery_end_span(struct gallery *gallery)
{
	gallery->models_in_span = 0;
}

static void draw_flows(const struct flows *flows, const struct about *about, GPtrArray *pictures)
{
	for (size_t i = 0; i < flows->nr; i++) {
		struct svg *svg;

		/* An application of one process has the same map twice. */
		if (!flows->list[i].matters || (i && flows_agree(&flows->list[i], flows->list)))
			continue;
		svg = svg_flow(&flows->list[i], about);
		svg->folded = pictures->len;
		g_ptr_array_add(pictures, svg);
	}
}

static void draw_prospects(const struct prospects *prospects, const struct about *about,
			   GPtrArray *pictures)
{
	for (const struct prospect *p = prospects->list; p < prospects->list + prospects->nr; p++) {
		if (p->nr_savings)
			g_ptr_array_add(pictures, svg_savings(p, about));
		if (p->nr_bands)
			g_ptr_array_add(pictures, svg_heat(p, about));
	}
}

GPtrArray *gallery_draw(struct gallery *gallery, const struct about *about,
			const struct timeline *timeline)
{
	GPtrArray *pictures = g_ptr_array_new_with_free_func(svg_free);

	gallery->backdrop.about = about;
	/* Those of the last span alone would make the others look calm. */
	if (timeline_has_before(timeline, MODEL_ANALY, gallery->judged_from_ns))
		gallery->backdrop.nr_episodes = 0;
	draw_flows(&gallery->flows, about, pictures);
	draw_prospects(&gallery->prospects, about, pictures);
	if (timeline->bars.title)
		g_ptr_array_add(pictures, svg_bars(&timeline->bars, about));
	for (size_t i = 0; i < timeline->nr_charts; i++)
		if (timeline->charts[i].nr_curves && timeline->charts[i].nr_slots > 1)
			g_ptr_array_add(pictures,
					svg_chart(&timeline->charts[i], &gallery->backdrop));
	return pictures;
}

void gallery_clear(struct gallery *gallery)
{
	flows_clear(&gallery->flows);
	prospects_clear(&gallery->prospects);
	free(gallery->backdrop.episodes);
	*gallery = (struct gallery){ 0 };
}
