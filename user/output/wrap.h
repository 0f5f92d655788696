/* SPDX-License-Identifier: GPL-2.0 */
/* Breaks printable text into lines of at most so many columns. Unref the results. */
#ifndef PFNL_OUTPUT_WRAP_H
#define PFNL_OUTPUT_WRAP_H

#include <glib.h>

/* After any of these characters. A word wider than the lines stays whole. */
GPtrArray *wrap_words(const char *text, size_t width, const char *breaks);

/* At spaces, and within a word that is too wide. */
GPtrArray *wrap_text(const char *text, size_t width);

#endif
