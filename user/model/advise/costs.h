/* SPDX-License-Identifier: GPL-2.0 */
/* Shares out a process's counted stalls on the slow tier among its samples. */
#ifndef PFNL_MODEL_ADVISE_COSTS_H
#define PFNL_MODEL_ADVISE_COSTS_H

#include "model/esti/stall_share.h"
#include "model/samples/areas.h"

#define UNLOCATED_SHARE_MIN 0.02 /* of the cost; the user is told if more is in no region */

/* What a core waits for. Each has its own stalls and its own kind of sample. */
enum wait {
	WAIT_MISS,
	WAIT_PREFETCH,
	WAIT_STORE,
	WAITS
};

/* Sums over samples. */
struct bill {
	double waits[WAITS]; /* on the slow tier; each kind in a unit of its own */
	double loads; /* that either tier served */
	double samples, slow_samples;
	double wait_squares[WAITS], load_squares; /* larger for samples that come in bursts */
};

struct costs {
	const struct topology *topology;
	GHashTable *overlaps, *habits;
	GHashTable
		*far_parts; /* by page: the part of its stores that can reach memory, if not all */
	int pid;
	double usual_overlap;

	struct batch samples; /* of waits, on pages whose tier is known; sorted by_page() */
	const struct sample *oldest, *newest; /* of those, in the snapshot's list */
	struct bill all;
	struct bill on_dram; /* a part of all */
	bool located[WAITS]; /* there are samples enough to say where it is waited for */

	struct value stalls; /* the cycles that the slow tier stalls the process */
	struct value shares[WAITS]; /* of those */
};

/*
 * Overlaps is a table of how many reads each process had under way at once, in each snapshot.
 * This adds a snapshot's.
 */
void overlaps_note(GHashTable *overlaps, const struct run *run, const struct snapshot *snapshot);

const char *wait_name(enum wait wait); /* "misses" */
enum wait sample_waits_for(const struct sample *sample); /* WAITS if for no memory */

/* Takes the process's samples in the order of their taking, and their share of the time. */
void costs_init(struct costs *costs, const struct subject *subject,
		const struct stall_share *stalled, GHashTable *overlaps, struct batch samples,
		double coverage);
void costs_free(struct costs *costs);

struct bill costs_bill(const struct costs *costs, struct batch samples);
void bill_add(struct bill *sum, const struct bill *bill, double factor);

/* A bill's fraction of all that the slow tier costs the process: for ranking, and as a figure. */
double costs_rough(const struct costs *costs, const struct bill *bill);
struct value costs_share(const struct costs *costs, const struct bill *part,
			 const struct bill *whole);

struct value bill_share_of_loads(const struct bill *part, const struct bill *whole);

#endif
