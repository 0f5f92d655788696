// SPDX-License-Identifier: GPL-2.0
#include "store/wal.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/worker.h"
#include "store/files.h"

#define SYNC_INTERVAL_NS 10000000000

struct wal {
	struct worker syncer;
	bool syncing; /* guarded by syncer.lock */
	int file_fd, log_fd;

	/* Only the thread that commits touches these. */
	sqlite3 *db;
	char *path; /* of the database */
	uint64_t next_sync_ns;
	bool checkpoint_due; /* once the log has been synced */
};

static void *sync_when_asked(void *context)
{
	struct wal *wal = context;

	pthread_mutex_lock(&wal->syncer.lock);
	while (!wal->syncer.stopping) {
		if (!wal->syncing) {
			worker_wait(&wal->syncer, FOREVER);
			continue;
		}
		pthread_mutex_unlock(&wal->syncer.lock);
		fdatasync(wal->log_fd);
		pthread_mutex_lock(&wal->syncer.lock);
		wal->syncing = false;
	}
	pthread_mutex_unlock(&wal->syncer.lock);
	return NULL;
}

struct wal *wal_start(sqlite3 *db, int fd, struct error *err)
{
	const char *path = sqlite3_db_filename(db, "main");
	int log_fd = open(sqlite3_filename_wal(path), O_RDONLY | O_CLOEXEC);
	struct wal *wal;

	if (log_fd < 0)
		return fail_null(err, "cannot open %s: %m", sqlite3_filename_wal(path));
	wal = xcalloc(1, sizeof(*wal));
	*wal = (struct wal){ .file_fd = fd, .log_fd = log_fd, .db = db };
	if (worker_start(&wal->syncer, sync_when_asked, wal, err)) {
		close(log_fd);
		free(wal);
		return NULL;
	}
	wal->path = xstrdup(path);
	sqlite3_wal_autocheckpoint(db, 0);
	return wal;
}

static bool log_is_beside(const struct wal *wal)
{
	g_autofree char *log = xasprintf("%s" LOG_ENDING, wal->path);

	return file_is_at(wal->log_fd, log);
}

/* NFS and FUSE hide an open file when it is deleted. The pattern is costly, so the dot comes first. */
static bool is_deleted(int fd, const char *path)
{
	struct stat status;

	if (fstat(fd, &status))
		return errno == ESTALE || errno == ENOENT;
	return !status.st_nlink ||
	       (strstr(strrchr(path, '/') ?: "", "/.") &&
		g_regex_match_simple("/\\.(nfs|fuse_hidden)[0-9a-f]+$", path, G_REGEX_RAW, 0));
}

static int follow_file(struct wal *wal, struct error *err)
{
	g_autofree char *link = xasprintf("/proc/self/fd/%d", wal->file_fd);
	g_autofree char *path = g_file_read_link(link, NULL) ?: xstrdup(wal->path);
	bool deleted = is_deleted(wal->file_fd, path);

	if (!deleted && (!strcmp(path, wal->path) || !file_is_at(wal->file_fd, path)))
		return 0;
	/* A new run may have the old name by now, and with it the side files' names. */
	if (log_is_beside(wal))
		side_files_move(wal->path, deleted ? NULL : path);
	if (deleted)
		return fail(
			err,
			"%s was deleted, or moved to another disk, while it was being recorded; record it again",
			wal->path);
	free(wal->path);
	wal->path = g_steal_pointer(&path);
	if (!log_is_beside(wal))
		side_files_move(wal->path, NULL); /* they are those of a killed run of that name */
	return 0;
}

int wal_tend(struct wal *wal, struct error *err)
{
	uint64_t now = clock_ns(CLOCK_MONOTONIC);
	bool synced;

	if (follow_file(wal, err))
		return -1;
	pthread_mutex_lock(&wal->syncer.lock);
	synced = wal->checkpoint_due && !wal->syncing;
	if (!wal->checkpoint_due && now >= wal->next_sync_ns) {
		wal->next_sync_ns = now + SYNC_INTERVAL_NS;
		wal->checkpoint_due = wal->syncing = true;
		worker_wake(&wal->syncer);
	}
	pthread_mutex_unlock(&wal->syncer.lock);
	wal->checkpoint_due &= !synced;
	/* No reader would find a log that has lost its name. If this fails, the log keeps it all. */
	if (synced || !log_is_beside(wal))
		sqlite3_exec(wal->db, "PRAGMA synchronous = NORMAL; PRAGMA wal_checkpoint(PASSIVE)",
			     NULL, NULL, NULL);
	return 0;
}

const char *wal_database_path(const struct wal *wal)
{
	return wal->path;
}

void wal_stop(struct wal *wal)
{
	if (!wal)
		return;
	worker_stop(&wal->syncer);
	close(wal->log_fd);
	free(wal->path);
	free(wal);
}
