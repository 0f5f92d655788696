// SPDX-License-Identifier: GPL-2.0
#include "model/invariants.h"

#include <math.h>

#include "model/inequality.h"
#include "model/model.h"
#include "model/stalls.h"
#include "model/tor.h"

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define FAILED(number, what) "failed check " #number ": " what

#define COUNT_LEAST 10000
/* Stall counts are known to overlap a little, so they may differ by this share of the cycles. */
#define CYCLES_LEAST_SHARE 0.05
#define ACROSS_UNITS_SHARE 0.20

/* Of a link of 16 lanes at 32 GT/s, each way; a socket has at most four. */
#define LINK_BYTES_PER_SECOND 64e9
#define LINKS_PER_SOCKET 4

static const struct leeway cycles = { 0.02, 0, 4e9 };
static const struct leeway loads = { 0.10, COUNT_LEAST, 4e9 };
static const struct leeway l1_misses = { 0.10, COUNT_LEAST, 5e8 };
static const struct leeway misses = { 0.02, COUNT_LEAST, 1e8 };
static const struct leeway loosely = { ACROSS_UNITS_SHARE, COUNT_LEAST, 1e8 };

enum relation {
	AT_MOST,
	EQUALS,
	WITHIN_CLOCK /* at most, and the right side is above suspicion */
};

struct check {
	const char *reason;
	const char *const *left;
	enum relation relation;
	const char *const *right;
	const struct leeway *leeway;
};

#define NEST FAILED(1, "stall cycles must nest, from all cycles down to L3 misses")
#define NESTED(inner, outer)                                       \
	{                                                          \
		NEST, NAMES(inner), AT_MOST, NAMES(outer), &cycles \
	}
#define IN_CYCLES(reason, ...)                                                      \
	{ reason, NAMES(__VA_ARGS__), WITHIN_CLOCK, NAMES(EVENT_CYCLES), &cycles }, \
	{                                                                           \
		reason, NAMES(__VA_ARGS__), WITHIN_CLOCK, NAMES("cycles"), &cycles  \
	}
#define RETIRED "MEM_LOAD_RETIRED."
#define OUTSTANDING "OFFCORE_REQUESTS_OUTSTANDING."
#define SUPPLIERS(request)                                                                     \
	NAMES("OCR." request ".LOCAL_DRAM", "OCR." request ".PMM", "OCR." request ".SNC_DRAM", \
	      "OCR." request ".REMOTE_DRAM", "OCR." request ".SNC_CACHE",                      \
	      "OCR." request ".REMOTE_CACHE")
#define OFFCORE(request, leaving)                                                               \
	{ FAILED(4, "the suppliers must add up to the LLC misses"), SUPPLIERS(request), EQUALS, \
	  NAMES("OCR." request ".L3_MISS"), &loosely },                                         \
	{                                                                                       \
		FAILED(4, "more requests missed the LLC than left the core"),                   \
			NAMES("OCR." request ".L3_MISS"), AT_MOST, NAMES(leaving), &loosely     \
	}
#define OCCUPIED FAILED(10, "a queue's occupancy, inserts, busy cycles and clock disagree")

