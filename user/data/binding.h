/* SPDX-License-Identifier: GPL-2.0 */
/* Which of a run's events give each quantity. machine/bind.h works that out as a run is opened. */
#ifndef PFNL_DATA_BINDING_H
#define PFNL_DATA_BINDING_H

#include "data/counts.h"
#include "data/quantity.h"

enum {
	TERMS_MAX = 8,
	SPELLINGS_MAX = 4
};

/* No Xeon's mesh, memory or port runs outside this range. */
#define BOX_GHZ_MIN 0.3
#define BOX_GHZ_MAX 4.5

#define NO_COUNTER "no counter tells this path at this place"

/* One event in a sum. */
struct addend {
	const char *name; /* for the reason, if the run lacks it */
	int events[SPELLINGS_MAX]; /* the spellings of it that the run has */
	unsigned int nr_events;
	bool subtracted; /* from what stands before it, but not to below 0 */
};

/* Gives the sum back, less any caveat that these counts lift; or why they show it to be wrong. */
typedef struct value sum_guard(const struct counts *counts, enum quantity quantity,
			       struct value sum);

/* A recipe, in a run's events. */
struct event_sum {
	struct addend addends[TERMS_MAX];
	size_t nr;
	double factor;
	const char *measure; /* that an imported event must have; "" for a plain count */
	const char *missing; /* what to say of an event that the run lacks */
	unsigned int caveats;
	sum_guard *guard; /* or NULL */
};

/* From least to most. */
enum reach {
	REACH_NOWHERE, /* the machine has no such thing, or no counter of any machine tells it */
	REACH_UNCOUNTABLE, /* it has, but cannot count it */
	REACH_LEFT_OUT, /* it could be counted, but the run has none of the events */
	REACH_IN_PART, /* the run has some of them */
	REACH_COUNTED
};

struct binding {
	enum reach reach;
	/* The recipes whose events the run has, best first; else the best, to name what is missing. */
	struct event_sum *sums;
	size_t nr_sums;
	const char *reason; /* if there is no sum */
};

/* How far two sums may differ before a check fails. */
struct leeway {
	double share; /* of the smaller side; more is allowed unless both ran in one group */
	double least; /* a smaller difference never counts */
	double peak_rate; /* the most that one CPU or box counts in a second */
	double cycles_share; /* nor does one under this share of the core's cycles */
};

#define CHECK_COUNT_LEAST 10000
#define LEEWAY_ACROSS_UNITS                               \
	{                                                 \
		0.20, CHECK_COUNT_LEAST, .peak_rate = 1e8 \
	}
#define FAILED_CHECK(number, what) "failed check " #number ": " what

enum relation {
	AT_MOST,
	EQUALS,
	WITHIN_CLOCK /* at most, and only the left side is to blame if it is not */
};

/* What must hold between two sums of one unit's events. */
struct invariant {
	enum unit unit;
	const char *reason; /* to give if it fails */
	struct event_sum left, right;
	enum relation relation;
	struct leeway leeway;
};

/* The bindings under one set of conditions. */
struct binding_set {
	unsigned int conditions;
	struct binding of[QUANTITIES];
};

struct bindings {
	/* The whole machine's, then each kind of socket's, if they differ. */
	struct binding_set *sets;
	size_t nr_sets;
	size_t *set_of_socket; /* an index into sets, for each of topology.nr_sockets */
	struct invariant *checks;
	size_t nr_checks;
	double typical_remote_ns; /* of an idle read of remote DRAM, on this processor */
};

/* These two are about the whole machine. */
enum reach quantity_reach(const struct run *run, enum quantity quantity);
enum unit quantity_unit(const struct run *run, enum quantity quantity); /* UNITS if left out */

/* By the recipes of the socket that the counts are from. */
struct value counts_quantity(const struct counts *counts, enum quantity quantity);
const struct binding *counts_binding(const struct counts *counts, enum quantity quantity);
unsigned int counts_conditions(const struct counts *counts); /* that all their sockets meet */

/* The event that an addend stands for in these counts; NO_EVENT if the run lacks it. */
int counts_addend(const struct counts *counts, const struct addend *addend);

/* That event's value; unavailable too if it was imported in another unit than the sum's. */
struct value counts_addend_value(const struct counts *counts, const struct event_sum *sum,
				 const struct addend *addend);

/* The cycles in a nanosecond of one of the boxes, by their clock. */
struct value counts_ghz(const struct counts *boxes, enum quantity clock);

#endif
