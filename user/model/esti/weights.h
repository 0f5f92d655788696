/* SPDX-License-Identifier: GPL-2.0 */
/* Every fitted number, by processor. docs/accuracy.md says how they were found. */
#ifndef PFNL_MODEL_ESTI_WEIGHTS_H
#define PFNL_MODEL_ESTI_WEIGHTS_H

#include "data/run.h"

struct fit {
	const char *processor;
	const char *method;
	/* How many times as fast as memory's latency a stall grows: on a miss, and otherwise. */
	double memory, other;
	double wait; /* what each 100 cycles of DRAM's latency over parallelism add to both */
	double spread_from_dram, spread_from_slow; /* they set the width of the 95% range */
};

/* The processor's own fit, or else the first. */
const struct fit *fit_for(const struct run *run);

#endif
