// SPDX-License-Identifier: GPL-2.0
#include "base/text.h"

#include <glib.h>
#include <math.h>
#include <stdio.h>

char *text_utf8(const char *bytes)
{
	return g_utf8_make_valid(bytes, -1);
}

char *text_printable(const char *bytes)
{
	g_autofree char *valid = text_utf8(bytes);
	GString *text = g_string_sized_new(strlen(valid));

	for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
		gunichar c = g_utf8_get_char(at);

		g_string_append_unichar(text, g_unichar_isprint(c) ? c : 0xfffd);
	}
	return g_string_free(text, false);
}

bool text_is_printable(const char *bytes)
{
	g_autofree char *text = text_printable(bytes);

	return !strcmp(text, bytes);
}

size_t text_width(const char *printable)
{
	size_t width = 0;

	for (const char *at = printable; *at; at = g_utf8_next_char(at)) {
		gunichar c = g_utf8_get_char(at);

		/* Most of a live table is ASCII, and glib's lookups cost a tenth of printing it. */
		if (c < 0x80)
			width++;
		else if (!g_unichar_iszerowidth(c))
			width += g_unichar_iswide(c) ? 2 : 1;
	}
	return width;
}

const char *text_number(char text[NUMBER_TEXT_MAX], double number)
{
	if (fabs(number) < 0x1p63 && (number == rint(number) || fabs(number) >= 1e12))
		snprintf(text, NUMBER_TEXT_MAX, "%lld", llrint(number));
	else if (fabs(number) >= 0x1p63 && fabs(number) <= 0x1p64)
		snprintf(text, NUMBER_TEXT_MAX, "%.0f", number);
	else
		snprintf(text, NUMBER_TEXT_MAX, "%.12g", number);
	return text;
}

const char *text_seconds(char text[NUMBER_TEXT_MAX], unsigned long long ns)
{
	int length =
		snprintf(text, NUMBER_TEXT_MAX, "%llu.%09llu", ns / 1000000000, ns % 1000000000);

	while (text[length - 1] == '0' && text[length - 2] != '.')
		text[--length] = '\0';
	return text;
}
