/* SPDX-License-Identifier: GPL-2.0 */
/* One CPU's sampling events in Linux perf, and the ring into which they write. */
#ifndef PFNL_COLLECT_PEBS_RING_H
#define PFNL_COLLECT_PEBS_RING_H

#include <glib.h>
#include <linux/perf_event.h>

#include "data/run.h"

/* The kernel's encodings for this processor. */
struct pebs_events {
	uint64_t auxiliary; /* leads the group where loads need it; else 0 */
	uint64_t kinds[SAMPLE_KINDS];
};

struct pebs_ring {
	int cpu;
	int fds[2 +
		SAMPLE_KINDS]; /* the ring's owner, then the sampler's group, its leader first */
	size_t nr_fds;
	struct perf_event_mmap_page *page;
	uint64_t newest_ns; /* of the records that were drained */
	/* When it was last found full, and its head then. Both are 0 once a later record is read. */
	uint64_t full_ns, full_head;
};

/* What a ring holds as PERF_RECORD_SAMPLE. */
struct pebs_sample {
	struct perf_event_header header;
	uint64_t instruction;
	int32_t pid, tid;
	uint64_t time_ns, address, period, weight;
	union perf_mem_data_src source;
	uint64_t physical;
};

/* A copy of a record, to be freed. */
struct pebs_record {
	uint64_t time_ns; /* by CLOCK_MONOTONIC */
	uint64_t previous_ns; /* of the record before it in its ring */
	uint64_t room_ns; /* by when the ring had room again, if it was full before this record */
	int cpu;
	struct perf_event_header *header;
};

int pebs_events_find(struct pebs_events *events, struct error *err);

/*
 * Every ring tells of forks, execs, exits and mappings of code. With events, it also takes the
 * samples that run->sampling asks for. It starts stopped.
 */
int pebs_ring_open(struct pebs_ring *ring, int cpu, const struct pebs_events *events,
		   const struct run *run, struct error *err);

/* Leaves the sampler off, unless it is to run all the time. */
void pebs_ring_start(const struct pebs_ring *ring, bool with_sampler);
int pebs_ring_sampler(const struct pebs_ring *ring); /* its leader, or -1 */
void pebs_ring_close(struct pebs_ring *ring);

/* Moves the records up to a time to an array of struct pebs_record. */
void pebs_ring_drain(struct pebs_ring *ring, uint64_t until_ns, GArray *records);

/*
 * Linux tells of dropped records only with the next that fits. True while that is outstanding for
 * a ring that filled up before a time.
 */
static inline bool pebs_ring_may_owe_loss(const struct pebs_ring *ring, uint64_t before_ns)
{
	return ring->full_ns && ring->newest_ns < before_ns;
}

/* Fills in all that the record itself says. */
struct sample pebs_sample_decode(const struct pebs_sample *record, unsigned int threshold);

#endif
