// SPDX-License-Identifier: GPL-2.0
#include "model/stalls.h"

#include <string.h>

/*
 * From Sapphire Rapids on, CYCLE_ACTIVITY.STALLS_L3_MISS reads 0 whatever the program does.
 * Where the processor is not known, an exact 0 under L2 stalls is taken for that fault.
 */
static struct value l3_miss_stalls(const struct counts *core, struct value l2_miss)
{
	static const char old_name[] = "CYCLE_ACTIVITY.STALLS_L3_MISS";
	const char *processor = core->run->topology.processor;
	struct value value = counts_get(core, "MEMORY_ACTIVITY.STALLS_L3_MISS");
	struct value old = counts_get(core, old_name);

	if (value_known(value) || layout_find(&core->run->layout, old_name) == NO_EVENT)
		return value;
	if (!value_known(old) || !strcmp(processor, "SKX") || !strcmp(processor, "ICX"))
		return old;
	if (!*processor && (old.number > 0 || (value_known(l2_miss) && l2_miss.number == 0)))
		return old;
	value = value_unavailable(
		"does not count from Sapphire Rapids on: record MEMORY_ACTIVITY.STALLS_L3_MISS");
	value.event = old_name;
	return value;
}

/* Lowers a stall count to the ceiling, then makes it the ceiling for the next. */
static struct value nest(struct value value, struct value *ceiling)
{
	if (!value_known(value))
		return value;
	if (value_known(*ceiling) && value.number > ceiling->number)
		value = value_min(value, *ceiling);
	*ceiling = value;
	return value;
}

struct stalls stalls_of(const struct counts *core)
{
	struct stalls s = {
		.cycles = COUNTS_FIRST(core, "cycles", "cpu-cycles", EVENT_CYCLES,
				       "CPU_CLK_UNHALTED.THREAD_P"),
		.instructions = COUNTS_FIRST(core, "INST_RETIRED.ANY", "instructions",
					     "INST_RETIRED.ANY_P"),
		.loads = COUNTS_FIRST(core, "EXE_ACTIVITY.BOUND_ON_LOADS",
				      "CYCLE_ACTIVITY.STALLS_MEM_ANY"),
		.l1d_miss = COUNTS_FIRST(core, "MEMORY_ACTIVITY.STALLS_L1D_MISS",
					 "CYCLE_ACTIVITY.STALLS_L1D_MISS"),
		.l2_miss = COUNTS_FIRST(core, "MEMORY_ACTIVITY.STALLS_L2_MISS",
					"CYCLE_ACTIVITY.STALLS_L2_MISS"),
		.stores = counts_get(core, "EXE_ACTIVITY.BOUND_ON_STORES"),
	};
	struct value ceiling = s.cycles;

	s.stores = nest(s.stores, &ceiling);
	ceiling = s.cycles;
	s.loads = nest(s.loads, &ceiling);
	s.l1d_miss = nest(s.l1d_miss, &ceiling);
	s.l2_miss = nest(s.l2_miss, &ceiling);
	s.l3_miss = nest(l3_miss_stalls(core, s.l2_miss), &ceiling);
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

const char *stall_level_name(enum stall_level level)
{
	static const char *const names[STALL_LEVELS] = { "SB", "L1D", "L2", "LLC", "memory" };

	return names[level];
}
