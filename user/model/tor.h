/* SPDX-License-Identifier: GPL-2.0 */
/* How long requests stay in the CHAs' table of requests, the TOR, and so how far memory is. */
#ifndef PFNL_MODEL_TOR_H
#define PFNL_MODEL_TOR_H

#include "model/places.h"
#include "model/tier.h"

/* A mean of fewer requests than this, as counted before scaling, is not reported. */
enum {
	REQUESTS_MIN = 1000
};

/* Whether any event gives the occupancy of these requests, and whether the run has it. */
bool tor_can_time(const struct run *run, enum path path, enum place place);
bool tor_was_timed(const struct run *run, enum path path, enum place place);

/* Of one request. Occupancies and inserts are summed over the CHAs, then divided. */
struct value tor_residency(const struct counts *cha, enum path path, enum place place); /* cycles */
struct value tor_latency(const struct counts *cha, enum path path, enum place place); /* ns */

/* The same, with a demand read's standing in for a path that has none. */
struct value tor_latency_like(const struct counts *cha, enum path path, enum place place);

/* A path's requests to a place, and the nanoseconds that they all spent in the TOR. */
struct value tor_requests(const struct counts *cha, enum path path, enum place place);
struct value tor_time(const struct counts *cha, enum path path, enum place place);

/* The CHA's name for a place that the core knows by another. */
enum place tor_place(enum place place);

/* Cycles in a nanosecond: of one box, by this clock, and of a core while it runs. */
struct value box_ghz(const struct counts *boxes, enum quantity clock);
struct value core_ghz(const struct counts *core);

/* The mean latency of the demand reads that leave a core, in ns. */
struct value core_read_latency(const struct counts *core);

/* occupancy / requests, unless the requests are too few. */
struct value mean_stay(struct value occupancy, struct value requests);

#endif
