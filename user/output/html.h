/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of the report. */
#ifndef PFNL_OUTPUT_HTML_H
#define PFNL_OUTPUT_HTML_H

#include <stdio.h>

#include "output/grid.h"
#include "output/picture/svg.h"

/* Escapes every argument. All text that reaches the page goes through here or svg_printf(). */
void html_printf(FILE *out, const char *format, ...) PRINTF_LIKE(2, 3);

/* Text between two pieces of markup. Each term in it gets its meaning. */
void html_explained(FILE *out, const char *before, const char *text, const char *after);

void html_picture(FILE *out, const struct svg *svg);
void html_grid(FILE *out, const struct grid *grid, bool leading);
void html_glossary(FILE *out);

#endif
