// SPDX-License-Identifier: GPL-2.0
/*
 * Events have the names that event_sets.c and views.c plan them under. Rows of other names are for
 * imported runs. docs/processors.md gives the evidence for each meaning.
 */
#include "machine/recipes.h"

#include <math.h>

#include "base/memory.h"

#define INSERTS "UNC_CHA_TOR_INSERTS.IA_"
#define OCCUPANCY "UNC_CHA_TOR_OCCUPANCY.IA_"
#define IO_INSERTS "UNC_CHA_TOR_INSERTS.IO_"
#define RETIRED_MISS "MEM_LOAD_L3_MISS_RETIRED."
#define LINK_READS "UNC_CXLCM_RxC_PACK_BUF_INSERTS.MEM_DATA"
#define LINK_WRITES "UNC_CXLCM_TxC_PACK_BUF_INSERTS.MEM_DATA"
#define DATA_WRITES "UNC_CXLDP_TxC_AGF_INSERTS.M2S_DATA"
#define OLD_L3_STALLS "CYCLE_ACTIVITY.STALLS_L3_MISS"

/* So few requests, or so small a share, are within the error of any scaled count. */
#define NEGLIGIBLE_REQUESTS 1000
#define NEGLIGIBLE_SHARE 0.02
#define DOUBTS_OF_FAR_CXL (CAVEAT_FAR_CXL_LEFT_OUT | CAVEAT_CXL_MAY_BE_REMOTE)

/* CHAs that have no device of their own, and yet count CXL, can tell another socket's. */
static bool sees_far_cxl(const struct counts *cha, enum path path)
{
	unsigned int conditions = counts_conditions(cha);

	return conditions & IF_FAR_SOCKET && !(conditions & IF_CHAS_SAY_REMOTE(path)) &&
	       (value_above(counts_get(cha, INSERTS "MISS_CXL_ACC"), CHECK_COUNT_LEAST) ||
		value_above(counts_get(cha, INSERTS "MISS_CXL_EXP"), CHECK_COUNT_LEAST));
}

static struct value vet_remote_dram(const struct counts *cha, enum quantity quantity,
				    struct value sum)
{
	if (sum.caveats & DOUBTS_OF_FAR_CXL &&
	    (sum.number < NEGLIGIBLE_REQUESTS || sees_far_cxl(cha, quantity_path(quantity))))
		sum.caveats &= ~DOUBTS_OF_FAR_CXL;
	return sum;
}

/* What the CHAs leave out of CXL is in their count of remote DRAM, so it is no more than that. */
static struct value vet_far_cxl(const struct counts *cha, enum quantity quantity, struct value sum)
{
	enum path path = quantity_path(quantity);
	enum quantity requests = Q_CHA_SERVED(path, PLACE_CXL);
	unsigned int blind = IF_FAR_SOCKET | IF_CHAS_SAY_REMOTE(path);
	double counted;

	if (!value_known(sum) || !(sum.caveats & DOUBTS_OF_FAR_CXL))
		return sum;
	counted = value_number(quantity == requests ? sum : counts_quantity(cha, requests));
	if (sees_far_cxl(cha, path) ||
	    value_below(counts_quantity(cha, Q_CHA_SERVED(path, PLACE_REMOTE_DRAM)),
			NEGLIGIBLE_SHARE * counted + NEGLIGIBLE_REQUESTS))
		sum.caveats &= ~DOUBTS_OF_FAR_CXL;
	else if ((counts_conditions(cha) & blind) == blind)
		return value_unavailable(
			"these CHAs take another socket's CXL memory for remote DRAM; see the device's figure");
	return sum;
}

/* A device answers to one CXL filter. A plan watches both, in case it has chosen the wrong one. */
static struct value vet_cxl(const struct counts *cha, enum quantity quantity, struct value sum)
{
	bool on_exp = cha->run->topology.tier.filter == CXL_FILTER_EXP;
	struct value acc = counts_get(cha, INSERTS "MISS_CXL_ACC");
	struct value exp = counts_get(cha, INSERTS "MISS_CXL_EXP");
	double ours = on_exp ? exp.number : acc.number, other = on_exp ? acc.number : exp.number;

	if (cha->run->layout.prescaled || !value_known(acc) || !value_known(exp) ||
	    other <= 100 * fmax(ours, 10))
		return vet_far_cxl(cha, quantity, sum);
	return value_unavailable(
		"the device answers to the CHA's other CXL filter; run pfnl calibrate");
}

/* From Sapphire Rapids on, the old event for L3 stalls reads 0 whatever the program does. */
static struct value refuse_old_l3_stalls(const struct counts *core, enum quantity quantity,
					 struct value sum)
{
	(void)core;
	(void)quantity;
	if (!value_known(sum))
		return sum;
	return value_unavailable_event(
		OLD_L3_STALLS,
		"does not count from Sapphire Rapids on: record MEMORY_ACTIVITY.STALLS_L3_MISS");
}

/* Where the processor is not known, an exact 0 under L2 stalls is taken for that fault. */
static struct value doubt_old_l3_stalls(const struct counts *core, enum quantity quantity,
					struct value sum)
{
	if (sum.number > 0 || value_is_zero(counts_quantity(core, Q_STALLS_L2_MISS)))
		return sum;
	return refuse_old_l3_stalls(core, quantity, sum);
}

/* Before Sapphire Rapids, the same event counts Optane memory. */
static struct value doubt_pmm(const struct counts *core, enum quantity quantity, struct value sum)
{
	(void)quantity;
	if (!value_known(sum) || topology_processor(&core->run->topology))
		return sum;
	return value_unavailable(
		"PMM may be Optane or CXL memory; import the file with --processor");
}