static const struct check core_checks[] = {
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
	{ FAILED(2, "hits and misses at the L1D must add up to the loads"),
	  NAMES(RETIRED "L1_HIT", RETIRED "FB_HIT", RETIRED "L1_MISS"), EQUALS,
	  NAMES("MEM_INST_RETIRED.ALL_LOADS"), &loads },
	{ FAILED(3, "hits and misses at the L2 must add up to the L1D's misses"),
	  NAMES(RETIRED "L2_HIT", RETIRED "L2_MISS"), EQUALS, NAMES(RETIRED "L1_MISS"),
	  &l1_misses },
	/* Not EQUALS: on real CXL memory, L3_MISS seems to leave out the device's loads. */
	{ FAILED(3, "more loads reached the LLC than missed the L2"),
	  NAMES(RETIRED "L3_HIT", RETIRED "L3_MISS"), AT_MOST, NAMES(RETIRED "L2_MISS"), &loosely },
	OFFCORE("DEMAND_DATA_RD", "OFFCORE_REQUESTS.DEMAND_DATA_RD"),
	OFFCORE("DEMAND_RFO", "OFFCORE_REQUESTS.DEMAND_RFO"),
	OFFCORE("HWPF", "OCR.HWPF.ANY_RESPONSE"),
	{ FAILED(5, "more loads retired after an LLC miss than were sent"),
	  NAMES(RETIRED "L3_MISS"), AT_MOST, NAMES("OCR.DEMAND_DATA_RD.L3_MISS"), &loosely },
	{ OCCUPIED, NAMES(OUTSTANDING "CYCLES_WITH_DEMAND_DATA_RD"), AT_MOST,
	  NAMES(OUTSTANDING "DEMAND_DATA_RD"), &cycles },
	{ OCCUPIED, NAMES("OFFCORE_REQUESTS.DEMAND_DATA_RD"), AT_MOST,
	  NAMES(OUTSTANDING "DEMAND_DATA_RD"), &misses },
	IN_CYCLES(OCCUPIED, OUTSTANDING "CYCLES_WITH_DEMAND_DATA_RD"),
	{ 0 },
};

#define TOR "UNC_CHA_TOR_INSERTS.IA_"
#define OCCUPANCY "UNC_CHA_TOR_OCCUPANCY.IA_"
#define SPLIT FAILED(6, "the TOR's hits, misses and targets must add up")
#define TARGETS(opcode)                                                                          \
	{                                                                                        \
		SPLIT, NAMES(TOR "MISS_" opcode "_LOCAL_DDR", TOR "MISS_" opcode "_REMOTE_DDR"), \
			AT_MOST, NAMES(TOR "MISS_" opcode), &misses                              \
	}
#define HITS(opcode)                                                                            \
	{                                                                                       \
		SPLIT, NAMES(TOR "HIT_" opcode, TOR "MISS_" opcode), EQUALS, NAMES(TOR opcode), \
			&misses                                                                 \
	}
#define TIMED(name)                                                                \
	{                                                                          \
		OCCUPIED, NAMES(TOR name), AT_MOST, NAMES(OCCUPANCY name), &misses \
	}
/* The opcodes that a core's own counters see too. */
#define CORE_OPCODES(target)                                                      \
	TOR "MISS_DRD" target, TOR "MISS_RFO" target, TOR "MISS_DRD_PREF" target, \
		TOR "MISS_RFO_PREF" target
#define ALL_OPCODES(target) \
	NAMES(CORE_OPCODES(target), TOR "MISS_LLCPREFDATA" target, TOR "MISS_LLCPREFRFO" target)

static const struct check cha_checks[] = {
	HITS("DRD"),
	HITS("RFO"),
	TARGETS("DRD"),
	TARGETS("RFO"),
	TARGETS("DRD_PREF"),
	{ FAILED(8, "the kinds of CXL request add up to more than all of them"),
	  ALL_OPCODES("_CXL_ACC"), AT_MOST, NAMES(TOR "MISS_CXL_ACC"), &misses },
	TIMED("HIT_DRD"),
	TIMED("MISS_DRD"),
	TIMED("MISS_DRD_LOCAL_DDR"),
	TIMED("MISS_DRD_REMOTE_DDR"),
	TIMED("MISS_DRD_CXL_ACC"),
	TIMED("MISS_RFO_CXL_ACC"),
	TIMED("MISS_DRD_PREF_LOCAL_DDR"),
	TIMED("MISS_DRD_PREF_CXL_ACC"),
	TIMED("WBMTOI"),
	{ 0 },
};

static const struct check port_checks[] = {
	{ OCCUPIED, NAMES("UNC_M2P_RxC_CYCLES_NE.ALL"), AT_MOST, NAMES("UNC_M2P_CLOCKTICKS"),
	  &loads },
	{ 0 },
};

