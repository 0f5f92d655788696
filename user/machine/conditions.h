/* SPDX-License-Identifier: GPL-2.0 */
/* What a recipe may depend on, beside the processor. Settings and calibrations decide most. */
#ifndef PFNL_MACHINE_CONDITIONS_H
#define PFNL_MACHINE_CONDITIONS_H

#include "data/run.h"

enum condition {
	IF_NO_SLOW_TIER = 1 << 0,
	IF_STAND_IN = 1 << 1, /* the other socket's DRAM stands in for CXL */
	IF_PORT_UNTRIED = 1 << 2, /* no calibration has confirmed the port's LD and ST events */
	IF_SNC = 1 << 3, /* an imported run meets neither this nor the next */
	IF_NO_SNC = 1 << 4,
	IF_ONE_SOCKET = 1 << 5,
	IF_SKYLAKE_IO = 1 << 6, /* devices' requests have Skylake's opcodes */
	IF_FAR_SOCKET = 1 << 7, /* every slow device is known to be on another socket than this */
	IF_RETIRED_READS = 1 << 8, /* of the cores' events, only the retired loads tell CXL */
	IF_LINK_READS = 1 << 9, /* the CXLCM was found to count one insert for each line read */
	IF_NO_LINK_READS = 1 << 10,
	IF_NO_LINK_WRITES = 1 << 11,
	IF_INSERT_KNOWN = 1 << 12, /* the size of a write insert at the link */
	IF_OPTANE = 1 << 13, /* the machine has some that is not in the slow tier */

	/* These start a bit for each of DRd, RFO and HWPF, which the macros below give. */
	FIRST_IF_CORES_LOSE = 1 << 14,
	FIRST_IF_CHAS_MISS = FIRST_IF_CORES_LOSE << SEEN_PATHS,
	FIRST_IF_CHAS_SAY_DRAM = FIRST_IF_CHAS_MISS << SEEN_PATHS,
	FIRST_IF_CHAS_SAY_REMOTE = FIRST_IF_CHAS_SAY_DRAM << SEEN_PATHS,
	FIRST_IF_FAR_UNTRIED = FIRST_IF_CHAS_SAY_REMOTE << SEEN_PATHS,
};

/* No offcore event has a supplier for some device. */
#define IF_CORES_LOSE(path) (FIRST_IF_CORES_LOSE << (path))
/* The CHAs' filter misses some device, other than a far one that is remote DRAM to them. */
#define IF_CHAS_MISS(path) (FIRST_IF_CHAS_MISS << (path))
/* They take some device for their own DRAM, or for another socket's. */
#define IF_CHAS_SAY_DRAM(path) (FIRST_IF_CHAS_SAY_DRAM << (path))
#define IF_CHAS_SAY_REMOTE(path) (FIRST_IF_CHAS_SAY_REMOTE << (path))
/* Some device may be on another socket, and what these CHAs take it for is not known. */
#define IF_FAR_UNTRIED(path) (FIRST_IF_FAR_UNTRIED << (path))

/* What holds for one socket of a run, or for ANY, as a set of enum condition. */
unsigned int recipe_conditions(const struct run *run, int socket);

/* The lines in a write insert at the link; 0 unless it is known, and the same for all devices. */
double lines_per_insert(const struct topology *topology);

#endif
