/* SPDX-License-Identifier: GPL-2.0 */
/* How many of a path's requests each place served: what every model starts from. */
#ifndef PFNL_MODEL_PLACES_H
#define PFNL_MODEL_PLACES_H

#include "data/binding.h"

/* The stage that a place belongs to. A selection that stops at the L2 has the far ones there. */
enum stage place_stage(enum place place, unsigned int stages);

/* False where no counter could tell, or the machine has no such place. */
bool core_has_place(const struct run *run, enum path path, enum place place);
bool cha_has_place(const struct run *run, enum path path, enum place place);

/* Q_CORE_SERVED() as audited; for a read at PLACE_OTHER, the misses that no place accounts for. */
struct value core_served(const struct counts *core, enum path path, enum place place);

/* The cores' count of what the CHAs call a place: to them, DRAM is the whole socket's. */
struct value core_served_as_cha_sees(const struct counts *core, enum path path, enum place place);

/* The lines that a memory controller, a port or a link moved, for PATH_LD or PATH_ST. */
struct value box_lines(const struct counts *boxes, enum unit unit, enum path path);

static inline struct value core_leaving(const struct counts *core, enum path path)
{
	return counts_quantity(core, Q_CORE_LEAVING(path));
}

static inline struct value core_llc_misses(const struct counts *core, enum path path)
{
	return counts_quantity(core, Q_CORE_LLC_MISSES(path));
}

static inline struct value cha_served(const struct counts *cha, enum path path, enum place place)
{
	return counts_quantity(cha, Q_CHA_SERVED(path, place));
}

static inline struct value cha_requests(const struct counts *cha, enum path path)
{
	return counts_quantity(cha, Q_CHA_REQUESTS(path));
}

#endif
