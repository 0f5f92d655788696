/* SPDX-License-Identifier: GPL-2.0 */
/* The pages that Linux moves: by its own counts, and by the module's. */
#ifndef PFNL_COLLECT_PAGES_MIGRATIONS_H
#define PFNL_COLLECT_PAGES_MIGRATIONS_H

#include "base/memory.h"
#include "data/snapshot.h"

struct migrations;

/* Both times are since the run began. */
struct migrations *migrations_start(uint64_t now_ns) NEVER_NULL;

/* Gives a snapshot what has moved since the last call. */
void migrations_fill(struct migrations *migrations, struct snapshot *snapshot, uint64_t now_ns);

void migrations_stop(struct migrations *migrations);

#endif
