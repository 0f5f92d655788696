// SPDX-License-Identifier: GPL-2.0
#include "store/recorder.h"

#include <glib.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/caller.h"
#include "base/memory.h"
#include "base/shell.h"
#include "store/chunk.h"
#include "store/database.h"
#include "store/description.h"
#include "store/draft.h"
#include "store/files.h"
#include "store/inbox.h"
#include "store/store.h"
#include "store/stray_log.h"
#include "store/wal.h"
#include "base/worker.h"

enum {
	/* A kill may lose a second, which must also cover the module's batching and a busy host. */
	COMMIT_INTERVAL_NS = 400000000,
	HURRIED_SNAPSHOT_NS = 100000000, /* below this, time matters more than space */
	CHUNK_BYTES = 256 << 10, /* a chunk ends at this size, if not sooner */
	BACKLOG_BYTES = 16 << 20, /* how far a live recording may run ahead of a stalled disk */
	LAST_READER_MS = 2000, /* how long the end waits for readers to leave the log */
};

/* A chunk that waits to be written. */
struct backlog {
	struct bytes content;
	struct tally tally;
};

struct recorder {
	struct run *run;
	enum recorder_mode mode;
	struct draft draft;
	struct identity identity;
	char *network; /* the type of the store's file system, unless it is local */
	bool to_replace; /* the run that has the name that was asked for, at the end */
	bool distrusted;
	struct inbox *inbox;
	void (*on_mark)(void);
	bool writing; /* the writer is running */

	struct worker writer;
	/* Guarded by writer.lock. */
	struct chunk_encoder encoder;
	GQueue backlog;
	size_t backlog_bytes;
	struct bytes spare; /* a written chunk's buffer: new ones would fragment the heap */
	GQueue marks; /* that wait to be written */
	bool awaits_snapshot; /* a commit is due, so the next one must wake the writer */
	bool failed;
	struct error failure;

	/* While the writer runs, only it touches these. */
	sqlite3 *db;
	struct wal *wal;
	uint64_t nr_marks;
	sqlite3_stmt *insert_chunk;
	struct bytes content;
	struct compressor compressor;
};

static int cannot_write(const struct recorder *recorder, struct error *err)
{
	return fail(err, "cannot write %s: %s; make room, or set PFNL_STORE to another folder",
		    recorder->draft.path, database_reason(recorder->db));
}

static int execute(struct recorder *recorder, const char *sql, struct error *err)
{
	return sqlite3_exec(recorder->db, sql, NULL, NULL, NULL) ? cannot_write(recorder, err) : 0;
}

/* Runs a statement whose first parameter is the content's frame. */
static int insert_content(struct recorder *recorder, sqlite3_stmt *insert, struct error *err)
{
	const struct bytes *frame = frame_compress(&recorder->compressor, &recorder->content);
	int ret;

	sqlite3_bind_blob64(insert, 1, frame->data, frame->size, SQLITE_STATIC);
	ret = sqlite3_step(insert) == SQLITE_DONE ? 0 : cannot_write(recorder, err);
	sqlite3_reset(insert);
	return ret;
}

static int insert_description(struct recorder *recorder, const char *sql, struct error *err)
{
	sqlite3_stmt *insert;
	int ret;

	if (sqlite3_prepare_v2(recorder->db, sql, -1, &insert, NULL))
		return cannot_write(recorder, err);
	ret = insert_content(recorder, insert, err);
	sqlite3_finalize(insert);
	return ret;
}

static int insert_mark(struct recorder *recorder, const struct mark *mark, struct error *err)
{
	recorder->nr_marks++;
	return database_add_mark(recorder->db, mark) ? cannot_write(recorder, err) : 0;
}

static void put_in_backlog(struct recorder *recorder)
{
	struct backlog *chunk = xcalloc(1, sizeof(*chunk));

	chunk->content = recorder->spare;
	recorder->spare = (struct bytes){ 0 };
	chunk_encoder_take(&recorder->encoder, &chunk->content);
	chunk->tally = recorder->encoder.tally;
	recorder->backlog_bytes += chunk->content.size;
	g_queue_push_tail(&recorder->backlog, chunk);
}

static void free_backlog(void *chunk)
{
	bytes_free(&((struct backlog *)chunk)->content);
	free(chunk);
}

static void free_mark(void *mark)
{
	free(((struct mark *)mark)->text);
	free(mark);
}

/* Moves the oldest chunk to recorder->content. */
static struct tally take_chunk(struct recorder *recorder)
{
	g_autofree struct backlog *chunk = g_queue_pop_head(&recorder->backlog);

