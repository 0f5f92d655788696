/* SPDX-License-Identifier: GPL-2.0 */
/* What must hold among counts if they mean what we take them to. docs/models.md numbers them. */
#ifndef PFNL_MODEL_INVARIANTS_H
#define PFNL_MODEL_INVARIANTS_H

#include "data/counts.h"

/* Both set failed[event] to a reason, for each event that a failed check casts doubt on. */
void invariants_within(const struct counts *counts, enum unit unit, const char **failed);

/* The counts are the whole machine's; the cores', of those that were counted. */
void invariants_across(const struct counts *cores, const struct counts *chas,
		       const struct counts *controllers, const char **failed);

#endif
