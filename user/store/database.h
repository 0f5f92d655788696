/* SPDX-License-Identifier: GPL-2.0 */
/* The SQLite file that holds a recording. */
#ifndef PFNL_STORE_DATABASE_H
#define PFNL_STORE_DATABASE_H

#include <sqlite3.h>

#include "data/run.h"

enum {
	APPLICATION_ID = 0x70666e6c, /* "pfnl" */
	PAGE_BYTES = 4096,
};

/* As a connection's first statement, keeps the log's index in memory, and not in a -shm file. */
#define OWN_INDEX "PRAGMA locking_mode = EXCLUSIVE;"

enum access {
	ACCESS_WRITE,
	ACCESS_READ, /* shares the index of the log with a recorder on this machine */
	ACCESS_APART, /* reads the log as it is now, with no locks and with an index of its own */
	ACCESS_FINISHED, /* reads the one file, with no locks */
};

/* The file must exist. */
sqlite3 *database_open(const char *path, enum access access, struct error *err);
int database_create_tables(sqlite3 *db); /* gives an SQLite code */
int database_add_mark(sqlite3 *db, const struct mark *mark); /* likewise */
char *mark_checksum(uint64_t time_ns, const char *text); /* free it */

/* Why the last call failed, in the system's words where it has any. */
const char *database_reason(sqlite3 *db);

/*
 * A recorder holds a lock on its file, which ends with it however it dies. The check closes a
 * descriptor, which drops SQLite's locks: a process must not check a file that it has open.
 */
bool database_claim(int fd);
bool database_is_claimed(const char *path);

#endif
