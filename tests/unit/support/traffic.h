/* SPDX-License-Identifier: GPL-2.0 */
/* Fills a snapshot of the default plan with counts that agree with each other. */
#ifndef PFNL_TESTS_TRAFFIC_H
#define PFNL_TESTS_TRAFFIC_H

#include "support/fixture.h"

#define TRAFFIC_CHA_GHZ 2.5

/* Lines that the LLC, the local DRAM and CXL served. */
struct lines {
	double llc, dram, cxl;
};

struct program {
	const char *name;
	int cpu, pid;
	bool neighbour;
	double cycles;
	struct lines reads, rfos, prefetches;
	double l1_hits, l2_hits, instructions;
	/* Cycles stalled at each level alone. */
	double on_memory, on_llc, on_l2, on_stores;
};

/* Nanoseconds at the CHA, and between it and the core. */
struct timing {
	double llc, dram, cxl, mesh;
};

extern const struct timing paper_timing;

/* The programs end with one that has no name. */
void traffic_fill(struct snapshot *snapshot, const struct run *run, struct timing timing,
		  const struct program *programs);

#endif
