/* SPDX-License-Identifier: GPL-2.0 */
/* How much slower a program is, or would be, on the slow tier than on DRAM. */
#ifndef PFNL_MODEL_ESTI_WHATIF_H
#define PFNL_MODEL_ESTI_WHATIF_H

#include "model/subjects.h"

struct scene;
struct stall_share;

enum placement {
	PLACEMENT_UNKNOWN,
	PLACEMENT_DRAM,
	PLACEMENT_CXL,
	PLACEMENT_MIXED
};

/* The one slowdown to quote for a subject. */
struct headline {
	enum metric metric; /* slowdown_if_cxl if its memory was all DRAM; else slowdown */
	struct value value;
	struct value ratio; /* of the slow tier's latency to DRAM's */
	const char *ratio_source; /* "as calibrated" */
};

/* The share of the far reads that the slow tier served gives the placement. */
enum placement placement_from_share(struct value slow_share);

/*
 * Emits the subject's slowdown, and slowdown_if_cxl if its memory was all DRAM, by each method,
 * the headline first. They are copies of about, whose cell only the headline gets.
 */
struct headline whatif_emit(const struct scene *scene, const struct figure *about,
			    const struct subject *subject, const struct stall_share *stalled);

/* A subject's stalls. Those of a total or a job rest on its processes' own. */
struct stall_share whatif_stalls(const struct scene *scene, const struct subject *subject);

/* The headline of a subject as it was placed, for another model. */
struct value whatif_slowdown(const struct scene *scene, const struct subject *subject);

#endif
