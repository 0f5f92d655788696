/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the models know of memory apart from the counts: the slow tier, and how long each place
 * takes when idle. Every assumed latency is here.
 */
#ifndef PFNL_MODEL_TIER_H
#define PFNL_MODEL_TIER_H

#include "data/binding.h"

/* Intel's costs of a hit, from the metrics that come with its event lists. */
#define L2_HIT_NS 4.4
#define LLC_HIT_NS 37.0

#define FASTEST_DEVICE_NS 216 /* the least that a real one is known to take when idle */
#define WEAKEST_DEVICE_MB_S 17600 /* the least that a real one is known to read */

bool tier_exists(const struct run *run);
bool tier_is_flat(const struct run *run); /* Flat Memory Mode: any page may be in CXL */
bool tier_is_stand_in(const struct run *run); /* the other socket's DRAM stands in for CXL */

/* The caveats of anything that is said of the slow tier, or of another place. */
unsigned int tier_caveats(const struct run *run);
unsigned int place_caveats(const struct run *run, enum place place);

/* PLACE_CXL or PLACE_DRAM; PLACE_MEMORY if it holds both; PLACE_OTHER if neither, as with HBM. */
enum place tier_of_node(const struct node *node);

/*
 * Idle latencies are in ns, for a demand read at the CHAs of a socket; ANY is the nearest. One that
 * was not calibrated has CAVEAT_ASSUMED_IDLE. That of PLACE_CXL is the slowest device's.
 */
struct value device_idle_latency(const struct run *run, const struct slow_device *device,
				 int socket);
struct value idle_latency_from(const struct run *run, int socket, enum place place);

/* These two give only what was calibrated. */
struct value unless_assumed(struct value idle_ns);
struct value idle_latency(const struct run *run, enum place place);

/* Bytes a second that the weakest device reads: as calibrated, as claimed, or the least known. */
double tier_bandwidth(const struct run *run);

/* The last resort, for requests that could not be timed. */
struct value typical_latency(const struct run *run, enum place place);

/* The most that real machines are known to take when idle; 0 where they hardly differ. */
double slowest_idle_latency(enum place place);

#endif
