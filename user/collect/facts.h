/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PFNL_COLLECT_FACTS_H
#define PFNL_COLLECT_FACTS_H

#include "data/run.h"

/* Notes the host, and what a paper would say of its software. */
void facts_collect(struct run *run);

/* The CPU time and the most memory that pfnl itself has taken so far. */
void facts_add_own_cost(struct run *run);

#endif
