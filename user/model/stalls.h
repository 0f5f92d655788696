/* SPDX-License-Identifier: GPL-2.0 */
/* A core's cycles and memory stalls. */
#ifndef PFNL_MODEL_STALLS_H
#define PFNL_MODEL_STALLS_H

#include "data/binding.h"

/* All but instructions are in core cycles. */
struct stalls {
	struct value cycles, instructions;
	/*
	 * Stalls with a load outstanding, and with one that missed each cache: B, S1, S2 and
	 * S3. They are counted at different times, so each is clamped to the one before.
	 */
	struct value loads, l1d_miss, l2_miss, l3_miss;
	struct value stores; /* with the store buffer full and no load outstanding */
};

/* What the core waited for. The levels do not overlap. */
enum stall_level {
	STALL_SB,
	STALL_L1D, /* B - S1 */
	STALL_L2, /* S1 - S2 */
	STALL_LLC, /* S2 - S3 */
	STALL_MEMORY, /* S3 */
	STALL_LEVELS
};

struct stalls stalls_of(const struct counts *core);
struct value stalls_at(const struct stalls *stalls, enum stall_level level);

/* The stalls at the L2 or the LLC that its hits cannot have cost: the line was still on its way. */
struct value stalls_on_late_prefetches(const struct counts *core, const struct stalls *stalls,
				       enum stall_level level);

#endif
