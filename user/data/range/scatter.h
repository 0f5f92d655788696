/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How a group's rates vary from turn to turn, and with each other. It is taken from the differences
 * between successive looks, since a slow drift, which every group sees alike, causes no error.
 * A look is a turn, or else what there is: a snapshot, a short-lived process or a box.
 */
#ifndef PFNL_DATA_RANGE_SCATTER_H
#define PFNL_DATA_RANGE_SCATTER_H

#include "data/layout.h"
#include "data/task.h"

/* A rate is a count over the group's clock. The first is that of the instructions. */
enum {
	RATE_INSTRUCTIONS,
	RATE_FIRST_PLACE,
	RATES = RATE_FIRST_PLACE + GROUP_SIZE_MAX,
	RATE_PAIRS = RATES * (RATES + 1) / 2,
	SCATTER_HEAD_CODES = 3,
	SCATTER_CODES_MAX = SCATTER_HEAD_CODES + RATE_PAIRS
};

/* It starts out all 0. */
struct scatter {
	double clock, instructions; /* of all the looks */
	double turn_squares; /* the sum of the squares of their turns' clocks */
	double products[RATE_PAIRS]; /* of the differences, weighted; see rate_pair() */
	double weight, weight_squares;
	double last[RATES], last_clock, last_turns; /* clear last_clock to start a new series */
};

static inline size_t rate_pair(size_t a, size_t b)
{
	return a < b ? b * (b + 1) / 2 + a : a * (a + 1) / 2 + b;
}

/* Adds a look at the group's words. Ipc is its instructions a cycle, and turn a turn's clock. */
void scatter_look(struct scatter *scatter, const struct group *group, const uint64_t *words,
		  double ipc, double turn);

double scatter_covariance(const struct scatter *scatter, size_t a, size_t b); /* in one turn */
double scatter_freedom(const struct scatter *scatter);
double scatter_turn(const struct scatter *scatter, double otherwise); /* a usual turn's clock */

/* As small numbers, for storing. The first SCATTER_HEAD_CODES tell how many there are. */
size_t scatter_pack(const struct scatter *scatter, const struct group *group, uint64_t *codes);
size_t scatter_nr_codes(const struct group *group, const uint64_t *codes);
void scatter_unpack(struct scatter *scatter, const struct group *group, const uint64_t *codes);

/* Of one process, on all its CPUs. */
struct process_scatter {
	struct task task; /* only its id and flags are set */
	double cycles, instructions; /* of what was looked at */
	bool logged; /* its turns were, and not only its snapshots */
	struct scatter *groups; /* one for each of the core's; the pinned one's is not used */
};

struct scatters {
	struct process_scatter *list;
	size_t nr;
};

struct process_scatter *scatters_find(const struct scatters *scatters, const struct task *task);
struct process_scatter *scatters_append(struct scatters *scatters, const struct layout *layout,
					const struct task *task);
void scatters_free(struct scatters *scatters);

/* Looks at all the words of a task or a process. Within is what its turns have told, or NULL. */
void process_scatter_look(struct process_scatter *scatter, const struct layout *layout,
			  const uint64_t *words, const struct process_scatter *within);

/* Of a task or a process, by its words; 0 if the run does not count them. */
double words_instructions(const struct layout *layout, const uint64_t *words);

#endif