	if (!chunk) {
		chunk_encoder_take(&recorder->encoder, &recorder->content);
		return recorder->encoder.tally;
	}
	bytes_free(&recorder->spare);
	recorder->spare = recorder->content;
	recorder->content = chunk->content;
	recorder->backlog_bytes -= chunk->content.size;
	return chunk->tally;
}

/* A write that was made without the lock ends here, and takes it again. */
static void end_write(struct recorder *recorder, int ret, const struct error *err)
{
	pthread_mutex_lock(&recorder->writer.lock);
	if (ret) {
		recorder->failed = true;
		recorder->failure = *err;
		worker_wake(&recorder->writer);
	}
}

/* This and the next two are called with the lock held, and drop it while they write. */
static void commit_chunk(struct recorder *recorder)
{
	struct tally tally = take_chunk(recorder);
	struct error err;

	sqlite3_bind_int64(recorder->insert_chunk, 2, (int64_t)tally.chunks);
	sqlite3_bind_int64(recorder->insert_chunk, 3, (int64_t)tally.end_ns);
	worker_wake(&recorder->writer);
	pthread_mutex_unlock(&recorder->writer.lock);
	end_write(recorder, insert_content(recorder, recorder->insert_chunk, &err), &err);
}

static void commit_mark(struct recorder *recorder)
{
	struct mark *mark = g_queue_pop_head(&recorder->marks);
	struct error err;

	pthread_mutex_unlock(&recorder->writer.lock);
	end_write(recorder, insert_mark(recorder, mark, &err), &err);
	free_mark(mark);
}

static void tend_log(struct recorder *recorder)
{
	struct error err;

	pthread_mutex_unlock(&recorder->writer.lock);
	end_write(recorder, wal_tend(recorder->wal, &err), &err);
}

static void *write_chunks(void *context)
{
	struct recorder *recorder = context;
	struct worker *writer = &recorder->writer;
	uint64_t due_ns = recorder->mode != RECORDER_WHOLE ? 0 : FOREVER, tend_ns = due_ns;

	pthread_mutex_lock(&writer->lock);
	while (!recorder->failed) {
		uint64_t now = clock_ns(CLOCK_MONOTONIC);

		if (now >= tend_ns) {
			tend_log(recorder);
			tend_ns = clock_ns(CLOCK_MONOTONIC) + COMMIT_INTERVAL_NS;
		} else if (recorder->backlog_bytes) {
			commit_chunk(recorder);
		} else if (recorder->encoder.content.size && (now >= due_ns || writer->stopping)) {
			due_ns = now + COMMIT_INTERVAL_NS;
			recorder->awaits_snapshot = false;
			if (recorder->wal)
				tend_ns = now; /* which saves a wake-up of its own */
			commit_chunk(recorder);
		} else if (recorder->marks.length) {
			commit_mark(recorder);
		} else if (writer->stopping) {
			break;
		} else {
			recorder->awaits_snapshot = now >= due_ns;
			worker_wait(writer, now < due_ns ? MIN(due_ns, tend_ns) : tend_ns);
		}
	}
	pthread_mutex_unlock(&writer->lock);
	return NULL;
}

static void take_mark(const struct letter *letter, void *context)
{
	struct recorder *recorder = context;
	int64_t time_ns =
		(int64_t)(monotonic_ns_at(letter->typed_ns) - recorder->identity.monotonic_ns);
	struct mark *mark = xcalloc(1, sizeof(*mark));

	*mark = (struct mark){ (uint64_t)MAX(time_ns, 0), xstrdup(letter->text) };
	if (recorder->on_mark)
		recorder->on_mark();
	pthread_mutex_lock(&recorder->writer.lock);
	g_queue_push_tail(&recorder->marks, mark);
	worker_wake(&recorder->writer);
	pthread_mutex_unlock(&recorder->writer.lock);
}

struct recorder *recorder_open(struct run *run, const char *name, bool overwrite,
			       enum recorder_mode mode, struct error *err)
{
	struct recorder *recorder = xcalloc(1, sizeof(*recorder));
	const struct draft *draft = &recorder->draft;

