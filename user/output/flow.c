// SPDX-License-Identifier: GPL-2.0
#include "output/flow.h"

#include <glib.h>

#include "output/names.h"

const char *const flow_paths[FLOW_PATHS] = { "DRd", "RFO", "HWPF", "DWr" };
const char *const flow_places[FLOW_PLACES] = { "SB",	   "L1D",	  "LFB",	"L2",
					       "LLC",	   "SNC-LLC",	  "remote-LLC", "DRAM",
					       "SNC-DRAM", "remote-DRAM", "CXL",	"other" };

static size_t index_of(const char *name, const char *const *names, size_t nr)
{
	size_t i = 0;

	while (i < nr && g_strcmp0(name, names[i]) != 0)
		i++;
	return i;
}

size_t flow_place_named(const char *name)
{
	return index_of(name, flow_places, FLOW_PLACES);
}

static struct flow *flow_of(struct flows *flows, const struct figure *figure)
{
	g_autofree char *subject = subject_name(figure);

	for (size_t i = 0; i < flows->nr; i++)
		if (!strcmp(flows->list[i].subject, subject))
			return &flows->list[i];
	if (flows->nr == FLOWS_MAX)
		return NULL;
	flows->list[flows->nr] = (struct flow){
		.subject = g_steal_pointer(&subject),
		.seconds = (double)(figure->end_ns - figure->start_ns) / 1e9,
	};
	return &flows->list[flows->nr++];
}

void flows_add(struct flows *flows, const struct figure *figure)
{
	size_t path, place;
	struct flow *flow;

	if (strcmp(figure->model, "build") != 0 || strcmp(figure->metric, "requests") != 0 ||
	    figure->scope == SCOPE_NONE || figure->scope == SCOPE_REST)
		return;
	path = index_of(figure->path, flow_paths, FLOW_PATHS);
	place = flow_place_named(figure->place);
	/* What build leaves out of its table, such as a remainder too small to tell, is not drawn. */
	if (path == FLOW_PATHS || place == FLOW_PLACES ||
	    (!figure->cell.table && !value_known(figure->value)))
		return;
	flow = flow_of(flows, figure);
	if (flow)
		flow->served[path][place] =
			(struct served){ true, figure->value.status,
					 value_known(figure->value) ? figure->value.number : 0 };
}

void flows_clear(struct flows *flows)
{
	while (flows->nr)
		g_free(flows->list[--flows->nr].subject);
}

bool flows_agree(const struct flow *a, const struct flow *b)
{
	for (size_t path = 0; path < FLOW_PATHS; path++)
		for (size_t place = 0; place < FLOW_PLACES; place++)
			if (a->served[path][place].requests != b->served[path][place].requests)
				return false;
	return true;
}
