// SPDX-License-Identifier: GPL-2.0
#include <linux/delay.h>
#include <linux/lockdep.h>
#include <linux/string.h>

#include "rotor.h"

/* A box's deltas are ORed and checked as one. That can double them, so this leaves a margin. */
#define JUMP_SHIFT (PF_COUNT_RATE_SHIFT + 2)
#define STEADY_WIDTH 4
#define REREADS_MAX 4
/* Counts up to this look alike, as their ratios are chance. It is odd, so no product is 0. */
#define FEW_COUNTS 15
#define CHANGE_SHIFT 8
#define NO_CHANGE BIT(CHANGE_SHIFT)
/* A count that is this near the last is no sign of another event. */
#define SMALL_CHANGE (NO_CHANGE / 32)
/*
 * A plain visit to a steady box, or a check that it passes, takes at most 6 accesses. One that
 * meets a stall or a fault may take 50, and so ends the stretch. A visit to any other box may take
 * 25 a counter, if reads must be repeated, and so has a stretch to itself.
 */
#define STEADY_VISITS 16
static_assert(STEADY_VISITS * 6 + 50 <= PF_STRETCH_ACCESSES);

/*
 * How the controls read that the last session could not clear, as their box was unreadable. The
 * next session would otherwise take them for another program's. Guarded by pf_session_lock.
 */
static u64 leftovers[PF_BOXES_MAX][PF_COUNTERS_MAX];

static bool is_steady(const struct pf_planned_box *planned)
{
	const struct pf_rotation *rotation = planned->rotation;
	unsigned int i;

	for (i = 0; i < rotation->width; i++)
		if (!rotation->controls[i])
			return false;
	return planned->box->count_msr && rotation->groups == 1 && rotation->width == STEADY_WIDTH;
}

void pf_rotor_init(struct pf_rotor *rotor, const struct pf_planned_box *planned, u64 *words,
		   u64 *echoes)
{
	const u64 *leftover = leftovers[planned->box->info.index];
	unsigned int index;

	*rotor = (struct pf_rotor) {
		.box = planned->box,
		.rotation = planned->rotation,
		.words = words,
		.echoes = echoes,
		.count_mask = GENMASK_ULL(planned->box->info.bits - 1, 0),
		.group = planned->phase,
		.steady = is_steady(planned),
		.absence = PF_FAULT_NO_READER,
	};
	memset64(echoes, PF_UNREADABLE, planned->rotation->groups * planned->rotation->width);
	for (index = 0; index < PF_COUNTERS_MAX; index++) {
		rotor->counters[index].control = leftover[index];
		rotor->counters[index].echo = leftover[index];
	}
}

void pf_rotor_uninit(const struct pf_rotor *rotor)
{
	u64 *leftover = leftovers[rotor->box->info.index];
	unsigned int index;

	for (index = 0; index < PF_COUNTERS_MAX; index++)
		leftover[index] = rotor->counters[index].control ? rotor->counters[index].echo : 0;
}

static enum pf_fault_reason mismatch_reason(u64 control)
{
	return control == PF_UNREADABLE ? PF_FAULT_UNREADABLE : PF_FAULT_OVERWRITTEN;
}

/* Some bits of a control may not read back, so later readings are compared with the first one. */
static __always_inline enum pf_fault_reason start_counter(struct pf_rotor *rotor,
							  unsigned int group, unsigned int index)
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
		if (!(echo & rotor->box->kind->live_bits))
			return PF_FAULT_DEAF;
		rotor->echoes[place] = echo;
	}
	counter->echo = echo;
	return PF_FAULT_NONE;
}

