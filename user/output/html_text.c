// SPDX-License-Identifier: GPL-2.0
/* The text that every part of the report writes. */
#include "output/glossary.h"
#include "output/html.h"

void html_printf(FILE *out, const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = g_markup_vprintf_escaped(format, args);
	va_end(args);
	fputs(text, out);
	g_free(text);
}

void html_explained(FILE *out, const char *before, const char *text, const char *after)
{
	const struct glossary_entry *entry;
	const char *at;

	fputs(before, out);
	for (; (entry = glossary_find(text, &at)); text = at + strlen(entry->term)) {
		g_autofree char *plain = g_strndup(text, at - text);

		html_printf(out, "%s<abbr title=\"%s\">%s</abbr>", plain, entry->meaning,
			    entry->term);
	}
	html_printf(out, "%s", text);
	fputs(after, out);
}

/* The picture itself stays plain, to be saved, so its terms are explained below it. */
static void put_terms(FILE *out, const char *text)
{
	g_autoptr(GPtrArray) found = g_ptr_array_new();
	const struct glossary_entry *entry;

	for (const char *at; (entry = glossary_find(text, &at)); text = at + strlen(entry->term)) {
		if (g_ptr_array_find(found, entry, NULL))
			continue;
		html_explained(out, found->len ? ", " : "Terms: ", entry->term, "");
		g_ptr_array_add(found, (void *)entry);
	}
}

void html_picture(FILE *out, const struct svg *svg)
{
	if (svg->folded)
		html_printf(out, "<details class=\"card wide\"><summary>%s</summary><figure",
			    svg->title);
	else
		html_printf(out, "<figure class=\"card%s\"", svg->width > SVG_WIDTH ? " wide" : "");
	if (svg->readings->len)
		html_printf(out, " data-steps=\"%s\"", svg->readings->str);
	fprintf(out, "><div class=scroll>%s</div>", svg->text->str);
	for (size_t i = 0; i < svg->notes->len; i++)
		html_explained(out, "<p class=note>", svg->notes->pdata[i], "</p>\n");
	fputs("<p class=\"note tools\"><button hidden>Save as SVG</button>", out);
	put_terms(out, strstr(svg->text->str, "</desc>"));
	fprintf(out, "</p></figure>%s\n", svg->folded ? "</details>" : "");
}

void html_glossary(FILE *out)
{
	fputs("<footer id=terms><h2>Terms</h2><dl class=card>\n", out);
	for (const struct glossary_entry *entry = glossary; entry->term; entry++)
		html_printf(out, "<dt>%s</dt><dd>%s</dd>\n", entry->term, entry->meaning);
	fputs("</dl></footer>\n", out);
}
