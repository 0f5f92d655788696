// SPDX-License-Identifier: GPL-2.0
#include "collect/losses.h"

#include <math.h>

/* It is rounded up, so that no snapshot with a part of a loss looks whole. */
static uint64_t part_until(const struct loss *loss, uint64_t end_ns)
{
	if (end_ns >= loss->until_ns)
		return loss->samples;
	if (end_ns <= loss->since_ns)
		return 0;
	return (uint64_t)ceil((double)loss->samples * (double)(end_ns - loss->since_ns) /
			      (double)(loss->until_ns - loss->since_ns));
}

uint64_t losses_take(GArray *losses, uint64_t end_ns)
{
	uint64_t sum = 0;

	for (guint i = losses->len; i--;) {
		struct loss *loss = &g_array_index(losses, struct loss, i);
		uint64_t part = part_until(loss, end_ns);

		sum += part;
		loss->samples -= part;
		loss->since_ns = MAX(loss->since_ns, end_ns);
		if (!loss->samples)
			g_array_remove_index_fast(losses, i);
	}
	return sum;
}
