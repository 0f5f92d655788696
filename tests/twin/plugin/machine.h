/* SPDX-License-Identifier: GPL-2.0-only */
/* The shape of the emulated machine, fixed before the guest starts. */
#ifndef TWIN_MACHINE_H
#define TWIN_MACHINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The caches hold 2 to these powers of lines. */
enum {
	L2_BITS = 12,
	LLC_BITS = 15
};

enum {
	SOCKETS = 2,
	MAX_CLUSTERS = 2,
	MAX_CPUS = 224,
	MAX_CHAS = 128,
	MAX_CHANNELS = 12,
	MAX_DEVICES = 2,
	MAX_PORTS = 6, /* of CXL, in a socket */
	M2PCIES = 6
};
enum {
	CORE_MHZ = 2000,
	MESH_MHZ = 2200,
	DRAM_MHZ = 2400,
	CXL_MHZ = 1000
};

/* In order of age: code compares them. Emerald Rapids counts as Sapphire Rapids does. */
enum generation {
	SKX,
	ICX,
	SPR,
	GNR
};

/* A CXL memory device. Each is a node without CPUs, numbered after the clusters' nodes. */
struct device {
	unsigned int socket, m2pcie, cxlcm; /* where it hangs; its CXLDP has the next id */
	unsigned int near_ns, far_ns; /* idle, from its own socket and from the other */
	unsigned int free_depth, service_ns; /* each read in flight beyond so many delays all */
};

struct machine {
	unsigned int model;
	enum generation generation;
	unsigned int channels; /* of DRAM, in a socket */
	unsigned int clusters; /* in a socket */
	unsigned int cores; /* in a cluster */
	unsigned int threads; /* in a core */
	unsigned int chas; /* in a socket */
	unsigned int dram_ns, remote_ns; /* idle */
	bool cxl; /* if not, the devices answer as remote DRAM */
	unsigned int ports[SOCKETS]; /* a bit for each CXLCM's id */
	unsigned int nr_devices;
	struct device devices[MAX_DEVICES];
	unsigned int node_mb;
	unsigned int tsc_mhz;
	unsigned int pebs; /* whether the cores take precise samples */
	unsigned int traffic; /* whether memory accesses are modelled */
};

extern struct machine machine;

uint64_t guest_ns(void);
uint64_t guest_tsc(void);

/* These act on the calling CPU. */
void guest_interrupt(void);
bool guest_memory(uint64_t virtual_address, void *data, size_t size, bool write);
uint64_t guest_register(unsigned int index);

static inline int dram_nodes(void)
{
	return SOCKETS * (int)machine.clusters;
}

static inline int machine_cpus(void)
{
	return dram_nodes() * (int)(machine.cores * machine.threads);
}

static inline int cpu_node(int cpu)
{
	return cpu / (int)(machine.cores * machine.threads);
}

static inline int cpu_socket(int cpu)
{
	return cpu >= machine_cpus() / SOCKETS;
}

static inline uint64_t scatter(uint64_t value)
{
	return value * 0x9e3779b97f4a7c15ULL;
}

/* Picks one of count, evenly whatever the stride of the values. */
static inline unsigned int spread(uint64_t value, unsigned int count)
{
	uint64_t mixed = scatter(value);

	return (scatter(mixed ^ mixed >> 29) >> 32) * count >> 32;
}

#endif
