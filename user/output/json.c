// SPDX-License-Identifier: GPL-2.0
/* One JSON object a line. */
#include <jansson.h>

#include "data/origin.h"
#include "output/fields.h"
#include "output/writer.h"

static json_t *text_of(const char *bytes)
{
	g_autofree char *text = text_utf8(bytes);

	return json_string_nocheck(text);
}

static void write_string(FILE *out, const char *bytes)
{
	json_auto_t *string = text_of(bytes);

	json_dumpf(string, out, JSON_ENCODE_ANY);
}

/* The keys that --explain adds to the object. */
static void write_explanation(FILE *out, const struct origin *origin)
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

static void write_figure(void *out, const struct figure *figure)
{
	const char *before = "{\"";
	struct fields fields;

	fields_of_figure(&fields, figure);
	for (enum field field = 0; field < FIELDS; field++) {
		if (!fields.text[field])
			continue;
		fputs(before, out);
		fputs(field_name(field), out);
		fputs("\":", out);
		if (field_is_number(field) || field == FIELD_HEADLINE)
			fputs(fields.text[field], out);
		else
			write_string(out, fields.text[field]);
		before = ",\"";
	}
	if (figure->value.origin)
		write_explanation(out, figure->value.origin);
	fputs("}\n", out);
}

const struct writer writer_json = {
	.name = "json",
	.endings = { "json", "jsonl", "ndjson" },
	.for_programs = true,
	.figure = write_figure,
};