/* clang-format off */
/* After its events, a sum may set any other field. */
#define ROW_OF(of, what, on, when, ...) \
	{ .quantity = (of), .kind = (what), .processors = (on), .conditions = (when), __VA_ARGS__ }
#define OF(...)				.terms = { __VA_ARGS__ }
#define IS(of, ...)			ROW_OF(of, RECIPE_SUM, ON_ANY, 0, __VA_ARGS__)
#define IS_ON(on, of, ...)		ROW_OF(of, RECIPE_SUM, on, 0, __VA_ARGS__)
#define ONLY(on, when, of, ...)		ROW_OF(of, RECIPE_ONLY_SUM, on, when, __VA_ARGS__)
#define CAVEAT(on, when, of, caveat)	ROW_OF(of, RECIPE_CAVEAT, on, when, .caveats = (caveat))
#define UNCOUNTABLE(on, when, of, why)	ROW_OF(of, RECIPE_UNCOUNTABLE, on, when, .reason = (why))
#define NOWHERE(on, when, of, why)	ROW_OF(of, RECIPE_NOWHERE, on, when, .reason = (why))

#define LACKING(on, why)	.lacking = (on), .reason = (why)
#define NEW_IN_SPR	LACKING(BEFORE_SPR, "has no counterpart before Sapphire Rapids")
#define NOT_ON_SKX	LACKING(ON_SKX, "has no counterpart on Skylake")
#define NOT_ON_ICX	LACKING(ON_ICX, "has no counterpart on Ice Lake")
#define NEEDS_CXL	LACKING(BEFORE_SPR, "needs CXL, which this processor does not have")
#define NOT_ON_GNR	LACKING(ON_GNR, "is not published for Granite Rapids")
#define NO_M2PCIE	LACKING(ON_SKX | ON_GNR, \
				"has no counterpart that Intel publishes for this processor")
#define MERGED_ON_SKX	LACKING(ON_SKX, "is a part of the demand reads on Skylake")
#define IMPORTS_ONLY	LACKING(ON_ALL, "comes only from perf; pfnl's own runs count others")

#define NO_SLOW_TIER	"this processor has no CXL; to let another socket's DRAM stand in, " \
			"name its nodes in the settings that pfnl topo --write saves"

#define CORES_LOSE	"pfnl calibrate found that the cores' events of misses leave out a CXL device"
#define CHAS_MISS	"pfnl calibrate found that the CHAs do not count these as CXL"

/* Rows for the places that not every machine has. The last argument is the place's sum. */
#define WITH_OPTANE(of) \
	UNCOUNTABLE(ON_ANY, IF_OPTANE, of, "the cores cannot tell CXL from this machine's Optane")
#define WITH_SNC(of, ...) \
	NOWHERE(ON_ANY, IF_NO_SNC, of, NO_COUNTER), NOWHERE(ON_SKX, 0, of, NO_COUNTER), \
	IS(of, __VA_ARGS__)
#define WITH_SOCKETS(of, ...) \
	NOWHERE(ON_ANY, IF_ONE_SOCKET, of, NO_COUNTER), IS(of, __VA_ARGS__)
#define REMOTE_DRAM(of, ...) \
	NOWHERE(ON_ANY, IF_STAND_IN, of, NO_COUNTER), WITH_SOCKETS(of, __VA_ARGS__)
#define STAND_IN(of, ...) \
	NOWHERE(ON_ANY, IF_NO_SLOW_TIER, of, NO_SLOW_TIER), \
	ONLY(ON_ANY, IF_STAND_IN, of, .caveats = CAVEAT_STAND_IN, __VA_ARGS__)

/* A path that the core's offcore response events follow. */
#define SNC_AS_REMOTE(path, place) \
	CAVEAT(ON_SKX, IF_SNC, Q_CORE_SERVED(path, place), CAVEAT_SNC_AS_REMOTE)
#define OFFCORE(path, request, leaving) \
	SNC_AS_REMOTE(path, PLACE_REMOTE_LLC), SNC_AS_REMOTE(path, PLACE_DRAM), \
	SNC_AS_REMOTE(path, PLACE_REMOTE_DRAM), SNC_AS_REMOTE(path, PLACE_CXL), \
	IS(Q_CORE_LEAVING(path), OF(leaving)), \
	UNCOUNTABLE(ON_ANY, IF_CORES_LOSE(path), Q_CORE_LLC_MISSES(path), CORES_LOSE), \
	IS(Q_CORE_LLC_MISSES(path), OF(request ".L3_MISS")), \
	WITH_SNC(Q_CORE_SERVED(path, PLACE_SNC_LLC), OF(request ".SNC_CACHE")), \
	WITH_SOCKETS(Q_CORE_SERVED(path, PLACE_REMOTE_LLC), OF(request ".REMOTE_CACHE")), \
	IS(Q_CORE_SERVED(path, PLACE_DRAM), OF(request ".LOCAL_DRAM")), \
	WITH_SNC(Q_CORE_SERVED(path, PLACE_SNC_DRAM), OF(request ".SNC_DRAM")), \
	REMOTE_DRAM(Q_CORE_SERVED(path, PLACE_REMOTE_DRAM), OF(request ".REMOTE_DRAM")), \
	STAND_IN(Q_CORE_SERVED(path, PLACE_CXL), OF(request ".REMOTE_DRAM")), \
	IS(Q_CORE_SERVED(path, PLACE_CXL), OF(request ".PMM"), .guard = doubt_pmm)

