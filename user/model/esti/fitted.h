/* SPDX-License-Identifier: GPL-2.0 */
/* The headline slowdown, with its range. docs/accuracy.md gives the formula and its errors. */
#ifndef PFNL_MODEL_ESTI_FITTED_H
#define PFNL_MODEL_ESTI_FITTED_H

#include "model/esti/stall_share.h"

/* Throughout, ratio is the slow tier's latency over DRAM's. */

/* Of a run on DRAM, if all its memory were on the slow tier. */
struct value fitted_if_slow(const struct counts *core, const struct stall_share *stalled,
			    struct value ratio);

/* Of a run that is said to have had all its memory on the slow tier. */
struct value fitted_all_slow(const struct counts *core, const struct stall_share *stalled,
			     struct value ratio);

/* Of a run with its memory wherever its counts show it. */
struct value fitted_as_placed(const struct counts *core, const struct stall_share *stalled,
			      struct value ratio);

/* The cycles of such a run that DRAM would save. */
struct value fitted_excess(const struct counts *core, const struct stall_share *stalled,
			   struct value ratio);

/* Widens a slowdown by stall share by that method's errors. */
struct value fitted_range_of_share(struct value slowdown, struct value ratio);

/* The sum of those stalls that the fit has a term for. */
struct value fitted_stalls(const struct value stalls[STALL_PARTS]);

#endif
