// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "base/memory.h"
#include "machine/detect.h"
#include "machine/processor.h"

enum {
	SOCKETS = 2,
	CLUSTERS = 2,
	DRAM_NODES = SOCKETS * CLUSTERS
};

void topology_example_of(struct topology *topology, const struct processor *processor,
			 unsigned int cores, unsigned int chas)
{
	bool cxl = processor_has_cxl(processor), skx = processor == &processor_skx;
	const unsigned int boxes[UNITS] = {
		[UNIT_CHA] = chas,	  [UNIT_M2PCIE] = skx ? 0 : 6, [UNIT_IMC] = skx ? 6 : 8,
		[UNIT_M2M] = skx ? 2 : 4, [UNIT_CXLCM] = cxl,	       [UNIT_CXLDP] = cxl
	};

	*topology = (struct topology){
		.brand = "an example Xeon",
		.family = 6,
		.model = processor->model,
		.tsc_hz = 2e9,
		.nr_sockets = SOCKETS,
		.nr_clusters = CLUSTERS,
	};
	snprintf(topology->processor, sizeof(topology->processor), "%s", processor->name);
	for (unsigned int cpu = 0; cpu < SOCKETS * cores; cpu++)
		*APPEND(topology->cpus, topology->nr_cpus) =
			(struct cpu){ (int)cpu, (int)(cpu / cores), (int)(cpu * CLUSTERS / cores) };
	for (int node = 0; node < DRAM_NODES; node++)
		*APPEND(topology->nodes, topology->nr_nodes) =
			(struct node){ node, node / CLUSTERS, .bytes = 64ULL << 30 };
	if (cxl)
		*APPEND(topology->nodes, topology->nr_nodes) =
			(struct node){ DRAM_NODES, ANY, 16ULL << 30, true, .kind = KIND_CXL };
	topology_match_devices(topology);

	for (int socket = 0; socket < SOCKETS; socket++)
		for (enum unit unit = 0; unit < UNIT_CORE; unit++)
			for (int id = 0; id < (int)boxes[unit]; id++)
				*APPEND(topology->boxes, topology->nr_boxes) =
					(struct box){ unit, socket, id,
						      .counters = unit == UNIT_CXLCM ? 8 : 4 };
	detect_clusters(topology);
}

void topology_example(struct topology *topology, unsigned int cores, unsigned int chas)
{
	topology_example_of(topology, &processor_spr, cores, chas);
}
