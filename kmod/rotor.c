// SPDX-License-Identifier: GPL-2.0
#include <linux/ktime.h>
#include <linux/lockdep.h>
#include <linux/string.h>

#include "rotor.h"

/* Room above the fastest rate, for deltas that are ORed together and not compared one by one. */
#define JUMP_SHIFT (PF_COUNT_RATE_SHIFT + 2)

void pf_rotor_init(struct pf_rotor *rotor, const struct pf_planned_box *planned, u64 *words,
		   u64 *echoes)
{
	*rotor = (struct pf_rotor) {
		.box = planned->box,
		.rotation = planned->rotation,
		.words = words,
		.echoes = echoes,
		.count_mask = GENMASK_ULL(planned->box->info.bits - 1, 0),
		.group = planned->phase,
		.absence = PF_FAULT_NO_READER,
	};
}

static enum pf_fault_reason mismatch_reason(u64 control)
{
	return control == PF_UNREADABLE ? PF_FAULT_UNREADABLE : PF_FAULT_OVERWRITTEN;
}

/* Not every bit of a control need read back, so the first reading is what later ones must match. */
static enum pf_fault_reason start_counter(struct pf_rotor *rotor, unsigned int group,
					  unsigned int index)
{
	unsigned int place = group * rotor->rotation->width + index;
	struct pf_counter *counter = &rotor->counters[index];
	u64 control = rotor->rotation->controls[place];
	u64 echo = rotor->echoes[place];

	counter->count = pf_box_read_count(rotor->box, index);
	if (counter->count == PF_UNREADABLE)
		return PF_FAULT_UNREADABLE;
	if (!control)
		return PF_FAULT_NONE;
	if (!pf_box_write_control(rotor->box, index, control))
		return PF_FAULT_UNREADABLE;

	counter->control = control;
	counter->echo = control;
	if (echo == PF_UNREADABLE) {
		echo = pf_box_read_control(rotor->box, index);
		if (echo & ~control & (PF_CONTROL_EVENT | PF_CONTROL_UMASK))
			return mismatch_reason(echo);
		rotor->echoes[place] = echo;
	}
	counter->echo = echo;
	return PF_FAULT_NONE;
}

/* Stops the old event before reading it, so that none of it leaks into the new one. */
static noinline enum pf_fault_reason switch_counter(struct pf_rotor *rotor, unsigned int group,
						    unsigned int index)
{
	struct pf_counter *counter = &rotor->counters[index];
	u64 found = pf_box_read_control(rotor->box, index);
	bool was_counting = counter->control;
	enum pf_fault_reason fault;
	u64 before = counter->count;

	if (was_counting ? found != counter->echo : found & PF_CONTROL_EVENT)
		return mismatch_reason(found);
	if (was_counting && !pf_box_write_control(rotor->box, index, 0))
		return PF_FAULT_UNREADABLE;
	counter->control = 0;

	fault = start_counter(rotor, group, index);
	counter->delta = was_counting ? pf_count_delta(before, counter->count, rotor->count_mask) : 0;
	return fault;
}

/* Returns the first counter that somebody uses or that cannot be read, else -1. */
int pf_rotor_find_busy(const struct pf_rotor *rotor, u64 *control)
{
	int index;

	for (index = 0; index < rotor->box->info.counters; index++) {
		*control = pf_box_read_control(rotor->box, index);
		if (*control & PF_CONTROL_EVENT)
			return index;
	}
	return -1;
}

/* A control that cannot be reached stays on our books, to be cleared when it can. */
void pf_rotor_release(struct pf_rotor *rotor, enum pf_fault_reason reason)
{
	struct pf_counter *counter = rotor->counters;
	unsigned int index;
	u64 found;

	lockdep_assert_irqs_disabled();
	for (index = 0; index < rotor->rotation->width; index++, counter++) {
		if (!counter->control)
			continue;
		found = pf_box_read_control(rotor->box, index);
		if (found == PF_UNREADABLE)
			continue;
		if (found != counter->echo || pf_box_write_control(rotor->box, index, 0))
			counter->control = 0;
	}
	rotor->absence = reason;
}

static void evict(const struct pf_box *box)
{
	unsigned int index;

	for (index = 0; index < box->info.counters; index++)
		pf_box_write_control(box, index, 0);
}

/* Takes the box if it is free. Otherwise rotor->absence says why not. */
void pf_rotor_claim(struct pf_rotor *rotor, bool force)
{
	const struct pf_rotation *rotation = rotor->rotation;
	enum pf_fault_reason fault = PF_FAULT_NONE;
	unsigned int index;
	u64 found;

	pf_rotor_release(rotor, rotor->absence);
	if (pf_rotor_find_busy(rotor, &found) >= 0) {
		if (found == PF_UNREADABLE) {
			rotor->absence = PF_FAULT_UNREADABLE;
			return;
		}
		if (!force) {
			if (rotor->absence != PF_FAULT_OVERWRITTEN)
				rotor->absence = PF_FAULT_BUSY;
			return;
		}
		evict(rotor->box);
	}

	memset64(rotor->echoes, PF_UNREADABLE, rotation->groups * rotation->width);
	for (index = 0; index < rotation->width && !fault; index++)
		fault = start_counter(rotor, rotor->group, index);
	rotor->visited_ns = ktime_get_ns();
	rotor->absence = fault;
	if (fault)
		pf_rotor_release(rotor, fault);
}

