/* SPDX-License-Identifier: GPL-2.0 */
/* The range of a sum's count that has neither a log nor peers, from how its snapshots differ. */
#ifndef PFNL_DATA_RANGE_DRIFT_H
#define PFNL_DATA_RANGE_DRIFT_H

#include "data/snapshot.h"
#include "data/value.h"

/* Adds one place's scaled count in the next snapshot, and the part of the time that it ran. */
void drift_note(struct snapshot *sum, const struct layout *layout, int event, double count,
		double ran, double wanted);

/* The same for every box that takes turns, but for the CHAs. */
void drift_note_boxes(struct snapshot *sum, const struct snapshot *snapshot, const struct run *run);

/* Ends that snapshot. */
void drift_step(struct snapshot *sum, const struct layout *layout, const struct span *span);

/* Gives a value its range, if the sum can. Count is the value in the unit that was noted. */
struct value drift_range(const struct snapshot *sum, size_t event, struct value value,
			 double count);

#endif