static const struct check link_checks[] = {
	{ OCCUPIED, NAMES("UNC_CXLCM_RxC_PACK_BUF_NE.MEM_DATA"), AT_MOST,
	  NAMES("UNC_CXLCM_CLOCKTICKS"), &loads },
	{ OCCUPIED, NAMES("UNC_CXLCM_RxC_PACK_BUF_FULL.MEM_DATA"), AT_MOST,
	  NAMES("UNC_CXLCM_CLOCKTICKS"), &loads },
	{ 0 },
};

static void run_check(const struct check *check, const struct counts *counts, double all_cycles,
		      const char **failed)
{
	struct side right = side_of(counts, check->right), left;
	struct leeway leeway = *check->leeway;

	if (!right.nr)
		return;
	left = side_of(counts, check->left);
	if (check->leeway == &cycles)
		leeway.least = fmax(CYCLES_LEAST_SHARE * fmax(all_cycles, left.sum), COUNT_LEAST);
	if (!side_exceeds(&left, &right, leeway) &&
	    !(check->relation == EQUALS && side_exceeds(&right, &left, leeway)))
		return;
	side_blame(&left, failed, check->reason);
	if (check->relation != WITHIN_CLOCK)
		side_blame(&right, failed, check->reason);
}

static void check_link_rate(const struct side *lines, double bytes_each, double links,
			    const char **failed)
{
	double most = links * LINK_BYTES_PER_SECOND * span_seconds(&lines->counts->span);

	if (most > 0 && lines->sum * bytes_each > (1 + ACROSS_UNITS_SHARE) * most)
		side_blame(lines, failed, FAILED(12, "more bytes than the CXL links can carry"));
}

void invariants_within(const struct counts *counts, enum unit unit, const char **failed)
{
	static const struct check *const checks[UNITS] = { [UNIT_CORE] = core_checks,
							   [UNIT_CHA] = cha_checks,
							   [UNIT_M2PCIE] = port_checks,
							   [UNIT_CXLCM] = link_checks };
	double all_cycles = unit == UNIT_CORE ? stalls_of(counts).cycles.number : 0;

	for (const struct check *check = checks[unit]; check && check->reason; check++)
		run_check(check, counts, all_cycles, failed);
	if (unit == UNIT_CXLCM && !counts->run->layout.prescaled) {
		struct side halves =
			side_of(counts, NAMES("UNC_CXLCM_TxC_PACK_BUF_INSERTS.MEM_DATA"));

		check_link_rate(&halves, LINE_BYTES / 2.0, counts->nr_boxes, failed);
	}
}

/* The side that falls short is to blame: a filter that misses its target counts nothing. */
static void check_cxl_filters(const struct counts *cores, const struct counts *chas,
			      const char **failed)
{
	static const char reason[] =
		FAILED(7, "the cores and the CHAs disagree on CXL traffic; run pfnl calibrate");
	const struct run *run = cores->run;
	struct side at_cores = side_of(
		cores, NAMES("OCR.DEMAND_DATA_RD.PMM", "OCR.DEMAND_RFO.PMM", "OCR.HWPF.PMM"));
	struct side at_chas = side_of(chas, ALL_OPCODES("_CXL_ACC"));
	struct side asked = side_of(chas, NAMES(CORE_OPCODES("_CXL_ACC")));
	struct side reads = side_of(cores, NAMES("OCR.DEMAND_DATA_RD.PMM"));
	struct side timed = side_of(chas, NAMES(TOR "MISS_DRD_CXL_ACC"));

	/* A CHA may take prefetches for demand reads, but not the other way round. */
	if (side_exceeds(&at_cores, &at_chas, loosely) ||
	    (!at_chas.whole && side_exceeds(&reads, &timed, loosely)))
		side_blame(&at_chas, failed, reason);
	if (!run->layout.prescaled && run->layout.nr_cpus == run->topology.nr_cpus &&
	    side_exceeds(&asked, &at_cores, (struct leeway){ 1, COUNT_LEAST, loosely.peak_rate }))
		side_blame(&at_cores, failed, reason);
}

