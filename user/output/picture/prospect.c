// SPDX-License-Identifier: GPL-2.0
#include "output/picture/prospect.h"

#include <glib.h>

#include "base/memory.h"
#include "base/text.h"
#include "output/human.h"

static struct prospect *prospect_of(struct prospects *prospects, const struct figure *figure)
{
	g_autofree char *subject = subject_name(figure);

	for (size_t i = 0; i < prospects->nr; i++)
		if (!strcmp(prospects->list[i].subject, subject))
			return &prospects->list[i];
	if (prospects->nr == PROSPECTS_MAX)
		return NULL;
	prospects->list[prospects->nr] = (struct prospect){ .subject = g_steal_pointer(&subject),
							    .start_ns = figure->start_ns,
							    .end_ns = figure->end_ns };
	return &prospects->list[prospects->nr++];
}

static void add_heat(struct prospect *prospect, const struct figure *figure)
{
	g_autofree char *area = text_printable(figure->series);
	uint64_t start = strtoull(figure->locus->address, NULL, 16);
	struct band *band = prospect->nr_bands ? &prospect->bands[prospect->nr_bands - 1] : NULL;

	if (!band || band->start != start || strcmp(band->area, area) != 0) {
		band = APPEND(prospect->bands, prospect->nr_bands);
		*band = (struct band){ .area = g_steal_pointer(&area),
				       .start = start,
				       .end = strtoull(figure->locus->address_end, NULL, 16) };
	}
	*APPEND(band->cells, band->nr_cells) =
		(struct heat){ figure->start_ns, figure->end_ns, figure->value.number };
}

void prospects_add(struct prospects *prospects, const struct figure *figure)
{
	struct prospect *prospect;

	if ((figure->metric != METRIC_SAVING && figure->metric != METRIC_HEAT) ||
	    !value_known(figure->value))
		return;
	prospect = prospect_of(prospects, figure);
	if (!prospect)
		return;
	prospect->caveats |= figure->value.caveats;
	if (figure->metric == METRIC_HEAT)
		add_heat(prospect, figure);
	else
		*APPEND(prospect->savings, prospect->nr_savings) =
			(struct saving){ figure->locus->dram_bytes, figure->value };
}

void prospects_clear(struct prospects *prospects)
{
	for (struct prospect *p = prospects->list; p < prospects->list + prospects->nr; p++) {
		for (size_t i = 0; i < p->nr_bands; i++) {
			free(p->bands[i].area);
			free(p->bands[i].cells);
		}
		free(p->bands);
		free(p->savings);
		free(p->subject);
	}
	prospects->nr = 0;
}