/* Linux counts perf's generic LLC events with the offcore responses to demand reads and RFOs. */
#define PERF_LLC(path, access) \
	IS(Q_CORE_LEAVING(path), OF("LLC-" access "s")), \
	IS(Q_CORE_LLC_MISSES(path), OF("LLC-" access "-misses")), \
	IS(Q_CORE_SERVED(path, PLACE_LLC), OF("LLC-" access "s", "-LLC-" access "-misses"))

/* Without an event of their own, they are those that left the L2 and did not miss. */
#define LLC_HITS(path, request, leaving) \
	UNCOUNTABLE(ON_ANY, IF_CORES_LOSE(path), Q_CORE_SERVED(path, PLACE_LLC), CORES_LOSE), \
	IS_ON(FROM_SPR_ON, Q_CORE_SERVED(path, PLACE_LLC), OF(request ".L3_HIT")), \
	IS(Q_CORE_SERVED(path, PLACE_LLC), OF(leaving, "-" request ".L3_MISS"), .last_resort = true)

/* The loads that retired with data from CXL, by one processor's name for it. */
#define RETIRED(on, when, of, ...) \
	ROW_OF(of, RECIPE_SUM, on, when, .last_resort = true, NEEDS_CXL, __VA_ARGS__)
#define RETIRED_FROM(on, of, memory) \
	RETIRED(on, 0, of, OF("MEM_LOAD_RETIRED.LOCAL_" memory, RETIRED_MISS "REMOTE_" memory)), \
	RETIRED(on, IF_ONE_SOCKET, of, OF("MEM_LOAD_RETIRED.LOCAL_" memory)), \
	RETIRED(on, 0, of, OF("MEM_LOAD_RETIRED.LOCAL_" memory), .caveats = CAVEAT_FAR_CXL_LEFT_OUT)
/* Before Sapphire Rapids, PMM is Optane, so it is not CXL until the processor is known. */
#define RETIRED_FROM_CXL(of) \
	RETIRED_FROM(FROM_SPR_ON, of, "PMM"), RETIRED_FROM(ON_ANY, of, "CXL_MEM")

/* A retired load's local DRAM is the whole socket's. */
#define BY_RETIRED(when, place, ...) \
	ONLY(ON_ANY, IF_RETIRED_READS | (when), Q_CORE_SERVED(PATH_DRD, place), OF(__VA_ARGS__))

/* What calibrate has found, or not yet tried, of one family of the CHAs' quantities. */
#define AS_CHAS_SEE(family, path) \
	CAVEAT(ON_ANY, IF_CHAS_SAY_DRAM(path), family(path, PLACE_DRAM), CAVEAT_CXL_AS_DRAM), \
	CAVEAT(ON_ANY, IF_CHAS_SAY_REMOTE(path), family(path, PLACE_REMOTE_DRAM), \
	       CAVEAT_CXL_AS_DRAM), \
	CAVEAT(ON_ANY, IF_FAR_UNTRIED(path), family(path, PLACE_REMOTE_DRAM), \
	       CAVEAT_CXL_MAY_BE_REMOTE), \
	CAVEAT(ON_ANY, IF_CHAS_SAY_REMOTE(path), family(path, PLACE_CXL), CAVEAT_FAR_CXL_LEFT_OUT), \
	CAVEAT(ON_ANY, IF_FAR_UNTRIED(path), family(path, PLACE_CXL), CAVEAT_FAR_CXL_LEFT_OUT), \
	UNCOUNTABLE(ON_ANY, IF_CHAS_MISS(path), family(path, PLACE_CXL), CHAS_MISS)

/* The CHA's opcodes of each path. Each list applies a macro to them, with a target. */
#define DRD_OPCODES(each, to)		each("DRD", to)
#define RFO_OPCODES(each, to)		each("RFO", to)
#define LLC_PREFETCHES(each, to)	each("LLCPREFDATA", to), each("LLCPREFRFO", to)
#define CORE_PREFETCHES(each, to)	each("DRD_PREF", to), each("RFO_PREF", to)
#define PREFETCHES(each, to)		CORE_PREFETCHES(each, to), LLC_PREFETCHES(each, to)
#define ALL(opcode, to)			INSERTS opcode
#define HITS(opcode, to)		INSERTS "HIT_" opcode
#define ALL_BUT_MISSES(opcode, to)	INSERTS opcode, "-" INSERTS "MISS_" opcode
#define MISSES(opcode, to)		INSERTS "MISS_" opcode to

#define MERGED(of)	CAVEAT(ON_SKX, 0, of, CAVEAT_MERGED_PREFETCHES)
#define AT_CHA(on, path, opcodes, hits) \
	ONLY(on, 0, Q_CHA_REQUESTS(path), OF(opcodes(ALL, ""))), \
	ONLY(on, 0, Q_CHA_MISSES(path), OF(opcodes(MISSES, ""))), \
	ONLY(on, 0, Q_CHA_SERVED(path, PLACE_LLC), OF(opcodes(hits, ""))), \
	ONLY(on, 0, Q_CHA_SERVED(path, PLACE_DRAM), OF(opcodes(MISSES, "_LOCAL_DDR"))), \
	ONLY(on, 0, Q_CHA_SERVED(path, PLACE_REMOTE_DRAM), OF(opcodes(MISSES, "_REMOTE_DDR")), \
	     .guard = vet_remote_dram), \
	ONLY(on, IF_STAND_IN, Q_CHA_SERVED(path, PLACE_CXL), OF(opcodes(MISSES, "_REMOTE_DDR")), \
	     .caveats = CAVEAT_STAND_IN), \
	ONLY(on, 0, Q_CHA_SERVED(path, PLACE_CXL), OF(opcodes(MISSES, "_CXL_ACC")), \
	     .guard = vet_cxl)
