// SPDX-License-Identifier: GPL-2.0
/* What a reader sends is not trusted. This test takes the namer's place, and answers by itself. */
#include "support/fixture.h"

#include <glib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "collect/names/namer.h"
#include "collect/names/objects.h"

static int reader = -1;

bool namer_was_started(void)
{
	return true;
}

bool same_file(const struct stat *a, const struct stat *b)
{
	return a->st_ino == b->st_ino;
}

int namer_read(const char *path, int fd, int debug)
{
	int ends[2];

	(void)path;
	close(fd);
	close(debug);
	assert_int_equal(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends), 0);
	reader = ends[1];
	return ends[0];
}

/* Asks once, and is answered three times with so many bytes, none of them 0. */
static size_t function_length_after(size_t size)
{
	struct symbols *symbols = symbols_new();
	struct objects *objects = objects_new(symbols);
	g_autofree char *bytes = g_strnfill(size, 'x');
	const struct lookup *lookup;
	struct stat status;
	size_t length;

	assert_int_equal(stat("/bin/sh", &status), 0);
	lookup = objects_look_up(objects, objects_find(objects, getpid(), "/bin/sh", status.st_ino),
				 getpid(), 0);
	objects_converse(objects, 1);
	assert_true(lookup->awaited);
	for (int i = 0; i < 3; i++)
		assert_int_equal(write(reader, bytes, size), size);
	objects_converse(objects, 1);
	assert_false(lookup->awaited);
	assert_string_equal(lookup->site->object, "/bin/sh");
	length = strlen(lookup->site->function ?: "");
	assert_int_equal(strlen(lookup->site->file ?: ""), length);
	close(reader);
	objects_free(objects);
	symbols_free(symbols);
	return length;
}

static void texts_without_an_end_are_cut(void **state)
{
	(void)state;
	assert_int_equal(function_length_after(sizeof(struct code_name)), SYMBOL_TEXT_MAX - 1);
}

static void an_answer_of_another_size_is_none(void **state)
{
	(void)state;
	assert_int_equal(function_length_after(sizeof(struct code_name) - 1), 0);
	assert_int_equal(function_length_after(sizeof(struct code_name) + 1), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(texts_without_an_end_are_cut),
		cmocka_unit_test(an_answer_of_another_size_is_none),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
