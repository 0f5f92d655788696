// SPDX-License-Identifier: GPL-2.0
#include "base/text_file.h"

#include <errno.h>
#include <glib.h>
#include <unistd.h>

#include "support/fixture.h"

static char *read_back(const char *bytes, size_t size, struct error *err)
{
	g_autofree char *path = NULL;
	char *text;

	close(g_file_open_tmp(NULL, &path, NULL));
	assert_true(g_file_set_contents_full(path, bytes, (gssize)size, 0, 0600, NULL));
	text = text_file_read(path, 1, err);
	unlink(path);
	return text;
}

/* Its characters take 2 and 4 bytes of UTF-16, so some lie across the reader's pieces. */
static void each_encoding_gives_the_same_text(void **state)
{
	static const char *const encodings[] = { "UTF-8", "UTF-16LE", "UTF-16BE" };
	g_autoptr(GString) marked = g_string_new("\ufeff");
	struct error err;

	(void)state;
	while (marked->len < 10 * BUFSIZ)
		g_string_append(marked, "\u00b5\U0001f600");
	for (size_t i = 0; i < G_N_ELEMENTS(encodings); i++) {
		size_t size;
		g_autofree char *bytes =
			g_convert(marked->str, -1, encodings[i], "UTF-8", NULL, &size, NULL);
		g_autofree char *text = read_back(bytes, size, &err);

		assert_non_null(text);
		assert_string_equal(text, marked->str + strlen("\ufeff"));
	}
}

static void what_is_no_text_is_refused(void **state)
{
	struct error err;

	(void)state;
	assert_null(read_back("a\0b\0", 4, &err));
	assert_non_null(strstr(err.text, "NUL"));
	assert_null(read_back("\xff\xfe\x00\xdc\x61\x00", 6, &err));
	assert_non_null(strstr(err.text, "not valid UTF-16LE"));
	assert_null(text_file_read("/dev/zero", 1, &err));
	assert_non_null(strstr(err.text, "limit of 1 MiB"));
	assert_int_not_equal(errno, ENOENT);
	assert_null(text_file_read("/dev/null/..", 1, &err));
	assert_int_equal(errno, ENOTDIR);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_encoding_gives_the_same_text),
		cmocka_unit_test(what_is_no_text_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
