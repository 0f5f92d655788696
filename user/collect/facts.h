/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PFNL_COLLECT_FACTS_H
#define PFNL_COLLECT_FACTS_H

#include "data/run.h"

/* Records the host's name, its software versions and the settings that affect counts. */
void facts_collect(struct run *run);

/* Records those of data/tiering/settings.h that are the machine's. */
void facts_add_tiering(struct run *run);

/* Records pfnl's own CPU time and peak memory so far. */
void facts_add_own_cost(struct run *run);

#endif
