// SPDX-License-Identifier: GPL-2.0
/* The statistics that the latency view gives for any group of loads. */
#include "model/samples/latency.h"

enum {
	TAIL_SAMPLES_MIN = 5 /* above a percentile */
};

struct value latency_percentile(const struct waiter *waiter, struct batch timed,
				unsigned int percent)
{
	if (batch_effective_size(timed) * (100 - percent) < 100 * TAIL_SAMPLES_MIN)
		return value_unavailable("too few samples: p50 needs 10, p90 50 and p99 500");
	return sampling_covered(batch_percentile(timed, percent), waiter->coverage);
}

struct value latency_wait_share(const struct waiter *waiter, struct batch part, struct whole all)
{
	return sampling_covered(whole_share(all, batch_whole(part, sample_wait)), waiter->coverage);
}
