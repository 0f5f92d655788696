/* SPDX-License-Identifier: GPL-2.0 */
/* The core's stall cycles that the slow tier causes: PFEstimator's stall-share method. */
#ifndef PFNL_MODEL_ESTI_STALL_SHARE_H
#define PFNL_MODEL_ESTI_STALL_SHARE_H

#include "model/scene.h"

#define STALL_SHARE "stall-share"

enum stall_part {
	STALL_PART_MEMORY, /* demand reads that missed the LLC */
	STALL_PART_LLC, /* reads that waited for a late prefetch, after missing the L2 */
	STALL_PART_L2, /* and after missing only the L1D */
	STALL_PART_STORES,
	STALL_PART_LFB, /* full fill buffers: it overlaps the others, and is in no sum */
	/* For the fit: all that waits for prefetches or stores, up to the time that memory took. */
	STALL_PART_FAR_PREFETCHES,
	STALL_PART_FAR_STORES,
	STALL_PARTS
};

/* Of some processes, by the fit: their cycles, their stalls on the slow tier, and what DRAM saves. */
struct fitted_parts {
	struct value cycles, caused, excess;
};

/* A path's reads from the slow tier, and all that went beyond the LLC. */
struct far_reads {
	struct value slow, all;
};

struct stall_share {
	struct value stalls[STALL_PARTS]; /* that any tier could have caused */
	struct value shares[STALL_PARTS]; /* the slow tier's, by requests times latency */
	struct value caused[STALL_PARTS]; /* their product */
	struct far_reads reads[STALL_PARTS]; /* that the shares go by */
	struct value cycles;
	struct value far_reads, slow_share; /* the reads beyond the LLC, and its share of them */
	struct value dram_ns, slow_ns;
	double unplaced; /* stalls on stores whose tier nothing tells, if they matter */
	struct fitted_parts parts; /* of a total, once it is refined; else 0 */
	size_t nr_processes; /* of a total: the major ones */
};

struct stall_share stall_share_of(const struct scene *scene, const struct subject *subject);

/* Sums of the stalls of some processes, and of the part that the slow tier caused. */
struct stall_share_sum {
	struct value stalls[STALL_PARTS], caused[STALL_PARTS];
	struct far_reads reads[STALL_PARTS];
	struct fitted_parts fitted;
	double unplaced;
	size_t nr;
};

void stall_share_sum_add(struct stall_share_sum *sum, const struct stall_share *process,
			 const struct fitted_parts *fitted, const char *label);

/* Processes differ in how many misses they overlap, so their own figures beat a pooled share. */
void stall_share_refine(struct stall_share *total, const struct run *run,
			const struct stall_share_sum *processes);

/* What to say of a sum that lacks a part. */
enum caveat stall_part_caveat(enum stall_part part);

/* These leave out a part, other than STALL_PART_MEMORY, that was not counted, with a caveat. */
struct value stall_share_exposed(const struct stall_share *stalled); /* to any tier */
struct value stall_share_total(const struct stall_share *stalled);
struct value
stall_share_excess(const struct stall_share *stalled); /* cycles that DRAM would save */
struct value stall_share_slowdown(const struct stall_share *stalled);

#endif
