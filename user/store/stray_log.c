// SPDX-License-Identifier: GPL-2.0
#include "store/stray_log.h"

#include <fcntl.h>
#include <glib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "store/database.h"
#include "store/files.h"

/* From SQLite's file format. The seal is the schema's version, which a recording never changes. */
enum {
	LOG_HEADER_BYTES = 32,
	FRAME_HEADER_BYTES = 24,
	SCHEMA_VERSION_AT = 40
};

enum {
	LOCK_ATTEMPTS = 30,
	LOCK_RETRY_US = 100000
};

/* A copy of the run has another inode, and a later run in the same inode has another time. */
static uint32_t seal_of(const struct stat *file, int64_t created_ns)
{
	uint64_t both = file->st_ino ^ (uint64_t)created_ns;

	return (uint32_t)(both ^ both >> 31) & INT32_MAX;
}

int stray_log_seal(sqlite3 *db, int64_t created_ns)
{
	g_autofree char *sql = NULL;
	struct stat file;

	if (stat(sqlite3_db_filename(db, "main"), &file))
		return SQLITE_IOERR;
	sql = xasprintf("PRAGMA schema_version = %u", seal_of(&file, created_ns));
	return sqlite3_exec(db, sql, NULL, NULL, NULL);
}

/* A frame begins with its page's number. Every commit that makes the file grow has page 1. */
static bool bears_seal(int log_fd, uint32_t seal)
{
	uint32_t head[(FRAME_HEADER_BYTES + SCHEMA_VERSION_AT) / sizeof(uint32_t) + 1];

	for (off_t at = LOG_HEADER_BYTES; pread(log_fd, head, sizeof(head), at) == sizeof(head);
	     at += FRAME_HEADER_BYTES + PAGE_BYTES)
		if (GUINT32_FROM_BE(head[0]) <= 1)
			return GUINT32_FROM_BE(head[ARRAY_SIZE(head) - 1]) == seal;
	return false;
}

static bool is_stray_log_of(const char *old_path, const struct stat *file, int64_t created_ns)
{
	g_autofree char *log = xasprintf("%s" LOG_ENDING, old_path);
	struct stat status;
	bool found;
	int fd;

	if (!stat(old_path, &status))
		return false;
	fd = open(log, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
	if (fd < 0)
		return false;
	/* In a shared folder, another user's file must not become a part of the run. */
	found = !fstat(fd, &status) && status.st_uid == file->st_uid &&
		bears_seal(fd, seal_of(file, created_ns));
	close(fd);
	return found;
}

/*
 * A program that has the file open in SQLite has made an empty log, which it will delete by name.
 * So the move waits a while for all of SQLite's locks, and holds them. The first byte is the claim.
 */
static bool move_while_locked(const char *old_path, const char *path)
{
	const struct flock all = { .l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = 1 };
	int fd = open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK);
	bool locked = false;

	if (fd < 0)
		return false;
	for (int attempt = 0; attempt < LOCK_ATTEMPTS && !locked; attempt++) {
		g_usleep(attempt ? LOCK_RETRY_US : 0);
		locked = !fcntl(fd, F_OFD_SETLK, &all);
	}
	if (locked)
		side_files_move(old_path, path);
	close(fd);
	return locked;
}

bool stray_log_rejoin(const char *path, int64_t created_ns)
{
	g_autofree char *real = realpath(path, NULL);
	g_autofree char *folder = g_path_get_dirname(real ?: path);
	g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
	struct stat file;

	if (!real || !listing || stat(real, &file))
		return false;
	for (const char *name; (name = g_dir_read_name(listing));) {
		g_autofree char *old_path = NULL;

		if (!g_str_has_suffix(name, LOG_ENDING))
			continue;
		old_path = xasprintf("%s/%.*s", folder, (int)(strlen(name) - strlen(LOG_ENDING)),
				     name);
		if (is_stray_log_of(old_path, &file, created_ns))
			return move_while_locked(old_path, real);
	}
	return false;
}
