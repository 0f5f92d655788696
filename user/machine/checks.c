// SPDX-License-Identifier: GPL-2.0
/* docs/models.md numbers the checks. Those across units are in model/invariants.c. */
#include "machine/checks.h"

/* Stall counts are known to overlap a little, so they may differ by a share of the cycles. */
static const struct leeway cycles = { 0.02, CHECK_COUNT_LEAST, 4e9, .cycles_share = 0.05 };
static const struct leeway loads = { 0.10, CHECK_COUNT_LEAST, .peak_rate = 4e9 };
static const struct leeway l1_misses = { 0.10, CHECK_COUNT_LEAST, .peak_rate = 5e8 };
static const struct leeway misses = { 0.02, CHECK_COUNT_LEAST, .peak_rate = 1e8 };
static const struct leeway loosely = LEEWAY_ACROSS_UNITS;

/* clang-format off */
#define NAMES(...)	((const char *const[]){ __VA_ARGS__, NULL })
#define CORE(...)	{ UNIT_CORE, __VA_ARGS__ }
#define CHA(...)	{ UNIT_CHA, __VA_ARGS__ }

#define NEST		FAILED_CHECK(1, "stall cycles must nest, from all cycles down to L3 misses")
#define SPLIT		FAILED_CHECK(6, "the TOR's hits, misses and targets must add up")
#define OCCUPIED	FAILED_CHECK(10, "a queue's occupancy, inserts, busy cycles and clock disagree")

#define RETIRED		"MEM_LOAD_RETIRED."
#define OUTSTANDING	"OFFCORE_REQUESTS_OUTSTANDING."
#define TOR		"UNC_CHA_TOR_INSERTS.IA_"

#define NESTED(inner, outer)	CORE(NEST, NAMES(inner), AT_MOST, NAMES(outer), &cycles)
#define IN_CYCLES(reason, ...) \
	CORE(reason, NAMES(__VA_ARGS__), WITHIN_CLOCK, NAMES(EVENT_CYCLES), &cycles), \
	CORE(reason, NAMES(__VA_ARGS__), WITHIN_CLOCK, NAMES("cycles"), &cycles), \
	CORE(reason, NAMES(__VA_ARGS__), WITHIN_CLOCK, NAMES("cpu-cycles"), &cycles), \
	CORE(reason, NAMES(__VA_ARGS__), WITHIN_CLOCK, NAMES(EVENT_CYCLES "_P"), &cycles)
#define OFFCORE(request, leaving) \
	CORE(FAILED_CHECK(4, "the suppliers must add up to the LLC misses"), \
	     NAMES(request ".LOCAL_DRAM", request ".PMM", request ".SNC_DRAM", \
		   request ".REMOTE_DRAM", request ".SNC_CACHE", request ".REMOTE_CACHE"), \
	     EQUALS, NAMES(request ".L3_MISS"), &loosely), \
	CORE(FAILED_CHECK(4, "more requests missed the LLC than left the core"), \
	     NAMES(request ".L3_MISS"), AT_MOST, NAMES(leaving), &loosely)

#define HITS(opcode) \
	CHA(SPLIT, NAMES(TOR "HIT_" opcode, TOR "MISS_" opcode), EQUALS, NAMES(TOR opcode), &misses)
#define TARGETS(opcode) \
	CHA(SPLIT, NAMES(TOR "MISS_" opcode "_LOCAL_DDR", TOR "MISS_" opcode "_REMOTE_DDR"), \
	    AT_MOST, NAMES(TOR "MISS_" opcode), &misses)
#define TIMED(name) \
	CHA(OCCUPIED, NAMES(TOR name), AT_MOST, NAMES("UNC_CHA_TOR_OCCUPANCY.IA_" name), &misses)
#define CLOCKED(unit, busy, clock)	{ unit, OCCUPIED, NAMES(busy), AT_MOST, NAMES(clock), &loads }

