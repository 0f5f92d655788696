/* SPDX-License-Identifier: GPL-2.0 */
/* The kind of a request, and where it is served. */
#ifndef PFNL_DATA_PLACE_H
#define PFNL_DATA_PLACE_H

enum {
	LINE_BYTES = 64
};

enum path {
	PATH_DRD,
	PATH_RFO,
	PATH_HWPF,
	PATH_DWR,
	PATH_LD,
	PATH_ST,
	PATHS, /* that --path chooses among; only figures have those below */
	PATH_NONE = PATHS,
	PATH_IO_READ,
	PATH_IO_WRITE,
	PATH_IO_PARTIAL,
};

enum place {
	PLACE_SB,
	PLACE_L1D,
	PLACE_LFB,
	PLACE_L2,
	PLACE_LLC,
	PLACE_SNC_LLC, /* the far places start here */
	PLACE_REMOTE_LLC,
	PLACE_DRAM,
	PLACE_SNC_DRAM,
	PLACE_REMOTE_DRAM,
	PLACE_CXL,
	PLACE_OTHER,
	PLACES, /* on the path map; only figures have those below */
	PLACE_NONE = PLACES,
	PLACE_MEMORY, /* of any tier */
	PLACE_ON_CORE, /* this and the next two say where a program's time goes */
	PLACE_MIXED,
	PLACE_OFF_CORE,
};

/* Both give NULL for none. */
const char *path_name(enum path path);
const char *place_name(enum place place);

#endif
