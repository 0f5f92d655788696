// SPDX-License-Identifier: GPL-2.0
#include "output/bars.h"

#include <glib.h>

#include "base/memory.h"
#include "base/text.h"

const char *const bar_kind_names[BAR_KINDS] = { "measured", "estimated" };

static struct bar_group *group_named(struct bars *bars, const char *bytes)
{
	g_autofree char *name = text_printable(bytes);

	for (size_t i = 0; i < bars->nr_groups; i++)
		if (!strcmp(bars->groups[i].name, name))
			return &bars->groups[i];
	*APPEND(bars->groups, bars->nr_groups) =
		(struct bar_group){ .name = g_steal_pointer(&name) };
	return &bars->groups[bars->nr_groups - 1];
}

void bars_add(struct bars *bars, const struct figure *figure)
{
	const struct value *value = &figure->value;
	struct bar_group *group;

	bars->per_instruction |= figure->metric == METRIC_CPI;
	if (figure->model != MODEL_COMPARE || figure->process || !value_known(*value) ||
	    (figure->metric != METRIC_SLOWDOWN && figure->metric != METRIC_ESTIMATED_SLOWDOWN &&
	     figure->metric != METRIC_RUN_SLOWDOWN))
		return;
	if (!bars->title) {
		g_autofree char *title = xasprintf("Slowdown against %s", figure->versus);

		bars->title = text_printable(title);
		group_named(bars, figure->versus); /* the baseline comes first */
	}
	bars->caveats |= value->caveats;
	group = group_named(bars, figure->series);
	if (figure->metric == METRIC_RUN_SLOWDOWN)
		*APPEND(group->repeats, group->nr_repeats) = value->number;
	else
		group->bars[figure->metric == METRIC_SLOWDOWN ? BAR_MEASURED : BAR_ESTIMATED] =
			(struct bar){ true, value->ranged, value->number,
				      value->ranged ? value->low : value->number,
				      value->ranged ? value->high : value->number };
}

const char *bars_basis(const struct bars *bars)
{
	return bars->per_instruction ? "slowdown, in cycles per instruction" :
				       "slowdown, in total cycles";
}

void bars_free(struct bars *bars)
{
	for (size_t i = 0; i < bars->nr_groups; i++) {
		free(bars->groups[i].name);
		free(bars->groups[i].repeats);
	}
	free(bars->groups);
	free(bars->title);
	*bars = (struct bars){ 0 };
}
