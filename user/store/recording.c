// SPDX-License-Identifier: GPL-2.0
#include "store/recording.h"

#include <glib.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "store/database.h"
#include "store/files.h"
#include "store/inbox.h"
#include "store/salvage.h"
#include "store/stray_log.h"

enum {
	OPEN_ATTEMPTS = 3,
	CHECKPOINT_US = 100000
};

struct recording {
	struct source source; /* first, as source_close() frees it */
	sqlite3 *db;
	sqlite3_stmt *next_chunk;
	uint32_t salvage_page;
	bool may_change;
	bool half_written; /* its recorder is in the middle of a checkpoint */
};

static struct recording *recording_of(struct source *source)
{
	return container_of(source, struct recording, source);
}

/* Copies, so that no transaction stays open: it would keep a live recording's log growing. */
static int step_to_frame(sqlite3_stmt *select, struct bytes *frame)
{
	int code = sqlite3_step(select);

	frame->size = 0;
	if (code == SQLITE_ROW) {
		const void *blob = sqlite3_column_blob(select, 0);

		bytes_append(frame, blob, (size_t)sqlite3_column_bytes(select, 0));
	}
	sqlite3_reset(select);
	return code;
}

/* False if the query fails. If it finds nothing, the frame is empty. */
static bool select_frame(sqlite3 *db, const char *sql, struct bytes *frame)
{
	sqlite3_stmt *select;
	int code = sqlite3_prepare_v2(db, sql, -1, &select, NULL);

	if (!code)
		code = step_to_frame(select, frame);
	sqlite3_finalize(select);
	return code == SQLITE_ROW || code == SQLITE_DONE;
}

/* Gives -1 if the query fails or finds nothing. */
static int64_t select_number(sqlite3 *db, const char *sql, uint64_t parameter)
{
	sqlite3_stmt *select;
	int64_t number = -1;

	if (sqlite3_prepare_v2(db, sql, -1, &select, NULL))
		return -1;
	if (sqlite3_bind_parameter_count(select))
		sqlite3_bind_int64(select, 1, (int64_t)parameter);
	if (sqlite3_step(select) == SQLITE_ROW)
		number = sqlite3_column_int64(select, 0);
	sqlite3_finalize(select);
	return number;
}

static int fetch(struct source *source, uint64_t *number, struct bytes *frame, struct error *err)
{
	struct recording *recording = recording_of(source);
	int code;

	sqlite3_bind_int64(recording->next_chunk, 1, (int64_t)*number + 1);
	code = step_to_frame(recording->next_chunk, frame);
	if (code == SQLITE_BUSY)
		return fail(err, "%s is locked by another program; try again", source->origin);
	if (!*number)
		recording->salvage_page = 0;
	/* If the log has been started anew under this reader, its chunks are in the file by now. */
	if (code != SQLITE_ROW ||
	    (recording->may_change &&
	     frame_decompress(&source->decompressor, frame->data, frame->size).bad))
		return salvage_chunk(recording->db, &recording->salvage_page, number, frame);
	++*number;
	return 1;
}

static uint64_t chunks_before(struct source *source, uint64_t time_ns)
{
	int64_t first =
		select_number(recording_of(source)->db,
			      "SELECT number FROM chunks WHERE end_ns >= ? LIMIT 1", time_ns);

	/* No checksum covers this column, so the chunk before is read as well. */
	return first > 2 && (uint64_t)first <= source->tally.chunks ? (uint64_t)first - 2 : 0;
}

static void close_recording(struct source *source)
{
	sqlite3_finalize(recording_of(source)->next_chunk);
	sqlite3_close(recording_of(source)->db);
}

static const struct source_ops recording_ops = { fetch, chunks_before, close_recording };

/* Release 0.1.0 wrote no checksums. */
static bool take_mark(struct source *source, sqlite3_stmt *row)
{
	uint64_t time_ns = (uint64_t)sqlite3_column_int64(row, 0);
	const char *text = (const char *)sqlite3_column_text(row, 1) ?: "";
	g_autofree char *checksum = mark_checksum(time_ns, text);

	if (sqlite3_column_count(row) > 2 &&
	    g_strcmp0(checksum, (const char *)sqlite3_column_text(row, 2)))
		return false;
	source_add_mark(source, time_ns, text);
	return true;
}

static void read_marks(struct recording *recording)
{
	struct source *source = &recording->source;
	sqlite3_stmt *select;
	bool whole = !sqlite3_prepare_v2(recording->db, "SELECT * FROM marks ORDER BY time_ns", -1,
					 &select, NULL);

	while (select && sqlite3_step(select) == SQLITE_ROW)
		whole &= take_mark(source, select);
	if (sqlite3_finalize(select) || !whole || source->run.nr_marks < source->ending.marks)
		source_note_damage(source, "some marks cannot be read");
}

static int check_kind(struct recording *recording, struct error *err)
{
	const char *path = recording->source.origin;
	int code = sqlite3_exec(recording->db, "SELECT 1 FROM sqlite_schema LIMIT 0", NULL, NULL,
				NULL);

	if (code && code != SQLITE_NOTADB && code != SQLITE_CORRUPT)
		return fail(err, "cannot read %s: %s", path, database_reason(recording->db));
	if (select_number(recording->db, "PRAGMA application_id", 0) != APPLICATION_ID)
		return fail(
			err,
			"%s is not a recording, or its beginning is damaged; 'pfnl import' reads perf stat's files",
			path);
	return 0;
}

