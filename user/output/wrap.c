// SPDX-License-Identifier: GPL-2.0
#include "output/wrap.h"

#include "base/text.h"

GPtrArray *wrap_words(const char *text, size_t width, const char *breaks)
{
	GPtrArray *lines = g_ptr_array_new_with_free_func(free);
	const char *line = text;
	size_t used = 0;

	for (const char *at = text; *at;) {
		size_t length = strcspn(at, breaks);
		g_autofree char *word = g_strndup(at, length + (at[length] != '\0'));
		size_t needed = text_width(word);

		if (used && used + needed - (at[length] == ' ') > width) {
			g_ptr_array_add(lines, g_strchomp(g_strndup(line, at - line)));
			line = at;
			used = 0;
		}
		used += needed;
		at += strlen(word);
	}
	g_ptr_array_add(lines, xstrdup(line));
	return lines;
}

/* Puts a space into each word that is wider than this. Free the result. */
static char *break_words(const char *text, size_t width)
{
	GString *broken = g_string_new(NULL);

	for (size_t used = 0; *text; text = g_utf8_next_char(text)) {
		g_autofree char *letter = g_utf8_substring(text, 0, 1);

		used = *text == ' ' ? 0 : used + text_width(letter);
		if (used > width) {
			g_string_append_c(broken, ' ');
			used = text_width(letter);
		}
		g_string_append(broken, letter);
	}
	return g_string_free(broken, false);
}

GPtrArray *wrap_text(const char *text, size_t width)
{
	g_autofree char *broken = break_words(text, width);

	return wrap_words(broken, width, " ");
}
