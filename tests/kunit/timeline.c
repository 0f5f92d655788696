// SPDX-License-Identifier: GPL-2.0
/* Two sockets of one box each, and snapshots of 10 ms. */
#include <kunit/test.h>

#include "kmod/timeline.h"

#define PERIOD_NS 10000000ULL
#define BATCH 20ULL
#define SOCKETS 2

static struct rig {
	struct pf_plan plan;
	struct pf_timeline timeline;
	struct pf_share shares[SOCKETS];
} rig;

static int open_timeline(struct kunit *test)
{
	int error;

	memset(&rig, 0, sizeof(rig));
	rig.plan.timing = (struct pf_timing){ PERIOD_NS, 1, 1 };
	rig.plan.box_count = SOCKETS;
	error = pf_timeline_init(&rig.timeline, &rig.plan);
	for (int socket = 0; socket < SOCKETS; socket++) {
		rig.shares[socket].unchecked_from = PF_ALL_CHECKED;
		list_add(&rig.shares[socket].link, &rig.timeline.shares);
	}
	return error;
}

static void close_timeline(struct kunit *test)
{
	pf_timeline_uninit(&rig.timeline);
}

/* Does what a reader does at a boundary. Returns whether it is time to deliver. */
static bool pass(unsigned int socket, u64 boundary, bool checked, enum pf_fault_reason late_fault)
{
	struct pf_share *share = &rig.shares[socket];
	bool deliver;

	raw_spin_lock_irq(&rig.timeline.lock);
	pf_timeline_add(&rig.timeline, share, NULL, &(struct pf_cost){});
	share->to_ns = boundary * PERIOD_NS;
	share->boundary = boundary;
	if (late_fault)
		pf_timeline_add_fault(&rig.timeline, share->unchecked_from, socket, late_fault);
	pf_timeline_vouch(&rig.timeline, share, checked);
	deliver = pf_timeline_advance(&rig.timeline, boundary);
	raw_spin_unlock_irq(&rig.timeline.lock);
	return deliver;
}

static void run_until(u64 last)
{
	for (u64 boundary = rig.timeline.boundary + 1; boundary <= last; boundary++) {
		bool checks = pf_timeline_batch_ends(&rig.timeline, boundary);

		for (int socket = 0; socket < SOCKETS; socket++)
			pass(socket, boundary, checks, PF_FAULT_NONE);
	}
}

static u64 released(void)
{
	return pf_ring_released(&rig.timeline.ring);
}

static void a_batch_waits_for_every_sockets_check(struct kunit *test)
{
	run_until(2 * BATCH - 1);
	KUNIT_EXPECT_EQ(test, released(), BATCH);
	pass(0, 2 * BATCH, true, PF_FAULT_NONE);
	pass(1, 2 * BATCH, false, PF_FAULT_NONE);
	KUNIT_EXPECT_EQ(test, released(), BATCH);
	run_until(2 * BATCH + 1);
	KUNIT_EXPECT_EQ(test, released(), 2 * BATCH + 1);
}

static void a_late_fault_marks_the_unchecked(struct kunit *test)
{
	struct pf_ring *ring = &rig.timeline.ring;

	run_until(2 * BATCH - 1);
	pass(0, 2 * BATCH, true, PF_FAULT_NONE);
	KUNIT_EXPECT_TRUE(test, pass(1, 2 * BATCH, true, PF_FAULT_OVERWRITTEN));
	run_until(3 * BATCH);
	for (u64 position = 0; position < 3 * BATCH; position++) {
		struct pf_snapshot *snapshot = pf_ring_at(ring, position);
		const u8 *faults = pf_snapshot_faults(ring, snapshot);

		KUNIT_EXPECT_TRUE(test, snapshot->any_fault == (position / BATCH == 1));
		KUNIT_EXPECT_TRUE(test, !snapshot->any_fault ||
						(!faults[0] && faults[1] == PF_FAULT_OVERWRITTEN));
	}
}

static void a_batch_ends_with_a_core_span(struct kunit *test)
{
	rig.plan.core_event_count = 1;
	rig.plan.timing.snapshots_per_core_span = BATCH + 7;
	run_until(BATCH + 7);
	KUNIT_EXPECT_EQ(test, released(), BATCH + 7);
}

static void a_full_ring_holds_nothing_back(struct kunit *test)
{
	struct pf_ring *ring = &rig.timeline.ring;

	run_until(ring->slot_count + BATCH);
	KUNIT_EXPECT_EQ(test, released(), ring->slot_count - 1ULL);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(a_batch_waits_for_every_sockets_check),
	KUNIT_CASE(a_late_fault_marks_the_unchecked),
	KUNIT_CASE(a_batch_ends_with_a_core_span),
	KUNIT_CASE(a_full_ring_holds_nothing_back),
	{},
};

static struct kunit_suite timeline_suite = {
	.name = "timeline", .init = open_timeline, .exit = close_timeline, .test_cases = cases
};

kunit_test_suite(timeline_suite);
