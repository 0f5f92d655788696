// SPDX-License-Identifier: GPL-2.0
#include "model/tor.h"

#include <string.h>

#include "data/origin.h"
#include "model/stalls.h"

#define CHA_CLOCK "UNC_CHA_CLOCKTICKS"

/* No Xeon's mesh, memory or port runs outside this range. */
#define BOX_GHZ_MIN 0.3
#define BOX_GHZ_MAX 4.5

#define TRICKLE_SHARE 0.02

enum {
	SPELLINGS = 5
};

/* An occupancy and its inserts. Only the slow tier's have more than one spelling. */
struct pair {
	const char *occupancy[SPELLINGS], *inserts[SPELLINGS];
};

#define PAIR(name)                                     \
	{                                              \
		{ "UNC_CHA_TOR_OCCUPANCY.IA_" name },  \
		{                                      \
			"UNC_CHA_TOR_INSERTS.IA_" name \
		}                                      \
	}
#define CXL_PAIR(name)                                                                             \
	{                                                                                          \
		CXL_EVENT_SPELLINGS("OCCUPANCY.IA_" name), CXL_EVENT_SPELLINGS("INSERTS.IA_" name) \
	}

static const struct pair pairs[PATH_DWR + 1][PLACE_ANY_MISS + 1] = {
	[PATH_DRD] = { [PLACE_LLC] = PAIR("HIT_DRD"),
		       [PLACE_DRAM] = PAIR("MISS_DRD_LOCAL_DDR"),
		       [PLACE_REMOTE_DRAM] = PAIR("MISS_DRD_REMOTE_DDR"),
		       [PLACE_CXL] = CXL_PAIR("MISS_DRD"),
		       [PLACE_ANY_MISS] = PAIR("MISS_DRD") },
	[PATH_RFO] = { [PLACE_CXL] = CXL_PAIR("MISS_RFO"), [PLACE_ANY_MISS] = PAIR("MISS_RFO") },
	[PATH_HWPF] = { [PLACE_DRAM] = PAIR("MISS_DRD_PREF_LOCAL_DDR"),
			[PLACE_CXL] = CXL_PAIR("MISS_DRD_PREF"),
			[PLACE_ANY_MISS] = PAIR("MISS_DRD_PREF") },
	[PATH_DWR] = { [PLACE_ANY_MISS] = PAIR("WBMTOI") },
};

static const char *label_of(enum place place)
{
	return place == PLACE_ANY_MISS ? "any" : place_name(place);
}

bool tor_can_time(const struct topology *topology, enum path path, enum place place)
{
	return path <= PATH_DWR && pairs[path][place].inserts[0] &&
	       (place == PLACE_ANY_MISS || cha_has_place(topology, path, place));
}

static struct value count_of(const struct counts *cha, const char *const spellings[SPELLINGS])
{
	if (!spellings[0])
		return value_unavailable("no counter times this path at this place");
	return spellings[1] ? cha_cxl(cha, spellings) : counts_get(cha, spellings[0]);
}

/* The time for which a clock ran, summed over the boxes. */
static double clock_ns(const struct counts *boxes, const char *clock, struct value ticks)
{
	int event = layout_find(&boxes->run->layout, clock);
	/* A port whose clock stands still is left out of a sum; a CHA is made up for. */
	double nr = !strcmp(clock, CHA_CLOCK) ? ticks.boxes_total : ticks.boxes;

	if (event != NO_EVENT && boxes->box_ns[event] > 0)
		return boxes->box_ns[event];
	return (nr > 0 ? nr : 1) * span_seconds(&boxes->span) * 1e9;
}

struct value box_ghz(const struct counts *boxes, const char *clock)
{
	struct value ticks = counts_get(boxes, clock);
	struct value ghz = value_divide(ticks, value_measured(clock_ns(boxes, clock, ticks)));

	if (value_known(ticks) && (ghz.number < BOX_GHZ_MIN || ghz.number > BOX_GHZ_MAX)) {
		ghz = value_unavailable(
			boxes->run->layout.prescaled ?
				"gives no frequency without its running time: use perf stat -x or -j" :
				"gives an impossible frequency");
		ghz.event = clock;
	}
	return value_named(ghz, !strcmp(clock, CHA_CLOCK) ? "f_cha" : "f_box");
}

struct value core_ghz(const struct counts *core)
{
	double tsc_hz = core->run->topology.tsc_hz;
	struct value cycles = stalls_of(core).cycles;
	struct value ns = value_times(counts_get(core, "CPU_CLK_UNHALTED.REF_TSC"), 1e9 / tsc_hz);
	int clock = layout_find(&core->run->layout, "task-clock");

	if (!tsc_hz)
		ns = value_unavailable("the run does not tell the core's frequency");
	/* Over a whole machine, perf's task-clock runs on idle CPUs too. */
	if (!value_known(ns) && clock != NO_EVENT && core->run->application)
		ns = value_times(core->values[clock],
				 *core->run->layout.events[clock].measure == 'm' ? 1e6 : 1);
	return value_named(value_divide(cycles, ns), "f_core");
}

#define BOTH(imc, event) value_add(counts_get(imc, event "0"), counts_get(imc, event "1"))
#define BOTH_OF_QUEUE(imc, path, event) \
	((path) == PATH_LD ? BOTH(imc, "UNC_M_RPQ_" event) : BOTH(imc, "UNC_M_WPQ_" event))

