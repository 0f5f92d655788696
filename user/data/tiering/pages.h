/* SPDX-License-Identifier: GPL-2.0 */
/* What a snapshot's counts of moved pages are worth. */
#ifndef PFNL_DATA_TIERING_PAGES_H
#define PFNL_DATA_TIERING_PAGES_H

#include "data/snapshot.h"
#include "data/value.h"

/* A count, scaled over any gaps in its span. */
struct value pages_over(const struct span *span, uint64_t pages);

/* The machine's promotions or demotions, for MOVE_OWN_PROMOTED or MOVE_OWN_DEMOTED. */
struct value tiering_pages(const struct tiering *tiering, enum move move);

#endif
