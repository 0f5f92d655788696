/* SPDX-License-Identifier: GPL-2.0 */
/* The names that samples point to. A table holds each once, so equal ones have one address. */
#ifndef PFNL_DATA_SYMBOLS_H
#define PFNL_DATA_SYMBOLS_H

#include <stdint.h>

#include "base/memory.h"

enum {
	SYMBOL_TEXT_MAX = 1024 /* with its NUL; a longer text is cut, and ends in "..." */
};

/* Where an instruction lies in the source. Texts are any bytes, or NULL if not known. */
struct code_site {
	const char *object; /* the path of the program or library */
	const char *function, *file;
	unsigned int line; /* 0 if not known */
};

/* A range of a process's addresses. */
struct mapping {
	const char *name; /* a path, or such as "[heap]" and "[anon]"; may be NULL */
	uint64_t start, end;
};

struct symbols;

struct symbols *symbols_new(void) NEVER_NULL;
void symbols_free(struct symbols *symbols); /* and all that it gave; takes NULL */

/* Each copies what it is given, texts included. Only one thread at a time may call them. */
const struct code_site *symbols_site(struct symbols *symbols,
				     const struct code_site *site) NEVER_NULL;
const struct mapping *symbols_mapping(struct symbols *symbols,
				      const struct mapping *mapping) NEVER_NULL;
const char *symbols_text(struct symbols *symbols, const char *text); /* NULL for NULL or "" */

#endif
