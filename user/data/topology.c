// SPDX-License-Identifier: GPL-2.0
#include "data/topology.h"

#include <stdlib.h>
#include <string.h>

const char *unit_name(enum unit unit)
{
	static const char *const names[UNITS] = { "cha",   "m2pcie", "imc", "m2m",
						  "cxlcm", "cxldp",  "core" };

	return names[unit];
}

const char *unit_label(enum unit unit)
{
	static const char *const labels[UNITS] = { "CHA",   "PCIe",  "MC",  "M2M",
						   "CXLCM", "CXLDP", "core" };

	return labels[unit];
}

const char *cxl_filter_name(enum cxl_filter filter)
{
	static const char *const names[CXL_FILTERS] = { "acc", "exp", "remote" };

	return names[filter];
}

bool processor_has_cxl(const char *processor)
{
	return strcmp(processor, "SKX") != 0 && strcmp(processor, "ICX") != 0;
}

bool topology_is(const struct topology *topology, const char *processor)
{
	return !strcmp(topology->processor, processor);
}

bool topology_has_slow_tier(const struct topology *topology)
{
	return topology->tier.filter == CXL_FILTER_REMOTE || processor_has_cxl(topology->processor);
}

void topology_free(struct topology *topology)
{
	free(topology->cpus);
	free(topology->nodes);
	free(topology->boxes);
	*topology = (struct topology){ 0 };
}
