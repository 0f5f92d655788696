// SPDX-License-Identifier: GPL-2.0
#include "machine/conditions.h"

#include "base/memory.h"
#include "machine/processor.h"

#define IO_INSERTS "UNC_CHA_TOR_INSERTS.IO_"

static unsigned int when(bool holds, unsigned int condition)
{
	return holds ? condition : 0;
}

static bool has_skylake_io(const struct run *run)
{
	return topology_processor(&run->topology) == &processor_skx ||
	       layout_find(&run->layout, IO_INSERTS "RDCUR") != NO_EVENT ||
	       layout_find(&run->layout, IO_INSERTS "HIT_RDCUR") != NO_EVENT ||
	       layout_find(&run->layout, IO_INSERTS "MISS_RDCUR") != NO_EVENT;
}

double lines_per_insert(const struct topology *topology)
{
	double bytes = 0;

	for (size_t d = 0; d < topology->nr_devices; d++) {
		double own = topology->devices[d].write_bytes;

		if (own && bytes && own != bytes)
			return 0;
		bytes = own ? own : bytes;
	}
	return bytes / LINE_BYTES;
}

static unsigned int link_conditions(const struct topology *topology)
{
	unsigned int conditions = when(lines_per_insert(topology) > 0, IF_INSERT_KNOWN);

	for (size_t d = 0; d < topology->nr_devices; d++) {
		const struct slow_device *device = &topology->devices[d];

		conditions |= when(device->port_reads == PORT_READS_YES, IF_LINK_READS) |
			      when(device->port_reads == PORT_READS_NO, IF_NO_LINK_READS) |
			      when(device->port_writes == PORT_READS_NO, IF_NO_LINK_WRITES);
	}
	return conditions;
}

static unsigned int path_conditions(const struct topology *topology, int socket, enum path path)
{
	unsigned int near = devices_seen_as(topology, socket, FROM_NEAR, BY_CHA, path);
	unsigned int far = devices_seen_as(topology, socket, FROM_FAR, BY_CHA, path);
	unsigned int cores = cores_see_devices_as(topology, BY_OFFCORE, path);
	enum seen_as filter = topology->tier.filter == CXL_FILTER_EXP ? SEEN_AS_EXP : SEEN_AS_ACC;
	unsigned int harmless = BIT(SEEN_UNTRIED) | BIT(SEEN_AS_CXL) | BIT(filter);

	return when(cores & BIT(SEEN_NOWHERE), IF_CORES_LOSE(path)) |
	       when((near | (far & ~BIT(SEEN_AS_REMOTE_DRAM))) & ~harmless, IF_CHAS_MISS(path)) |
	       when((near | far) & BIT(SEEN_AS_DRAM), IF_CHAS_SAY_DRAM(path)) |
	       when((near | far) & BIT(SEEN_AS_REMOTE_DRAM), IF_CHAS_SAY_REMOTE(path)) |
	       when(far & BIT(SEEN_UNTRIED), IF_FAR_UNTRIED(path));
}

static unsigned int cxl_conditions(const struct topology *topology, int socket)
{
	unsigned int conditions = link_conditions(topology) |
				  when(reads_by_retired_loads(topology), IF_RETIRED_READS) |
				  when(topology->tier.has_optane, IF_OPTANE);

	for (size_t d = 0; d < topology->nr_devices; d++)
		conditions &= ~when(topology->devices[d].kind == KIND_OPTANE, IF_OPTANE);
	for (enum path path = PATH_DRD; path <= PATH_HWPF; path++)
		conditions |= path_conditions(topology, socket, path);
	return conditions;
}

unsigned int recipe_conditions(const struct run *run, int socket)
{
	const struct topology *topology = &run->topology;
	bool stand_in = topology->tier.filter == CXL_FILTER_REMOTE;
	bool has_tier = topology_has_slow_tier(topology), far = topology->nr_devices;

	for (size_t d = 0; d < topology->nr_devices; d++)
		far &= device_vantage(&topology->devices[d], socket) == FROM_FAR;
	return (has_tier && !stand_in ? cxl_conditions(topology, socket) : 0) |
	       when(!has_tier, IF_NO_SLOW_TIER) | when(stand_in, IF_STAND_IN) |
	       when(!topology->tier.port_splits, IF_PORT_UNTRIED) |
	       when(topology->nr_clusters > 1, IF_SNC) |
	       when(topology->nr_clusters == 1, IF_NO_SNC) |
	       when(topology->nr_sockets == 1, IF_ONE_SOCKET) |
	       when(has_skylake_io(run), IF_SKYLAKE_IO) | when(far, IF_FAR_SOCKET);
}
