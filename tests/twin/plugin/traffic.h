/* SPDX-License-Identifier: GPL-2.0-only */
/* What each CPU has done so far. Only that CPU's thread writes it; counters and ledger read it. */
#ifndef TWIN_TRAFFIC_H
#define TWIN_TRAFFIC_H

#include "machine.h"

/* The reads come first: code compares them with WRITEBACK. */
enum request {
	LOAD,
	RFO,
	L1_PREFETCH,
	L2_PREFETCH,
	L2_PREFETCH_RFO,
	LLC_PREFETCH,
	LLC_PREFETCH_RFO,
	WRITEBACK,
	WRITEBACK_KEEP,
	STREAMING_STORE,
	ITOM, /* takes a line without its data, for a string instruction that will fill it */
	SPEC_ITOM, /* the same, on a guess that plain stores will */
	REQUESTS
};

/* From nearest to farthest: code compares them. */
enum place {
	L1D,
	LFB,
	L2,
	LLC,
	SNC_LLC,
	REMOTE_LLC,
	DRAM,
	SNC_DRAM,
	REMOTE_DRAM,
	CXL, /* these two are the first device's, and each further one has such a pair */
	REMOTE_CXL,
	PLACES = CXL + 2 * MAX_DEVICES
};

static inline bool is_prefetch(enum request request)
{
	return request >= L1_PREFETCH && request <= LLC_PREFETCH_RFO;
}

static inline enum place device_place(unsigned int device, bool remote)
{
	return CXL + 2 * device + remote;
}

static inline unsigned int place_device(enum place place)
{
	return (place - CXL) / 2;
}

static inline bool is_remote(enum place place)
{
	return place >= CXL ? (place - CXL) % 2 : place == REMOTE_LLC || place == REMOTE_DRAM;
}

enum stall {
	ON_L2,
	ON_L1_PREFETCH,
	ON_L2_PREFETCH,
	ON_LLC,
	ON_MEMORY,
	ON_STORES,
	ON_DIVIDER,
	STALLS
};

enum {
	MESH_NS = 10
}; /* the part of a core's wait that the CHA does not see */
enum {
	LOADS_IN_FLIGHT = 2,
	STORES_IN_FLIGHT = 4,
	L2_CYCLES = 9
};

struct flow {
	uint64_t count, ns;
};

struct transfers {
	struct flow reads, writes;
};

/* Nothing but 64-bit sums: the ledger adds and subtracts these word by word. */
struct tally {
	uint64_t instructions, kernel_instructions;
	uint64_t stalls[STALLS]; /* cycles */
	struct flow served[REQUESTS][PLACES]; /* with the time spent in the CHA */
	struct transfers devices[MAX_DEVICES]; /* lines, with the time spent in the port */
};

struct traffic {
	struct tally tally;
	uint64_t stalled; /* the sum of tally.stalls */
	unsigned int asked; /* a bit for each socket whose CHAs it has used in this slice */
	/* Other threads read these, through flow_read(). */
	struct flow cha[MAX_CHAS][REQUESTS][PLACES];
	struct transfers dram[SOCKETS][MAX_CHANNELS][2]; /* by pseudo-channel */
	struct flow backlog[MAX_DEVICES]; /* time for which the port was full */
};

extern struct traffic traffic[MAX_CPUS];

static inline void flow_add(struct flow *flow, uint64_t ns)
{
	__atomic_store_n(&flow->count, flow->count + 1, __ATOMIC_RELAXED);
	__atomic_store_n(&flow->ns, flow->ns + ns, __ATOMIC_RELAXED);
}

static inline void flow_read(struct flow *sum, const struct flow *flow)
{
	sum->count += __atomic_load_n(&flow->count, __ATOMIC_RELAXED);
	sum->ns += __atomic_load_n(&flow->ns, __ATOMIC_RELAXED);
}

/* Cycles come from work done, never from the host's clock, so a busy host bends no ratio. */
static inline uint64_t work_cycles(uint64_t instructions)
{
	return instructions / 2;
}

static inline uint64_t l2_miss_stalls(const struct tally *tally)
{
	return tally->stalls[ON_MEMORY] + tally->stalls[ON_LLC] + tally->stalls[ON_L2_PREFETCH];
}

static inline uint64_t user_cycles(int cpu)
{
	return work_cycles(traffic[cpu].tally.instructions) + traffic[cpu].stalled;
}

#endif