#define CHA_PLACES(path) \
	AS_CHAS_SEE(Q_CHA_SERVED, path), AS_CHAS_SEE(Q_CHA_OCCUPANCY, path), \
	AS_CHAS_SEE(Q_CHA_TIMED, path), \
	MERGED(Q_CHA_REQUESTS(path)), MERGED(Q_CHA_MISSES(path)), \
	MERGED(Q_CHA_SERVED(path, PLACE_LLC)), MERGED(Q_CHA_SERVED(path, PLACE_DRAM)), \
	MERGED(Q_CHA_SERVED(path, PLACE_REMOTE_DRAM)), MERGED(Q_CHA_SERVED(path, PLACE_CXL)), \
	NOWHERE(ON_ANY, IF_STAND_IN, Q_CHA_SERVED(path, PLACE_REMOTE_DRAM), NO_COUNTER), \
	NOWHERE(ON_ANY, IF_ONE_SOCKET, Q_CHA_SERVED(path, PLACE_REMOTE_DRAM), NO_COUNTER), \
	NOWHERE(ON_ANY, IF_NO_SLOW_TIER, Q_CHA_SERVED(path, PLACE_CXL), NO_SLOW_TIER)

/* An occupancy, and the inserts that go with it. */
#define TIMED(path, place, name, ...) \
	MERGED(Q_CHA_OCCUPANCY(path, place)), \
	IS(Q_CHA_OCCUPANCY(path, place), OF(OCCUPANCY name), __VA_ARGS__), \
	IS(Q_CHA_TIMED(path, place), OF(INSERTS name), __VA_ARGS__)
#define TIMED_CXL(path, name, ...) \
	MERGED(Q_CHA_OCCUPANCY(path, PLACE_CXL)), \
	STAND_IN(Q_CHA_OCCUPANCY(path, PLACE_CXL), OF(OCCUPANCY name "_REMOTE_DDR"), __VA_ARGS__), \
	STAND_IN(Q_CHA_TIMED(path, PLACE_CXL), OF(INSERTS name "_REMOTE_DDR"), __VA_ARGS__), \
	TIMED(path, PLACE_CXL, name "_CXL_ACC", .guard = vet_cxl)

/* Linux and perf give their aliases of the lines in bytes. */
#define LINES_OR(unit, bytes, on, of, ...) \
	IS_ON(on, of, __VA_ARGS__), IS_ON(on, of, .measure = unit, .factor = (bytes) / 64.0, __VA_ARGS__)

/*
 * Skylake counts for a whole channel, Granite Rapids for its quarters, the others for halves. On
 * Granite Rapids, the plain alias of an older Linux counts only one half of a channel.
 */
#define CONTROLLER(path, cas, queue, access) \
	IS_ON(ON_ANY & ~ON_GNR, Q_MC_LINES(path), OF("UNC_M_CAS_COUNT." cas)), \
	IS_ON(ON_GNR | ON_UNKNOWN, Q_MC_LINES(path), \
	      OF("UNC_M_CAS_COUNT_SCH0." cas, "UNC_M_CAS_COUNT_SCH1." cas)), \
	LINES_OR("MiB", 1 << 20, ON_GNR | ON_UNKNOWN, Q_MC_LINES(path), \
		 OF("cas_count_" access "_sch0", "cas_count_" access "_sch1")), \
	LINES_OR("MiB", 1 << 20, ON_ANY & ~ON_GNR, Q_MC_LINES(path), OF("cas_count_" access)), \
	LINES_OR("Bytes", 1, ON_ANY & ~ON_GNR, Q_MC_LINES(path), OF("llc_misses.mem_" access)), \
	ONLY(ON_SKX, 0, Q_MC_OCCUPANCY(path), OF(queue "_OCCUPANCY")), \
	ONLY(ON_GNR, 0, Q_MC_OCCUPANCY(path), \
	     OF(queue "_OCCUPANCY_SCH0_PCH0", queue "_OCCUPANCY_SCH0_PCH1", \
		queue "_OCCUPANCY_SCH1_PCH0", queue "_OCCUPANCY_SCH1_PCH1")), \
	IS(Q_MC_OCCUPANCY(path), OF(queue "_OCCUPANCY_PCH0", queue "_OCCUPANCY_PCH1")), \
	ONLY(ON_SKX, 0, Q_MC_INSERTS(path), OF(queue "_INSERTS")), \
	IS(Q_MC_INSERTS(path), OF(queue "_INSERTS.PCH0", queue "_INSERTS.PCH1"))

#define PORT_LINES(path, event) \
	ONLY(BEFORE_SPR, 0, Q_PORT_LINES(path), OF(event), NEEDS_CXL), \
	ONLY(ON_GNR, 0, Q_PORT_LINES(path), OF(event), NO_M2PCIE), \
	UNCOUNTABLE(ON_ANY, IF_PORT_UNTRIED, Q_PORT_LINES(path), \
		    "Intel publishes no events for a port's loads and stores; " \
		    "pfnl calibrate tries some"), \
	IS(Q_PORT_LINES(path), OF(event))

