/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Looks after a live recording's write-ahead log. The connection that commits also checkpoints,
 * since SQLite before 3.51.3 can lose a commit that races with another connection's checkpoint.
 * An fsync can take seconds on a busy machine, so a thread of its own syncs the log first. That
 * leaves little for the fsyncs with which a checkpoint guards against a power cut.
 */
#ifndef PFNL_STORE_WAL_H
#define PFNL_STORE_WAL_H

#include <sqlite3.h>

#include "base/error.h"

struct wal;

/* Takes over the connection's checkpoints. fd is the database's file, and must stay open. */
struct wal *wal_start(sqlite3 *db, int fd, struct error *err);

/*
 * Call it often, in the thread that commits. Keeps the log beside the file if that is renamed,
 * moves the log into it when that is due, and fails if it has been deleted.
 */
int wal_tend(struct wal *wal, struct error *err);

/* Where the file was when it was last tended. */
const char *wal_database_path(const struct wal *wal);

void wal_stop(struct wal *wal); /* takes NULL */

#endif
