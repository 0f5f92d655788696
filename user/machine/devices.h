/* SPDX-License-Identifier: GPL-2.0 */
/* The memory that is not a socket's own DRAM, as sysfs shows it. See docs/memory.md. */
#ifndef PFNL_MACHINE_DEVICES_H
#define PFNL_MACHINE_DEVICES_H

#include "data/topology.h"

enum device_state {
	STATE_RAM,
	STATE_OFFLINE, /* some or all of its node's blocks are */
	STATE_DEVDAX,
	STATE_FLAT, /* the processor swaps lines between it and its node's DRAM */
	STATE_NO_DAX, /* a CXL region that is neither RAM nor a dax device */
	STATE_NO_REGION,
};

/* Devices that are interleaved count as one. A number that is not known is 0. */
struct device {
	char name[32]; /* "dax0.0", "region0" or "mem0"; empty if it is known only as a node */
	enum device_kind kind;
	enum device_state state;
	int node; /* the one that it is in, or would join as RAM; or ANY */
	bool mixed; /* that node has CPUs, so a page's node does not tell it from DRAM */
	unsigned int sockets; /* a bit for each that it may be on */
	uint64_t bytes;
	long ways;
	struct claim claim;
};

struct devices {
	struct device *list; /* to be freed */
	size_t nr;
};

/* The topology must have its processor, CPUs and nodes. */
struct devices devices_find(const struct topology *topology, const char *sysfs);

bool device_may_be_cxl(const struct device *device);

/* The first device that is RAM in this node, be it offline; or NULL. */
const struct device *device_in_node(const struct devices *devices, int node);

extern const char *const device_state_names[];

#endif