/* Stops the old event before reading it, so that none of it leaks into the new one. */
static enum pf_fault_reason switch_counter(struct pf_rotor *rotor, unsigned int group,
					   unsigned int index)
{
	struct pf_counter *counter = &rotor->counters[index];
	u64 found = pf_box_read_control(rotor->box, index);
	u64 old_control = counter->control;
	enum pf_fault_reason fault;
	u64 before = counter->count;

	if (old_control ? found != counter->echo : found & rotor->box->kind->live_bits)
		return mismatch_reason(found);
	if (old_control && !pf_box_write_control(rotor->box, index, 0))
		return PF_FAULT_UNREADABLE;
	counter->control = 0;

	fault = start_counter(rotor, group, index);
	/* If the box has stopped answering, the old event may still be set: keep it as ours. */
	if (unlikely(fault) && !counter->control)
		counter->control = old_control;
	if (old_control)
		counter->delta = pf_count_delta(before, counter->count, rotor->count_mask);
	return fault;
}

/* Returns the first counter that another program uses or that cannot be read, else -1. */
int pf_rotor_find_busy(const struct pf_rotor *rotor, u64 *control)
{
	const struct pf_counter *counter = rotor->counters;
	int index;

	for (index = 0; index < rotor->box->info.counters; index++, counter++) {
		*control = pf_box_read_control(rotor->box, index);
		if (counter->control && *control == counter->echo)
			continue;
		if (*control & rotor->box->kind->live_bits)
			return index;
	}
	return -1;
}

/* The box's counters must all be stopped. */
static enum pf_fault_reason set_filter(struct pf_rotor *rotor, u64 filter)
{
	if (!pf_box_write_filter(rotor->box, filter))
		return PF_FAULT_UNREADABLE;
	rotor->filter = filter;
	return PF_FAULT_NONE;
}

static enum pf_fault_reason check_filter(const struct pf_rotor *rotor)
{
	u64 found;

	if (!rotor->rotation->filters)
		return PF_FAULT_NONE;
	found = pf_box_read_filter(rotor->box);
	return found == rotor->filter ? PF_FAULT_NONE : mismatch_reason(found);
}

/* Clears the filter, unless another program now counts in the box and may depend on it. */
static void release_filter(struct pf_rotor *rotor)
{
	u64 found;

	if (pf_rotor_find_busy(rotor, &found) < 0 &&
	    pf_box_read_filter(rotor->box) == rotor->filter)
		pf_box_write_filter(rotor->box, 0);
	rotor->filter = 0;
}

/* Clears the controls that are still ours. One that cannot be read is kept for a later try. */
void pf_rotor_release(struct pf_rotor *rotor, enum pf_fault_reason reason)
{
	struct pf_counter *counter = rotor->counters;
	unsigned int index;
	u64 found;

	lockdep_assert_irqs_disabled();
	for (index = 0; index < rotor->box->info.counters; index++, counter++) {
		if (!counter->control)
			continue;
		found = pf_box_read_control(rotor->box, index);
		if (found == PF_UNREADABLE)
			continue;
		if (found != counter->echo || pf_box_write_control(rotor->box, index, 0))
			counter->control = 0;
	}
	if (rotor->filter)
		release_filter(rotor);
	rotor->absence = reason;
}

static void evict(const struct pf_box *box)
{
	unsigned int index;

	for (index = 0; index < box->info.counters; index++)
		pf_box_write_control(box, index, 0);
}

static void take_box(struct pf_rotor *rotor, bool force)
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

	/* LIKWID leaves its boxes frozen. Nobody else counts in this one now. */
	pf_box_thaw(rotor->box);
	memset64(rotor->echoes, PF_UNREADABLE, rotation->groups * rotation->width);
	if (rotation->filters)
		fault = set_filter(rotor, rotation->filters[rotor->group]);
	for (index = 0; index < rotation->width && !fault; index++)
		fault = start_counter(rotor, rotor->group, index);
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

/* A box that rotates has its controls checked at every visit, as it must before they change. */
static bool checks_late(const struct pf_rotor *rotor)
{
	return rotor->rotation->groups == 1;
}

static noinline void give_up(struct pf_rotor *rotor, struct pf_sweep *sweep,
			     enum pf_fault_reason reason)
{
	if (checks_late(rotor) && !rotor->late_fault)
		rotor->late_fault = reason;
	pf_rotor_release(rotor, reason);
	pf_rotor_mark(rotor, sweep, reason);
}

