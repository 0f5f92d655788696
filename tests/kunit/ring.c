// SPDX-License-Identifier: GPL-2.0
#include <kunit/test.h>
#include <linux/sizes.h>

#include "kmod/ring.h"

#define WORDS 3
#define BOXES 5

static int open_ring(struct kunit *test)
{
	test->priv = kunit_kzalloc(test, sizeof(struct pf_ring), GFP_KERNEL);
	return pf_ring_init(test->priv, WORDS, BOXES, NSEC_PER_SEC);
}

static void close_ring(struct kunit *test)
{
	pf_ring_uninit(test->priv);
}

static bool push(struct pf_ring *ring, u64 number, bool last)
{
	struct pf_snapshot *open = pf_ring_at(ring, ring->head);

	open->number = number;
	memset64(open->words, number, WORDS);
	memset(pf_snapshot_faults(ring, open), number, BOXES);
	return pf_ring_push(ring, last);
}

static void expect_pop(struct kunit *test, struct pf_ring *ring, u64 number)
{
	struct pf_snapshot *oldest = pf_ring_at(ring, ring->tail);

	KUNIT_ASSERT_LT(test, ring->tail, pf_ring_head(ring));
	KUNIT_EXPECT_EQ(test, oldest->number, number);
	KUNIT_EXPECT_EQ(test, oldest->words[WORDS - 1], number);
	KUNIT_EXPECT_EQ(test, pf_snapshot_faults(ring, oldest)[BOXES - 1], (u8)number);
	pf_ring_pop(ring);
}

static void keeps_order_over_many_laps(struct kunit *test)
{
	struct pf_ring *ring = test->priv;

	for (u64 number = 0; number < 10 * ring->slot_count; number += 3) {
		for (int i = 0; i < 3; i++)
			KUNIT_ASSERT_TRUE(test, push(ring, number + i, false));
		for (int i = 0; i < 3; i++)
			expect_pop(test, ring, number + i);
	}
}

static void when_full_drops_the_new_and_keeps_the_old(struct kunit *test)
{
	struct pf_ring *ring = test->priv;
	u64 kept = ring->slot_count - 1;

	for (u64 number = 0; number < 2 * kept; number++)
		KUNIT_EXPECT_EQ(test, push(ring, number, false), number < kept);
	expect_pop(test, ring, 0);
	KUNIT_EXPECT_TRUE(test, push(ring, 100, false));
	for (u64 number = 1; number < kept; number++)
		expect_pop(test, ring, number);
	expect_pop(test, ring, 100);
}

static void the_last_snapshot_always_fits(struct kunit *test)
{
	struct pf_ring *ring = test->priv;
	u64 count = 0;

	while (count < 1000 && push(ring, count, false))
		count++;
	KUNIT_EXPECT_TRUE(test, push(ring, count, true));
	for (u64 number = 0; number <= count; number++)
		expect_pop(test, ring, number);
}

static void onlookers_get_the_newest(struct kunit *test)
{
	struct pf_ring *ring = test->priv;
	struct pf_snapshot *copy = kunit_kzalloc(test, ring->slot_size, GFP_KERNEL);

	KUNIT_EXPECT_FALSE(test, pf_ring_copy_newest(ring, copy));
	push(ring, 7, false);
	push(ring, 8, false);
	KUNIT_ASSERT_TRUE(test, pf_ring_copy_newest(ring, copy));
	KUNIT_EXPECT_EQ(test, copy->words[WORDS - 1], 8);
}

static void size_keeps_to_its_limits(struct kunit *test)
{
	struct pf_ring ring;

	KUNIT_EXPECT_EQ(test, ((struct pf_ring *)test->priv)->slot_count, 8 + 8);

	KUNIT_ASSERT_EQ(test, pf_ring_init(&ring, 1000, 100, NSEC_PER_MSEC), 0);
	KUNIT_EXPECT_LE(test, pf_ring_bytes(&ring), 2 * SZ_1M);
	KUNIT_EXPECT_GT(test, pf_ring_bytes(&ring), 15 * SZ_128K);
	pf_ring_uninit(&ring);

	KUNIT_ASSERT_EQ(test, pf_ring_init(&ring, SZ_256K, 100, NSEC_PER_MSEC), 0);
	KUNIT_EXPECT_EQ(test, ring.slot_count, 4);
	pf_ring_uninit(&ring);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(keeps_order_over_many_laps),
	KUNIT_CASE(when_full_drops_the_new_and_keeps_the_old),
	KUNIT_CASE(the_last_snapshot_always_fits),
	KUNIT_CASE(onlookers_get_the_newest),
	KUNIT_CASE(size_keeps_to_its_limits),
	{},
};

static struct kunit_suite ring_suite = {
	.name = "ring", .init = open_ring, .exit = close_ring, .test_cases = cases
};

kunit_test_suite(ring_suite);