const struct check_row check_rows[] = {
	IN_CYCLES(NEST, "EXE_ACTIVITY.BOUND_ON_LOADS", "EXE_ACTIVITY.BOUND_ON_STORES"),
	IN_CYCLES(NEST, "MEMORY_ACTIVITY.STALLS_L1D_MISS"),
	IN_CYCLES(NEST, "CYCLE_ACTIVITY.STALLS_L1D_MISS"),
	IN_CYCLES(NEST, "MEMORY_ACTIVITY.STALLS_L2_MISS"),
	IN_CYCLES(NEST, "CYCLE_ACTIVITY.STALLS_L2_MISS"),
	IN_CYCLES(NEST, "CYCLE_ACTIVITY.STALLS_TOTAL"),
	IN_CYCLES(NEST, "MEMORY_ACTIVITY.STALLS_L3_MISS"),
	IN_CYCLES(NEST, "CYCLE_ACTIVITY.STALLS_L3_MISS"),
	IN_CYCLES(NEST, "CYCLE_ACTIVITY.STALLS_MEM_ANY"),
	NESTED("MEMORY_ACTIVITY.STALLS_L1D_MISS", "EXE_ACTIVITY.BOUND_ON_LOADS"),
	NESTED("MEMORY_ACTIVITY.STALLS_L2_MISS", "MEMORY_ACTIVITY.STALLS_L1D_MISS"),
	NESTED("MEMORY_ACTIVITY.STALLS_L3_MISS", "MEMORY_ACTIVITY.STALLS_L2_MISS"),
	NESTED("CYCLE_ACTIVITY.STALLS_L1D_MISS", "CYCLE_ACTIVITY.STALLS_MEM_ANY"),
	NESTED("CYCLE_ACTIVITY.STALLS_L2_MISS", "CYCLE_ACTIVITY.STALLS_L1D_MISS"),
	NESTED("CYCLE_ACTIVITY.STALLS_L3_MISS", "CYCLE_ACTIVITY.STALLS_L2_MISS"),
	CORE(FAILED_CHECK(2, "hits and misses at the L1D must add up to the loads"),
	     NAMES(RETIRED "L1_HIT", RETIRED "FB_HIT", RETIRED "L1_MISS"), EQUALS,
	     NAMES("MEM_INST_RETIRED.ALL_LOADS"), &loads),
	CORE(FAILED_CHECK(3, "hits and misses at the L2 must add up to the L1D's misses"),
	     NAMES(RETIRED "L2_HIT", RETIRED "L2_MISS"), EQUALS, NAMES(RETIRED "L1_MISS"),
	     &l1_misses),
	/* Not EQUALS: on real CXL memory, L3_MISS seems to leave out the device's loads. */
	CORE(FAILED_CHECK(3, "more loads reached the LLC than missed the L2"),
	     NAMES(RETIRED "L3_HIT", RETIRED "L3_MISS"), AT_MOST, NAMES(RETIRED "L2_MISS"),
	     &loosely),
	OFFCORE("OCR.DEMAND_DATA_RD", "OFFCORE_REQUESTS.DEMAND_DATA_RD"),
	OFFCORE("OCR.DEMAND_RFO", "OFFCORE_REQUESTS.DEMAND_RFO"),
	CORE(FAILED_CHECK(4, "more requests hit the LLC than left the core"),
	     NAMES("OCR.DEMAND_RFO.L3_HIT"), AT_MOST, NAMES("OFFCORE_REQUESTS.DEMAND_RFO"), &loosely),
	OFFCORE("OCR.HWPF", "OCR.HWPF.ANY_RESPONSE"),
	CORE(FAILED_CHECK(5, "more loads retired after an LLC miss than were sent"),
	     NAMES(RETIRED "L3_MISS"), AT_MOST, NAMES("OCR.DEMAND_DATA_RD.L3_MISS"), &loosely),
	CORE(OCCUPIED, NAMES(OUTSTANDING "CYCLES_WITH_DEMAND_DATA_RD"), AT_MOST,
	     NAMES(OUTSTANDING "DEMAND_DATA_RD"), &cycles),
	CORE(OCCUPIED, NAMES("OFFCORE_REQUESTS.DEMAND_DATA_RD"), AT_MOST,
	     NAMES(OUTSTANDING "DEMAND_DATA_RD"), &misses),
	IN_CYCLES(OCCUPIED, OUTSTANDING "CYCLES_WITH_DEMAND_DATA_RD"),

	HITS("DRD"),
	HITS("RFO"),
	TARGETS("DRD"),
	TARGETS("RFO"),
	TARGETS("DRD_PREF"),
	CHA(FAILED_CHECK(8, "the kinds of CXL request add up to more than all of them"),
	    NAMES(TOR "MISS_DRD_CXL_ACC", TOR "MISS_RFO_CXL_ACC", TOR "MISS_DRD_PREF_CXL_ACC",
		  TOR "MISS_RFO_PREF_CXL_ACC", TOR "MISS_LLCPREFDATA_CXL_ACC",
		  TOR "MISS_LLCPREFRFO_CXL_ACC"),
	    AT_MOST, NAMES(TOR "MISS_CXL_ACC"), &misses),
	TIMED("HIT_DRD"),
	TIMED("MISS_DRD"),
	TIMED("MISS_DRD_LOCAL_DDR"),
	TIMED("MISS_DRD_REMOTE_DDR"),
	TIMED("MISS_DRD_CXL_ACC"),
	TIMED("MISS_RFO_CXL_ACC"),
	TIMED("MISS_DRD_PREF_LOCAL_DDR"),
	TIMED("MISS_DRD_PREF_CXL_ACC"),
	TIMED("WBMTOI"),

	CLOCKED(UNIT_M2PCIE, "UNC_M2P_RxC_CYCLES_NE.ALL", "UNC_M2P_CLOCKTICKS"),
	CLOCKED(UNIT_CXLCM, "UNC_CXLCM_RxC_PACK_BUF_NE.MEM_DATA", "UNC_CXLCM_CLOCKTICKS"),
	CLOCKED(UNIT_CXLCM, "UNC_CXLCM_RxC_PACK_BUF_FULL.MEM_DATA", "UNC_CXLCM_CLOCKTICKS"),
	{ 0 },
};
/* clang-format on */
