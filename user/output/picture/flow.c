// SPDX-License-Identifier: GPL-2.0
#include "output/picture/flow.h"

#include <glib.h>

#include "output/human.h"

static struct flow *flow_of(struct flows *flows, const struct figure *figure)
{
	g_autofree char *subject = subject_name(figure);

	for (size_t i = 0; i < flows->nr; i++)
		if (!strcmp(flows->list[i].subject, subject))
			return &flows->list[i];
	/* One that did too little for a table, such as a wrapper's shell, gives up its place. */
	if (flows->nr && !flows->list[flows->nr - 1].matters)
		g_free(flows->list[--flows->nr].subject);
	if (flows->nr == FLOWS_MAX)
		return NULL;
	flows->list[flows->nr] = (struct flow){
		.subject = g_steal_pointer(&subject),
		.start_ns = figure->start_ns,
		.end_ns = figure->end_ns,
	};
	return &flows->list[flows->nr++];
}

void flows_add(struct flows *flows, const struct figure *figure)
{
	struct flow *flow;

	if (figure->model != MODEL_BUILD || figure->metric != METRIC_REQUESTS ||
	    figure->scope == SCOPE_NONE || figure->scope == SCOPE_REST || figure->node != ANY)
		return;
	/* What build leaves out of its table, such as a remainder too small to tell, is not drawn. */
	if (figure->path > PATH_DWR || figure->place >= PLACES ||
	    (!figure->cell.table && !value_known(figure->value)))
		return;
	flow = flow_of(flows, figure);
	if (!flow)
		return;
	flow->matters |= figure->cell.table && value_known(figure->value);
	if (value_known(figure->value))
		flow->caveats |= figure->value.caveats;
	flow->served[figure->path][figure->place] =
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
		for (size_t place = 0; place < PLACES; place++)
			if (a->served[path][place].requests != b->served[path][place].requests)
				return false;
	return true;
}
