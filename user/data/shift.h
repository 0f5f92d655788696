/* SPDX-License-Identifier: GPL-2.0 */
/* Moves snapshots in time, for a run that is kept in several files. */
#ifndef PFNL_DATA_SHIFT_H
#define PFNL_DATA_SHIFT_H

#include "data/snapshot.h"

/* Adds to its number and times. The sums wrap, so negated amounts move it back. */
void snapshot_shift(struct snapshot *snapshot, uint64_t numbers, uint64_t ns);

/* Takes a gap out of a sum's spans, by starting them later, so that it is not scaled over. */
void snapshot_leave_out(struct snapshot *sum, uint64_t gap_ns);

#endif
