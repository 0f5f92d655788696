/* SPDX-License-Identifier: GPL-2.0 */
/* Known traffic, and what each counter that might see it made of it. No I/O. */
#ifndef PFNL_MACHINE_PROBE_H
#define PFNL_MACHINE_PROBE_H

#include "data/counts.h"

/* Unless its comment says otherwise, a candidate counts the requests of the probe's own path. */
enum candidate {
	CANDIDATE_CXL_ACC,
	CANDIDATE_CXL_EXP,
	CANDIDATE_PMM,
	CANDIDATE_REMOTE,
	CANDIDATE_LOCAL,
	CANDIDATE_HIT,
	CANDIDATE_MISS, /* demand reads, wherever they went; those above are timed too */
	CANDIDATE_PREFETCH_MISS, /* the L1D's and L2's prefetches, wherever they went */

	CANDIDATE_CORE_DRAM,
	CANDIDATE_CORE_REMOTE,
	CANDIDATE_CORE_CXL,
	CANDIDATE_RETIRED_DRAM,
	CANDIDATE_RETIRED_REMOTE,
	CANDIDATE_RETIRED_CXL,

	/* These are summed over the boxes that carried the traffic. */
	CANDIDATE_PORT_INGRESS,
	CANDIDATE_PORT_LOADS,
	CANDIDATE_PORT_STORES,
	CANDIDATE_LINK_READS,
	CANDIDATE_LINK_WRITES,
	CANDIDATE_DATA_WRITES,
	CANDIDATES
};

/* The first three move lines that are in no cache. */
enum probe_kind {
	PROBE_READ, /* at random, one at a time */
	PROBE_STREAM, /* in order, for the prefetchers */
	PROBE_WRITE,
	PROBE_LLC,
	PROBE_KINDS
};

struct probe {
	enum probe_kind kind;
	int node;
	bool slow;
	const struct cpu *cpu;
	uint64_t lines;

	uint64_t ns;
	struct value counted[CANDIDATES];
	struct value latency_ns[CANDIDATE_MISS];
	struct ports ports[PORT_KINDS]; /* that carried the traffic */
};

/* The events to count during a probe, in perf's syntax. Free the result. */
char *probe_events(const struct topology *topology, enum probe_kind kind);

const char *candidate_name(enum candidate candidate);
const char *probe_kind_name(enum probe_kind kind);
enum path probe_path(enum probe_kind kind);

void probe_take_counts(struct probe *probe, const struct run *run, const struct snapshot *sum);

/* A candidate's count, as a share of the lines that the probe moved. */
struct value probe_share(const struct probe *probe, enum candidate candidate);

/* The shares between which a candidate has counted each line once. */
#define COUNTS_AT_LEAST 0.8
#define COUNTS_AT_MOST 1.2

#endif