/* An imported run may have any two of the hits, the misses and their sum. */
#define IO(when, access, opcode) \
	ROW_OF(Q_IO_HITS(access), RECIPE_SUM, ON_ANY, when, OF(IO_INSERTS "HIT_" opcode)), \
	ONLY(ON_ANY, when, Q_IO_HITS(access), OF(IO_INSERTS opcode, "-" IO_INSERTS "MISS_" opcode)), \
	ROW_OF(Q_IO_MISSES(access), RECIPE_SUM, ON_ANY, when, OF(IO_INSERTS "MISS_" opcode)), \
	ONLY(ON_ANY, when, Q_IO_MISSES(access), OF(IO_INSERTS opcode, "-" IO_INSERTS "HIT_" opcode)), \
	ROW_OF(Q_IO_REQUESTS(access), RECIPE_SUM, ON_ANY, when, \
	       OF(IO_INSERTS "HIT_" opcode, IO_INSERTS "MISS_" opcode)), \
	ONLY(ON_ANY, when, Q_IO_REQUESTS(access), OF(IO_INSERTS opcode))

#define DIRECTORY(box) \
	IS(Q_M2M_DIRECTORY_HITS, OF(box "HIT.ANY")), \
	IS(Q_M2M_DIRECTORY_MISSES, OF(box "MISS.ANY")), \
	IS(Q_M2M_DIRECTORY_UPDATES, OF(box "UPDATE.ANY")), \
	IS(Q_M2M_DIRECTORY_LOOKUPS, OF(box "HIT.ANY", box "MISS.ANY")), \
	IS(Q_M2M_DIRECTORY_LOOKUPS, OF(box "LOOKUP.ANY")), \
	IS(Q_M2M_DIRECTORY_LOOKUPS, \
	   OF(box "LOOKUP.STATE_I", box "LOOKUP.STATE_S", box "LOOKUP.STATE_A"))

