// SPDX-License-Identifier: GPL-2.0
#include "data/slow_device.h"

#include "base/memory.h"
#include "data/topology.h"

const char *const device_kind_names[KINDS] = { "unknown", "CXL", "Optane", "HBM" };
const char *const seen_as_names[SEEN_WAYS] = { "untried", "none", "cxl",  "acc",
					       "exp",	  "pmm",  "dram", "remote-dram" };

int only_socket(unsigned int sockets)
{
	return __builtin_popcount(sockets) == 1 ? __builtin_ctz(sockets) : ANY;
}

enum vantage device_vantage(const struct slow_device *device, int socket)
{
	bool near = socket == ANY || !device->sockets || device->sockets & BIT(socket % 32);

	return near ? FROM_NEAR : FROM_FAR;
}

void device_settle_sockets(struct slow_device *device)
{
	unsigned int sockets = 0;

	for (const struct ports *ports = device->ports; ports < device->ports + PORT_KINDS; ports++)
		for (size_t i = 0; i < ports->nr; i++)
			sockets |= BIT((unsigned int)ports->list[i].socket % 32);
	device->sockets = sockets ?: device->sockets;
}

bool ports_have(const struct ports *ports, int socket, int id)
{
	for (size_t i = 0; i < ports->nr; i++)
		if (ports->list[i].socket == socket && ports->list[i].id == id)
			return true;
	return false;
}

static enum seen_as seen_by(const struct sight *sight, enum counter_family family, enum path path)
{
	if (family == BY_RETIRED_LOADS)
		return sight->retired;
	return family == BY_CHA ? sight->cha[path] : sight->core[path];
}

/* One whose socket is not known, or that is spread over several, may be both near and far. */
static bool may_be_at(const struct topology *topology, const struct slow_device *device, int socket,
		      enum vantage vantage)
{
	if (vantage == FROM_NEAR)
		return device_vantage(device, socket) == FROM_NEAR;
	return topology->nr_sockets > 1 &&
	       (socket == ANY || only_socket(device->sockets) != socket);
}

unsigned int devices_seen_as(const struct topology *topology, int socket, enum vantage vantage,
			     enum counter_family family, enum path path)
{
	unsigned int ways = 0;

	for (size_t d = 0; d < topology->nr_devices; d++) {
		const struct slow_device *device = &topology->devices[d];

		/* A device in no node cannot be probed, so it is taken to be like those that can. */
		if (device->node == ANY && topology->devices->node != ANY)
			break;
		if (may_be_at(topology, device, socket, vantage))
			ways |= BIT(seen_by(&device->from[vantage], family, path));
	}
	return ways;
}

unsigned int cores_see_devices_as(const struct topology *topology, enum counter_family family,
				  enum path path)
{
	return devices_seen_as(topology, ANY, FROM_NEAR, family, path) |
	       devices_seen_as(topology, ANY, FROM_FAR, family, path);
}

static enum core_sight sight_of(const struct topology *topology, enum counter_family family,
				enum path path)
{
	unsigned int ways = cores_see_devices_as(topology, family, path);

	/* A stand-in is meant to be seen as DRAM. */
	if (topology->tier.filter == CXL_FILTER_REMOTE)
		return SIGHT_UNTRIED;
	if (ways & ~(BIT(SEEN_UNTRIED) | BIT(SEEN_AS_CXL)))
		return SIGHT_BLIND;
	return ways == BIT(SEEN_AS_CXL) ? SIGHT_SEES : SIGHT_UNTRIED;
}

bool reads_by_retired_loads(const struct topology *topology)
{
	return sight_of(topology, BY_OFFCORE, PATH_DRD) == SIGHT_BLIND &&
	       sight_of(topology, BY_RETIRED_LOADS, PATH_DRD) == SIGHT_SEES;
}

enum core_sight core_sight(const struct topology *topology, enum path path)
{
	if (path == PATH_DRD && reads_by_retired_loads(topology))
		return SIGHT_SEES;
	return sight_of(topology, BY_OFFCORE, path);
}
