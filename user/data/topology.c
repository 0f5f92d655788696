// SPDX-License-Identifier: GPL-2.0
#include "data/topology.h"

#include "base/memory.h"

const char *unit_name(enum unit unit)
{
	static const char *const names[UNITS] = { "cha",   "m2pcie", "imc", "m2m",
						  "cxlcm", "cxldp",  "core" };

	return names[unit];
}

const char *const cxl_filter_names[CXL_FILTERS] = { "acc", "exp", "remote" };

enum unit port_unit(enum port_kind kind)
{
	static const enum unit units[PORT_KINDS] = { UNIT_M2PCIE, UNIT_CXLCM, UNIT_CXLDP };

	return units[kind];
}

const struct ports *device_ports(const struct slow_device *device, enum unit unit)
{
	static const struct ports none;

	for (enum port_kind kind = 0; kind < PORT_KINDS; kind++)
		if (port_unit(kind) == unit)
			return &device->ports[kind];
	return &none;
}

static int by_cpu_id(const void *id, const void *cpu)
{
	return *(const int *)id - ((const struct cpu *)cpu)->id;
}

const struct cpu *topology_cpu(const struct topology *topology, int id)
{
	if (!topology->nr_cpus)
		return NULL;
	return bsearch(&id, topology->cpus, topology->nr_cpus, sizeof(struct cpu), by_cpu_id);
}

const struct node *topology_node(const struct topology *topology, int id)
{
	for (size_t i = 0; i < topology->nr_nodes; i++)
		if (topology->nodes[i].id == id)
			return &topology->nodes[i];
	return NULL;
}

const struct box *topology_box(const struct topology *topology, enum unit unit, int socket, int id)
{
	for (size_t i = 0; i < topology->nr_boxes; i++)
		if (topology->boxes[i].unit == unit && topology->boxes[i].socket == socket &&
		    topology->boxes[i].id == id)
			return &topology->boxes[i];
	return NULL;
}

struct slow_device *topology_device(const struct topology *topology, int node)
{
	for (size_t i = 0; i < topology->nr_devices; i++)
		if (topology->devices[i].node == node)
			return &topology->devices[i];
	return NULL;
}

bool topology_slow_tier_has(const struct topology *topology, enum device_kind kind)
{
	for (size_t i = 0; i < topology->nr_devices; i++)
		if (topology->devices[i].kind == kind)
			return true;
	return false;
}

const struct slow_device *topology_device_behind(const struct topology *topology,
						 const struct box *box)
{
	for (size_t i = 0; i < topology->nr_devices; i++)
		if (ports_have(device_ports(&topology->devices[i], box->unit), box->socket,
			       box->id))
			return &topology->devices[i];
	return NULL;
}

void topology_match_devices(struct topology *topology)
{
	struct slow_device *list = NULL;
	size_t nr = 0;

	for (size_t n = 0; n < topology->nr_nodes; n++) {
		const struct node *node = &topology->nodes[n];
		const struct slow_device *known = topology_device(topology, node->id);
		unsigned int sockets = node->socket == ANY ? 0 : BIT(node->socket % 32);

		if (node->slow)
			*APPEND(list, nr) = known ? *known :
						    (struct slow_device){ node->id, node->kind,
									  .sockets = sockets };
	}
	/* CXL memory that leaves the slow tier is still behind its ports, and in the CHAs' counts. */
	for (size_t d = 0; d < topology->nr_devices; d++) {
		struct slow_device device = topology->devices[d];
		const struct node *node = topology_node(topology, device.node);

		device.node = ANY;
		if (!node || (!node->slow && device.kind == KIND_CXL))
			*APPEND(list, nr) = device;
	}
	free(topology->devices);
	topology->devices = list;
	topology->nr_devices = nr;
}

void topology_give_every_device(struct topology *topology, const struct ports *ports,
				double idle_ns)
{
	if (!topology->nr_devices && (ports->nr || idle_ns > 0))
		*APPEND(topology->devices, topology->nr_devices) =
			(struct slow_device){ .node = ANY };
	for (size_t d = 0; d < topology->nr_devices; d++) {
		struct slow_device *device = &topology->devices[d];

		if (ports->nr && (topology->nr_devices == 1 ||
				  device_vantage(device, ports->list->socket) == FROM_NEAR))
			device->ports[PORT_M2PCIE] = *ports;
		device_settle_sockets(device);
		if (idle_ns <= 0)
			continue;
		device->from[FROM_NEAR].idle_ns = idle_ns;
		/* Nodes behind one port are one device, and so are the clusters of a stand-in. */
		device->idle_shared = topology->nr_devices > 1 && ports->nr != 1 &&
				      topology->tier.filter != CXL_FILTER_REMOTE;
	}
}

void topology_forget_calibration(struct topology *topology)
{
	struct slow_tier *tier = &topology->tier;

	*tier = (struct slow_tier){ .flat = tier->flat, .has_optane = tier->has_optane };
	for (size_t i = 0; i < topology->nr_devices; i++) {
		struct slow_device *d = &topology->devices[i];

		*d = (struct slow_device){ d->node, d->kind, d->sockets, .claim = d->claim };
	}
}

void topology_free(struct topology *topology)
{
	free(topology->cpus);
	free(topology->nodes);
	free(topology->boxes);
	free(topology->devices);
	*topology = (struct topology){ 0 };
}
