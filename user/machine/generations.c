// SPDX-License-Identifier: GPL-2.0
/* The processors: their counters' limits, and how they spell the shared events of event_sets.c. */
#include "base/memory.h"
#include "machine/encoding.h"
#include "machine/processor.h"

#define OLD_ENABLE_BIT (1ULL << 22)

/* clang-format off */
#define SPELL(name, code, config1, flags, listed_as) \
	{ { name, code, config1, flags }, listed_as }
#define RECODE(name, event, umask)	SPELL(name, CODE(event, umask), 0, 0, NULL)
#define RENAME(name, event, umask, as)	SPELL(name, CODE(event, umask), 0, 0, as)
#define OFFCORE				CODE(0x2a, 0x01)

#define OLDER_SPELLINGS \
	RECODE("OFFCORE_REQUESTS.DEMAND_DATA_RD", 0xb0, 0x01), \
	RECODE("OFFCORE_REQUESTS.DEMAND_RFO", 0xb0, 0x04), \
	RECODE("OFFCORE_REQUESTS_OUTSTANDING.DEMAND_DATA_RD", 0x60, 0x01), \
	SPELL("OFFCORE_REQUESTS_OUTSTANDING.CYCLES_WITH_DEMAND_DATA_RD", CYCLES_CODE(0x60, 0x01, 1), 0, \
	      DERIVED_ON(ON_ICX), NULL), \
	SPELL("OFFCORE_REQUESTS_OUTSTANDING.DEMAND_RFO", CODE(0x60, 0x04), 0, \
	      DERIVED_ON(ON_ICX), NULL), \
	RENAME("OFFCORE_REQUESTS_OUTSTANDING.DATA_RD", 0x60, 0x08, \
	       "OFFCORE_REQUESTS_OUTSTANDING.ALL_DATA_RD"), \
	RECODE("UNC_CHA_CLOCKTICKS", 0x00, 0x00), \
	RECODE("UNC_M_CLOCKTICKS", 0x00, 0x00)

#define SKX_OCR(request, bits, supplier, supplier_bits, flags, listed) \
	SPELL("OCR." request "." supplier, OFFCORE, (bits) | (supplier_bits), flags, \
	      "OFFCORE_RESPONSE." request "." listed)
#define SKX_SUPPLIERS(request, bits, flags) \
	SKX_OCR(request, bits, "L3_MISS", 0x3fbc000000, flags, "L3_MISS.ANY_SNOOP"), \
	SKX_OCR(request, bits, "LOCAL_DRAM", 0x604000000, flags, \
		"L3_MISS_LOCAL_DRAM.SNOOP_MISS_OR_NO_FWD"), \
	SKX_OCR(request, bits, "REMOTE_DRAM", 0x63b800000, flags, \
		"L3_MISS_REMOTE_DRAM.SNOOP_MISS_OR_NO_FWD"), \
	SPELL("OCR." request ".REMOTE_CACHE", OFFCORE, (bits) | 0x183fc00000, EVENT_DERIVED, NULL)

static const struct spelling skx_spellings[] = {
	OLDER_SPELLINGS,
	SKX_SUPPLIERS("DEMAND_DATA_RD", 0x1, 0),
	SKX_SUPPLIERS("DEMAND_RFO", 0x2, 0),
	SKX_OCR("DEMAND_RFO", 0x2, "L3_HIT", 0x3f803c0000, 0, "L3_HIT.ANY_SNOOP"),
	SKX_SUPPLIERS("HWPF", 0x430, EVENT_DERIVED),
	SPELL("OCR.HWPF.ANY_RESPONSE", OFFCORE, 0x10430, EVENT_DERIVED, NULL),
	SPELL("OCR.HWPF_L3.ANY_RESPONSE", OFFCORE, 0x10180, EVENT_DERIVED, NULL),
	RENAME("L2_RQSTS.ALL_HWPF", 0x24, 0xf8, "L2_RQSTS.ALL_PF"),
	RENAME("L2_RQSTS.HWPF_MISS", 0x24, 0x38, "L2_RQSTS.PF_MISS"),
	RECODE("EXE_ACTIVITY.BOUND_ON_STORES", 0xa6, 0x40),
	/* Intel's event of this name counts requests; with a threshold it counts cycles. */
	SPELL("L1D_PEND_MISS.FB_FULL", CYCLES_CODE(0x48, 0x02, 1), 0, EVENT_DERIVED,
	      "L1D_PEND_MISS.FB_FULL_CYCLES"),
	SPELL("UNC_CHA_TOR_INSERTS.IA_MISS_LLCPREFDATA", CODE(0x35, 0x21), 0x4b433ULL << 32, 0,
	      "UNC_CHA_TOR_INSERTS.IA_MISS_LlcPrefDRD"),
	RECODE("UNC_M_CAS_COUNT.RD", 0x04, 0x03),
	RECODE("UNC_M_CAS_COUNT.WR", 0x04, 0x0c),
};

static const struct spelling icx_spellings[] = {
	OLDER_SPELLINGS,
	RENAME("L1D_PEND_MISS.L2_STALLS", 0x48, 0x04, "L1D_PEND_MISS.L2_STALL"),
	RECODE("UNC_M_CAS_COUNT.RD", 0x04, 0x0f),
	RECODE("UNC_M_CAS_COUNT.WR", 0x04, 0x30),
};

