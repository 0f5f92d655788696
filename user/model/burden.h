/* SPDX-License-Identifier: GPL-2.0 */
/* The core's stall cycles that the slow tier causes: PFEstimator's stall-share method. */
#ifndef PFNL_MODEL_BURDEN_H
#define PFNL_MODEL_BURDEN_H

#include "model/scene.h"

#define STALL_SHARE "stall-share"

enum burden_part {
	BURDEN_MEMORY, /* demand reads that missed the LLC */
	BURDEN_LLC, /* reads that waited for a late prefetch, after missing the L2 */
	BURDEN_L2, /* and after missing only the L1D */
	BURDEN_STORES,
	BURDEN_LFB, /* full fill buffers: it overlaps the others, and is in no sum */
	BURDEN_PARTS
};

struct burden {
	struct value stalls[BURDEN_PARTS]; /* that any tier could have caused */
	struct value shares[BURDEN_PARTS]; /* the slow tier's, by requests times latency */
	struct value caused[BURDEN_PARTS]; /* their product */
	struct value cycles;
	struct value slow_share; /* of the reads beyond the LLC */
	struct value dram_ns, slow_ns;
	bool guessed; /* a latency that matters was neither measured nor calibrated */
};

struct burden burden_of(const struct scene *scene, const struct subject *subject);

/* Sums of the stalls of some processes, and of the part that the slow tier caused. */
struct burden_sum {
	struct value stalls[BURDEN_PARTS], caused[BURDEN_PARTS];
	size_t nr;
};

void burden_sum_add(struct burden_sum *sum, const struct burden *process, const char *label);

/* Processes differ in how many misses they overlap, so their own figures beat a pooled share. */
void burden_refine(struct burden *total, const struct burden_sum *processes);

/* These leave out a part, other than BURDEN_MEMORY, that was not counted. */
struct value burden_exposed(const struct burden *burden); /* to any tier */
struct value burden_total(const struct burden *burden);
struct value burden_excess(const struct burden *burden); /* cycles that DRAM would save */
struct value burden_slowdown(const struct burden *burden);

#endif
