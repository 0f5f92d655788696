/* SPDX-License-Identifier: GPL-2.0 */
/* The range of a sum over boxes, from how boxes that share their traffic evenly differ. */
#ifndef PFNL_DATA_RANGE_PEERS_H
#define PFNL_DATA_RANGE_PEERS_H

#include "data/range/estimate.h"
#include "data/selection.h"
#include "data/snapshot.h"

/* Adds to an estimate for each of the layout's events. */
void estimate_boxes(struct estimate *estimates, const struct snapshot *snapshot,
		    const struct run *run, enum unit unit, const struct range *range);

#endif
