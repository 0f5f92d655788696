// SPDX-License-Identifier: GPL-2.0
#include "model/places.h"

#include "base/memory.h"

/* Counts from different groups agree to about this; a smaller remainder is only noise. */
#define MULTIPLEXING_NOISE 0.10

enum stage place_stage(enum place place, unsigned int stages)
{
	static const enum stage in_core[] = { STAGE_SB, STAGE_L1D, STAGE_LFB, STAGE_L2 };

	if (place < PLACE_LLC)
		return in_core[place];
	return stages & BIT(STAGE_LLC) ? STAGE_LLC : STAGE_L2;
}

static bool is_remainder(enum path path, enum place place)
{
	return place == PLACE_OTHER && path <= PATH_HWPF;
}

bool core_has_place(const struct run *run, enum path path, enum place place)
{
	return is_remainder(path, place) ||
	       quantity_reach(run, Q_CORE_SERVED(path, place)) != REACH_NOWHERE;
}

bool cha_has_place(const struct run *run, enum path path, enum place place)
{
	return quantity_reach(run, Q_CHA_SERVED(path, place)) != REACH_NOWHERE;
}

static struct value served_at(const struct counts *core, enum path path, enum place place)
{
	if (core->mended && path <= PATH_HWPF && place >= PLACE_DRAM && place <= PLACE_CXL)
		return core->from_memory[path][place - PLACE_DRAM];
	return counts_quantity(core, Q_CORE_SERVED(path, place));
}

static struct value core_unexplained(const struct counts *core, enum path path)
{
	struct value misses = core_llc_misses(core, path), rest = misses;

	for (enum place place = PLACE_SNC_LLC; place < PLACE_OTHER; place++)
		if (core_has_place(core->run, path, place))
			rest = value_excess(rest, served_at(core, path, place));
	if (rest.coverage < 1 && (value_below(rest, MULTIPLEXING_NOISE * value_number(misses)) ||
				  (value_above(rest, 0) && value_least(rest) <= 0)))
		return value_unavailable("too few to tell from the noise of multiplexing");
	return value_of_any_place(rest);
}

struct value core_served(const struct counts *core, enum path path, enum place place)
{
	if (is_remainder(path, place))
		return core_unexplained(core, path);
	return served_at(core, path, place);
}

struct value core_served_as_cha_sees(const struct counts *core, enum path path, enum place place)
{
	struct value served = core_served(core, path, place);

	if (place == PLACE_DRAM &&
	    quantity_reach(core->run, Q_CORE_SERVED(path, PLACE_SNC_DRAM)) == REACH_COUNTED)
		return value_add(served, core_served(core, path, PLACE_SNC_DRAM));
	return served;
}

struct value box_lines(const struct counts *boxes, enum unit unit, enum path path)
{
	if (unit == UNIT_IMC)
		return counts_quantity(boxes, Q_MC_LINES(path));
	if (unit == UNIT_M2PCIE)
		return counts_quantity(boxes, Q_PORT_LINES(path));
	if (unit == quantity_unit(boxes->run, Q_LINK_LINES(path)))
		return counts_quantity(boxes, Q_LINK_LINES(path));
	return value_unavailable(NO_COUNTER);
}