	*recorder = (struct recorder){ .run = run, .mode = mode, .draft.fd = -1 };
	recorder->to_replace = overwrite && name && mode != RECORDER_WHOLE && store_has(name);
	if (draft_check_name(name, overwrite, err) ||
	    (recorder->to_replace && store_check_idle(name, err)) ||
	    draft_open(&recorder->draft, name, overwrite && !recorder->to_replace, err)) {
		recorder_discard(recorder);
		return NULL;
	}
	if (mode == RECORDER_SERVICE)
		file_share_with_group(draft->fd);
	if (!name)
		note("this run is named %s", draft->name);
	else if (!overwrite && strcmp(draft->name, name) != 0)
		note("there is already a run %s, so this one is named %s", name, draft->name);
	free(run->name);
	run->name = xstrdup(overwrite ? name : draft->name);
	recorder->network = mode != RECORDER_WHOLE ? network_file_system(draft->path) : NULL;
	if (recorder->network) {
		run_set_fact(run, FACT_FILE_SYSTEM, "%s", recorder->network);
		note("the store is on a network file system (%s), where a stalled server can cost snapshots; PFNL_STORE chooses another folder",
		     recorder->network);
	}
	return recorder;
}

void recorder_on_mark(struct recorder *recorder, void (*function)(void))
{
	recorder->on_mark = function;
}

static int open_database(struct recorder *recorder, const char *path, struct error *err)
{
	recorder->db = database_open(path, ACCESS_WRITE, err);
	/* A network file system does not keep a mapped file alike for all who map it. */
	if (!recorder->db || (recorder->network && execute(recorder, OWN_INDEX, err)))
		return -1;
	return execute(recorder, "PRAGMA synchronous = OFF; PRAGMA cache_size = 32", err);
}

static void close_database(struct recorder *recorder)
{
	sqlite3_finalize(g_steal_pointer(&recorder->insert_chunk));
	sqlite3_close(g_steal_pointer(&recorder->db));
}

static int write_opening(struct recorder *recorder, struct error *err)
{
	struct identity *identity = &recorder->identity;

	if (recorder->mode != RECORDER_WHOLE)
		identity->monotonic_ns = monotonic_ns_at(recorder->run->started_ns);
	identity->asked_name = recorder->draft.asked_name;
	identity->created_ns =
		MAX((int64_t)clock_ns(CLOCK_REALTIME), recorder->draft.earlier_ns + 1);
	if (open_database(recorder, recorder->draft.hidden_path, err) ||
	    execute(recorder, "PRAGMA journal_mode = OFF", err))
		return -1;
	if (database_create_tables(recorder->db))
		return cannot_write(recorder, err);
	opening_encode(&recorder->content, recorder->run, identity);
	return insert_description(recorder, "INSERT INTO opening VALUES (?)", err);
}

/* With a write-ahead log, readers never hold the writer up, and a kill leaves nothing to repair. */
static int go_live(struct recorder *recorder, struct error *err)
{
	if (stray_log_seal(recorder->db, recorder->identity.created_ns))
		return cannot_write(recorder, err);
	if (execute(recorder, "PRAGMA journal_mode = WAL", err))
		return -1;
	close_database(recorder);
	if (draft_publish(&recorder->draft, err) ||
	    open_database(recorder, recorder->draft.path, err))
		return -1;
	recorder->wal = wal_start(recorder->db, recorder->draft.fd, err);
	return recorder->wal ? 0 : -1;
}

int recorder_start(struct recorder *recorder, struct error *err)
{
	const struct layout *layout = &recorder->run->layout;
	g_autofree char *folder = store_folder();

	recorder->compressor.hurried = recorder->mode != RECORDER_WHOLE &&
				       layout_snapshot_ns(layout) < HURRIED_SNAPSHOT_NS;
	chunk_encoder_init(&recorder->encoder, recorder->run);
	if (write_opening(recorder, err) ||
	    (recorder->mode != RECORDER_WHOLE && go_live(recorder, err)))
		return -1;
	if (sqlite3_prepare_v2(recorder->db, "INSERT INTO chunks VALUES (?2, ?3, ?1)", -1,
			       &recorder->insert_chunk, NULL))
		return cannot_write(recorder, err);
	if (worker_start(&recorder->writer, write_chunks, recorder, err))
		return -1;
	recorder->writing = true;
	if (recorder->mode == RECORDER_WHOLE)
		return 0;
	recorder->inbox = inbox_open(folder, recorder->draft.path, take_mark, recorder, err);
	return recorder->inbox ? 0 : -1;
}

static int report_failure(const struct recorder *recorder, struct error *err)
{
	if (!recorder->failed)
		return 0;
	*err = recorder->failure;
	return -1;
}

