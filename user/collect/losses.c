// SPDX-License-Identifier: GPL-2.0
#include "collect/losses.h"

#include <math.h>

struct loss {
	uint64_t since_ns, until_ns;
	uint64_t nr;
};

void losses_init(struct losses *losses)
{
	*losses = (struct losses){ .samples = g_array_new(false, false, sizeof(struct loss)),
				   .throttles = g_array_new(false, false, sizeof(struct loss)) };
}

void losses_free(struct losses *losses)
{
	g_array_unref(losses->samples);
	g_array_unref(losses->throttles);
}

void losses_add(struct losses *losses, uint64_t since_ns, uint64_t until_ns, uint64_t samples)
{
	struct loss loss = { since_ns, until_ns, samples };

	if (samples)
		g_array_append_val(losses->samples, loss);
}

void losses_add_throttle(struct losses *losses, uint64_t time_ns)
{
	struct loss throttle = { time_ns, time_ns, 1 };

	g_array_append_val(losses->throttles, throttle);
}

void losses_add_untold(struct losses *losses, uint64_t until_ns)
{
	losses->untold_ns = MAX(losses->untold_ns, until_ns);
}

/* It is rounded up, so that no snapshot with a part of a loss looks whole. */
static uint64_t part_until(const struct loss *loss, uint64_t end_ns)
{
	if (end_ns >= loss->until_ns)
		return loss->nr;
	if (end_ns <= loss->since_ns)
		return 0;
	return (uint64_t)ceil((double)loss->nr * (double)(end_ns - loss->since_ns) /
			      (double)(loss->until_ns - loss->since_ns));
}

static uint64_t take_until(GArray *list, uint64_t end_ns)
{
	uint64_t sum = 0;

	for (guint i = list->len; i--;) {
		struct loss *loss = &g_array_index(list, struct loss, i);
		uint64_t part = part_until(loss, end_ns);

		sum += part;
		loss->nr -= part;
		loss->since_ns = MAX(loss->since_ns, end_ns);
		if (!loss->nr)
			g_array_remove_index_fast(list, i);
	}
	return sum;
}

void losses_take(struct losses *losses, uint64_t end_ns, struct samples *samples)
{
	samples->loss_untold = losses->taken_ns < losses->untold_ns;
	/* A count that comes too late for its own snapshots is no later snapshot's. */
	if (!samples->loss_untold && losses->untold_ns)
		take_until(losses->samples, losses->untold_ns);
	samples->lost = take_until(losses->samples, end_ns);
	samples->throttles = take_until(losses->throttles, end_ns);
	losses->taken_ns = end_ns;
}
