/* SPDX-License-Identifier: GPL-2.0 */
/* What compare keeps of one application or program, from each of its runs. */
#ifndef PFNL_MODEL_COMPARE_CONTENDER_H
#define PFNL_MODEL_COMPARE_CONTENDER_H

#include "model/compare/compare.h"
#include "model/compare/repeats.h"
#include "model/stalls.h"

/* The first are the stall levels. */
enum reading {
	READING_ONE_PORT = STALL_LEVELS,
	READING_TWO_PORTS,
	READING_SCOREBOARD,
	READING_LOADS, /* this and the next two include the stalls on all further levels */
	READING_L1D_MISS,
	READING_L2_MISS,
	READING_CYCLES,
	READING_INSTRUCTIONS,
	READING_SECONDS,
	READINGS
};

struct observation {
	struct value of[READINGS];
	size_t run; /* its number on its side */
	const struct run *from;
};

struct contender {
	enum scope scope;
	char name[JOB_LABEL_MAX]; /* of a program or job; else empty */
	struct job job; /* as in struct subject */
	bool major; /* in some run */
	struct observation *samples[SIDES];
	size_t nr_samples[SIDES];
};

struct value contender_observed(const struct observation *sample, enum reading reading,
				bool per_instruction);

/*
 * Over a side's runs: all of them, their mean, and their standard deviation. The spread of a
 * single run is the one that perf stat -r gave it.
 */
struct repeats contender_repeats(const struct contender *c, enum side side, enum reading reading,
				 bool per_instruction);
struct value contender_mean(const struct contender *c, enum side side, enum reading reading,
			    bool per_instruction);
struct value contender_spread(const struct contender *c, enum side side, enum reading reading,
			      bool per_instruction);

#endif