int recorder_add(struct recorder *recorder, const struct snapshot *snapshot, struct error *err)
{
	size_t most = recorder->mode != RECORDER_WHOLE ? BACKLOG_BYTES : CHUNK_BYTES;
	const struct bytes *pending = &recorder->encoder.content;
	int ret;

	pthread_mutex_lock(&recorder->writer.lock);
	while (recorder->backlog_bytes >= most && !recorder->failed)
		worker_wait(&recorder->writer, FOREVER);
	ret = report_failure(recorder, err);
	if (!ret) {
		chunk_encode(&recorder->encoder, snapshot);
		if (pending->size >= CHUNK_BYTES || recorder->mode == RECORDER_SERVICE)
			put_in_backlog(recorder);
		if (recorder->awaits_snapshot || recorder->backlog_bytes)
			worker_wake(&recorder->writer);
	}
	pthread_mutex_unlock(&recorder->writer.lock);
	return ret;
}

int recorder_check(struct recorder *recorder, struct error *err)
{
	int ret;

	pthread_mutex_lock(&recorder->writer.lock);
	ret = report_failure(recorder, err);
	pthread_mutex_unlock(&recorder->writer.lock);
	return ret;
}

void recorder_distrust(struct recorder *recorder)
{
	recorder->distrusted = true;
}

const char *recorder_path(const struct recorder *recorder)
{
	return recorder->draft.path;
}

static void stop_writer(struct recorder *recorder)
{
	inbox_close(g_steal_pointer(&recorder->inbox));
	if (recorder->writing)
		worker_stop(&recorder->writer);
	recorder->writing = false;
}

static int write_closing(struct recorder *recorder, int exit_status, struct error *err)
{
	struct ending ending = { .exit_status = MAX(exit_status, NO_EXIT_STATUS),
				 .chunks = recorder->encoder.tally.chunks,
				 .snapshots = recorder->encoder.tally.snapshots };

	for (size_t i = 0; i < recorder->run->nr_marks; i++)
		if (insert_mark(recorder, &recorder->run->marks[i], err))
			return -1;
	ending.marks = recorder->nr_marks;
	closing_encode(&recorder->content, recorder->run, &ending);
	return insert_description(recorder, "INSERT INTO closing VALUES (?)", err);
}

static int publish_whole(struct recorder *recorder, struct error *err)
{
	close_database(recorder);
	if (fsync(recorder->draft.fd))
		return fail(err, "cannot write %s: %m", recorder->draft.path);
	return draft_publish(&recorder->draft, err);
}

/* Leaves one plain file on the disk, so that it can be copied alone. */
static int settle(struct recorder *recorder, struct error *err)
{
	const char *path;

	sqlite3_busy_timeout(recorder->db, LAST_READER_MS);
	if (execute(recorder, "PRAGMA synchronous = NORMAL; PRAGMA wal_checkpoint(TRUNCATE)",
		    err) ||
	    wal_tend(recorder->wal, err))
		return -1;
	/* The connection knows the side files only by the names that they had at the start. */
	close_database(recorder);
	path = wal_database_path(recorder->wal);
	if (!file_is_at(recorder->draft.fd, path))
		return 0;
	if (open_database(recorder, path, err))
		return -1;
	/* This fails while someone reads the run. The log then stays beside the file. */
	sqlite3_busy_timeout(recorder->db, 0);
	sqlite3_exec(recorder->db, "PRAGMA journal_mode = OFF", NULL, NULL, NULL);
	return 0;
}

static bool went_well(const struct recorder *recorder, int exit_status)
{
	return !recorder->distrusted && recorder->encoder.tally.snapshots &&
	       !exit_status_is_failure(exit_status);
}

int recorder_close(struct recorder *recorder, int exit_status, struct error *err)
{
	bool started = recorder->writing, failed;
	struct error later;

	stop_writer(recorder);
	failed = started &&
		 (report_failure(recorder, err) || write_closing(recorder, exit_status, err) ||
		  (recorder->wal ? settle : publish_whole)(recorder, err));
	close_database(recorder);
	if (started && recorder->to_replace &&
	    draft_supersede(&recorder->draft, !failed && went_well(recorder, exit_status),
			    failed ? &later : err))
		failed = true;
	recorder_discard(recorder);
	return failed ? -1 : 0;
}

void recorder_discard(struct recorder *recorder)
{
	stop_writer(recorder);
	wal_stop(recorder->wal);
	close_database(recorder);
	g_queue_clear_full(&recorder->marks, free_mark);
	free(recorder->network);
	draft_close(&recorder->draft);
	g_queue_clear_full(&recorder->backlog, free_backlog);
	chunk_encoder_free(&recorder->encoder);
	compressor_free(&recorder->compressor);
	bytes_free(&recorder->content);
	bytes_free(&recorder->spare);
	free(recorder);
}