void pf_rotor_mark(struct pf_rotor *rotor, struct pf_sweep *sweep, enum pf_fault_reason reason)
{
	if (!rotor->fault)
		rotor->fault = reason;
	sweep->any_fault = true;
}

/*
 * The module's inner loop. Adds each counter's delta to words, ORs them all
 * into *bits, and leaves the box running next_group.
 */
static __always_inline enum pf_fault_reason
read_counters(struct pf_rotor *rotor, unsigned int next_group, u64 *words, u64 *bits, bool by_msr)
{
	const unsigned int width = rotor->rotation->width;
	const u64 *next = &rotor->rotation->controls[next_group * width];
	const struct pf_box *box = rotor->box;
	const u32 control_msr = box->address + box->control_offset;
	const u32 count_msr = box->address + box->count_offset;
	struct pf_counter *counter = rotor->counters;
	enum pf_fault_reason fault;
	u64 count, found, delta;
	unsigned long i;

	for (i = 0; i < width; i++, counter++) {
		if (counter->control != next[i]) {
			fault = switch_counter(rotor, next_group, i);
			if (fault)
				return fault;
			delta = counter->delta;
		} else if (likely(counter->control)) {
			/* The control is read second, so that it vouches for the count. */
			count = by_msr ? pf_msr_read(count_msr + i) : pf_box_read_count(box, i);
			found = by_msr ? pf_msr_read(control_msr + i) : pf_box_read_control(box, i);
			if (unlikely(found != counter->echo))
				return mismatch_reason(found);
			if (unlikely(count == PF_UNREADABLE))
				return PF_FAULT_UNREADABLE;
			delta = pf_count_delta(counter->count, count, rotor->count_mask);
			counter->count = count;
		} else {
			delta = 0;
		}
		counter->delta = delta;
		words[i] += delta;
		*bits |= delta;
	}
	return PF_FAULT_NONE;
}

static __always_inline u64 *group_words(const struct pf_rotor *rotor)
{
	return rotor->words + rotor->group * (1 + rotor->rotation->width);
}

/* Books the running group into words. Returns whether the visit was quick enough to be timed. */
static __always_inline bool visit(struct pf_rotor *rotor, struct pf_sweep *sweep,
				  unsigned int next_group, u64 *words)
{
	u64 since = rotor->visited_ns, arrived = sweep->now_ns, bits = 0;
	enum pf_fault_reason fault;

	if (rotor->box->info.access == PF_ACCESS_MSR)
		fault = read_counters(rotor, next_group, words + 1, &bits, true);
	else
		fault = read_counters(rotor, next_group, words + 1, &bits, false);
	words[0] += arrived - since;
	rotor->visited_ns = arrived;
	rotor->group = next_group;

	if (unlikely(fault)) {
		pf_rotor_release(rotor, fault);
		pf_rotor_mark(rotor, sweep, fault);
		sweep->now_ns = ktime_get_ns();
		return true;
	}
	sweep->now_ns = ktime_get_ns();
	if (unlikely(bits >> JUMP_SHIFT > sweep->now_ns - since))
		pf_rotor_mark(rotor, sweep, PF_FAULT_JUMPED);
	return sweep->now_ns - arrived <= sweep->stall_ns;
}

/*
 * The CPU was taken away during the visit, by firmware or a hypervisor, so
 * nobody knows when each counter was read. A group that runs on needs only a
 * second reading. Otherwise the tick's counts and time are both taken back.
 */
static noinline void revisit(struct pf_rotor *rotor, struct pf_sweep *sweep, u64 *words, u64 ran)
{
	u64 unused[1 + PF_COUNTERS_MAX] = {};
	unsigned int i;

	if (words != group_words(rotor)) {
		words[0] -= ran;
		for (i = 0; i < rotor->rotation->width; i++)
			words[1 + i] -= rotor->counters[i].delta;
		words = unused;
	}
	visit(rotor, sweep, rotor->group, words);
}

static noinline void try_to_return(struct pf_rotor *rotor, struct pf_sweep *sweep,
				   unsigned int next_group)
{
	pf_rotor_mark(rotor, sweep, rotor->absence);
	rotor->group = next_group;
	pf_rotor_claim(rotor, false);
	sweep->now_ns = ktime_get_ns();
}

/* Books what each box has counted since the last sweep, and moves it on to its next group. */
void pf_rotors_sweep(struct pf_rotor *rotors, unsigned int count, struct pf_sweep *sweep)
{
	struct pf_rotor *rotor;

	lockdep_assert_irqs_disabled();
	for (rotor = rotors; rotor < rotors + count; rotor++) {
		unsigned int next = rotor->group + 1 < rotor->rotation->groups ? rotor->group + 1 : 0;
		u64 ran = sweep->now_ns - rotor->visited_ns;
		u64 *words = group_words(rotor);

		if (unlikely(rotor->absence))
			try_to_return(rotor, sweep, next);
		else if (unlikely(!visit(rotor, sweep, next, words)))
			revisit(rotor, sweep, words, ran);
	}
}
