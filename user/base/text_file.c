// SPDX-License-Identifier: GPL-2.0
#include "base/text_file.h"

#include <errno.h>
#include <glib.h>

#include "base/memory.h"

#define BYTE_ORDER_MARK "\ufeff"

const char *text_file_encoding(const char *start)
{
	if (!memcmp(start, "\xff\xfe", 2))
		return "UTF-16LE";
	return memcmp(start, "\xfe\xff", 2) ? NULL : "UTF-16BE";
}

int text_file_copy(FILE *in, FILE *out, const char *name, size_t limit_mib, struct error *err)
{
	char bytes[BUFSIZ + 1] = "";
	const char *encoding = NULL;

	/* A piece may end within a character, whose bytes are kept for the next. */
	for (size_t total = 0, kept = 0, size; (size = fread(bytes + kept, 1, BUFSIZ - kept, in));
	     total += size) {
		size_t used = kept + size, length = used, mark = 0;
		g_autofree char *converted = NULL;
		const char *text = bytes;

		if (total + size > limit_mib << 20)
			return fail(err, "%s is longer than the limit of %zu MiB", name, limit_mib);
		encoding = total ? encoding : text_file_encoding(bytes);
		if (encoding) {
			converted = g_convert(bytes, (gssize)used, "UTF-8", encoding, &used,
					      &length, NULL);
			text = converted;
		}
		if (!text)
			return fail(err, "%s is not valid %s; save it as UTF-8", name, encoding);
		if (!total && g_str_has_prefix(text, BYTE_ORDER_MARK))
			mark = strlen(BYTE_ORDER_MARK);
		if (fwrite(text + mark, 1, length - mark, out) < length - mark)
			break;
		kept += size - used;
		memmove(bytes, bytes + used, kept);
	}
	if (ferror(in))
		return fail(err, "cannot read %s: %m", name);
	return fflush(out) || ferror(out) ? fail(err, "cannot keep a copy of %s: %m", name) : 0;
}

char *text_file_read(const char *path, size_t limit_mib, struct error *err)
{
	FILE *in = fopen(path, "re"), *out;
	int ret, cause = errno;
	char *text;
	size_t size;

	if (!in) {
		error_set(err, false, "cannot read %s: %m", path);
		errno = cause;
		return NULL;
	}
	out = must_have(open_memstream(&text, &size));
	ret = text_file_copy(in, out, path, limit_mib, err);
	fclose(in);
	fclose(out);
	if (!ret && strlen(text) < size)
		ret = fail(err, "%s is not text, as it holds NUL bytes; save it as UTF-8", path);
	if (ret)
		g_clear_pointer(&text, free);
	errno = 0;
	return text;
}
