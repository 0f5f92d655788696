// SPDX-License-Identifier: GPL-2.0-only
/* What a core's event select means, in terms of its traffic. */
#include "core.h"
#include "counter.h"
#include "dialect.h"
#include "switches.h"

#define BIT(n) (1ULL << (n))
#define FROM(place) (BIT(PLACES) - BIT(place)) /* that place and all beyond it */
#define EVENT(code, umask, cmask) ((code) | (umask) << 8 | (cmask) << 24)
#define SELECT_EVENT 0xff84ffffU /* without the bits that only say when to count */

#define L2_PREFETCHES (BIT(L2_PREFETCH) | BIT(L2_PREFETCH_RFO))
#define ITOMS (BIT(ITOM) | BIT(SPEC_ITOM))
#define STORES (BIT(RFO) | ITOMS)
#define DATA_READS (BIT(LOAD) | BIT(L1_PREFETCH) | BIT(L2_PREFETCH))

static struct flow sum(const struct tally *tally, uint64_t requests, uint64_t places)
{
	struct flow total = { 0 };

	for (int request = 0; request < REQUESTS; request++)
		for (int place = 0; requests & BIT(request) && place < PLACES; place++)
			if (places & BIT(place))
				flow_read(&total, &tally->served[request][place]);
	return total;
}

static uint64_t count(const struct tally *tally, uint64_t requests, uint64_t places)
{
	return sum(tally, requests, places).count;
}

static uint64_t outstanding(const struct tally *tally, uint64_t requests, enum place from)
{
	struct flow flow = sum(tally, requests, FROM(from));

	return ticks(flow.ns + flow.count * MESH_NS, CORE_MHZ);
}

/* Turns the set bits of a mask into the union of their meanings. */
static uint64_t decode(unsigned int mask, const uint64_t meanings[8])
{
	uint64_t set = 0;

	for (int bit = 0; bit < 8; bit++)
		if (mask & BIT(bit))
			set |= meanings[bit];
	return set;
}

/* The true places that a counter with this sight reports as one of those wanted. */
static uint64_t places_seen(enum sight sight, uint64_t wanted)
{
	uint64_t places = 0;

	for (int place = 0; place < PLACES; place++)
		if (wanted & BIT(seen_as(sight, place)))
			places |= BIT(place);
	return places;
}

/* A response has one supplier bit and one snoop bit, and both must be asked for. */
static uint64_t offcore_response(const struct tally *tally, uint64_t filter)
{
	enum {
		ANY_RESPONSE = 16,
		NO_SNOOP = 32,
		FORWARDED = 35
	};
	static const uint8_t request_bit[REQUESTS] = {
		[LOAD] = 0,	    [RFO] = 1,
		[WRITEBACK] = 3,    [WRITEBACK_KEEP] = 3,
		[L2_PREFETCH] = 4,  [L2_PREFETCH_RFO] = 5,
		[LLC_PREFETCH] = 7, [LLC_PREFETCH_RFO] = 8,
		[L1_PREFETCH] = 10, [STREAMING_STORE] = 11,
		[ITOM] = 1,	    [SPEC_ITOM] = 1,
	};
	static const uint8_t supplier_bit[PLACES] = {
		[LLC] = 18,	 [CXL] = 22,	 [REMOTE_CXL] = 24,  [DRAM] = 26,
		[SNC_DRAM] = 27, [SNC_LLC] = 27, [REMOTE_DRAM] = 28, [REMOTE_LLC] = 28,
	};
	uint64_t suppliers = 0, total = 0;

	for (int place = LLC; place <= REMOTE_CXL; place++) {
		int snoop = place == SNC_LLC || place == REMOTE_LLC ? FORWARDED : NO_SNOOP;

		if (filter & BIT(supplier_bit[place]) && filter & BIT(snoop))
			suppliers |= BIT(place);
	}
	for (int request = 0; request < REQUESTS; request++) {
		enum sight sight;

		if (!(filter & BIT(request_bit[request])) ||
		    (BIT(request) & ITOMS && switches.itom_counts != IN_BOTH))
			continue;
		sight = sight_for(request, switches.offcore, switches.offcore_rfo,
				  switches.offcore_prefetch);
		total += count(tally, BIT(request),
			       filter & BIT(ANY_RESPONSE) ? FROM(LLC) :
							    places_seen(sight, suppliers));
	}
	return total;
}

/* MEM_LOAD_RETIRED: its last bit is for the socket's own CXL memory. */
static uint64_t retired_places(unsigned int umask)
{
	uint64_t beyond_llc = FROM(SNC_LLC) & ~(switches.retired_l3_miss ? 0 : FROM(CXL));
	const uint64_t levels[8] = { BIT(L1D),	BIT(L2),
				     BIT(LLC),	FROM(L2),
				     FROM(LLC), beyond_llc,
				     BIT(LFB),	places_seen(switches.retired, BIT(CXL)) };

	return decode(umask, levels);
}

