// SPDX-License-Identifier: GPL-2.0
#include "store/database.h"

#include <fcntl.h>
#include <glib.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "store/frame.h"

enum {
	READER_PATIENCE_MS = 30000
};

sqlite3 *database_open(const char *path, enum access access, struct error *err)
{
	static const char *const queries[] = {
		[ACCESS_APART] = "vfs=unix-none", [ACCESS_FINISHED] = "immutable=1"
	};
	g_autofree char *escaped = g_uri_escape_string(path, NULL, false);
	g_autofree char *uri = xasprintf("file:%s?%s", escaped, queries[access] ?: "");
	int flags = access == ACCESS_WRITE ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY;
	sqlite3 *db;

	if (sqlite3_open_v2(uri, &db, flags | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL)) {
		error_set(err, false, "cannot open %s: %s", path, database_reason(db));
		sqlite3_close(db);
		return NULL;
	}
	sqlite3_busy_timeout(db, access == ACCESS_WRITE ? INT_MAX : READER_PATIENCE_MS);
	/* With no locks it would take itself for the last to leave, and delete the log. */
	sqlite3_db_config(db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, access == ACCESS_APART, NULL);
	/* A recording may come from anyone, so it gets to run no SQL of its own. */
	sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
	sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
	/* Without this, SQLite reads nothing of a file that is cut short. */
	sqlite3_db_config(db, SQLITE_DBCONFIG_WRITABLE_SCHEMA, access != ACCESS_WRITE, NULL);
	if (access == ACCESS_APART)
		sqlite3_exec(db, OWN_INDEX, NULL, NULL, NULL);
	return db;
}

int database_create_tables(sqlite3 *db)
{
	g_autofree char *sql = xasprintf(
		"PRAGMA page_size = %d; PRAGMA application_id = %d; PRAGMA user_version = %d;"
		"CREATE TABLE opening(frame BLOB);"
		"CREATE TABLE closing(frame BLOB);"
		"CREATE TABLE marks(time_ns INTEGER, text TEXT, checksum TEXT);"
		"CREATE TABLE chunks(number INTEGER PRIMARY KEY, end_ns INTEGER, frame BLOB)",
		PAGE_BYTES, APPLICATION_ID, RECORDING_FORMAT);

	return sqlite3_exec(db, sql, NULL, NULL, NULL);
}

char *mark_checksum(uint64_t time_ns, const char *text)
{
	g_autofree char *both = xasprintf("%" PRIu64 " %s", time_ns, text);

	return g_compute_checksum_for_string(G_CHECKSUM_MD5, both, -1);
}

int database_add_mark(sqlite3 *db, const struct mark *mark)
{
	sqlite3_stmt *insert;
	int code = sqlite3_prepare_v2(db, "INSERT INTO marks VALUES (?, ?, ?)", -1, &insert, NULL);

	if (code)
		return code;
	sqlite3_bind_int64(insert, 1, (int64_t)mark->time_ns);
	sqlite3_bind_text(insert, 2, mark->text, -1, SQLITE_STATIC);
	sqlite3_bind_text(insert, 3, mark_checksum(mark->time_ns, mark->text), -1, g_free);
	sqlite3_step(insert);
	return sqlite3_finalize(insert);
}

const char *database_reason(sqlite3 *db)
{
	int code = sqlite3_errcode(db);

	if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && sqlite3_system_errno(db))
		return strerror(sqlite3_system_errno(db));
	return sqlite3_errmsg(db);
}

/* The claim is a lock on the first byte, where it cannot clash with SQLite's own locks. */
static const struct flock claim = { .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_len = 1 };

bool database_claim(int fd)
{
	return !fcntl(fd, F_OFD_SETLK, &claim);
}

bool database_is_claimed(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct flock holder = claim;
	bool claimed;

	if (fd < 0)
		return false;
	claimed = !fcntl(fd, F_OFD_GETLK, &holder) && holder.l_type != F_UNLCK;
	close(fd);
	return claimed;
}
