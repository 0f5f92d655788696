// SPDX-License-Identifier: GPL-2.0
#include "model/tor.h"

#include "data/origin.h"

/* A path's requests to a place are a trickle if they are less than this share of them all. */
#define TRICKLE_SHARE 0.02

static const char *label_of(enum place place)
{
	return place == PLACE_ANY_MISS ? "any" : place_name(place);
}

bool tor_can_time(const struct run *run, enum path path, enum place place)
{
	return quantity_reach(run, Q_CHA_OCCUPANCY(path, place)) != REACH_NOWHERE &&
	       (place == PLACE_ANY_MISS || cha_has_place(run, path, place));
}

bool tor_was_timed(const struct run *run, enum path path, enum place place)
{
	return quantity_reach(run, Q_CHA_OCCUPANCY(path, place)) == REACH_COUNTED &&
	       quantity_reach(run, Q_CHA_TIMED(path, place)) == REACH_COUNTED;
}

struct value box_ghz(const struct counts *boxes, enum quantity clock)
{
	return value_named(counts_ghz(boxes, clock), clock == Q_CHA_CLOCK ? "f_cha" : "f_box");
}

static struct value tor_ghz(const struct counts *cha)
{
	if (value_above(cha->busy_ghz, 0))
		return cha->busy_ghz;
	return value_with_caveats(box_ghz(cha, Q_CHA_CLOCK), CAVEAT_MEAN_CLOCK);
}

struct value core_ghz(const struct counts *core)
{
	const struct run *run = core->run;
	double tsc_hz = run->topology.tsc_hz;
	struct value ns = value_unavailable("the run does not tell the core's frequency");

	if (tsc_hz)
		ns = value_times(counts_quantity(core, Q_REFERENCE_CYCLES), 1e9 / tsc_hz);
	/* Over a whole machine, the tasks' time includes that of idle CPUs. */
	if (!value_known(ns) && run->application && quantity_reach(run, Q_TASK_NS) == REACH_COUNTED)
		ns = counts_quantity(core, Q_TASK_NS);
	return value_named(value_divide(counts_quantity(core, Q_CYCLES), ns), "f_core");
}

/* Goes by the number that was really counted, before scaling. */
static bool enough_were_counted(struct value requests)
{
	return value_number(requests) * requests.coverage >= REQUESTS_MIN;
}

struct value mean_stay(struct value occupancy, struct value requests)
{
	if (value_known(occupancy) && value_known(requests) && !enough_were_counted(requests))
		return value_unavailable("fewer than 1000 requests were counted");
	return value_divide(occupancy, requests);
}

struct value core_read_latency(const struct counts *core)
{
	struct value cycles = mean_stay(counts_quantity(core, Q_CORE_OCCUPANCY(PATH_DRD)),
					core_leaving(core, PATH_DRD));

	return value_named(value_divide(cycles, core_ghz(core)), "L_core");
}

struct value tor_residency(const struct counts *cha, enum path path, enum place place)
{
	return mean_stay(counts_quantity(cha, Q_CHA_OCCUPANCY(path, place)),
			 counts_quantity(cha, Q_CHA_TIMED(path, place)));
}

struct value tor_latency(const struct counts *cha, enum path path, enum place place)
{
	struct value ns = value_divide(tor_residency(cha, path, place), tor_ghz(cha));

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
	struct value timed = counts_quantity(cha, Q_CHA_TIMED(path, place)), all;

	if (place == PLACE_ANY_MISS)
		return timed;
	all = cha_served(cha, path, place);
	if (!value_known(all) && value_known(timed))
		all = value_modelled(timed, "L2 prefetch reads alone");
	return value_named(all, "N_cha[%s,%s]", path_name(path), label_of(place));
}

struct value tor_time(const struct counts *cha, enum path path, enum place place)
{
	struct value occupancy = counts_quantity(cha, Q_CHA_OCCUPANCY(path, place));
	struct value timed = value_divide(occupancy, tor_ghz(cha));
	struct value requests = tor_requests(cha, path, place), time;

	if (path != PATH_HWPF && value_known(timed))
		return timed;
	/* The other kinds of prefetch are taken to last as long as the one that is timed. */
	time = value_multiply(requests, tor_latency_like(cha, path, place));
	if (value_known(time) || !value_known(requests))
		return time;
	if (value_is_zero(requests))
		return value_unless_zero(
			requests, value_multiply(requests, typical_latency(cha->run, place)));
	/* Much untimed traffic stays unknown. LLC hits and a trickle get a typical latency. */
	if (place != PLACE_LLC && enough_were_counted(requests) &&
	    value_above(requests, TRICKLE_SHARE * value_number(cha_requests(cha, path))))
		return time;
	return value_multiply(requests, typical_latency(cha->run, place));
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
