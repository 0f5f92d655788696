// SPDX-License-Identifier: GPL-2.0
#include "model/esti/backprop.h"

struct hop hop_new(struct value own)
{
	return (struct hop){ own, value_measured(0) };
}

struct value hop_total(const struct hop *hop)
{
	return value_add(hop->inherited, hop->own);
}

void hop_hand_on(const struct hop *hop, struct hop *feeders, const struct value *loads, size_t nr)
{
	struct value total = hop_total(hop), all = value_measured(0);

	for (size_t i = 0; i < nr; i++)
		all = value_add(all, loads[i]);
	for (size_t i = 0; i < nr; i++) {
		struct value part = value_multiply(total, value_share(loads[i], all));

		/* A feeder that sent nothing inherits 0, even if the delay could not be timed. */
		part = value_unless_zero(loads[i], part);
		feeders[i].inherited = value_add(feeders[i].inherited, part);
	}
}

struct hop hop_after(const struct hop *beyond, struct value own)
{
	return (struct hop){ own, hop_total(beyond) };
}
