// SPDX-License-Identifier: GPL-2.0
#include "machine/slow_nodes.h"

#include <string.h>

#include "base/memory.h"
#include "machine/processor.h"

#define IF_CHANGED \
	"if SNC or memory has changed, run pfnl calibrate again, and mend any nodes that you set"

static bool is_named(const struct config *config, const struct node *node)
{
	return node->id < NODES_MAX && config->slow_nodes[node->id];
}

static bool is_dram(const struct topology *topology, const struct node *node)
{
	return node->socket != ANY && !node->mixed && !topology->tier.flat;
}

static bool names_only_dram(const struct config *config, const struct topology *topology)
{
	for (size_t n = 0; n < topology->nr_nodes; n++)
		if (is_named(config, &topology->nodes[n]) &&
		    !is_dram(topology, &topology->nodes[n]))
			return false;
	return true;
}

static int check_dram(const struct config *config, const struct topology *topology,
		      const struct node *node, struct error *err)
{
	const struct device_config *device = config_device(config, node->id);

	if (topology->tier.filter != CXL_FILTER_REMOTE)
		return fail(
			err,
			"the settings put node %d in the slow tier, but it has CPUs, so it is not "
			"CXL; " IF_CHANGED "; to let DRAM stand in, set filter = remote",
			node->id);
	if (device && device->has[KEY_SOCKET] && !(device->values.sockets & BIT(node->socket % 32)))
		return fail(
			err,
			"the settings put node %d on another socket, but it is on socket %d; " IF_CHANGED,
			node->id, node->socket);
	return 0;
}

static int refuse_new_device(const struct node *node, struct error *err)
{
	return fail(
		err,
		"the calibration lacks node %d, which is CXL; run pfnl calibrate again, and copy "
		"it anew if the service uses it; or set nodes, to leave that node out",
		node->id);
}

int slow_nodes_settle(const struct config *config, struct topology *topology, struct error *err)
{
	bool has_cxl = processor_has_cxl(topology_processor(topology));
	enum cxl_filter *filter = &topology->tier.filter;

	if (!has_cxl && config->has[KEY_FILTER] && *filter != CXL_FILTER_REMOTE)
		return fail(err,
			    "the settings say filter = %s, but this processor has no CXL; "
			    "set it to remote or auto",
			    cxl_filter_names[*filter]);
	if (!config->has[KEY_FILTER] && memchr(config->slow_nodes, true, NODES_MAX) &&
	    (!has_cxl || names_only_dram(config, topology)))
		*filter = CXL_FILTER_REMOTE;
	for (const struct node *node = topology->nodes;
	     config->has[KEY_NODES] && node < topology->nodes + topology->nr_nodes; node++) {
		if (is_named(config, node) && is_dram(topology, node) &&
		    check_dram(config, topology, node, err))
			return -1;
		if (!is_named(config, node) && node->slow && !config->chosen[KEY_NODES] &&
		    *filter != CXL_FILTER_REMOTE)
			return refuse_new_device(node, err);
	}
	return 0;
}
