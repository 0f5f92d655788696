/* SPDX-License-Identifier: GPL-2.0 */
/* Each subject's part in the traffic of one shared stage. */
#ifndef PFNL_MODEL_ANALY_FLOW_H
#define PFNL_MODEL_ANALY_FLOW_H

#include "model/analy/culprit.h"

#define BY_REQUESTS "offcore-share"

struct stage_flow {
	bool reaches; /* if not, the rest is 0 */
	struct value share, bandwidth, bandwidth_share; /* the first is of the queue */
	struct value demands; /* its requests that a core waits for */
	double least_share; /* of the stage's reads, by those of its paths that were counted */
	struct value stage_bandwidth;
};

typedef void flow_visitor(const struct subject *subject, const struct stage_flow *flow,
			  void *context);

/* Visits the subjects on all CPUs, whatever rows are chosen. Only the culprit's stage matters. */
void stage_flows_visit(const struct scene *scene, const struct culprit *culprit,
		       flow_visitor *visit, void *context);

#endif