static const struct recipe rows[] = {
	IS(Q_CYCLES, OF("cycles")),
	IS(Q_CYCLES, OF("cpu-cycles")),
	IS(Q_CYCLES, OF(EVENT_CYCLES)),
	IS(Q_CYCLES, OF("CPU_CLK_UNHALTED.THREAD_P")),
	IS(Q_REFERENCE_CYCLES, OF("CPU_CLK_UNHALTED.REF_TSC")),
	IS(Q_REFERENCE_CYCLES, OF("ref-cycles")),
	IS(Q_REFERENCE_CYCLES, OF("CPU_CLK_UNHALTED.REF_TSC_P")),
	IS(Q_TASK_NS, OF("task-clock"), .measure = "msec", .factor = 1e6, IMPORTS_ONLY),
	IS(Q_TASK_NS, OF("task-clock"), .measure = "ns"),
	IS(Q_TASK_NS, OF("task-clock")),
	IS(Q_TASK_NS, OF("cpu-clock"), .measure = "msec", .factor = 1e6),
	IS(Q_INSTRUCTIONS, OF("INST_RETIRED.ANY")),
	IS(Q_INSTRUCTIONS, OF("instructions")),
	IS(Q_INSTRUCTIONS, OF("INST_RETIRED.ANY_P")),
	IS(Q_ONE_PORT_CYCLES, OF("EXE_ACTIVITY.1_PORTS_UTIL")),
	IS(Q_TWO_PORTS_CYCLES, OF("EXE_ACTIVITY.2_PORTS_UTIL")),
	IS(Q_DIVIDER_CYCLES, OF("ARITH.DIV_ACTIVE")),
	IS(Q_DIVIDER_CYCLES, OF("ARITH.DIVIDER_ACTIVE")),

	IS(Q_STALLS, OF("CYCLE_ACTIVITY.STALLS_TOTAL")),
	IS(Q_STALLS, OF("UOPS_EXECUTED.STALLS")),
	IS(Q_STALLS, OF("UOPS_EXECUTED.STALL_CYCLES")),
	IS(Q_STALLS_SCOREBOARD, OF("RESOURCE_STALLS.SCOREBOARD")),
	IS(Q_STALLS_SCOREBOARD, OF("PARTIAL_RAT_STALLS.SCOREBOARD")),
	IS(Q_STALLS_STORES, OF("EXE_ACTIVITY.BOUND_ON_STORES")),
	IS(Q_STALLS_LOADS, OF("EXE_ACTIVITY.BOUND_ON_LOADS")),
	IS(Q_STALLS_LOADS, OF("CYCLE_ACTIVITY.STALLS_MEM_ANY")),
	IS(Q_STALLS_L1D_MISS, OF("MEMORY_ACTIVITY.STALLS_L1D_MISS")),
	IS(Q_STALLS_L1D_MISS, OF("CYCLE_ACTIVITY.STALLS_L1D_MISS")),
	IS(Q_STALLS_L2_MISS, OF("MEMORY_ACTIVITY.STALLS_L2_MISS")),
	IS(Q_STALLS_L2_MISS, OF("CYCLE_ACTIVITY.STALLS_L2_MISS")),
	IS(Q_STALLS_L3_MISS, OF("MEMORY_ACTIVITY.STALLS_L3_MISS")),
	IS_ON(BEFORE_SPR, Q_STALLS_L3_MISS, OF(OLD_L3_STALLS)),
	IS_ON(FROM_SPR_ON, Q_STALLS_L3_MISS, OF(OLD_L3_STALLS), .guard = refuse_old_l3_stalls),
	IS_ON(ON_UNKNOWN, Q_STALLS_L3_MISS, OF(OLD_L3_STALLS), .guard = doubt_old_l3_stalls),

	IS(Q_L1D_MISS_CYCLES, OF("CYCLE_ACTIVITY.CYCLES_L1D_MISS")),
	IS(Q_L1D_MISS_CYCLES, OF("MEMORY_ACTIVITY.CYCLES_L1D_MISS")),
	IS(Q_L2_MISS_CYCLES, OF("CYCLE_ACTIVITY.CYCLES_L2_MISS")),
	IS(Q_READ_PAST_L2_CYCLES, OF("OFFCORE_REQUESTS_OUTSTANDING.CYCLES_WITH_DEMAND_DATA_RD")),
	IS(Q_SB_FULL_CYCLES, OF("RESOURCE_STALLS.SB")),
	IS(Q_LFB_FULL_CYCLES, OF("L1D_PEND_MISS.FB_FULL")),
	IS(Q_L2_FULL_CYCLES, OF("L1D_PEND_MISS.L2_STALLS"), NOT_ON_SKX),
	IS(Q_L2_EXIT_FULL_CYCLES, OF("XQ.FULL_CYCLES"), NEW_IN_SPR),

	IS(Q_LOADS_MISSING_L1D, OF("MEM_LOAD_RETIRED.L1_MISS")),
	IS(Q_LOADS_MISSING_L2, OF("MEM_LOAD_RETIRED.L2_MISS")),
	IS(Q_LOADS_HITTING_LLC, OF("MEM_LOAD_RETIRED.L3_HIT")),
	/* On real CXL memory, L3_MISS seems to leave out the device's loads. */
	IS(Q_LOADS_MISSING_LLC, OF("MEM_LOAD_RETIRED.L2_MISS", "-MEM_LOAD_RETIRED.L3_HIT")),
	IS(Q_LOADS_MISSING_LLC, OF("MEM_LOAD_RETIRED.L3_MISS")),
	WITH_OPTANE(Q_LOADS_FROM_CXL),
	RETIRED_FROM_CXL(Q_LOADS_FROM_CXL),
	IS(Q_LFB_OCCUPANCY, OF("L1D_PEND_MISS.PENDING")),
	IS(Q_LFB_COMPLETIONS, OF("MEM_LOAD_COMPLETED.L1_MISS_ANY"), NEW_IN_SPR),
	IS(Q_L1D_PREFETCH_MISSES, OF("L1D.HWPF_MISS"), NEW_IN_SPR),
	IS(Q_LLC_PREFETCHES, OF("OCR.HWPF_L3.ANY_RESPONSE")),
	IS(Q_STREAMING_STORES, OF("OCR.STREAMING_WR.ANY_RESPONSE"), NOT_ON_SKX),

	WITH_OPTANE(Q_CORE_SERVED(PATH_DRD, PLACE_CXL)),
	WITH_OPTANE(Q_CORE_SERVED(PATH_RFO, PLACE_CXL)),
	WITH_OPTANE(Q_CORE_SERVED(PATH_HWPF, PLACE_CXL)),
	IS(Q_CORE_SERVED(PATH_DRD, PLACE_L1D), OF("MEM_LOAD_RETIRED.L1_HIT")),
	IS(Q_CORE_SERVED(PATH_DRD, PLACE_LFB), OF("MEM_LOAD_RETIRED.FB_HIT")),
	IS(Q_CORE_SERVED(PATH_DRD, PLACE_L2), OF("MEM_LOAD_RETIRED.L2_HIT")),
	BY_RETIRED(IF_CORES_LOSE(PATH_DRD), PLACE_LLC, "MEM_LOAD_RETIRED.L3_HIT"),
	ONLY(ON_ANY, IF_RETIRED_READS | IF_CORES_LOSE(PATH_DRD), Q_CORE_LLC_MISSES(PATH_DRD),
	     OF("MEM_LOAD_RETIRED.L2_MISS", "-MEM_LOAD_RETIRED.L3_HIT")),
	BY_RETIRED(0, PLACE_DRAM, RETIRED_MISS "LOCAL_DRAM"),
	NOWHERE(ON_ANY, IF_RETIRED_READS, Q_CORE_SERVED(PATH_DRD, PLACE_SNC_DRAM), NO_COUNTER),
	NOWHERE(ON_ANY, IF_ONE_SOCKET, Q_CORE_SERVED(PATH_DRD, PLACE_REMOTE_DRAM), NO_COUNTER),
	BY_RETIRED(0, PLACE_REMOTE_DRAM, RETIRED_MISS "REMOTE_DRAM"),
	BY_RETIRED(IF_ONE_SOCKET, PLACE_CXL, "MEM_LOAD_RETIRED.LOCAL_PMM"),
	BY_RETIRED(0, PLACE_CXL, "MEM_LOAD_RETIRED.LOCAL_PMM", RETIRED_MISS "REMOTE_PMM"),
	LLC_HITS(PATH_DRD, "OCR.DEMAND_DATA_RD", "OFFCORE_REQUESTS.DEMAND_DATA_RD"),
	OFFCORE(PATH_DRD, "OCR.DEMAND_DATA_RD", "OFFCORE_REQUESTS.DEMAND_DATA_RD"),
	RETIRED_FROM_CXL(Q_CORE_SERVED(PATH_DRD, PLACE_CXL)),
	PERF_LLC(PATH_DRD, "load"),
	IS(Q_CORE_OCCUPANCY(PATH_DRD), OF("OFFCORE_REQUESTS_OUTSTANDING.DEMAND_DATA_RD")),

	IS(Q_CORE_SERVED(PATH_RFO, PLACE_L2), OF("L2_RQSTS.RFO_HIT")),
	/* The requests that leave include ItoM, for whole lines, but the offcore responses do not. */
	IS(Q_CORE_SERVED(PATH_RFO, PLACE_LLC), OF("OCR.DEMAND_RFO.L3_HIT")),
	IS(Q_CORE_SERVED(PATH_RFO, PLACE_LLC),
	   OF("OFFCORE_REQUESTS.DEMAND_RFO", "-OCR.DEMAND_RFO.L3_MISS"),
	   .caveats = CAVEAT_FULL_LINES_AS_HITS, .last_resort = true),
	UNCOUNTABLE(ON_SKX, 0, Q_FULL_LINE_STORES,
		    "Skylake has too few counters to take this difference in one group"),
	UNCOUNTABLE(ON_ANY, IF_CORES_LOSE(PATH_RFO), Q_FULL_LINE_STORES, CORES_LOSE),
	IS(Q_FULL_LINE_STORES,
	   OF("OFFCORE_REQUESTS.DEMAND_RFO", "-OCR.DEMAND_RFO.L3_MISS", "-OCR.DEMAND_RFO.L3_HIT")),
	OFFCORE(PATH_RFO, "OCR.DEMAND_RFO", "OFFCORE_REQUESTS.DEMAND_RFO"),
	PERF_LLC(PATH_RFO, "store"),
	IS(Q_CORE_OCCUPANCY(PATH_RFO), OF("OFFCORE_REQUESTS_OUTSTANDING.DEMAND_RFO")),

	IS(Q_CORE_SERVED(PATH_HWPF, PLACE_L2), OF("L2_RQSTS.ALL_HWPF", "-L2_RQSTS.HWPF_MISS"),
	   NOT_ON_ICX),
	LLC_HITS(PATH_HWPF, "OCR.HWPF", "OCR.HWPF.ANY_RESPONSE"),
	OFFCORE(PATH_HWPF, "OCR.HWPF", "OCR.HWPF.ANY_RESPONSE"),
	IS(Q_CORE_OCCUPANCY(PATH_HWPF), OF("OFFCORE_REQUESTS_OUTSTANDING.DATA_RD",
					   "-OFFCORE_REQUESTS_OUTSTANDING.DEMAND_DATA_RD")),

	/* No counter tells where a write-back goes. */
	IS(Q_CORE_SERVED(PATH_DWR, PLACE_SB), OF("MEM_INST_RETIRED.ALL_STORES")),
	IS(Q_CORE_SERVED(PATH_DWR, PLACE_SB), OF("L1-dcache-stores")),
	IS(Q_CORE_SERVED(PATH_DWR, PLACE_SB), OF("dTLB-stores")),
	IS(Q_CORE_SERVED(PATH_DWR, PLACE_L2), OF("MEM_STORE_RETIRED.L2_HIT"), NEW_IN_SPR),
	IS(Q_CORE_SERVED(PATH_DWR, PLACE_OTHER), OF("OCR.MODIFIED_WRITE.ANY_RESPONSE"), NEW_IN_SPR),
	IS(Q_CORE_LEAVING(PATH_DWR), OF("OCR.MODIFIED_WRITE.ANY_RESPONSE"), NEW_IN_SPR),

	IS(Q_CHA_CLOCK, OF("UNC_CHA_CLOCKTICKS")),
	CHA_PLACES(PATH_DRD),
	AT_CHA(ON_ANY, PATH_DRD, DRD_OPCODES, HITS),
	CHA_PLACES(PATH_RFO),
	AT_CHA(ON_ANY, PATH_RFO, RFO_OPCODES, HITS),
	IS(Q_CHA_FULL_LINE_STORES, OF(INSERTS "ITOM", INSERTS "SPECITOM"), NOT_ON_SKX),
	CHA_PLACES(PATH_HWPF),
	AT_CHA(ON_SKX, PATH_HWPF, LLC_PREFETCHES, ALL_BUT_MISSES),
	AT_CHA(ON_ANY, PATH_HWPF, PREFETCHES, ALL_BUT_MISSES),
	IS(Q_CHA_REQUESTS(PATH_DWR), OF(INSERTS "WBMTOI", INSERTS "WBMTOE")),

	TIMED(PATH_DRD, PLACE_LLC, "HIT_DRD"),
	TIMED(PATH_DRD, PLACE_DRAM, "MISS_DRD_LOCAL_DDR"),
	NOWHERE(ON_ANY, IF_ONE_SOCKET, Q_CHA_OCCUPANCY(PATH_DRD, PLACE_REMOTE_DRAM), NO_COUNTER),
	NOWHERE(ON_ANY, IF_ONE_SOCKET, Q_CHA_TIMED(PATH_DRD, PLACE_REMOTE_DRAM), NO_COUNTER),
	TIMED(PATH_DRD, PLACE_REMOTE_DRAM, "MISS_DRD_REMOTE_DDR", .guard = vet_remote_dram),
	TIMED_CXL(PATH_DRD, "MISS_DRD"),
	TIMED(PATH_DRD, PLACE_ANY_MISS, "MISS_DRD", IMPORTS_ONLY),
	TIMED_CXL(PATH_RFO, "MISS_RFO"),
	TIMED(PATH_RFO, PLACE_ANY_MISS, "MISS_RFO", IMPORTS_ONLY),
	TIMED(PATH_HWPF, PLACE_DRAM, "MISS_DRD_PREF_LOCAL_DDR", MERGED_ON_SKX),
	TIMED_CXL(PATH_HWPF, "MISS_DRD_PREF", MERGED_ON_SKX),
	TIMED(PATH_HWPF, PLACE_ANY_MISS, "MISS_DRD_PREF", IMPORTS_ONLY),
	IS(Q_CHA_OCCUPANCY(PATH_DWR, PLACE_ANY_MISS), OF(OCCUPANCY "WBMTOI")),
	IS(Q_CHA_TIMED(PATH_DWR, PLACE_ANY_MISS), OF(INSERTS "WBMTOI")),

	IS(Q_MC_CLOCK, OF("UNC_M_CLOCKTICKS")),
	IS(Q_MC_CLOCK, OF("clockticks")),
	CONTROLLER(PATH_LD, "RD", "UNC_M_RPQ", "read"),
	CONTROLLER(PATH_ST, "WR", "UNC_M_WPQ", "write"),

	IS(Q_PORT_CLOCK, OF("UNC_M2P_CLOCKTICKS"), NO_M2PCIE),
	IS(Q_PORT_INSERTS, OF("UNC_M2P_RxC_INSERTS.ALL"), NO_M2PCIE),
	IS(Q_PORT_BUSY_CYCLES, OF("UNC_M2P_RxC_CYCLES_NE.ALL"), NO_M2PCIE),
	PORT_LINES(PATH_LD, "UNC_M2P_TxC_INSERTS.BL"),
	PORT_LINES(PATH_ST, "UNC_M2P_TxC_INSERTS.AK"),

	ONLY(BEFORE_SPR, 0, Q_LINK_CLOCK, OF("UNC_CXLCM_CLOCKTICKS"), NEEDS_CXL),
	IS(Q_LINK_CLOCK, OF("UNC_CXLCM_CLOCKTICKS"), NOT_ON_GNR),
	ONLY(BEFORE_SPR, 0, Q_LINK_FULL_CYCLES, OF("UNC_CXLCM_RxC_PACK_BUF_FULL.MEM_DATA"),
	     NEEDS_CXL),
	IS(Q_LINK_FULL_CYCLES, OF("UNC_CXLCM_RxC_PACK_BUF_FULL.MEM_DATA"), NOT_ON_GNR),

	/* Where the link cannot count reads, the models take the CHAs' count. */
	NOWHERE(ON_ANY, IF_STAND_IN, Q_LINK_LINES(PATH_LD), NO_COUNTER),
	NOWHERE(ON_ANY, IF_NO_LINK_READS, Q_LINK_LINES(PATH_LD), NO_COUNTER),
	ONLY(ON_SPR, IF_LINK_READS, Q_LINK_LINES(PATH_LD), OF(LINK_READS)),
	ONLY(ON_EMR | ON_GNR, 0, Q_LINK_LINES(PATH_LD), OF(LINK_READS)),
	NOWHERE(ON_ANY, 0, Q_LINK_LINES(PATH_LD), NO_COUNTER),
	NOWHERE(ON_ANY, IF_NO_SLOW_TIER, Q_LINK_LINES(PATH_ST), NO_SLOW_TIER),
	UNCOUNTABLE(ON_ANY, IF_STAND_IN, Q_LINK_LINES(PATH_ST),
		    "remote DRAM stands in for CXL: its writes are the MC's"),
	UNCOUNTABLE(ON_ANY, IF_NO_LINK_WRITES, Q_LINK_LINES(PATH_ST),
		    "pfnl calibrate found that the device's port does not count its writes"),
	ONLY(ON_GNR, IF_INSERT_KNOWN, Q_LINK_LINES(PATH_ST), OF(DATA_WRITES), .per_insert = true),
	ONLY(ON_GNR, 0, Q_LINK_LINES(PATH_ST), OF(DATA_WRITES)),
	ONLY(ON_ANY, IF_INSERT_KNOWN, Q_LINK_LINES(PATH_ST), OF(LINK_WRITES), .per_insert = true),
	IS(Q_LINK_LINES(PATH_ST), OF(LINK_WRITES), .factor = 0.5, .caveats = CAVEAT_INSERT_SIZE),

	/* Skylake has another name for a read, and makes every partial write an RFO. */
	IO(IF_SKYLAKE_IO, IO_READ, "RDCUR"),
	IO(0, IO_READ, "PCIRDCUR"),
	IO(0, IO_FULL_WRITE, "ITOM"),
	IO(IF_SKYLAKE_IO, IO_PARTIAL_WRITE, "RFO"),
	IO(0, IO_PARTIAL_WRITE, "ITOMCACHENEAR"),
	NOWHERE(ON_ANY, IF_SKYLAKE_IO, Q_IO_REQUESTS(IO_RFO), NO_COUNTER),
	IO(0, IO_RFO, "RFO"),

	/* Granite Rapids calls its M2M the B2CMI. */
	DIRECTORY("UNC_M2M_DIRECTORY_"),
	DIRECTORY("UNC_B2CMI_DIRECTORY_"),
	IS(Q_CHA_DIRECTORY_SNOOPS, OF("UNC_CHA_DIR_LOOKUP.SNP")),
	IS(Q_CHA_DIRECTORY_LOOKUPS, OF("UNC_CHA_DIR_LOOKUP.SNP", "UNC_CHA_DIR_LOOKUP.NO_SNP")),
	IS(Q_CHA_DIRECTORY_UPDATES, OF("UNC_CHA_DIR_UPDATE.ANY")),
	IS(Q_CHA_DIRECTORY_UPDATES, OF("UNC_CHA_DIR_UPDATE.HA", "UNC_CHA_DIR_UPDATE.TOR")),
};
/* clang-format on */

const struct recipe_table recipe_table = { rows, ARRAY_SIZE(rows) };