static __always_inline enum pf_fault_reason check_control(const struct pf_rotor *rotor,
							  unsigned int index)
{
	const struct pf_counter *counter = &rotor->counters[index];
	u64 found = counter->control ? pf_box_read_control(rotor->box, index) : counter->echo;

	return found == counter->echo ? PF_FAULT_NONE : mismatch_reason(found);
}

/* Makes up for the checks that visits have left out. Returns false if it gives the box up. */
static bool check_box(struct pf_rotor *rotor, struct pf_sweep *sweep)
{
	unsigned int width = rotor->rotation->width, index;
	enum pf_fault_reason fault;

	if (rotor->absence || !checks_late(rotor))
		return true;
	fault = check_filter(rotor);
	for (index = 0; index < width && !fault; index++)
		fault = check_control(rotor, index);
	if (fault)
		give_up(rotor, sweep, fault);
	return !fault;
}

static noinline void name_suspect(struct pf_suspects *suspects, struct pf_rotor *rotor,
				  unsigned int pair, u64 change)
{
	struct pf_suspect suspect = { rotor, pair };

	if (change < suspects->least_change) {
		suspects->risen = suspect;
		suspects->spread += suspects->least_change - change;
		suspects->least_change = change;
	} else {
		suspects->fallen = suspect;
		suspects->spread = change - suspects->least_change;
	}
}

/*
 * Another program's event would hardly count at the same rate as ours. Watching the product of
 * two counts halves the work, and it changes by the same factor.
 */
static __always_inline void watch_change(struct pf_rotor *rotor, struct pf_sweep *sweep,
					 unsigned int pair, u64 product)
{
	u64 change = rotor->products[pair] / product;

	rotor->products[pair] = product << CHANGE_SHIFT;
	if (unlikely(change - sweep->suspects.least_change > sweep->suspects.spread))
		name_suspect(&sweep->suspects, rotor, pair, change);
}

/* The caller reads the control after the count: if it is still ours, so was the count. */
static __always_inline enum pf_fault_reason take_count(struct pf_counter *counter, u64 count,
						       u64 control, u64 mask, u64 *delta)
{
	if (unlikely(control != counter->echo))
		return mismatch_reason(control);
	if (unlikely(count == PF_UNREADABLE))
		return PF_FAULT_UNREADABLE;
	*delta = pf_count_delta(counter->count, count, mask);
	counter->count = count;
	return PF_FAULT_NONE;
}

/* Adds each counter's delta to sums, ORs them all into *bits, and starts next_group. */
static enum pf_fault_reason turn_counters(struct pf_rotor *rotor, unsigned int next_group,
					  u64 *sums, u64 *bits)
{
	unsigned int width = rotor->rotation->width, i;
	const u64 *next = &rotor->rotation->controls[next_group * width];
	enum pf_fault_reason fault = PF_FAULT_NONE;
	struct pf_counter *counter = rotor->counters;

	for (i = 0; i < width && !fault; i++, counter++) {
		counter->delta = 0;
		if (counter->control != next[i]) {
			fault = switch_counter(rotor, next_group, i);
		} else if (counter->control) {
			u64 count = pf_box_read_count(rotor->box, i);

			fault = take_count(counter, count, pf_box_read_control(rotor->box, i),
					   rotor->count_mask, &counter->delta);
		}
		sums[i] += counter->delta;
		*bits |= counter->delta;
	}
	rotor->group = next_group;
	return fault;
}

static enum pf_fault_reason stop_counter(struct pf_rotor *rotor, unsigned int index)
{
	struct pf_counter *counter = &rotor->counters[index];
	u64 found = pf_box_read_control(rotor->box, index), count;

	counter->delta = 0;
	if (counter->control ? found != counter->echo : found & rotor->box->kind->live_bits)
		return mismatch_reason(found);
	if (!counter->control)
		return PF_FAULT_NONE;
	if (!pf_box_write_control(rotor->box, index, 0))
		return PF_FAULT_UNREADABLE;
	count = pf_box_read_count(rotor->box, index);
	if (count == PF_UNREADABLE)
		return PF_FAULT_UNREADABLE;
	counter->control = 0;
	counter->delta = pf_count_delta(counter->count, count, rotor->count_mask);
	return PF_FAULT_NONE;
}

