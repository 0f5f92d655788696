/* SPDX-License-Identifier: GPL-2.0 */
/* Known traffic: visits the lines of a buffer on one node. */
#ifndef PFNL_COLLECT_TRAFFIC_H
#define PFNL_COLLECT_TRAFFIC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

struct traffic {
	volatile uint64_t *buffer;
	size_t lines; /* a power of two */
	size_t at;
	bool flushing; /* set it to flush each line after its visit, so that it misses at the next */
};

/* The size of a CPU's cache at this level; 0 if sysfs does not tell. */
size_t cache_bytes(int cpu, int level);

/* By the cpuset and the affinity that pfnl started with. */
bool traffic_may_run_on(int cpu);
bool traffic_may_use(int node);

/* Moves this thread to the CPU, and takes at least so many bytes of the node, in no cache. */
int traffic_open(struct traffic *traffic, int cpu, int node, size_t bytes, struct error *err);
void traffic_close(struct traffic *traffic);

/*
 * These two visit every second line, in an order that no prefetcher follows; a processor may fetch
 * the line beside. Each read waits for the one before, so that nothing queues.
 */
void traffic_read(struct traffic *traffic, uint64_t lines);
void traffic_write(struct traffic *traffic, uint64_t lines);

void traffic_stream(struct traffic *traffic, uint64_t lines); /* reads each line, in order */

/* The most bytes a second that these CPUs read together, each streaming its part of the buffer. */
double traffic_peak(const struct traffic *traffic, const int *cpus, size_t nr_cpus);

#endif
