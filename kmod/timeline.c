// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/string.h>

#include "timeline.h"

/* The time over which a socket really counted may differ from a snapshot's span by this part. */
#define SKEW_DIVISOR 8
/* Overloaded timers may never meet at one boundary, so they may differ by one in this many. */
#define PERIODS_PER_LAG 32

/* A batch of short snapshots ends with a core span, or once it is old or a quarter of the ring. */
static void begin_batch(struct pf_timeline *timeline)
{
	u32 core_span = timeline->plan->timing.snapshots_per_core_span;
	u64 length = clamp_t(u64, PF_BATCH_NS / timeline->period_ns, 1,
			     timeline->ring.slot_count / 4);

	if (timeline->plan->core_event_count)
		length = min(length, core_span - timeline->boundary % core_span);
	WRITE_ONCE(timeline->batch_end, timeline->boundary + length);
}

int pf_timeline_init(struct pf_timeline *timeline, const struct pf_plan *plan)
{
	int error;

	*timeline = (struct pf_timeline) { .plan = plan, .period_ns = pf_plan_period(plan) };
	raw_spin_lock_init(&timeline->lock);
	INIT_LIST_HEAD(&timeline->shares);
	error = pf_ring_init(&timeline->ring, plan->word_count, plan->box_count,
			     timeline->period_ns);
	if (error)
		return error;
	timeline->open = pf_ring_at(&timeline->ring, 0);
	begin_batch(timeline);
	return 0;
}

void pf_timeline_uninit(struct pf_timeline *timeline)
{
	pf_ring_uninit(&timeline->ring);
}

static void add_cost(struct pf_cost *sum, const struct pf_cost *cost)
{
	sum->busy_ns += cost->busy_ns;
	sum->longest_ns = max(sum->longest_ns, cost->longest_ns);
	sum->ticks += cost->ticks;
	sum->missed_ticks += cost->missed_ticks;
}

/* Moves a socket's words and cost into the open snapshot, leaving zeros. */
void pf_timeline_add(struct pf_timeline *timeline, struct pf_share *share, u64 *words,
		     struct pf_cost *cost)
{
	u64 *open = &timeline->open->words[share->first_word];
	size_t count = share->word_count, i;

	lockdep_assert_held(&timeline->lock);
	if (unlikely(share->added))
		for (i = 0; i < count; i++)
			words[i] += open[i];
	if (count) {
		memcpy(open, words, count * sizeof(u64));
		memset64(words, 0, count);
	}
	share->added = true;

	add_cost(&timeline->open->cost, cost);
	add_cost(&timeline->total_cost, cost);
	*cost = (struct pf_cost) {};
}

/* Marks the open snapshot, and those from a position on, which must still be held back. */
void pf_timeline_add_fault(struct pf_timeline *timeline, u64 from, unsigned int planned_box,
			   enum pf_fault_reason reason)
{
	struct pf_ring *ring = &timeline->ring;
	u64 position;

	lockdep_assert_held(&timeline->lock);
	for (position = min(from, ring->head); position <= ring->head; position++) {
		struct pf_snapshot *snapshot = pf_ring_at(ring, position);
		u8 *faults = pf_snapshot_faults(ring, snapshot);

		if (!snapshot->any_fault)
			memset(faults, PF_FAULT_NONE, timeline->plan->box_count);
		snapshot->any_fault = true;
		if (!faults[planned_box])
			faults[planned_box] = reason;
	}
}

/* Says whether the socket's controls have been checked since the counts that it just added. */
void pf_timeline_vouch(struct pf_timeline *timeline, struct pf_share *share, bool checked)
{
	lockdep_assert_held(&timeline->lock);
	share->unchecked_from = checked ? PF_ALL_CHECKED :
					  min(share->unchecked_from, timeline->ring.head);
}

/* Lets the snapshots go that no check can mark any more. Returns whether those were all. */
static bool release_checked(struct pf_timeline *timeline)
{
	u64 position = timeline->ring.head;
	const struct pf_share *share;

	list_for_each_entry(share, &timeline->shares, link)
		position = min(position, share->unchecked_from);
	pf_ring_release(&timeline->ring, position);
	return position == timeline->ring.head;
}

/* Whether every socket has counted for about the span that the open snapshot would have. */
static bool shares_fit(const struct pf_timeline *timeline, u64 end_ns)
{
	s64 span = end_ns - timeline->open->span.start_ns;
	const struct pf_share *share;

	list_for_each_entry(share, &timeline->shares, link) {
		s64 skew = share->to_ns - share->from_ns - span;

		if (!share->added || abs(skew) > span / SKEW_DIVISOR)
			return false;
	}
	return span > 0;
}

static bool shares_agree(const struct pf_timeline *timeline, u64 boundary)
{
	u64 periods = boundary - timeline->boundary;
	const struct pf_share *share;

	list_for_each_entry(share, &timeline->shares, link) {
		s64 lag = boundary - share->boundary;

		if (abs(lag) > periods / PERIODS_PER_LAG)
			return false;
	}
	return shares_fit(timeline, boundary * timeline->period_ns);
}

static void open_next(struct pf_timeline *timeline)
{
	struct pf_snapshot next = {
		.number = timeline->open->number + 1,
		.span.start_ns = timeline->open->span.end_ns,
	};
	struct pf_share *share;

	timeline->open = pf_ring_at(&timeline->ring, timeline->ring.head);
	*timeline->open = next;
	list_for_each_entry(share, &timeline->shares, link) {
		share->added = false;
		share->from_ns = share->to_ns;
	}
}

static void close_snapshot(struct pf_timeline *timeline, u64 end_ns, bool ends_core_span)
{
	struct pf_snapshot *open = timeline->open;

	open->span.end_ns = end_ns;
	open->ends_core_span = timeline->plan->core_event_count && ends_core_span;
	if (!pf_ring_push(&timeline->ring, false))
		timeline->lost_count++;
	open_next(timeline);
}

/*
 * Ends the open snapshot at boundary, if every socket has counted for about
 * that long; if not, the snapshot grows. Returns whether it is time to deliver.
 */
bool pf_timeline_advance(struct pf_timeline *timeline, u64 boundary)
{
	u32 core_span = timeline->plan->timing.snapshots_per_core_span;
	u64 previous = timeline->boundary;

	lockdep_assert_held(&timeline->lock);
	if (boundary <= previous || !shares_agree(timeline, boundary))
		return false;
	timeline->boundary = boundary;
	close_snapshot(timeline, boundary * timeline->period_ns,
		       boundary / core_span > previous / core_span);
	if (!pf_timeline_batch_ends(timeline, boundary))
		return false;
	if (release_checked(timeline))
		begin_batch(timeline);
	return true;
}

/* Ends the open snapshot between two boundaries, on the same condition. */
void pf_timeline_cut(struct pf_timeline *timeline, u64 end_ns)
{
	lockdep_assert_held(&timeline->lock);
	if (shares_fit(timeline, end_ns))
		close_snapshot(timeline, end_ns, true);
	release_checked(timeline);
}

/* Every share must have been added and checked since the timers stopped. */
void pf_timeline_finish(struct pf_timeline *timeline, u64 end_ns)
{
	lockdep_assert_held(&timeline->lock);
	timeline->open->span.end_ns = end_ns;
	timeline->open->final = true;
	pf_ring_push(&timeline->ring, true);
	release_checked(timeline);
}
