// SPDX-License-Identifier: GPL-2.0
#include "model/stalls.h"

#include "model/tier.h"
#include "model/tor.h"

/* Lowers a stall count to the ceiling, then makes it the ceiling for the next. */
static struct value nest(struct value value, struct value *ceiling)
{
	if (!value_known(value))
		return value;
	*ceiling = value_within(value, *ceiling);
	return *ceiling;
}

struct stalls stalls_of(const struct counts *core)
{
	struct stalls s = {
		.cycles = counts_quantity(core, Q_CYCLES),
		.instructions = counts_quantity(core, Q_INSTRUCTIONS),
		.loads = counts_quantity(core, Q_STALLS_LOADS),
		.l1d_miss = counts_quantity(core, Q_STALLS_L1D_MISS),
		.l2_miss = counts_quantity(core, Q_STALLS_L2_MISS),
		.l3_miss = counts_quantity(core, Q_STALLS_L3_MISS),
		.stores = counts_quantity(core, Q_STALLS_STORES),
	};
	struct value ceiling = s.cycles;

	s.stores = nest(s.stores, &ceiling);
	ceiling = s.cycles;
	s.loads = nest(s.loads, &ceiling);
	s.l1d_miss = nest(s.l1d_miss, &ceiling);
	s.l2_miss = nest(s.l2_miss, &ceiling);
	s.l3_miss = nest(s.l3_miss, &ceiling);
	return s;
}

struct value stalls_at(const struct stalls *stalls, enum stall_level level)
{
	switch (level) {
	case STALL_SB:
		return stalls->stores;
	case STALL_L1D:
		return value_excess(stalls->loads, stalls->l1d_miss);
	case STALL_L2:
		return value_excess(stalls->l1d_miss, stalls->l2_miss);
	case STALL_LLC:
		return value_excess(stalls->l2_miss, stalls->l3_miss);
	default:
		return stalls->l3_miss;
	}
}

struct value stalls_on_late_prefetches(const struct counts *core, const struct stalls *stalls,
				       enum stall_level level)
{
	enum quantity hits =
		level == STALL_L2 ? Q_CORE_SERVED(PATH_DRD, PLACE_L2) : Q_LOADS_HITTING_LLC;
	double ns = level == STALL_L2 ? L2_HIT_NS : LLC_HIT_NS - L2_HIT_NS;

	return value_excess(
		stalls_at(stalls, level),
		value_multiply(value_times(counts_quantity(core, hits), ns), core_ghz(core)));
}
