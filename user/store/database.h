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

enum access {
	ACCESS_WRITE,
	ACCESS_READ,
	ACCESS_FINISHED, /* nobody will write to it again: no locks, and no files beside it */
};

/* The file must exist. */
sqlite3 *database_open(const char *path, enum access access, struct error *err);
int database_create_tables(sqlite3 *db); /* gives an SQLite code */
int database_add_mark(sqlite3 *db, const struct mark *mark); /* likewise */

/* Why the last call failed, in the system's words where it has any. */
const char *database_reason(sqlite3 *db);

/*
 * A recorder holds a lock on its file, which ends with it however it dies. The check closes a
 * descriptor, which drops SQLite's locks: a process must not check a file that it has open.
 */
bool database_claim(int fd);
bool database_is_claimed(const char *path);

#endif