/* The filter is a part of every counter's event, so all stop before it changes. */
static noinline enum pf_fault_reason turn_filtered(struct pf_rotor *rotor, unsigned int next_group,
						   u64 *sums, u64 *bits)
{
	unsigned int width = rotor->rotation->width, i;
	enum pf_fault_reason fault = PF_FAULT_NONE;

	rotor->group = next_group;
	for (i = 0; i < width && !fault; i++) {
		fault = stop_counter(rotor, i);
		sums[i] += rotor->counters[i].delta;
		*bits |= rotor->counters[i].delta;
	}
	fault = fault ?: check_filter(rotor) ?:
		set_filter(rotor, rotor->rotation->filters[next_group]);
	for (i = 0; i < width && !fault; i++)
		fault = start_counter(rotor, next_group, i);
	return fault;
}

/* For a box with one group: reads the counts alone. If it is steady, that saves every choice. */
static __always_inline enum pf_fault_reason read_counters(struct pf_rotor *rotor,
							  struct pf_sweep *sweep, u64 *sums,
							  u64 *bits, bool steady)
{
	unsigned int width = steady ? STEADY_WIDTH : rotor->rotation->width, i;
	u64 mask = rotor->count_mask, count, delta, product = 1;
	u32 count_msr = rotor->box->count_msr;

#pragma GCC unroll 4
	for (i = 0; i < width; i++) {
		struct pf_counter *counter = &rotor->counters[i];

		if (steady)
			count = pf_msr_read(count_msr + i);
		else
			count = counter->control ? pf_box_read_count(rotor->box, i) :
						   counter->count;
		if (unlikely(count == PF_UNREADABLE))
			return PF_FAULT_UNREADABLE;
		delta = pf_count_delta(counter->count, count, mask);
		counter->count = count;
		sums[i] += delta;
		*bits |= delta;
		product *= delta | FEW_COUNTS;
		if (i % 2 || i == width - 1) {
			watch_change(rotor, sweep, i / 2, product);
			product = 1;
		}
	}
	return PF_FAULT_NONE;
}

/* Books the visit's time. Returns whether the counts rose faster than any event can. */
static __always_inline bool time_visit(struct pf_rotor *rotor, struct pf_sweep *sweep, u64 *ran,
				       u64 bits)
{
	u64 since = rotor->visited_ns;

	*ran += sweep->now_ns - since;
	rotor->visited_ns = sweep->now_ns;
	sweep->now_ns = pf_stopwatch_read(&sweep->stopwatch);
	return bits >> JUMP_SHIFT > sweep->now_ns - since;
}

/* Books the visit's faults. Returns whether the box is still ours, but the visit stalled. */
static noinline bool end_visit(struct pf_rotor *rotor, struct pf_sweep *sweep,
			       enum pf_fault_reason fault, bool jumped)
{
	u64 stall_ns = rotor->rotation->groups > 1 ? sweep->stall_ns : PF_STALL_NS;

	if (fault)
		give_up(rotor, sweep, fault);
	/* A program that resets the counts may have taken the controls too, which matters more. */
	else if (jumped && check_box(rotor, sweep))
		pf_rotor_mark(rotor, sweep, PF_FAULT_JUMPED);
	if (fault || jumped)
		sweep->now_ns = pf_stopwatch_read(&sweep->stopwatch);
	return sweep->now_ns - rotor->visited_ns > stall_ns && !rotor->absence;
}

static bool visit(struct pf_rotor *rotor, struct pf_sweep *sweep, unsigned int next_group,
		  u64 *words)
{
	enum pf_fault_reason fault;
	u64 bits = 0;

	if (checks_late(rotor))
		fault = read_counters(rotor, sweep, words + 1, &bits, false);
	else if (unlikely(rotor->rotation->filters))
		fault = turn_filtered(rotor, next_group, words + 1, &bits);
	else
		fault = turn_counters(rotor, next_group, words + 1, &bits);
	return end_visit(rotor, sweep, fault, time_visit(rotor, sweep, words, bits));
}

