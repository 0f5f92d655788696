// SPDX-License-Identifier: GPL-2.0
#include <kunit/test.h>

#include "kmod/deck.h"

#define GROUPS 6
#define ROTATING 5
#define TOTAL 20
#define SPAN_STEPS 1250
#define SEEDS 300
#define QUIET ((struct pf_sight){ 0 })
#define SHARED ((struct pf_sight){ .shared = true })

static const u8 weights[GROUPS] = { 0, 12, 5, 1, 1, 1 };

struct tally {
	unsigned int steps[PF_REST + 1];
	unsigned int changes;
};

static int allocate_deck(struct kunit *test)
{
	test->priv = kunit_kzalloc(test, sizeof(struct pf_deck), GFP_KERNEL);
	return test->priv ? 0 : -ENOMEM;
}

static struct tally *play(struct kunit *test, unsigned int steps, struct pf_sight sight)
{
	struct tally *tally = kunit_kzalloc(test, sizeof(*tally), GFP_KERNEL);
	struct pf_deck *deck = test->priv;

	KUNIT_ASSERT_NOT_NULL(test, tally);
	while (steps--) {
		unsigned int before = deck->turn, turn = pf_deck_step(deck, &sight);

		tally->steps[turn]++;
		tally->changes += turn != before;
	}
	return tally;
}

/* Gives the test a new deck that has played one quiet span. */
static void shuffle(struct kunit *test, u64 seed)
{
	pf_deck_init(test->priv, weights, GROUPS, seed);
	play(test, SPAN_STEPS, QUIET);
}

static void expect_one_step_each(struct kunit *test, const struct tally *tally)
{
	for (int group = 1; group < GROUPS; group++)
		KUNIT_EXPECT_EQ(test, tally->steps[group], 1);
}

static void each_span_opens_with_every_group(struct kunit *test)
{
	for (u64 seed = 0; seed < SEEDS; seed++) {
		shuffle(test, seed);
		pf_deck_begin_span(test->priv);
		expect_one_step_each(test, play(test, ROTATING, QUIET));
	}
}

/* Watched processes take the CPU in turn, a step each. Gives the steps until every group saw all. */
static unsigned int steps_to_meet(struct pf_deck *deck, unsigned int processes)
{
	unsigned long unseen_by[2] = { GENMASK(ROTATING, 1), GENMASK(ROTATING, 1) };
	unsigned int steps;

	for (steps = 0; (unseen_by[0] | unseen_by[processes - 1]) && steps < SPAN_STEPS; steps++) {
		unsigned long *own = &unseen_by[steps % processes];

		*own &= ~BIT(deck->turn);
		pf_deck_step(deck, &(struct pf_sight){ own, .swapped = processes > 1 });
	}
	return steps;
}

static void each_late_process_meets_every_group(struct kunit *test)
{
	for (u64 seed = 0; seed < SEEDS; seed++) {
		shuffle(test, seed);
		for (int process = 0; process < 3; process++)
			KUNIT_EXPECT_LE(test, steps_to_meet(test->priv, 1), ROTATING + 1);
	}
}

static void two_that_swap_at_each_step_meet_every_group(struct kunit *test)
{
	for (u64 seed = 0; seed < SEEDS; seed++) {
		shuffle(test, seed);
		KUNIT_EXPECT_LE(test, steps_to_meet(test->priv, 2), 2 * ROTATING + 2);
	}
}

static void ever_new_processes_leave_time_for_the_weights(struct kunit *test)
{
	unsigned long unseen_by = GENMASK(ROTATING, 1);

	for (u64 seed = 0; seed < SEEDS; seed++) {
		pf_deck_init(test->priv, weights, GROUPS, seed);
		KUNIT_EXPECT_GT(test,
				play(test, SPAN_STEPS, (struct pf_sight){ &unseen_by })->steps[1],
				SPAN_STEPS / 2);
	}
}

static void a_busy_cpu_gets_long_turns_by_weight(struct kunit *test)
{
	const struct tally *tally;

	for (u64 seed = 0; seed < SEEDS; seed++) {
		shuffle(test, seed);
		pf_deck_begin_span(test->priv);
		play(test, ROTATING, QUIET);
		tally = play(test, 4 * TOTAL * PF_TURN_STEPS_MAX, QUIET);
		for (int group = 0; group < GROUPS; group++)
			KUNIT_EXPECT_EQ(test, tally->steps[group],
					4 * weights[group] * PF_TURN_STEPS_MAX);
		KUNIT_EXPECT_LE(test, tally->changes, 4 * TOTAL);
		/* Sorted rounds would change at most once for each group. */
		KUNIT_EXPECT_GT(test, tally->changes, 4 * ROTATING);
	}
}

static void another_user_gets_half_from_the_first_step(struct kunit *test)
{
	for (u64 seed = 0; seed < SEEDS; seed++) {
		shuffle(test, seed);
		KUNIT_EXPECT_EQ(test, play(test, 1, SHARED)->steps[PF_REST], 1);
		KUNIT_EXPECT_LE(test, abs((int)play(test, 1000, SHARED)->steps[PF_REST] - 500), 4);
		play(test, 100, QUIET);
		KUNIT_EXPECT_EQ(test, play(test, 1000, QUIET)->steps[PF_REST], 0);
	}
}

static void a_cpu_wide_group_has_its_half_despite_a_late_start(struct kunit *test)
{
	struct pf_sight sight = { .shared = true, .cpu_wide = true };
	struct pf_deck *deck = test->priv;
	unsigned int ours = 0, theirs = 0;

	pf_deck_init(deck, weights, GROUPS, 1);
	for (int step = 0; step < SPAN_STEPS; step++) {
		bool rested = deck->turn == PF_REST;

		if (pf_deck_step(deck, &sight) != PF_REST)
			ours++;
		else
			theirs += rested;
	}
	KUNIT_EXPECT_LE(test, abs((int)ours - (int)theirs), 4);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_cpu_wide_group_has_its_half_despite_a_late_start),
	KUNIT_CASE(each_span_opens_with_every_group),
	KUNIT_CASE(each_late_process_meets_every_group),
	KUNIT_CASE(two_that_swap_at_each_step_meet_every_group),
	KUNIT_CASE(ever_new_processes_leave_time_for_the_weights),
	KUNIT_CASE(a_busy_cpu_gets_long_turns_by_weight),
	KUNIT_CASE(another_user_gets_half_from_the_first_step),
	{},
};

static struct kunit_suite deck_suite = { .name = "deck",
					 .init = allocate_deck,
					 .test_cases = cases };

kunit_test_suite(deck_suite);