/* Skylake counts for a whole channel, Granite Rapids for its quarters, the others for halves. */
struct value controller_occupancy(const struct counts *imc, enum path path)
{
	if (topology_is(&imc->run->topology, "SKX"))
		return counts_get(imc,
				  path == PATH_LD ? "UNC_M_RPQ_OCCUPANCY" : "UNC_M_WPQ_OCCUPANCY");
	if (topology_is(&imc->run->topology, "GNR"))
		return value_add(BOTH_OF_QUEUE(imc, path, "OCCUPANCY_SCH0_PCH"),
				 BOTH_OF_QUEUE(imc, path, "OCCUPANCY_SCH1_PCH"));
	return BOTH_OF_QUEUE(imc, path, "OCCUPANCY_PCH");
}

struct value controller_inserts(const struct counts *imc, enum path path)
{
	if (topology_is(&imc->run->topology, "SKX"))
		return counts_get(imc, path == PATH_LD ? "UNC_M_RPQ_INSERTS" : "UNC_M_WPQ_INSERTS");
	return BOTH_OF_QUEUE(imc, path, "INSERTS.PCH");
}

struct value mean_stay(struct value occupancy, struct value requests)
{
	if (value_known(occupancy) && value_known(requests) &&
	    requests.number * requests.coverage < REQUESTS_MIN)
		return value_unavailable("fewer than 1000 requests were counted");
	return value_divide(occupancy, requests);
}

struct value tor_residency(const struct counts *cha, enum path path, enum place place)
{
	const struct pair *pair = &pairs[path][place];

	return cha_path_count(
		cha, path, mean_stay(count_of(cha, pair->occupancy), count_of(cha, pair->inserts)));
}

struct value tor_latency(const struct counts *cha, enum path path, enum place place)
{
	struct value ns = value_divide(tor_residency(cha, path, place), box_ghz(cha, CHA_CLOCK));

	return value_named(ns, "L[%s,%s]", path_name(path), label_of(place));
}

struct value tor_latency_like(const struct counts *cha, enum path path, enum place place)
{
	struct value own = tor_latency(cha, path, place);

	if (value_known(own) || path == PATH_DRD)
		return own;
	return value_modelled(tor_latency(cha, PATH_DRD, place), "a demand read's latency");
}

struct value tor_requests(const struct counts *cha, enum path path, enum place place)
{
	struct value timed = count_of(cha, pairs[path][place].inserts), all;

	if (place == PLACE_ANY_MISS)
		return timed;
	all = cha_served(cha, path, place);
	if (!value_known(all) && value_known(timed))
		all = value_modelled(timed, "L2 prefetch reads alone");
	return value_named(all, "N_cha[%s,%s]", path_name(path), label_of(place));
}

struct value tor_time(const struct counts *cha, enum path path, enum place place)
{
	struct value occupancy =
		cha_path_count(cha, path, count_of(cha, pairs[path][place].occupancy));
	struct value timed = value_divide(occupancy, box_ghz(cha, CHA_CLOCK));
	struct value requests = tor_requests(cha, path, place), time;

	if (path != PATH_HWPF && value_known(timed))
		return timed;
	/* The other kinds of prefetch are taken to last as long as the one that is timed. */
	time = value_multiply(requests, tor_latency_like(cha, path, place));
	if (value_known(time) || !value_known(requests))
		return time;
	if (requests.number == 0)
		return requests;
	/* A guess must not decide a queue, nor a trickle that was not timed spoil a sum. */
	if (place != PLACE_LLC && requests.number * requests.coverage >= REQUESTS_MIN &&
	    requests.number > TRICKLE_SHARE * cha_requests(cha, path).number)
		return time;
	return value_multiply(requests, tor_typical_latency(place));
}

/* Intel's costs again. The slow tier's is DRAM's times 2.5, its weight in Intel's TMA. */
struct value tor_typical_latency(enum place place)
{
	static const double ns[PLACE_ANY_MISS + 1] = {
		[PLACE_LLC] = LLC_HIT_NS, [PLACE_DRAM] = 109,	  [PLACE_REMOTE_DRAM] = 190,
		[PLACE_CXL] = 2.5 * 109,  [PLACE_ANY_MISS] = 109,
	};

	return value_modelled(value_measured(ns[place]), "Intel's typical latency");
}

struct value tor_idle_latency(const struct topology *topology, enum place place)
{
	const struct slow_tier *tier = &topology->tier;
	const double ns[PLACES] = { [PLACE_LLC] = tier->idle_llc_ns,
				    [PLACE_DRAM] = tier->idle_dram_ns,
				    [PLACE_REMOTE_DRAM] = tier->idle_remote_ns,
				    [PLACE_CXL] = tier->idle_cxl_ns };

	if (ns[place] <= 0)
		return value_unavailable("the idle latency is not known; run pfnl calibrate");
	return value_measured(ns[place]);
}

enum place tor_place(enum place place)
{
	switch (place) {
	case PLACE_SNC_LLC:
		return PLACE_LLC;
	case PLACE_SNC_DRAM:
	case PLACE_OTHER:
		return PLACE_DRAM;
	case PLACE_REMOTE_LLC:
		return PLACE_REMOTE_DRAM;
	default:
		return place;
	}
}