/* Events whose unit mask is a set of requests or places. */
static bool masked_event(const struct tally *tally, unsigned int code, unsigned int umask,
			 uint64_t *value)
{
	static const uint64_t l2_requests[8] = { BIT(LOAD), STORES, 0, 0,
						 BIT(L1_PREFETCH) | L2_PREFETCHES };
	static const uint64_t l2_results[8] = { [5] = FROM(LLC), [6] = BIT(L2), [7] = BIT(L2) };
	static const uint64_t far[8] = { BIT(DRAM) | BIT(SNC_DRAM), BIT(REMOTE_DRAM), 0,
					 BIT(REMOTE_LLC), BIT(REMOTE_CXL) };
	uint64_t rfos = switches.itom_counts == IN_NEITHER ? BIT(RFO) : STORES;
	const uint64_t offcore[8] = { BIT(LOAD), 0, rfos, DATA_READS, [7] = ~0ULL };

	if (code == 0x20 && umask == 0x10) /* OFFCORE_REQUESTS_OUTSTANDING, past the LLC */
		*value = outstanding(tally, BIT(LOAD), SNC_LLC);
	else if (code == 0x20)
		*value = outstanding(tally, decode(umask, offcore), LLC);
	else if (code == 0x21) /* OFFCORE_REQUESTS */
		*value = count(tally, decode(umask, offcore), FROM(LLC));
	else if (code == 0x24) /* L2_RQSTS */
		*value = count(tally, decode(umask, l2_requests), decode(umask, l2_results));
	else if (code == 0xd1) /* MEM_LOAD_RETIRED */
		*value = count(tally, BIT(LOAD), retired_places(umask));
	else if (code == 0xd3) /* MEM_LOAD_L3_MISS_RETIRED */
		*value = count(tally, BIT(LOAD), places_seen(switches.retired, decode(umask, far)));
	else
		return false;
	return true;
}

static bool stall_event(const struct tally *tally, unsigned int event, uint64_t *value)
{
	const uint64_t *on = tally->stalls;
	uint64_t l2_miss = l2_miss_stalls(tally);
	uint64_t l1_miss = l2_miss + on[ON_L2] + on[ON_L1_PREFETCH];
	uint64_t late = on[ON_L1_PREFETCH] + on[ON_L2_PREFETCH];
	uint64_t work = work_cycles(tally->instructions);

	switch (event) {
	case EVENT(0xa6, 0x21, 5): /* EXE_ACTIVITY.BOUND_ON_LOADS: some work waits on hits too */
		*value = l1_miss + work_cycles(tally->instructions) / 8;
		return true;
	case EVENT(0x47, 0x03, 3): /* MEMORY_ACTIVITY and CYCLE_ACTIVITY: STALLS_L1D_MISS */
	case EVENT(0xa3, 0x0c, 12):
		*value = l1_miss;
		return true;
	case EVENT(0x47, 0x05, 5): /* STALLS_L2_MISS */
	case EVENT(0xa3, 0x05, 5):
		*value = l2_miss;
		return true;
	case EVENT(0x47, 0x09, 9): /* STALLS_L3_MISS */
	case EVENT(0xa3, 0x06, 6):
		*value = on[ON_MEMORY];
		return true;
	case EVENT(0xa3, 0x04, 4): /* CYCLE_ACTIVITY.STALLS_TOTAL */
		*value = l1_miss + work / 8 + on[ON_STORES] + on[ON_DIVIDER];
		return true;
	case EVENT(0xa3, 0x08, 8): /* CYCLES_L1D_MISS: a little work goes on under a miss */
		*value = l1_miss + (l1_miss < work ? l1_miss : work) / 4;
		return true;
	case EVENT(0xa3, 0x01, 1): /* CYCLES_L2_MISS */
		*value = l2_miss + (l2_miss < work ? l2_miss : work) / 4;
		return true;
	case EVENT(0xb0, 0x09, 1): /* ARITH.DIV_ACTIVE */
		*value = on[ON_DIVIDER];
		return true;
	case EVENT(0x20, 0x01, 1): /* CYCLES_WITH_DEMAND_DATA_RD */
		*value = on[ON_MEMORY] + on[ON_LLC];
		return true;
	case EVENT(0x20, 0x08, 1): /* CYCLES_WITH_DATA_RD */
		*value = on[ON_MEMORY] + on[ON_LLC] + late;
		return true;
	case EVENT(0x20, 0x04, 1): /* CYCLES_WITH_DEMAND_RFO */
		*value = outstanding(tally, STORES, LLC) / STORES_IN_FLIGHT;
		return true;
	case EVENT(0xa6, 0x40, 2): /* EXE_ACTIVITY.BOUND_ON_STORES */
	case EVENT(0xa2, 0x08, 0): /* RESOURCE_STALLS.SB */
		*value = on[ON_STORES];
		return true;
	/* The model has no pipeline; these are fixed parts of the cycles in which it works. */
	case EVENT(0xa6, 0x02, 0): /* EXE_ACTIVITY.1_PORTS_UTIL */
	case EVENT(0xa6, 0x04, 0): /* EXE_ACTIVITY.2_PORTS_UTIL */
		*value = work_cycles(tally->instructions) / 4;
		return true;
	case EVENT(0xa2, 0x02, 0): /* RESOURCE_STALLS.SCOREBOARD */
		*value = work_cycles(tally->instructions) / 64;
		return true;
	/* The queues have no entries in this model; they count as full for part of a backlog. */
	case EVENT(0x48, 0x02, 0): /* L1D_PEND_MISS.FB_FULL */
		*value = (late + on[ON_STORES]) / 2;
		return true;
	case EVENT(0x48, 0x04, 0): /* L1D_PEND_MISS.L2_STALLS */
		*value = late / 4;
		return true;
	case EVENT(0x2d, 0x01, 1): /* XQ.FULL_CYCLES */
		*value = late / 8;
		return true;
	case EVENT(0x48, 0x01, 0): /* L1D_PEND_MISS.PENDING */
		*value = outstanding(tally, BIT(LOAD), LLC) + on[ON_L2] + late;
		return true;
	default:
		return false;
	}
}