static const struct spelling gnr_spellings[] = {
	SPELL("OCR.DEMAND_DATA_RD.PMM", OFFCORE, 0x703c00001, 0, "OCR.DEMAND_DATA_RD.CXL_MEM"),
	SPELL("OCR.DEMAND_RFO.PMM", OFFCORE, 0x703c00002, 0, "OCR.DEMAND_RFO.CXL_MEM"),
	RENAME("MEM_LOAD_RETIRED.LOCAL_PMM", 0xd1, 0x80, "MEM_LOAD_RETIRED.LOCAL_CXL_MEM"),
	RENAME("MEM_LOAD_L3_MISS_RETIRED.REMOTE_PMM", 0xd3, 0x10,
	       "MEM_LOAD_L3_MISS_RETIRED.REMOTE_CXL_MEM"),
};

static const struct counter_limit skx_limits[] = {
	{ UNIT_CORE, 0x00, 0xff, 0x0f },
	{ UNIT_CHA, 0x11, 0x11, 0x01 },
	{ UNIT_CHA, 0x36, 0x36, 0x01 },
	{ UNIT_CHA, 0x3b, 0x3b, 0x01 },
};

static const struct counter_limit icx_limits[] = {
	{ UNIT_CORE, 0x2e, 0x2e, 0xff },
	{ UNIT_CORE, 0x3c, 0x3c, 0xff },
	{ UNIT_CORE, 0x01, 0x8f, 0x0f },
	{ UNIT_CORE, 0xa3, 0xa3, 0x0f },
	{ UNIT_CORE, 0xa8, 0xbd, 0x0f },
	{ UNIT_CORE, 0xd0, 0xf4, 0x0f },
	{ UNIT_CHA, 0x11, 0x11, 0x01 },
	{ UNIT_CHA, 0x36, 0x36, 0x01 },
	{ UNIT_M2PCIE, 0x14, 0x14, 0x03 },
	{ UNIT_M2PCIE, 0x23, 0x23, 0x03 },
	{ UNIT_M2PCIE, 0x2d, 0x2d, 0x03 },
};

static const struct counter_limit spr_limits[] = {
	{ UNIT_CORE, 0x2e, 0x2e, 0xff },
	{ UNIT_CORE, 0x3c, 0x3c, 0xff },
	{ UNIT_CORE, 0x01, 0x8f, 0x0f },
	{ UNIT_CORE, 0xa3, 0xa3, 0x0f },
	{ UNIT_CORE, 0xd0, 0xdf, 0x0f },
	{ UNIT_CHA, 0x11, 0x11, 0x01 },
	{ UNIT_CHA, 0x36, 0x36, 0x01 },
	{ UNIT_M2PCIE, 0x14, 0x14, 0x03 },
	{ UNIT_M2PCIE, 0x23, 0x23, 0x03 },
	{ UNIT_M2PCIE, 0x2d, 0x2d, 0x03 },
	{ UNIT_CXLCM, 0x02, 0x02, 0x0f },
	{ UNIT_CXLCM, 0x05, 0x05, 0x0f },
	{ UNIT_CXLCM, 0x40, 0x43, 0xf0 },
	{ UNIT_CXLCM, 0x4b, 0x4b, 0xf0 },
	{ UNIT_CXLCM, 0x52, 0x52, 0xf0 },
};

#define SPELLINGS(list)	.spellings = (list), .nr_spellings = ARRAY_SIZE(list)
#define LIMITS(list)	.limits = (list), .nr_limits = ARRAY_SIZE(list)

/* Of eight counters, the leader takes one, and pinned cycles another under the NMI watchdog. */
#define EIGHT_COUNTERS	.core_counters = 6
#define LIKE_SPR	LIMITS(spr_limits), EIGHT_COUNTERS, .offcore_code = 0x2a

const struct processor processor_skx = {
	.name = "SKX", .full_name = "Skylake or Cascade Lake", .model = 0x55, .bit = ON_SKX,
	SPELLINGS(skx_spellings), LIMITS(skx_limits),
	/* Of four counters. Under the NMI watchdog, the trial at the start makes groups smaller. */
	.core_counters = 3,
	.offcore_code = 0xb7, .enable_bit = OLD_ENABLE_BIT, .cha_filter = true,
};

const struct processor processor_icx = {
	.name = "ICX", .full_name = "Ice Lake", .model = 0x6a, .bit = ON_ICX,
	SPELLINGS(icx_spellings), LIMITS(icx_limits), EIGHT_COUNTERS,
	.offcore_code = 0xb7, .enable_bit = OLD_ENABLE_BIT,
};

const struct processor processor_spr = {
	.name = "SPR", .full_name = "Sapphire Rapids", .model = 0x8f, .bit = ON_SPR, LIKE_SPR,
};

const struct processor processor_emr = {
	.name = "EMR", .full_name = "Emerald Rapids", .model = 0xcf, .bit = ON_EMR, LIKE_SPR,
};

const struct processor processor_gnr = {
	.name = "GNR", .full_name = "Granite Rapids", .model = 0xad, .bit = ON_GNR, LIKE_SPR,
	.second_model = 0xae, /* Granite Rapids D */
	SPELLINGS(gnr_spellings), .flat_memory = true, .remote_ns = 396,
	.pmus = { [UNIT_M2M] = "b2cmi", [UNIT_M2PCIE] = "b2cxl" },
};
/* clang-format on */

const struct processor *processor_at(size_t index)
{
	static const struct processor *const processors[] = { &processor_skx, &processor_icx,
							      &processor_spr, &processor_emr,
							      &processor_gnr };

	return index < ARRAY_SIZE(processors) ? processors[index] : NULL;
}
