/* SPDX-License-Identifier: GPL-2.0 */
/* What the models ask for. machine/recipes.c says which events give each on each machine. */
#ifndef PFNL_DATA_QUANTITY_H
#define PFNL_DATA_QUANTITY_H

#include "data/place.h"

/* As a place: wherever a miss went; for a write-back, anywhere. */
#define PLACE_ANY_MISS PLACE_NONE

/* A device's requests at the CHAs. */
enum io_access {
	IO_READ,
	IO_FULL_WRITE,
	IO_PARTIAL_WRITE,
	IO_RFO, /* where it is not the same as a partial write */
	IO_ACCESSES
};

enum {
	QUANTITY_PLACES = PLACE_ANY_MISS + 1,
	QUANTITY_GRID = PATHS * QUANTITY_PLACES
};

/* An occupancy is the sum, over the cycles, of the requests that were in a queue. */
enum quantity {
	/* A core's time and work. */
	Q_CYCLES,
	Q_REFERENCE_CYCLES, /* at the rate of the TSC */
	Q_TASK_NS,
	Q_INSTRUCTIONS,
	Q_ONE_PORT_CYCLES,
	Q_TWO_PORTS_CYCLES,
	Q_DIVIDER_CYCLES,

	/* Cycles in which it executed nothing: all of them, and those with a cause. */
	Q_STALLS,
	Q_STALLS_SCOREBOARD,
	Q_STALLS_STORES, /* with the store buffer full and no load outstanding */
	Q_STALLS_LOADS, /* with a load outstanding */
	Q_STALLS_L1D_MISS,
	Q_STALLS_L2_MISS,
	Q_STALLS_L3_MISS,

	/* Cycles, stalled or not, with a miss outstanding or a buffer full. */
	Q_L1D_MISS_CYCLES,
	Q_L2_MISS_CYCLES,
	Q_READ_PAST_L2_CYCLES,
	Q_SB_FULL_CYCLES,
	Q_LFB_FULL_CYCLES,
	Q_L2_FULL_CYCLES,
	Q_L2_EXIT_FULL_CYCLES,

	/* Loads that retired. Their hits up to the L2 are Q_CORE_SERVED(). */
	Q_LOADS_MISSING_L1D,
	Q_LOADS_MISSING_L2,
	Q_LOADS_HITTING_LLC,
	Q_LOADS_MISSING_LLC,
	Q_LOADS_FROM_CXL, /* a witness to the offcore count */

	Q_LFB_OCCUPANCY,
	Q_LFB_COMPLETIONS,
	Q_L1D_PREFETCH_MISSES,
	Q_LLC_PREFETCHES,
	Q_STREAMING_STORES,
	Q_FULL_LINE_STORES, /* requests to own a line without reading it; no place tells of them */

	Q_CHA_CLOCK,
	Q_CHA_FULL_LINE_STORES,
	Q_MC_CLOCK,
	Q_PORT_CLOCK,
	Q_PORT_INSERTS,
	Q_PORT_BUSY_CYCLES,
	Q_LINK_CLOCK,
	Q_LINK_FULL_CYCLES,

	/* The coherence directory, as the M2Ms and as the CHAs see it. */
	Q_M2M_DIRECTORY_HITS,
	Q_M2M_DIRECTORY_MISSES,
	Q_M2M_DIRECTORY_LOOKUPS,
	Q_M2M_DIRECTORY_UPDATES,
	Q_CHA_DIRECTORY_SNOOPS,
	Q_CHA_DIRECTORY_LOOKUPS,
	Q_CHA_DIRECTORY_UPDATES,

