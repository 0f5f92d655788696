/* SPDX-License-Identifier: GPL-2.0 */
/* The part of the machine that a figure is about, and what it is called. */
#ifndef PFNL_DATA_COMPONENT_H
#define PFNL_DATA_COMPONENT_H

#include "data/topology.h"

/* A socket's boxes, or CPUs, from first to last. Each of the three may be ANY. */
struct range {
	int socket, first, last;
};

/* Where perf does not tell a box's socket, one of these plus a node's or a CPU's id stands in. */
enum {
	SOCKET_OF_NODE = 1 << 14,
	SOCKET_OF_CPU = 1 << 15
};

#define RANGE_ALL ((struct range){ ANY, ANY, ANY })

bool range_has(const struct range *range, int socket, int id);

#define DEVICE_NAME "FlexBus+MC"

enum component_kind {
	COMPONENT_NONE,
	COMPONENT_CORE,
	COMPONENT_SB, /* from here to COMPONENT_CXL, in the order of enum stage */
	COMPONENT_L1D,
	COMPONENT_LFB,
	COMPONENT_L2,
	COMPONENT_CORE_LLC,
	COMPONENT_CHA,
	COMPONENT_MC,
	COMPONENT_PCIE,
	COMPONENT_CXL,
	COMPONENT_M2M,
	COMPONENT_CXLCM,
	COMPONENT_CXLDP,
	COMPONENT_DEVICE, /* all between the CHA and the slow tier's media */
	COMPONENT_FLEXBUS,
	COMPONENT_DIMM,
	COMPONENT_REMOTE_MC, /* with the link to the other socket */
	COMPONENT_DIRECTORY,
	COMPONENT_NODE,
	COMPONENT_LLC, /* this and the next are what a stalled core waits for */
	COMPONENT_MEMORY,
	COMPONENT_CPU_GROUP, /* the CPUs of a socket, die, core or node, as perf summed them */
};

/* All zeros is no component. */
struct component_id {
	enum component_kind kind;
	struct range range; /* of boxes or nodes, unless on_cpus */
	bool on_cpus;
	bool of_node; /* the range is the node of one slow device */
	const char *group; /* of a COMPONENT_CPU_GROUP: its name without its id; interned */
};

#define NO_COMPONENT ((struct component_id){ .kind = COMPONENT_NONE })

static inline struct component_id core_component(enum component_kind kind, const struct range *cpus)
{
	return (struct component_id){ kind, *cpus, .on_cpus = true };
}

static inline struct component_id box_component(enum component_kind kind, const struct range *boxes)
{
	return (struct component_id){ kind, .range = *boxes };
}

static inline struct component_id node_component(int node)
{
	return box_component(COMPONENT_NODE, &(struct range){ ANY, node, node });
}

static inline struct component_id device_component(enum component_kind kind, int node)
{
	return (struct component_id){ kind, { ANY, node, node }, .of_node = true };
}

struct component_id unit_component(enum unit unit, const struct range *range);
const char *unit_label(enum unit unit); /* "MC", as in socket0-MC2 */

/* "L2"; and with its range, "core3-L2" or "socket1-CHA0-31". Both give NULL for no component. */
const char *component_kind_name(enum component_kind kind);
const char *component_name(const struct component_id *component, char name[COMPONENT_NAME_MAX]);

/* The name of some of a unit's boxes, or of some CPUs: "socket1-CHA3" or "core0-7". */
const char *range_name(enum unit unit, const struct range *range, char name[COMPONENT_NAME_MAX]);

enum {
	PORT_NAMES_MAX = PORTS_MAX * COMPONENT_NAME_MAX
};

/* "socket0-PCIe1,socket0-PCIe2"; or "". */
const char *ports_name(const struct ports *ports, enum unit unit, char names[PORT_NAMES_MAX]);

#endif
