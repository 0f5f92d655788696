/* SPDX-License-Identifier: GPL-2.0 */
/* A machine's CPUs, memory nodes and counter boxes. */
#ifndef PFNL_DATA_TOPOLOGY_H
#define PFNL_DATA_TOPOLOGY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "data/slow_device.h"

/* As a socket, CPU, cluster or box id: all of them together, or not known. */
enum {
	ANY = -1
};

/* Where an event is counted. Recordings store these numbers. */
enum unit {
	UNIT_CHA,
	UNIT_M2PCIE,
	UNIT_IMC,
	UNIT_M2M,
	UNIT_CXLCM,
	UNIT_CXLDP,
	UNIT_CORE,
	UNITS
};

struct cpu {
	int id, socket, node;
};

struct node {
	int id;
	int socket; /* ANY if it has no CPUs */
	uint64_t bytes;
	bool slow; /* belongs to the slow tier */
	enum device_kind kind; /* of a node with no CPUs; recordings keep it only for the devices */
	bool mixed; /* firmware has put CXL memory in it, beside a socket's DRAM */
};

struct box {
	enum unit unit;
	int socket, id;
	int cluster; /* a CHA's SNC cluster within its socket; else 0 */
	unsigned int counters;
};

/* Which requests the CHA and the core take to be the slow tier's. */
enum cxl_filter {
	CXL_FILTER_ACC,
	CXL_FILTER_EXP,
	CXL_FILTER_REMOTE, /* the other socket's DRAM stands in for CXL */
	CXL_FILTERS
};

/* What holds for all the slow devices, and for the memory that they are compared with. */
struct slow_tier {
	enum cxl_filter filter; /* that the CHAs are programmed with */
	bool port_splits; /* the M2PCIe boxes' LD and ST encodings are confirmed */
	/* Idle latencies of a demand read at the CHA; 0 where none was measured. */
	double idle_llc_ns, idle_dram_ns, idle_remote_ns;
	bool flat; /* Flat Memory Mode: any page of a node with CPUs may be in CXL */
	bool has_optane; /* in any mode, and whether or not it is in the slow tier */
};

struct topology {
	char processor[8]; /* "SPR"; empty if not known */
	char brand[64];
	unsigned int family, model, stepping;
	double tsc_hz; /* 0 if not known */
	unsigned int nr_sockets; /* 0 if not known */
	unsigned int nr_clusters; /* in each socket: 1 without SNC, 0 if not known */
	struct cpu *cpus; /* online, by id */
	size_t nr_cpus;
	struct node *nodes; /* by id */
	size_t nr_nodes;
	struct box *boxes; /* by socket, unit and id */
	size_t nr_boxes;
	struct slow_tier tier;
	struct slow_device *devices; /* one for each slow node, by id; then those in none */
	size_t nr_devices;
};

enum {
	COMPONENT_NAME_MAX = 48
};

const char *unit_name(enum unit unit); /* "imc", as in perf's uncore_imc; "core" */
extern const char *const cxl_filter_names[CXL_FILTERS];
enum unit port_unit(enum port_kind kind);
const struct ports *device_ports(const struct slow_device *device, enum unit unit); /* or none */

/* By id; NULL if there is none. */
const struct cpu *topology_cpu(const struct topology *topology, int id);
const struct node *topology_node(const struct topology *topology, int id);
const struct box *topology_box(const struct topology *topology, enum unit unit, int socket, int id);
struct slow_device *topology_device(const struct topology *topology, int node);
bool topology_slow_tier_has(const struct topology *topology, enum device_kind kind);

/* The first device that has the box among its ports; or NULL. */
const struct slow_device *topology_device_behind(const struct topology *topology,
						 const struct box *box);

/* After nodes have joined or left the slow tier, makes the list of devices follow. */
void topology_match_devices(struct topology *topology);

/* Spreads an M2PCIe port and an idle latency that were given for the whole tier; each may be 0. */
void topology_give_every_device(struct topology *topology, const struct ports *ports,
				double idle_ns);

/* Leaves of the slow tier only what sysfs tells. */
void topology_forget_calibration(struct topology *topology);

void topology_free(struct topology *topology);

#endif
