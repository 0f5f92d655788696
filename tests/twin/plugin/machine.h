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
	CLUSTERS = 2,
	MAX_CPUS = 224,
	MAX_CHAS = 128,
	MAX_CHANNELS = 12
};
enum {
	FAR_NODE = SOCKETS * CLUSTERS
}; /* the node without CPUs */
enum {
	CXL_SOCKET = 1,
	CXL_M2PCIE = 5,
	CXL_CM = 2,
	CXL_DP = 3
}; /* where the device hangs */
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

struct machine {
	enum generation generation;
	unsigned int channels; /* of DRAM, in a socket */
	unsigned int cores; /* in a cluster */
	unsigned int chas; /* in a socket */
	unsigned int cxl_bit; /* of a CHA control word; 0 makes the far node plain DRAM */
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

static inline int machine_cpus(void)
{
	return SOCKETS * CLUSTERS * (int)machine.cores;
}

static inline int cpu_node(int cpu)
{
	return cpu / (int)machine.cores;
}

static inline int cpu_socket(int cpu)
{
	return cpu_node(cpu) / CLUSTERS;
}

static inline uint64_t scatter(uint64_t value)
{
	return value * 0x9e3779b97f4a7c15ULL;
}

#endif