/* A further reading follows only a long stall, so that a slow box does not always take them all. */
static void reread(struct pf_rotor *rotor, struct pf_sweep *sweep, u64 *words)
{
	unsigned int left = REREADS_MAX;

	while (visit(rotor, sweep, rotor->group, words) && --left &&
	       sweep->now_ns - rotor->visited_ns > sweep->stall_ns)
		pf_sweep_pause(sweep);
}

static void restart_timing(struct pf_rotor *rotor, struct pf_sweep *sweep)
{
	u64 discarded[1 + PF_COUNTERS_MAX] = {};

	reread(rotor, sweep, discarded);
}

/*
 * If firmware or a hypervisor takes the CPU away during a visit, nobody knows
 * when each counter was read. A box with one group is simply read again. A box
 * that rotates has changed its events, so it drops this tick's counts and time.
 */
static noinline void turn(struct pf_rotor *rotor, struct pf_sweep *sweep)
{
	const struct pf_rotation *rotation = rotor->rotation;
	unsigned int next = rotor->group + 1 < rotation->groups ? rotor->group + 1 : 0, i;
	u64 *words = rotor->words + rotor->group * (1 + rotation->width);
	u64 ran = words[0];

	if (!visit(rotor, sweep, next, words))
		return;
	if (rotation->groups == 1) {
		reread(rotor, sweep, rotor->words);
		return;
	}
	words[0] = ran;
	for (i = 0; i < rotation->width; i++)
		words[1 + i] -= rotor->counters[i].delta;
	restart_timing(rotor, sweep);
}

/* Lets interrupts in. This comes only between visits, so it spoils no box's timing. */
void pf_sweep_pause(struct pf_sweep *sweep)
{
	pf_sweep_end_stretch(sweep);
	local_irq_enable();
	/* The processor takes no interrupt until one more instruction has run. */
	asm volatile("nop");
	local_irq_disable();
	sweep->now_ns = pf_stopwatch_read(&sweep->stopwatch);
	sweep->stretch_ns = sweep->now_ns;
}

/* Takes the box if it is free. Otherwise rotor->absence says why not. */
void pf_rotor_claim(struct pf_rotor *rotor, struct pf_sweep *sweep, bool force)
{
	rotor->visited_ns = sweep->now_ns;
	take_box(rotor, force);
	sweep->now_ns = pf_stopwatch_read(&sweep->stopwatch);
	pf_sweep_pause(sweep);
	if (rotor->absence)
		return;
	if (visit(rotor, sweep, rotor->group, (u64 [1 + PF_COUNTERS_MAX]) {}))
		restart_timing(rotor, sweep);
}

/* Whether a box that is ours has counted anything since its last visit. It books nothing. */
bool pf_rotor_has_counted(const struct pf_rotor *rotor)
{
	unsigned int i;

	for (i = 0; i < rotor->rotation->width; i++) {
		const struct pf_counter *counter = &rotor->counters[i];
		u64 count = counter->control ? pf_box_read_count(rotor->box, i) : PF_UNREADABLE;

		if (count != PF_UNREADABLE && count != counter->count)
			return true;
	}
	return false;
}

/* Borrows the first counter of a box that is ours and checked, to count its clock briefly. */
bool pf_rotor_clock_runs(struct pf_rotor *rotor, struct pf_sweep *sweep)
{
	const struct pf_box *box = rotor->box;
	enum pf_fault_reason fault;
	u64 before, after;

	pf_sweep_pause(sweep);
	pf_box_write_control(box, 0, 0);
	before = pf_box_read_count(box, 0);
	pf_box_write_control(box, 0, box->kind->clock_control);
	udelay(1);
	after = pf_box_read_count(box, 0);
	pf_box_write_control(box, 0, 0);
	fault = start_counter(rotor, rotor->group, 0);
	if (fault)
		give_up(rotor, sweep, fault);
	return after != before;
}