/* Only where hardly anything is queued is the nearer place sure to be the faster. */
static void check_order(const struct counts *chas, enum place nearer, enum place farther,
			const char *const *occupancies, const char **failed)
{
	struct value ratio = value_divide(tor_residency(chas, PATH_DRD, nearer),
					  tor_residency(chas, PATH_DRD, farther));
	struct value ns;
	struct side side;

	if (!value_known(ratio) || ratio.number < 1 + ACROSS_UNITS_SHARE)
		return;
	ns = tor_time(chas, PATH_DRD, nearer);
	for (enum path path = PATH_RFO; path <= PATH_HWPF; path++)
		ns = value_or(value_add(ns, tor_time(chas, path, nearer)), ns);
	if (!value_known(ns) || ns.number > span_seconds(&chas->span) * 1e9 ||
	    tor_requests(chas, PATH_DRD, nearer).number < 100 * COUNT_LEAST)
		return;
	side = side_of(chas, occupancies);
	side_blame(&side, failed,
		   FAILED(11, "an unloaded nearer place is slower than a farther one"));
}

/* The cores' misses take at least as long as the fastest kind takes at the CHAs. */
static void check_core_latency(const struct counts *cores, const struct counts *chas,
			       const char **failed)
{
	struct side waited = side_of(cores, NAMES(OUTSTANDING "DEMAND_DATA_RD"));
	struct value ns = value_divide(mean_stay(counts_get(cores, OUTSTANDING "DEMAND_DATA_RD"),
						 core_llc_misses(cores, PATH_DRD)),
				       core_ghz(cores));
	struct value fastest = tor_latency(chas, PATH_DRD, PLACE_DRAM);

	fastest = value_or(value_min(fastest, tor_latency(chas, PATH_DRD, PLACE_CXL)), fastest);
	/* Half, since a miss that another cache serves is faster still. */
	if (value_known(ns) && value_known(fastest) && !cores->run->layout.prescaled &&
	    ns.number < fmin(fastest.number, tor_typical_latency(PLACE_DRAM).number) / 2)
		side_blame(&waited, failed,
			   FAILED(11, "reads took less time at the core than at the CHA"));
}

void invariants_across(const struct counts *cores, const struct counts *chas,
		       const struct counts *controllers, const char **failed)
{
	const struct run *run = cores->run;
	double unshared = fabs((double)cores->span.start_ns - (double)chas->span.start_ns) +
			  fabs((double)cores->span.end_ns - (double)chas->span.end_ns);
	struct side slow = side_of(chas, ALL_OPCODES("_CXL_ACC"));
	struct side local = side_of(chas, ALL_OPCODES("_LOCAL_DDR"));
	struct side cas = side_of(controllers, NAMES("UNC_M_CAS_COUNT.RD"));

	if (unshared <= 0.01 * (double)chas->span.covered_ns) {
		if (run->topology.tier.filter != CXL_FILTER_REMOTE)
			check_cxl_filters(cores, chas, failed);
		check_core_latency(cores, chas, failed);
	}
	/* An imported run may have only some of the channels. */
	if (!run->layout.prescaled && side_exceeds(&local, &cas, loosely))
		side_blame(&cas, failed,
			   FAILED(9, "DRAM gave fewer lines than the CHAs asked it for"));
	check_order(chas, PLACE_LLC, PLACE_DRAM,
		    NAMES(OCCUPANCY "HIT_DRD", OCCUPANCY "MISS_DRD_LOCAL_DDR"), failed);
	check_order(chas, PLACE_DRAM, PLACE_REMOTE_DRAM,
		    NAMES(OCCUPANCY "MISS_DRD_LOCAL_DDR", OCCUPANCY "MISS_DRD_REMOTE_DDR"), failed);
	check_order(chas, PLACE_DRAM, PLACE_CXL,
		    NAMES(OCCUPANCY "MISS_DRD_LOCAL_DDR", OCCUPANCY "MISS_DRD_CXL_ACC"), failed);
	check_link_rate(&slow, LINE_BYTES, LINKS_PER_SOCKET * run->topology.nr_sockets, failed);
}
