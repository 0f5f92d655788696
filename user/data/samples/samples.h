/* SPDX-License-Identifier: GPL-2.0 */
/* Loads and stores that the processor sampled (PEBS). */
#ifndef PFNL_DATA_SAMPLES_H
#define PFNL_DATA_SAMPLES_H

#include "data/samples/symbols.h"

/* Recordings store the values of these four enums. */
enum sample_kind {
	SAMPLE_LOAD,
	SAMPLE_STORE,
	SAMPLE_KINDS
};

/* What served it, as the processor says. The tier of memory follows from the node. */
enum level {
	LEVEL_UNKNOWN,
	LEVEL_L1, /* of a store too: it hit */
	LEVEL_LFB,
	LEVEL_L2,
	LEVEL_LLC, /* or another core's cache in this socket */
	LEVEL_REMOTE_CACHE, /* a cache of another socket */
	LEVEL_MEMORY, /* local or remote; RAM, PMEM or CXL */
	LEVEL_UNCACHED, /* or I/O */
	LEVEL_L1_MISS, /* all that is known of a store that missed */
	LEVELS
};

enum snoop {
	SNOOP_NONE, /* or not known */
	SNOOP_MISS,
	SNOOP_HIT, /* a clean copy, forwarded or not */
	SNOOP_HITM, /* a modified copy: remote at LEVEL_REMOTE_CACHE, else local */
	SNOOPS
};

enum sample_flag {
	SAMPLE_WATCHED = 1, /* by a process of the application */
	SAMPLE_LOCKED = 2, /* an atomic read-modify-write */
	SAMPLE_LABELLED_SLOW = 4, /* the processor calls its memory PMEM or CXL */
};

struct sample {
	uint64_t instruction, address; /* virtual */
	uint64_t physical; /* of the data; 0 if not known */
	/* Of the instruction and of the data, or NULL. The run's one struct symbols owns them. */
	const struct code_site *site;
	const struct mapping *mapping;
	int32_t pid, tid;
	uint32_t period; /* its weight: the counted accesses that it stands for; at least 1 */
	uint32_t latency; /* of a load, in core cycles; 0 if not known */
	int16_t cpu;
	int16_t node; /* of the physical address, or ANY */
	uint8_t level;
	unsigned int kind : 2, snoop : 2, flags : 4;
	uint8_t halvings; /* 0, until thinning makes it stand for 2^halvings samples */
	uint64_t time_ns; /* the end of its snapshot's core counts; not stored, but tallied */
	uint32_t job; /* with --by cgroup or user, its job_key(); else 0. It is not stored. */
};

/* How a run samples. Set it before the recording starts. */
struct sampling {
	uint64_t periods[SAMPLE_KINDS]; /* one in so many accesses; 0 if the kind is not sampled */
	unsigned int threshold; /* loads of no more cycles than this are not sampled */
	/* If not 0, the periods start at 1 and then give a CPU so many of each kind a second. */
	unsigned int rate;
	char missing[256]; /* why a kind is not sampled, and what to do; no final full stop */
	bool thins_store_hits; /* as only c2c needs them all; not stored, since each sample says so */
};

/* With a rate, a run keeps no more samples than this many CPUs take. */
enum {
	SAMPLING_CPUS_KEPT = 2
};

/* How long a kind's group was wanted, and was on the counters, summed over CPUs. */
struct exposure {
	uint64_t enabled_ns, running_ns;
};

/* A snapshot's. Start it all 0. */
struct samples {
	struct sample *list;
	size_t nr, capacity;
	uint64_t lost; /* taken, but dropped on the way */
	bool loss_untold; /* a ring was full, and Linux had not yet said how many it dropped */
	uint64_t throttles; /* times that Linux paused a CPU's sampling until its next tick */
	struct exposure exposures[SAMPLE_KINDS];
	struct thinning *thinning;
};

/* Past SAMPLES_MAX, the commonest kinds of sample are thinned at random. */
enum {
	SAMPLES_MAX = 1 << 20
};
void samples_append(struct samples *samples, const struct sample *sample);

/* snapshot_add() leaves samples out, as few models read them. */
void samples_add(struct samples *sum, const struct samples *samples);

/* The loads that the processor counted from a node for a process, scaled to the whole time. */
double samples_loads(const struct samples *samples, int pid, int node);

/* Leaves only what a run keeps of a process that it does not watch. False if that is nothing. */
bool sample_keep_of_stranger(struct sample *sample);

double sample_copies(const struct sample *sample); /* 1, unless it stands for thinned ones */
double sample_weight(const struct sample *sample); /* the accesses that it stands for */

void samples_clear(struct samples *samples); /* keeps its memory */
void samples_free(struct samples *samples);

static inline bool samples_are_absent(const struct samples *samples)
{
	return !(samples->nr | samples->lost | samples->loss_untold |
		 samples->exposures[SAMPLE_LOAD].enabled_ns |
		 samples->exposures[SAMPLE_STORE].enabled_ns);
}

#endif