static bool traffic_event(const struct tally *tally, unsigned int event, uint64_t *value)
{
	static const struct {
		unsigned int event;
		uint64_t requests, places;
	} plain[] = {
		{ EVENT(0xd0, 0x81, 0), BIT(LOAD), FROM(L1D) }, /* ALL_LOADS */
		{ EVENT(0xd0, 0x82, 0), STORES | BIT(STREAMING_STORE), FROM(L1D) },
		{ EVENT(0x43, 0xfd, 0), BIT(LOAD), FROM(LFB) }, /* L1_MISS_ANY */
		{ EVENT(0x44, 0x01, 0), BIT(RFO), BIT(L2) }, /* MEM_STORE_RETIRED.L2_HIT */
		{ EVENT(0x51, 0x20, 0), BIT(L1_PREFETCH), FROM(L2) }, /* L1D.HWPF_MISS */
		{ EVENT(0x51, 0x01, 0), BIT(LOAD) | STORES | BIT(L1_PREFETCH), FROM(L2) },
		{ EVENT(0x2e, 0x4f, 0), DATA_READS | STORES | BIT(L2_PREFETCH_RFO), FROM(LLC) },
		{ EVENT(0x2e, 0x41, 0), DATA_READS | STORES | BIT(L2_PREFETCH_RFO), FROM(SNC_LLC) },
	};

	for (unsigned int i = 0; i < sizeof(plain) / sizeof(*plain); i++)
		if (plain[i].event == event) {
			*value = count(tally, plain[i].requests, plain[i].places);
			return true;
		}
	return stall_event(tally, event, value) ||
	       (event >> 16 == 0 && masked_event(tally, event & 0xff, event >> 8, value));
}

uint64_t core_event(int cpu, uint64_t select, const uint64_t offcore[2])
{
	const struct tally *tally = &traffic[cpu].tally;
	uint64_t user = !!(select & SELECT_USER), kernel = !!(select & SELECT_KERNEL), value;
	uint64_t cycles =
		user * user_cycles(cpu) + kernel * work_cycles(tally->kernel_instructions);
	unsigned int event = dialect_core_select(select) & SELECT_EVENT;

	if (!user && !kernel)
		return 0;
	switch (event) {
	case EVENT(0xc0, 0x00, 0):
		return user * tally->instructions + kernel * tally->kernel_instructions;
	case EVENT(0x3c, 0x00, 0):
		return cycles;
	case EVENT(0x3c, 0x01, 0):
		return cycles * machine.tsc_mhz / CORE_MHZ;
	case EVENT_LOAD_LATENCY: /* core_access() counts these two */
	case EVENT_STORE_SAMPLE:
	case EVENT_LOADS_AUXILIARY:
		return 0;
	case EVENT(0x2a, 0x01, 0):
	case EVENT(0x2b, 0x01, 0):
		return user * offcore_response(tally, dialect_offcore(offcore[event & 1]));
	default:
		return traffic_event(tally, event, &value) ? user * value : fingerprint(event);
	}
}