	/* The rest come in families, which the macros below index. */
	FIRST_CORE_LEAVING,
	FIRST_CORE_LLC_MISSES = FIRST_CORE_LEAVING + PATHS,
	FIRST_CORE_OCCUPANCY = FIRST_CORE_LLC_MISSES + PATHS,
	FIRST_CHA_REQUESTS = FIRST_CORE_OCCUPANCY + PATHS,
	FIRST_CHA_MISSES = FIRST_CHA_REQUESTS + PATHS,
	FIRST_MC_LINES = FIRST_CHA_MISSES + PATHS,
	FIRST_MC_OCCUPANCY = FIRST_MC_LINES + PATHS,
	FIRST_MC_INSERTS = FIRST_MC_OCCUPANCY + PATHS,
	FIRST_PORT_LINES = FIRST_MC_INSERTS + PATHS,
	FIRST_LINK_LINES = FIRST_PORT_LINES + PATHS,
	FIRST_CORE_SERVED = FIRST_LINK_LINES + PATHS,
	FIRST_CHA_SERVED = FIRST_CORE_SERVED + QUANTITY_GRID,
	FIRST_CHA_OCCUPANCY = FIRST_CHA_SERVED + QUANTITY_GRID,
	FIRST_CHA_TIMED = FIRST_CHA_OCCUPANCY + QUANTITY_GRID,
	FIRST_IO_HITS = FIRST_CHA_TIMED + QUANTITY_GRID,
	FIRST_IO_MISSES = FIRST_IO_HITS + IO_ACCESSES,
	FIRST_IO_REQUESTS = FIRST_IO_MISSES + IO_ACCESSES,
	QUANTITIES = FIRST_IO_REQUESTS + IO_ACCESSES
};

#define Q_NTH(first, n) ((enum quantity)((first) + (n)))
#define Q_AT(first, path, place) Q_NTH(first, QUANTITY_PLACES *(path) + (place))

/* A path's requests that left the L2, that missed the LLC too, and that a place served. */
#define Q_CORE_LEAVING(path) Q_NTH(FIRST_CORE_LEAVING, path)
#define Q_CORE_LLC_MISSES(path) Q_NTH(FIRST_CORE_LLC_MISSES, path)
#define Q_CORE_SERVED(path, place) Q_AT(FIRST_CORE_SERVED, path, place)
#define Q_CORE_OCCUPANCY(path) Q_NTH(FIRST_CORE_OCCUPANCY, path) /* past the L2 */

/* The same at the CHAs. They cannot tell clusters apart: their DRAM is the whole socket's. */
#define Q_CHA_REQUESTS(path) Q_NTH(FIRST_CHA_REQUESTS, path)
#define Q_CHA_MISSES(path) Q_NTH(FIRST_CHA_MISSES, path)
#define Q_CHA_SERVED(path, place) Q_AT(FIRST_CHA_SERVED, path, place)

/* An occupancy of the CHAs, and the requests that it is of: only one kind of prefetch is timed. */
#define Q_CHA_OCCUPANCY(path, place) Q_AT(FIRST_CHA_OCCUPANCY, path, place)
#define Q_CHA_TIMED(path, place) Q_AT(FIRST_CHA_TIMED, path, place)

/* The path of a quantity that has a place too. */
static inline enum path quantity_path(enum quantity quantity)
{
	return (enum path)((quantity - FIRST_CORE_SERVED) % QUANTITY_GRID / QUANTITY_PLACES);
}

/* For PATH_LD and PATH_ST: a memory controller, a PCIe port, and the CXL link behind a port. */
#define Q_MC_LINES(path) Q_NTH(FIRST_MC_LINES, path)
#define Q_MC_OCCUPANCY(path) Q_NTH(FIRST_MC_OCCUPANCY, path)
#define Q_MC_INSERTS(path) Q_NTH(FIRST_MC_INSERTS, path)
#define Q_PORT_LINES(path) Q_NTH(FIRST_PORT_LINES, path)
#define Q_LINK_LINES(path) Q_NTH(FIRST_LINK_LINES, path)

#define Q_IO_HITS(access) Q_NTH(FIRST_IO_HITS, access)
#define Q_IO_MISSES(access) Q_NTH(FIRST_IO_MISSES, access)
#define Q_IO_REQUESTS(access) Q_NTH(FIRST_IO_REQUESTS, access)

#endif