static int read_description(struct recording *recording, struct error *err)
{
	struct source *source = &recording->source;
	int64_t format = select_number(recording->db, "PRAGMA user_version", 0);

	select_frame(recording->db, "SELECT frame FROM opening", &source->opening);
	if (!recording->half_written &&
	    !select_frame(recording->db, "SELECT frame FROM closing", &source->closing))
		source_note_damage(source, "how the run ended cannot be read");
	if (source_describe(source, err) ||
	    sqlite3_prepare_v2(recording->db, "SELECT frame FROM chunks WHERE number = ?", -1,
			       &recording->next_chunk, NULL)) {
		if (format > RECORDING_FORMAT)
			return fail(
				err,
				"%s has format %lld, and this pfnl reads format %d; use a newer pfnl",
				source->origin, (long long)format, RECORDING_FORMAT);
		return fail(
			err,
			"%s is cut short or damaged at its beginning, so none of it can be read; look for another copy",
			source->origin);
	}
	source->newer = format > RECORDING_FORMAT;
	source_tally_last_chunk(
		source,
		select_frame(recording->db, "SELECT frame FROM chunks ORDER BY number DESC LIMIT 1",
			     &source->chunk));
	if (recording->half_written && source_tally_sound_chunks(source, false, err))
		return -1;
	read_marks(recording);
	return 0;
}

static bool has_log(const char *path)
{
	g_autofree char *real = realpath(path, NULL);
	g_autofree char *log = xasprintf("%s" LOG_ENDING, real ?: path);
	struct stat status;

	return !stat(log, &status) && status.st_size;
}

/*
 * The log's index is shared memory, so a reader may join it only under the recorder's kernel.
 * Locks and host names cannot prove that, but the recorder's socket does.
 */
static enum access choose_access(const char *path, bool live)
{
	g_autoptr(GPtrArray) recorders = g_ptr_array_new_with_free_func(free);
	g_autofree char *network = NULL;

	if (!has_log(path))
		return ACCESS_FINISHED;
	network = network_file_system(path);
	if (live && !network)
		inbox_find(recorders, NULL, path);
	return recorders->len ? ACCESS_READ : ACCESS_APART;
}

static struct source *open_as(const char *path, enum access access, bool live, bool half_written,
			      struct error *err)
{
	struct recording *recording = xcalloc(1, sizeof(*recording));
	struct source *source = &recording->source;

	source->ops = &recording_ops;
	source->origin = xstrdup(path);
	recording->may_change = true;
	recording->half_written = half_written;
	recording->db = database_open(path, access, err);
	if (!recording->db || check_kind(recording, err) || read_description(recording, err)) {
		source_close(source);
		return NULL;
	}
	recording->may_change = access != ACCESS_FINISHED || !source->ending.closed;
	source->live = live && !source->ending.closed;
	source->lacks_log = access == ACCESS_FINISHED;
	source->elsewhere = !source->ending.closed && run_fact(&source->run, FACT_FILE_SYSTEM) &&
			    g_strcmp0(source->run.host, g_get_host_name());
	return source;
}

static bool is_complete(const struct source *source)
{
	return source->ending.closed && !source->end_unknown && !source->nr_damaged;
}

/*
 * A network file system may still list the log of a run that has just ended. If the file itself
 * holds the run's end, the log is not needed.
 */
static struct source *open_if_ended(const char *path)
{
	struct error ignored;
	struct source *source = open_as(path, ACCESS_FINISHED, false, false, &ignored);

	if (source && is_complete(source))
		return source;
	source_close(source);
	return NULL;
}

/*
 * A reader without locks may meet a checkpoint, which looks like damage. If it lasts, as the
 * recorder is stalled, the run is read as far as it has been written.
 */
static struct source *open_steadily(const char *path, bool live, struct error *err)
{
	bool half_written = false;

	for (int attempt = 1;; attempt++) {
		enum access access = choose_access(path, live);
		struct source *source = open_as(path, access, live, half_written, err);
		bool changing;

		if (!source && access != ACCESS_FINISHED)
			source = open_if_ended(path);
		/* A run that is just ending may have lost its claim, and a renamed one its log. */
		changing = live || access != ACCESS_FINISHED ||
			   (source && source->ending.closed && source->end_unknown);
		if ((source && !source->end_unknown && !source->nr_damaged) || !changing ||
		    attempt == OPEN_ATTEMPTS)
			return source;
		half_written = live && access != ACCESS_READ && attempt == OPEN_ATTEMPTS - 1;
		source_close(source);
		g_usleep(CHECKPOINT_US);
	}
}

struct source *recording_open(const char *path, struct error *err)
{
	bool live = database_is_claimed(path);
	struct source *source = open_steadily(path, live, err);

	if (!source || live || !source->lacks_log || is_complete(source))
		return source;
	/* Another reader may have moved the log meanwhile. */
	if (!stray_log_rejoin(path, source->identity.created_ns) && !has_log(path))
		return source;
	source_close(source);
	return open_steadily(path, false, err);
}

struct source *recording_open_own(const char *path, struct error *err)
{
	return open_steadily(path, true, err);
}

bool recording_is_at(const char *path)
{
	static const char magic[] = "SQLite format 3";
	char head[sizeof(magic)] = "";
	struct stat status;
	FILE *file;
	bool found;

	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return false;
	if (g_str_has_suffix(path, RECORDING_ENDING))
		return true;
	file = fopen(path, "re");
	if (!file)
		return false;
	found = fread(head, sizeof(head), 1, file) && !memcmp(head, magic, sizeof(magic));
	fclose(file);
	return found;
}
