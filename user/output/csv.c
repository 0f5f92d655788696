// SPDX-License-Identifier: GPL-2.0
/* One figure a line, under fixed columns. */
#include <string.h>

#include "output/fields.h"
#include "output/writer.h"

/* A spreadsheet would take a bare list, such as 1-3 or 0,128, for a date or a number. */
static const char *const prefixes[FIELDS] = { [FIELD_CPUS] = "cpu", [FIELD_NODES] = "node" };

static bool starts_a_formula(const char *cell, const char *skipped)
{
	char first = cell[strspn(cell, skipped)];

	return first && strchr("=+-@", first);
}

static void write_text(FILE *out, const char *prefix, const char *bytes)
{
	g_autofree char *text = text_printable(bytes);
	/* A spreadsheet may split at a semicolon too, and then takes no heed of our quotes. */
	bool quoted = strpbrk(text, ",;\"");

	if (quoted)
		fputc('"', out);
	if (prefix)
		fputs(prefix, out);
	if (starts_a_formula(text, " "))
		fputc('\'', out);
	for (const char *at = text; *at; at++) {
		if (*at == '"')
			fputc('"', out);
		fputc_unlocked(*at, out);
		if (*at == ';' && starts_a_formula(at + 1, " \""))
			fputc('\'', out);
	}
	if (quoted)
		fputc('"', out);
}

static void *write_header(FILE *out, const char *path)
{
	(void)path;
	for (enum field field = 0; field < FIELDS; field++)
		fprintf(out, "%s%c", field_name(field), field + 1 < FIELDS ? ',' : '\n');
	return out;
}

static void write_figure(void *out, const struct figure *figure)
{
	struct fields fields;

	fields_of_figure(&fields, figure);
	for (enum field field = 0; field < FIELDS; field++) {
		if (fields.text[field] && field_is_number(field))
			fputs(fields.text[field], out);
		else if (fields.text[field])
			write_text(out, prefixes[field], fields.text[field]);
		fputc(field + 1 < FIELDS ? ',' : '\n', out);
	}
}

const struct writer writer_csv = {
	.name = "csv",
	.endings = { "csv" },
	.for_programs = true,
	.start = write_header,
	.figure = write_figure,
};
