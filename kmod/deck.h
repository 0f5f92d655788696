/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decides which of a CPU's core groups has the next turn, and for how long. Time is counted in
 * steps, which pass only while the CPU is busy. Touches no hardware; its user does the locking.
 */
#ifndef PF_DECK_H
#define PF_DECK_H

#include <linux/prandom.h>
#include <linux/types.h>
#include <uapi/pathfinder.h>

/* In place of a group: the counters are left to others. */
#define PF_REST PF_CORE_EVENTS_MAX

struct pf_deck {
	unsigned int groups;
	unsigned int rotating;		/* how many of them have a weight */
	unsigned int total;		/* of the weights */
	u8 weights[PF_CORE_EVENTS_MAX];
	struct rnd_state random;	/* on PREEMPT_RT, get_random_u32() may sleep */

	unsigned int turn;		/* a group, or PF_REST */
	unsigned int steps_left;	/* of that turn */
	unsigned int rest_owed;		/* in steps */
	unsigned int wary_steps;	/* for so many more, the CPU counts as shared */

	unsigned int even_left;		/* turns of the even round */
	unsigned int favours_left;	/* turns that may yet go to groups that missed a process */
	u64 turns;			/* so far */
	u64 played[PF_CORE_EVENTS_MAX];	/* what turns was at each group's last */

	unsigned int cards_left;	/* of the weighted round */
	unsigned int card_steps;
	u8 cards[PF_CORE_EVENTS_MAX];

	unsigned int span_steps;	/* without the rests */
	unsigned int last_span_steps;
};

/* What the CPU is found doing after a step. */
struct pf_sight {
	const unsigned long *unseen_by;	/* the groups that have missed a watched process, or NULL */
	bool swapped;			/* another process ran at the last step */
	bool shared;			/* another program counts here */
	bool cpu_wide;			/* and counts the CPU, not only a task */
};

/* A group of weight 0 gets no turn. If all have that weight, the first turn is PF_REST. */
void pf_deck_init(struct pf_deck *deck, const u8 *weights, unsigned int groups, u64 seed);
void pf_deck_begin_span(struct pf_deck *deck);

/* Returns whose turn it now is. */
unsigned int pf_deck_step(struct pf_deck *deck, const struct pf_sight *sight);

#endif
