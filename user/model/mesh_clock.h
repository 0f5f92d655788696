/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The CHAs' clock slows when they have little to do, and stops when their socket sleeps. Its mean
 * over a span then makes every latency too long. A core's clock is known, and a core waits for a
 * read for longer than the CHA has it, so the cores bear witness.
 */
#ifndef PFNL_MODEL_MESH_CLOCK_H
#define PFNL_MODEL_MESH_CLOCK_H

#include "data/counts.h"
#include "model/model.h"

/* The frequency of one socket's CHAs while they held requests. */
struct value mesh_busy_ghz(const struct analysis *analysis, const struct snapshot *snapshot,
			   const struct counts *cha);

/* The cycles that all the timed requests spent in these CHAs; only for weighing. */
double mesh_cycles(const struct counts *cha);

#endif
