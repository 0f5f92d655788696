// SPDX-License-Identifier: GPL-2.0
/* One JSON object a line. */
#include <jansson.h>

#include "output/explain.h"
#include "output/fields.h"
#include "output/writer.h"

static void write_string(FILE *out, const char *bytes)
{
	char *text = text_utf8(bytes);
	json_t *string = json_string_nocheck(text);

	json_dumpf(string, out, JSON_ENCODE_ANY);
	json_decref(string);
	free(text);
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
		if (field_is_number(field))
			fputs(fields.text[field], out);
		else
			write_string(out, fields.text[field]);
		before = ",\"";
	}
	if (figure->value.origin)
		explain_in_json(out, figure->value.origin);
	fputs("}\n", out);
}

const struct writer writer_json = {
	.name = "json",
	.endings = { "json", "jsonl", "ndjson" },
	.for_programs = true,
	.figure = write_figure,
};
