/* SPDX-License-Identifier: GPL-2.0 */
/* PFBuilder, the path map: what its core half and its uncore half share. */
#ifndef PFNL_MODEL_BUILD_BUILD_H
#define PFNL_MODEL_BUILD_BUILD_H

#include "model/places.h"
#include "model/subjects.h"
#include "model/tier.h"

enum {
	FINDINGS_MAX = 6,
	FINDING_MAX = 320
};

struct builder {
	const struct analysis *analysis;
	const struct snapshot *snapshot;

	/* The whole machine's counts, to share the CHAs' traffic out among processes. */
	struct counts all_chas, all_cores;

	size_t nr_findings;
};

/* Emits requests, in the figure's cell, and the bandwidth that they come to. */
static inline void build_emit_traffic(const struct builder *builder, const struct figure *figure,
				      struct value requests)
{
	model_show(builder->analysis, figure, METRIC_REQUESTS, "requests", requests);
	model_emit(builder->analysis, figure, METRIC_BANDWIDTH, "bytes/s",
		   model_bandwidth(figure, requests));
}

void build_cores(struct builder *builder);
void build_uncore(struct builder *builder);

/* Names a watched process whose pages are on CXL while no CXL counter moves. */
bool build_doubts_cxl_counters(const struct run *run, const struct snapshot *snapshot,
			       char sentence[FINDING_MAX]);

#endif
