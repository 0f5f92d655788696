// SPDX-License-Identifier: GPL-2.0
#include "model/tier.h"

/* Where nothing was calibrated, these and the processor's own for remote DRAM are all we assume. */
#define DRAM_NS 109 /* Intel's cost of a miss */
#define CXL_NS 355.3 /* the PathFinder paper's device, one of the slower */
#define ASSUMED "an assumed latency"

/* Real devices idle at 216 to 650 ns. Firmware that claims much less or more is not believed. */
#define CLAIM_NS_MIN 200
#define CLAIM_NS_MAX 700

#define IDLE_NOT_KNOWN "the idle latency is not known; run pfnl calibrate"

bool tier_exists(const struct run *run)
{
	return quantity_reach(run, Q_CORE_SERVED(PATH_DRD, PLACE_CXL)) != REACH_NOWHERE;
}

bool tier_is_flat(const struct run *run)
{
	return run->topology.tier.flat;
}

bool tier_is_stand_in(const struct run *run)
{
	return run->topology.tier.filter == CXL_FILTER_REMOTE;
}

unsigned int tier_caveats(const struct run *run)
{
	return (tier_is_stand_in(run) ? CAVEAT_STAND_IN : 0) |
	       (topology_slow_tier_has(&run->topology, KIND_OPTANE) ? CAVEAT_OPTANE : 0) |
	       (run->topology.tier.flat ? CAVEAT_FLAT : 0);
}

unsigned int place_caveats(const struct run *run, enum place place)
{
	if (place == PLACE_CXL)
		return tier_caveats(run);
	return run->topology.tier.flat && place >= PLACE_DRAM && place < PLACE_CXL ? CAVEAT_FLAT :
										     0;
}

enum place tier_of_node(const struct node *node)
{
	if (node->slow)
		return PLACE_CXL;
	if (node->mixed)
		return PLACE_MEMORY;
	return node->socket == ANY ? PLACE_OTHER : PLACE_DRAM;
}

static struct value calibrated(double ns)
{
	return ns > 0 ? value_measured(ns) : value_unavailable(IDLE_NOT_KNOWN);
}

static struct value assumed(double ns, const char *method)
{
	return value_with_caveats(value_modelled(calibrated(ns), method), CAVEAT_ASSUMED_IDLE);
}

static struct value idle_short_of_cxl(const struct run *run, enum place place)
{
	const struct slow_tier *tier = &run->topology.tier;

	if (place == PLACE_LLC)
		return value_or(calibrated(tier->idle_llc_ns), assumed(LLC_HIT_NS, ASSUMED));
	if (place == PLACE_REMOTE_DRAM)
		return value_or(calibrated(tier->idle_remote_ns),
				assumed(run->bindings->typical_remote_ns, ASSUMED));
	return value_or(calibrated(tier->idle_dram_ns), assumed(DRAM_NS, ASSUMED));
}

struct value device_idle_latency(const struct run *run, const struct slow_device *device,
				 int socket)
{
	struct value near = calibrated(device->from[FROM_NEAR].idle_ns), hop;
	struct value far = calibrated(device->from[FROM_FAR].idle_ns);
	struct value remote = idle_short_of_cxl(run, PLACE_REMOTE_DRAM);

	if (tier_is_stand_in(run))
		return value_or(far, value_or(near, remote));
	if (device->idle_shared)
		near = assumed(device->from[FROM_NEAR].idle_ns, "one latency for all the devices");
	if (device->claim.ns >= CLAIM_NS_MIN && device->claim.ns <= CLAIM_NS_MAX)
		near = value_or(near, assumed((double)device->claim.ns, "the firmware's claim"));
	near = value_or(near, assumed(CXL_NS, ASSUMED));
	if (device_vantage(device, socket) == FROM_NEAR)
		return near;
	/* From another socket, the device is as much farther as that socket's DRAM is. */
	hop = value_excess(remote, idle_short_of_cxl(run, PLACE_DRAM));
	return value_or(far, value_add(near, hop));
}

struct value idle_latency_from(const struct run *run, int socket, enum place place)
{
	const struct topology *topology = &run->topology;
	struct value slowest = device_idle_latency(run, &(struct slow_device){ 0 }, socket);
	size_t nr = 0;

	if (place != PLACE_CXL)
		return idle_short_of_cxl(run, place);
	for (size_t d = 0; d < topology->nr_devices; d++) {
		struct value ns = device_idle_latency(run, &topology->devices[d], socket);

		if (tier_is_stand_in(run) && topology->devices[d].node == ANY && d)
			continue;
		if (!nr++ || value_number(ns) > value_number(slowest))
			slowest = ns;
	}
	return value_with_caveats(slowest,
				  nr > 1 && !tier_is_stand_in(run) ? CAVEAT_DEVICE_MIX : 0);
}

struct value unless_assumed(struct value idle_ns)
{
	return idle_ns.caveats & CAVEAT_ASSUMED_IDLE ? value_unavailable(IDLE_NOT_KNOWN) : idle_ns;
}

struct value idle_latency(const struct run *run, enum place place)
{
	return unless_assumed(idle_latency_from(run, ANY, place));
}

struct value typical_latency(const struct run *run, enum place place)
{
	struct value ns = idle_latency_from(run, ANY, place);

	ns.caveats = 0; /* the caller knows whether these requests are enough to matter */
	return value_modelled(ns, "a typical latency");
}

double slowest_idle_latency(enum place place)
{
	return place == PLACE_CXL ? 650 : place == PLACE_REMOTE_DRAM ? 396 : 0;
}

double tier_bandwidth(const struct run *run)
{
	double least = 0;

	for (size_t i = 0; i < run->topology.nr_devices; i++) {
		const struct slow_device *device = &run->topology.devices[i];
		double mb_s =
			device->peak_mb_s > 0 ? device->peak_mb_s : (double)device->claim.mb_s;

		if (mb_s > 0 && (least <= 0 || mb_s < least))
			least = mb_s;
	}
	return (least > 0 ? least : WEAKEST_DEVICE_MB_S) * 1e6;
}
