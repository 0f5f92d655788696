/* SPDX-License-Identifier: GPL-2.0 */
/* The known ways in which a value may be off. A value carries a set of them. */
#ifndef PFNL_DATA_CAVEAT_H
#define PFNL_DATA_CAVEAT_H

/* Each is one bit of a set. */
enum caveat {
	CAVEAT_STAND_IN = 1 << 0,
	CAVEAT_MERGED_PREFETCHES = 1 << 1,
	CAVEAT_SNC_AS_REMOTE = 1 << 2,
	CAVEAT_TYPICAL_LATENCY = 1 << 3,
	CAVEAT_NO_PREFETCH_STALLS = 1 << 4,
	CAVEAT_NO_STORE_STALLS = 1 << 5,
	CAVEAT_WAITS_ON_STORES = 1 << 6,
	CAVEAT_INSERT_SIZE = 1 << 7,
	CAVEAT_FULL_LINES_AS_HITS = 1 << 8,
	CAVEAT_FAR_CXL_LEFT_OUT = 1 << 9,
	CAVEAT_CXL_AS_DRAM = 1 << 10,
	CAVEAT_CXL_MAY_BE_REMOTE = 1 << 11,
	CAVEAT_MAY_SATURATE = 1 << 12,
	CAVEAT_FLAT = 1 << 13,
	CAVEAT_OPTANE = 1 << 14,
	CAVEAT_PORT_LEFT_OUT = 1 << 15,
	CAVEAT_PORT_READS = 1 << 16,
	CAVEAT_MEAN_CLOCK = 1 << 17,
	CAVEAT_CLOCK_VARIED = 1 << 18,
	CAVEAT_ASSUMED_IDLE = 1 << 19,
	CAVEAT_DEVICE_MIX = 1 << 20,
	CAVEAT_OTHER_PROCESSOR = 1 << 21,
	CAVEAT_SHARED_BY_SAMPLES = 1 << 22,
	CAVEAT_CORES_MAY_BE_BLIND = 1 << 23,
	CAVEAT_PORT_UNSEEN = 1 << 24,
	CAVEAT_BRIEF = 1 << 25,
	CAVEAT_PARTIAL_LINES = 1 << 26,
	CAVEAT_PREFETCHES_ON_CORE = 1 << 27,
	CAVEAT_OWN_TIERING_ONLY = 1 << 28,
};

enum {
	CAVEATS_TEXT_MAX = 2048 /* holds them all */
};

/* The first of a set by which a count is not quite of what its name says; else NULL. */
const char *caveats_of_meaning(unsigned int caveats);

/* The texts of a set, with "; " between them. Gives NULL for the empty set. */
const char *caveats_text(unsigned int caveats, char text[CAVEATS_TEXT_MAX]);

#endif
