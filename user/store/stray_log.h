/* SPDX-License-Identifier: GPL-2.0 */
/*
 * If a run is renamed, and its recorder is killed before it notices, the write-ahead log stays
 * under the old name. SQLite's log does not say whose it is, so the recorder seals the file's first
 * page, of which the log holds copies.
 */
#ifndef PFNL_STORE_STRAY_LOG_H
#define PFNL_STORE_STRAY_LOG_H

#include <sqlite3.h>
#include <stdbool.h>
#include <stdint.h>

/* Call it once the tables exist. Gives an SQLite code. */
int stray_log_seal(sqlite3 *db, int64_t created_ns);

/* Looks in the recording's folder for its log, and tries to move it beside the file. False if it cannot. */
bool stray_log_rejoin(const char *path, int64_t created_ns);

#endif
