// SPDX-License-Identifier: GPL-2.0
/* A reader on another host takes no locks, so the recorder may change the file and its log under it. */
#include <fcntl.h>
#include <glib.h>
#include <unistd.h>

#include "../wait.h"
#include "support/fixture.h"

#include "store/database.h"
#include "store/recorder.h"
#include "store/recording.h"

enum {
	SNAPSHOTS = 200,
	LOG_FRAME_BYTES = 24 + 4096 /* a header and a page */
};

static struct error err;

/* In place, as an open reader would see it. Or else spoils each page of the copy. */
static void mirror(const char *path, const char *ending, bool spoil)
{
	g_autofree char *from = xasprintf("%s%s", path, ending), *content = NULL;
	g_autofree char *to = xasprintf("%s.copy%s", path, ending);
	int fd = open(to, O_WRONLY | O_CREAT, 0600);
	gsize size;

	assert_true(g_file_get_contents(spoil ? to : from, &content, &size, NULL));
	for (size_t at = LOG_FRAME_BYTES / 2; spoil && at < size; at += LOG_FRAME_BYTES)
		content[at] ^= 1;
	assert_int_equal(write(fd, content, size), size);
	close(fd);
}

static bool has_snapshots(const char *path, uint64_t nr)
{
	struct source *source = recording_open_own(path, &err);
	bool all = source && source->tally.snapshots == nr;

	source_close(source);
	return all;
}

static void record(struct recorder *recorder, struct scene *scene, uint64_t first, uint64_t end)
{
	uint64_t seed = first + 1;

	for (uint64_t n = first; n < end; n++) {
		fixture_snapshot(&scene->snapshot, &scene->run, n);
		for (size_t i = 0; i < scene->run.layout.nr_words; i++)
			scene->snapshot.words[i] = fixture_random(&seed);
		assert_int_equal(recorder_add(recorder, &scene->snapshot, &err), 0);
	}
	EVENTUALLY(has_snapshots(recorder_path(recorder), end));
}

static void chunks_are_found_after_the_log_is_reused(void **state)
{
	struct scene *scene = *state;
	struct recorder *recorder = recorder_open(&scene->run, "r", false, RECORDER_LIVE, &err);
	g_autofree char *path = xstrdup(recorder_path(recorder));
	g_autofree char *copy = xasprintf("%s.copy", path), *log = xasprintf("%s-wal", copy);
	struct source *source;

	assert_int_equal(recorder_start(recorder, &err), 0);
	record(recorder, scene, 0, SNAPSHOTS);
	mirror(path, "-wal", false);
	mirror(path, "", false);
	source = recording_open(copy, &err);
	assert_non_null(source);

	assert_int_equal(recorder_close(recorder, 0, &err), 0);
	mirror(path, "", false);
	mirror(path, "-wal", true);
	assert_int_equal(source_verify(source, &err), 0);
	assert_int_equal(source->nr_damaged, 0);
	assert_int_equal(source->tally.snapshots, SNAPSHOTS);
	source_close(source);
	assert_false(unlink(path) || unlink(copy) || unlink(log));
}

static uint64_t read_soundly(struct source *source)
{
	const struct snapshot *snapshot;
	uint64_t nr = 0;

	assert_non_null(source);
	for (; source_next(source, &snapshot, &err) > 0; nr++)
		assert_int_equal(snapshot->number, nr);
	assert_false(source->end_unknown || source->nr_damaged);
	assert_int_equal(nr, source->tally.snapshots);
	assert_true(source->live != source->ending.closed);
	source_close(source);
	return nr;
}

/* A renamed run is without its log for a moment, and a checkpoint writes the pages in order. */
static void a_half_written_checkpoint_is_a_shorter_run(void **state)
{
	struct scene *scene = *state;
	struct recorder *recorder = recorder_open(&scene->run, "r", false, RECORDER_LIVE, &err);
	g_autofree char *path = xstrdup(recorder_path(recorder)), *first = NULL, *last = NULL;
	g_autofree char *copy = xasprintf("%s.copy", path);
	uint64_t each = 3 * PAGE_BYTES / 2 / (scene->run.layout.nr_words * 8) + 1, nr = 0;
	int fd = open(copy, O_WRONLY | O_CREAT, 0600);
	gsize size;

	assert_int_equal(recorder_start(recorder, &err), 0);
	assert_true(g_file_get_contents(path, &first, &size, NULL) && database_claim(fd));
	assert_int_equal(write(fd, first, size), size);
	for (uint64_t chunk = 0; chunk < 3; chunk++)
		record(recorder, scene, chunk * each, (chunk + 1) * each);
	assert_int_equal(recorder_close(recorder, 0, &err), 0);
	assert_true(g_file_get_contents(path, &last, &size, NULL));

	for (size_t at = 0; at < size; at += PAGE_BYTES) {
		struct source *earlier = recording_open(copy, &err);

		assert_int_equal(pwrite(fd, last + at, PAGE_BYTES, (off_t)at), PAGE_BYTES);
		read_soundly(earlier);
		nr = read_soundly(recording_open(copy, &err));
	}
	assert_int_equal(nr, 3 * each);
	assert_false(close(fd) || unlink(path) || unlink(copy));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scene_test(chunks_are_found_after_the_log_is_reused),
		scene_test(a_half_written_checkpoint_is_a_shorter_run),
	};
	g_autofree char *store = g_dir_make_tmp(NULL, NULL);
	int failed;

	setenv("PFNL_STORE", store, 1);
	failed = cmocka_run_group_tests(tests, NULL, NULL);
	return rmdir(store) || failed; /* a reader leaves no file of its own */
}
