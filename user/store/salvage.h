/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finds chunks by reading a damaged file page by page. SQLite reaches rows through index pages
 * that may lie far behind them, so in a file that is cut short it may reach none.
 */
#ifndef PFNL_STORE_SALVAGE_H
#define PFNL_STORE_SALVAGE_H

#include <sqlite3.h>

#include "store/frame.h"

/*
 * Searches on from *page, which starts at 0, for a row numbered after *number. What it gives may
 * still be spoilt: the frame's checksum and tally will tell.
 */
bool salvage_chunk(sqlite3 *db, uint32_t *page, uint64_t *number, struct bytes *frame);

#endif
