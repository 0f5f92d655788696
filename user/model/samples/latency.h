/* SPDX-License-Identifier: GPL-2.0 */
/* Shared by the files of the latency view. */
#ifndef PFNL_MODEL_SAMPLES_LATENCY_H
#define PFNL_MODEL_SAMPLES_LATENCY_H

#include "model/samples/sampled.h"

enum {
	TELLING_SAMPLES_MIN = 30 /* for a sentence to quote a share of them */
};

/* The application, the machine or a process, on a range of CPUs. */
struct waiter {
	const struct analysis *analysis;
	struct figure figure; /* says whose it is */
	char label[128];
	struct value coverage, ghz;
	struct whole weight, wait; /* of all its sampled loads */
	bool tabled;
};

/* In cycles; unavailable where too few samples lie above it. */
struct value latency_percentile(const struct waiter *waiter, struct batch timed,
				unsigned int percent);

/* A part's share of some loads' waiting. */
struct value latency_wait_share(const struct waiter *waiter, struct batch part, struct whole all);

/* The functions, source lines and data that wait longest for CXL, among any of its loads. */
void latency_rank(const struct waiter *waiter, struct batch loads, bool with_finding);

#endif