static noinline void try_to_return(struct pf_rotor *rotor, struct pf_sweep *sweep)
{
	pf_rotor_mark(rotor, sweep, rotor->absence);
	rotor->group = (rotor->group + 1) % rotor->rotation->groups;
	pf_rotor_claim(rotor, sweep, false);
}

static bool is_quick(const struct pf_rotor *rotor)
{
	return rotor->steady && !rotor->absence;
}

/* Returns whether the visit was plain. */
static __always_inline bool visit_steady(struct pf_rotor *rotor, struct pf_sweep *sweep)
{
	u64 *words = rotor->words, bits = 0;
	enum pf_fault_reason fault = read_counters(rotor, sweep, words + 1, &bits, true);
	bool jumped = time_visit(rotor, sweep, words, bits);

	if (likely(!fault && !jumped && sweep->now_ns - rotor->visited_ns <= PF_STALL_NS))
		return true;
	if (end_visit(rotor, sweep, fault, jumped))
		turn(rotor, sweep);
	return false;
}

/* Visits steady boxes for one stretch. Returns the first that is left. */
static noinline struct pf_rotor *sweep_steady(struct pf_rotor *rotor, struct pf_rotor *end,
					      struct pf_sweep *sweep)
{
	end = min(end, rotor + STEADY_VISITS);
	while (likely(visit_steady(rotor++, sweep)) && rotor < end && likely(is_quick(rotor)))
		;
	return rotor;
}

/* Vouches for the counts that have been read so far, or marks them with a late fault. */
void pf_rotors_check(struct pf_rotor *rotors, unsigned int count, struct pf_sweep *sweep)
{
	unsigned int visits_left = 0;
	struct pf_rotor *rotor;

	lockdep_assert_irqs_disabled();
	for (rotor = rotors; rotor < rotors + count; rotor++) {
		if (!checks_late(rotor))
			continue;
		if (!visits_left--) {
			pf_sweep_pause(sweep);
			visits_left = STEADY_VISITS - 1;
		}
		if (!check_box(rotor, sweep) || !rotor->steady)
			visits_left = 0;
		sweep->now_ns = pf_stopwatch_read(&sweep->stopwatch);
	}
}

static bool is_cleared(const struct pf_suspect *suspect, struct pf_sweep *sweep)
{
	enum pf_fault_reason fault;

	if (!suspect->rotor || suspect->rotor->absence)
		return true;
	fault = check_control(suspect->rotor, 2 * suspect->pair) ?:
		check_control(suspect->rotor, 2 * suspect->pair + 1) ?:
		check_filter(suspect->rotor);
	if (fault)
		give_up(suspect->rotor, sweep, fault);
	return !fault;
}

/*
 * A later check cannot see a program that has put our control word back by then. So the two
 * likeliest pairs are checked after each sweep, and if a counter has been taken, all are.
 */
void pf_rotors_check_suspects(struct pf_rotor *rotors, unsigned int count, struct pf_sweep *sweep)
{
	bool cleared = is_cleared(&sweep->suspects.risen, sweep) &&
		       is_cleared(&sweep->suspects.fallen, sweep);

	sweep->now_ns = pf_stopwatch_read(&sweep->stopwatch);
	if (!cleared)
		pf_rotors_check(rotors, count, sweep);
}

/*
 * Books what each box has counted since the last sweep, and moves it on to its next group.
 * The counts of a box with one group are not to be trusted until pf_rotors_check().
 */
void pf_rotors_sweep(struct pf_rotor *rotors, unsigned int count, struct pf_sweep *sweep)
{
	struct pf_rotor *rotor = rotors, *end = rotors + count;

	lockdep_assert_irqs_disabled();
	sweep->suspects = (struct pf_suspects) {
		.least_change = NO_CHANGE - SMALL_CHANGE,
		.spread = 2 * SMALL_CHANGE,
	};
	while (rotor < end) {
		if (rotor > rotors)
			pf_sweep_pause(sweep);
		if (is_quick(rotor))
			rotor = sweep_steady(rotor, end, sweep);
		else if (rotor->absence)
			try_to_return(rotor++, sweep);
		else
			turn(rotor++, sweep);
	}
}
