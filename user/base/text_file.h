/* SPDX-License-Identifier: GPL-2.0 */
/* Text files that people have saved. They are UTF-8, or UTF-16 if a byte-order mark says so. */
#ifndef PFNL_BASE_TEXT_FILE_H
#define PFNL_BASE_TEXT_FILE_H

#include <stdio.h>

#include "base/error.h"

/* The UTF-16 encoding that a file's first two bytes announce, or NULL. */
const char *text_file_encoding(const char *start);

/* Copies the rest of a stream as UTF-8, with no mark. Refuses more than limit_mib of input. */
int text_file_copy(FILE *in, FILE *out, const char *name, size_t limit_mib, struct error *err);

/* The same for a whole file, as a string to free. errno is ENOENT only if there is no file. */
char *text_file_read(const char *path, size_t limit_mib, struct error *err);

#endif
