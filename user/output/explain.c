// SPDX-License-Identifier: GPL-2.0
#include "output/explain.h"

#include <jansson.h>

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
	for (size_t i = 0; i < e.nr_terms; i++) {
		const struct term *term = &e.terms[i];
		const struct origin *o = term->origin;

		if (term->formula)
			json_array_append_new(
				steps, json_pack("{sososf}", "name", text_of(term->name), "formula",
						 text_of(term->formula), "value", o->number));
		else
			json_array_append_new(
				counts,
				json_pack("{sosososfsfsf}", "name", text_of(term->name), "event",
					  text_of(o->text), "of", text_of(o->counted_for), "raw",
					  o->raw, "coverage", o->coverage, "value", o->number));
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

static char *line_of(const struct term *term)
{
	const struct origin *o = term->origin;

	if (term->formula && o->a.origin)
		return g_strdup_printf("  %s = %s = %.6g", term->name, term->formula, o->number);
	if (term->formula)
		return g_strdup_printf("  %s = %.6g", term->name, o->number);
	if (o->coverage < 1)
		return g_strdup_printf("  %s = %.0f, of %s; %.0f counted in %.3g%% of the time",
				       term->name, o->number, o->counted_for, o->raw,
				       100 * o->coverage);
	return g_strdup_printf("  %s = %.15g, of %s", term->name, o->number, o->counted_for);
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
	for (int counts = 0; counts < 2; counts++)
		for (size_t i = 0; i < e.nr_terms; i++)
			if ((e.terms[i].origin->kind == ORIGIN_COUNT) == counts)
				add_line(workings, e.terms[i].name, line_of(&e.terms[i]));
	explanation_free(&e);
}

void workings_free(struct workings *workings)
{
	if (!workings->lines)
		return;
	g_ptr_array_unref(workings->lines);
	g_hash_table_destroy(workings->meanings);
}
