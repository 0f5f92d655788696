// SPDX-License-Identifier: GPL-2.0
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "deck.h"

/* Another user's task may be off the CPU at some steps, so it is remembered for this many. */
#define WARY_STEPS 64
/* Short turns and rests give even a brief command its half. */
#define SHARED_TURN_STEPS 2U
/* Where new processes keep coming, this many short rounds of a span leave time for the weights. */
#define FAVOURED_ROUNDS 4
/* Processes that share a CPU swap at the steps, so in a turn of one the wrong one may run. */
#define SWAPPING_TURN_STEPS 2U

/*
 * Of all groups, or of those in a set. Going by the longest wait also serves a CPU that never gets
 * through a round in one span.
 */
static unsigned int longest_waiting(const struct pf_deck *deck, const unsigned long *among)
{
	unsigned int group, best = PF_REST;

	for (group = 0; group < deck->groups; group++)
		if (deck->weights[group] && (!among || test_bit(group, among)) &&
		    (best == PF_REST || deck->played[group] < deck->played[best]))
			best = group;
	return best;
}

/*
 * Long turns are cheap, but every group must get its share of each span. So a round is made to fit
 * a span as busy as the last, or else to be half as long as this span has been.
 */
static void deal(struct pf_deck *deck)
{
	unsigned int round_steps = max(deck->last_span_steps / 4 * 3, deck->span_steps / 2);

	memcpy(deck->cards, deck->weights, deck->groups);
	deck->cards_left = deck->total;
	deck->card_steps = clamp_val(round_steps / deck->total, 1, PF_TURN_STEPS_MAX);
}

static unsigned int draw(struct pf_deck *deck)
{
	unsigned int group, card;

	if (!deck->cards_left)
		deal(deck);
	card = reciprocal_scale(prandom_u32_state(&deck->random), deck->cards_left--);
	for (group = 0; card >= deck->cards[group]; group++)
		card -= deck->cards[group];
	deck->cards[group]--;
	return group;
}

static void begin_turn(struct pf_deck *deck, unsigned int favourite, bool swapping)
{
	if (favourite != PF_REST) {
		deck->favours_left--;
		deck->even_left -= !!deck->even_left;
		deck->turn = favourite;
		deck->steps_left = swapping ? SWAPPING_TURN_STEPS : 1;
	} else if (deck->even_left) {
		deck->even_left--;
		deck->turn = longest_waiting(deck, NULL);
		deck->steps_left = 1;
	} else {
		deck->turn = draw(deck);
		deck->steps_left = deck->card_steps;
	}
	deck->played[deck->turn] = ++deck->turns;
	if (deck->wary_steps) {
		deck->steps_left = min(deck->steps_left, SHARED_TURN_STEPS);
		deck->rest_owed += deck->steps_left;
	}
}

/*
 * While the CPU is shared, a rest may be put off by a turn, at random, so that no program can keep
 * step with the rests.
 */
static bool rest_is_due(struct pf_deck *deck)
{
	if (!deck->rest_owed)
		return false;
	return !deck->wary_steps || deck->rest_owed > SHARED_TURN_STEPS ||
	       prandom_u32_state(&deck->random) & 1;
}

void pf_deck_init(struct pf_deck *deck, const u8 *weights, unsigned int groups, u64 seed)
{
	unsigned int group;

	memset(deck, 0, sizeof(*deck));
	prandom_seed_state(&deck->random, seed);
	deck->groups = groups;
	deck->turn = PF_REST;
	deck->turns = U32_MAX;
	for (group = 0; group < groups; group++) {
		deck->weights[group] = weights[group];
		deck->rotating += !!weights[group];
		deck->total += weights[group];
		deck->played[group] = prandom_u32_state(&deck->random);
	}
	pf_deck_begin_span(deck);
	if (deck->rotating)
		begin_turn(deck, PF_REST, false);
}

void pf_deck_begin_span(struct pf_deck *deck)
{
	deck->last_span_steps = deck->span_steps;
	deck->span_steps = 0;
	deck->favours_left = FAVOURED_ROUNDS * deck->rotating;
	deck->even_left = deck->rotating;
	deck->cards_left = 0;
	if (deck->turn != PF_REST)
		deck->steps_left = 1;
}

unsigned int pf_deck_step(struct pf_deck *deck, const struct pf_sight *sight)
{
	unsigned int favourite = PF_REST;
	bool shared = sight->shared;

	deck->span_steps += deck->turn != PF_REST;
	if (sight->unseen_by && deck->favours_left)
		favourite = longest_waiting(deck, sight->unseen_by);
	/* The process may be brief, so it does not wait for a long turn to end. */
	if (favourite != PF_REST && deck->turn != PF_REST)
		deck->steps_left = min(deck->steps_left, SWAPPING_TURN_STEPS);
	if (shared && !deck->wary_steps) {
		deck->steps_left = 1;
		deck->rest_owed = SHARED_TURN_STEPS + 1;
	}
	if (shared)
		deck->wary_steps = WARY_STEPS;
	else if (deck->wary_steps)
		deck->wary_steps--;

	if (--deck->steps_left)
		return deck->turn;
	if (rest_is_due(deck)) {
		deck->turn = PF_REST;
		/* Linux starts a waiting CPU-wide group up to a step late, when it next rotates. */
		deck->steps_left = deck->rest_owed + sight->cpu_wide;
		deck->rest_owed = 0;
	} else {
		begin_turn(deck, favourite, sight->swapped);
	}
	return deck->turn;
}
