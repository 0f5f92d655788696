// SPDX-License-Identifier: GPL-2.0
#include "data/uncountable.h"

#include <string.h>

#include "base/memory.h"

#define BEFORE_SPR "SKX ICX", "has no counterpart before Sapphire Rapids"
#define NO_CXL "SKX ICX", "needs CXL, which this processor does not have"

static const struct gap {
	const char *part; /* of an event's name */
	const char *processors, *reason;
} gaps[] = {
	{ "CXL", NO_CXL },
	{ "UNC_M2P_TxC_INSERTS.", NO_CXL },
	{ "OCR.MODIFIED_WRITE.", BEFORE_SPR },
	{ "MEM_STORE_RETIRED.L2_HIT", BEFORE_SPR },
	{ "MEM_LOAD_COMPLETED.", BEFORE_SPR },
	{ "L1D.HWPF_MISS", BEFORE_SPR },
	{ "XQ.FULL_CYCLES", BEFORE_SPR },
	{ "L2_RQSTS.ALL_HWPF", "ICX", "has no counterpart on Ice Lake" },
	{ "L2_RQSTS.HWPF_MISS", "ICX", "has no counterpart on Ice Lake" },
	{ "OCR.STREAMING_WR.", "SKX", "has no counterpart on Skylake" },
	{ "L1D_PEND_MISS.L2_STALLS", "SKX", "has no counterpart on Skylake" },
	{ "_DRD_PREF", "SKX", "is a part of the demand reads on Skylake" },
	{ "UNC_M2P_", "SKX GNR", "has no counterpart that Intel publishes for this processor" },
	{ "UNC_CXLCM_CLOCKTICKS", "GNR", "is not published for Granite Rapids" },
	{ "UNC_CXLCM_RxC_PACK_BUF_FULL", "GNR", "is not published for Granite Rapids" },
};

const char *uncountable_reason(const char *processor, const char *event)
{
	for (const struct gap *gap = gaps; *processor && gap < gaps + ARRAY_SIZE(gaps); gap++)
		if (strstr(gap->processors, processor) && strstr(event, gap->part))
			return gap->reason;
	return NULL;
}
