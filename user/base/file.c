// SPDX-License-Identifier: GPL-2.0
#include "base/file.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/memory.h"

static PRINTF_LIKE(2, 0) char *read_named(size_t *size, const char *format, va_list args)
{
	char path[PATH_MAX], *text;
	size_t length;
	FILE *file;

	vsnprintf(path, sizeof(path), format, args);
	file = fopen(path, "re");
	if (!file)
		return NULL;
	text = xreallocarray(NULL, FILE_READ_MAX + 1, 1);
	length = fread(text, 1, FILE_READ_MAX, file);
	fclose(file);
	text[length] = '\0';
	if (size)
		*size = length;
	return xreallocarray(text, length + 1, 1);
}

char *file_read(size_t *size, const char *path, ...)
{
	va_list args;
	char *text;

	va_start(args, path);
	text = read_named(size, path, args);
	va_end(args);
	return text;
}

long file_read_number(long fallback, const char *path, ...)
{
	va_list args;
	char *text, *end;
	long number;

	va_start(args, path);
	text = read_named(NULL, path, args);
	va_end(args);
	if (!text)
		return fallback;
	number = strtol(text, &end, 10);
	if (end == text)
		number = fallback;
	free(text);
	return number;
}
