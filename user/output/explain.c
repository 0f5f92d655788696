// SPDX-License-Identifier: GPL-2.0
#include "output/explain.h"

#include <jansson.h>
#include <math.h>

#include "base/text.h"
#include "data/origin.h"

static json_t *text_of(const char *bytes)
{
	g_autofree char *text = text_utf8(bytes);

	return json_string(text);
}

void explain_in_json(FILE *out, const struct origin *origin)
{
	json_t *steps = json_array(), *counts = json_array(), *keys;
	struct explanation e;

	explanation_init(&e, origin);
	for (const struct step *step = e.steps; step < e.steps + e.nr_steps; step++)
		json_array_append_new(
			steps, json_pack("{sososf}", "name", text_of(step->origin->text), "formula",
					 text_of(step->formula), "value", step->origin->number));
	for (size_t i = 0; i < e.nr_counts; i++) {
		const struct origin *count = e.counts[i];

		json_array_append_new(
			counts, json_pack("{sososfsfsf}", "event", text_of(count->text), "of",
					  text_of(count->counted_for), "raw", count->raw,
					  "coverage", count->coverage, "value", count->number));
	}
	keys = json_pack("{sososo}", "formula", text_of(e.formula), "steps", steps, "counts",
			 counts);
	fputc(',', out);
	json_dumpf(keys, out, JSON_COMPACT | JSON_EMBED | JSON_REAL_PRECISION(15));
	json_decref(keys);
	explanation_free(&e);
}

/* Takes the line. */
static void add_line(struct workings *workings, const char *name, char *line)
{
	if (!name || g_strcmp0(g_hash_table_lookup(workings->meanings, name), line) != 0)
		g_ptr_array_add(workings->lines, text_printable(line));
	if (name)
		g_hash_table_insert(workings->meanings, g_strdup(name), line);
	else
		g_free(line);
}

static char *count_line(const struct origin *count)
{
	if (count->coverage < 1)
		return g_strdup_printf("  %s = %.15g, of %s; %.0f counted in %.3g%% of the time",
				       count->text, rint(count->number), count->counted_for,
				       count->raw, 100 * count->coverage);
	return g_strdup_printf("  %s = %.15g, of %s", count->text, count->number,
			       count->counted_for);
}

void workings_add(struct workings *workings, const struct figure *figure, const char *cell_text)
{
	const struct cell *cell = &figure->cell;
	struct explanation e;

	if (!workings->lines) {
		workings->lines = g_ptr_array_new_with_free_func(free);
		workings->meanings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	}
	explanation_init(&e, figure->value.origin);
	add_line(workings, NULL,
		 g_strdup_printf("%s%s%s, %s: %s = %s", cell->heading ? cell->heading : "",
				 cell->heading ? ", " : "", cell->row + strspn(cell->row, " "),
				 cell->column, cell_text, e.formula));
	for (const struct step *step = e.steps; step < e.steps + e.nr_steps; step++)
		add_line(workings, step->origin->text,
			 step->origin->a.origin ?
				 g_strdup_printf("  %s = %s = %.6g", step->origin->text,
						 step->formula, step->origin->number) :
				 g_strdup_printf("  %s = %.6g", step->origin->text,
						 step->origin->number));
	for (size_t i = 0; i < e.nr_counts; i++)
		add_line(workings, e.counts[i]->text, count_line(e.counts[i]));
	explanation_free(&e);
}

void workings_free(struct workings *workings)
{
	if (!workings->lines)
		return;
	g_ptr_array_unref(workings->lines);
	g_hash_table_destroy(workings->meanings);
}
