/* SPDX-License-Identifier: GPL-2.0 */
/* What the terms in tables, charts and findings mean. */
#ifndef PFNL_OUTPUT_GLOSSARY_H
#define PFNL_OUTPUT_GLOSSARY_H

#include <stddef.h>

struct glossary_entry {
	const char *term, *meaning;
};

/* It ends in an entry with no term. */
extern const struct glossary_entry glossary[];

/* The first term that stands in the text as a whole word, and where; NULL if there is none. */
const struct glossary_entry *glossary_find(const char *text, const char **at);

#endif
