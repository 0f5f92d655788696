/* SPDX-License-Identifier: GPL-2.0 */
/* Judges, from known traffic, which counters see the slow tier. No I/O. */
#ifndef PFNL_MACHINE_CALIBRATION_H
#define PFNL_MACHINE_CALIBRATION_H

#include "data/counts.h"

/* The candidates that a probe is counted by. */
enum witness {
	WITNESS_CXL_ACC,
	WITNESS_CXL_EXP,
	WITNESS_PMM,
	WITNESS_LOCAL,
	WITNESS_REMOTE,
	WITNESS_HIT,
	WITNESS_MISS, /* the last of the CHA's */
	WITNESS_CORE_CXL,
	WITNESS_CORE_REMOTE,
	WITNESS_PORT_INGRESS, /* these three on the busiest M2PCIe box */
	WITNESS_PORT_LOADS,
	WITNESS_PORT_STORES,
	WITNESSES
};

enum probe_kind {
	PROBE_READ,
	PROBE_WRITE,
	PROBE_LLC
};

/* A known number of lines, read or written one at a time in random order. */
struct probe {
	enum probe_kind kind;
	int node;
	bool slow;
	const struct cpu *cpu;
	uint64_t lines;

	uint64_t ns;
	struct value counted[WITNESSES];
	struct value latency_ns[WITNESS_MISS];
	const struct box *port; /* NULL if none carried the traffic */
};

/* The events to count during a probe, in perf's syntax. */
const char *calibration_events(const struct topology *topology);

const char *witness_name(enum witness witness);
const char *probe_kind_name(enum probe_kind kind);

void probe_take_counts(struct probe *probe, const struct run *run, const struct snapshot *sum);

/* The witness counted about as many lines as the probe moved. */
bool probe_counted_by(const struct probe *probe, enum witness witness);

struct value probe_latency(const struct probe *probe, enum cxl_filter filter);

/* The filter that counted a probe's reads, or CXL_FILTERS. */
enum cxl_filter probe_filter(const struct probe *probe);

/* Takes probes from one CPU, at least one of them a read of a slow node. */
int calibration_judge(struct slow_tier *tier, const struct probe *probes, size_t nr,
		      struct error *err);

#endif
