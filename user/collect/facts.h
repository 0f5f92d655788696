/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PFNL_COLLECT_FACTS_H
#define PFNL_COLLECT_FACTS_H

#include "data/run.h"

/* Notes the host, and what a paper would say of its software. */
void facts_collect(struct run *run);

#endif
