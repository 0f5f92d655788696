// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/topology.h>

#include "compat.h"
#include "reader.h"
#include "refusal.h"

/* A soft timer can let interrupts in between boxes, which a hard one cannot. */
#define TIMER_MODE HRTIMER_MODE_ABS_PINNED_SOFT
/* A rotating box drops a tick in which it stalls, unless the stall is under this part of it. */
#define STALL_DIVISOR 128
/* No tool that is still at work keeps a socket frozen this long with no counter set. */
#define ABANDONED_NS (30 * NSEC_PER_SEC)

#define for_each_reader(reader, readers) \
	for (reader = (readers)->each; reader < (readers)->each + (readers)->count; reader++)

static bool is_on_socket(const struct pf_reader *reader, int cpu)
{
	return topology_physical_package_id(cpu) == reader->socket;
}

static void mark_all(struct pf_reader *reader, enum pf_fault_reason reason)
{
	unsigned int i;

	for (i = 0; i < reader->rotor_count; i++)
		pf_rotor_mark(&reader->rotors[i], &reader->sweep, reason);
}

static void claim_boxes(struct pf_reader *reader, bool force)
{
	unsigned int i;

	for (i = 0; i < reader->rotor_count; i++) {
		pf_sweep_pause(&reader->sweep);
		pf_rotor_claim(&reader->rotors[i], &reader->sweep, force);
	}
}

static void release_boxes(struct pf_reader *reader, enum pf_fault_reason reason)
{
	unsigned int i;

	pf_rotors_check(reader->rotors, reader->rotor_count, &reader->sweep);
	for (i = 0; i < reader->rotor_count; i++) {
		pf_sweep_pause(&reader->sweep);
		pf_rotor_release(&reader->rotors[i], reason);
	}
}

static bool any_box_has_counted(struct pf_reader *reader)
{
	unsigned int i;

	for (i = 0; i < reader->rotor_count; i++) {
		pf_sweep_pause(&reader->sweep);
		if (!reader->rotors[i].absence && pf_rotor_has_counted(&reader->rotors[i]))
			return true;
	}
	return false;
}

/* False if no box is ours, since nothing is known then. */
static bool all_clocks_stand_still(struct pf_reader *reader)
{
	bool tried = false;
	unsigned int i;

	for (i = 0; i < reader->rotor_count; i++) {
		pf_rotors_check(&reader->rotors[i], 1, &reader->sweep);
		if (reader->rotors[i].absence)
			continue;
		if (pf_rotor_clock_runs(&reader->rotors[i], &reader->sweep))
			return false;
		tried = true;
	}
	return tried;
}

/* Trying a clock takes a counter from its event for a moment, so it is the last resort. */
static bool nothing_counts(struct pf_reader *reader)
{
	bool still = !any_box_has_counted(reader) && all_clocks_stand_still(reader);

	reader->sweep.now_ns = pf_stopwatch_read(&reader->sweep.stopwatch);
	return still;
}

static bool is_frozen(struct pf_reader *reader)
{
	u64 control;

	if (!pf_uncore.global_control_msr)
		return nothing_counts(reader);
	control = pf_msr_read(pf_uncore.global_control_msr);
	return control != PF_UNREADABLE && control & PF_GLOBAL_FREEZE;
}

/* Looks at every box of the socket, planned or not. Ours must have been released. */
static bool has_rival(struct pf_reader *reader)
{
	const struct pf_box *box;

	for (box = pf_uncore.boxes; box < pf_uncore.boxes + pf_uncore.box_count; box++) {
		if (box->info.socket != reader->socket)
			continue;
		pf_sweep_pause(&reader->sweep);
		if (pf_box_is_in_use(box))
			return true;
	}
	return false;
}

static void clear_global_freeze(void)
{
	u32 msr = pf_uncore.global_control_msr;
	u64 control = msr ? pf_msr_read(msr) : PF_UNREADABLE;

	if (control != PF_UNREADABLE)
		pf_msr_write(msr, control & ~PF_GLOBAL_FREEZE);
	else if (pf_uncore.processor->fixed)
		pf_msr_write(PF_OLD_GLOBAL_MSR, PF_OLD_GLOBAL_THAW);
}

/*
 * LIKWID leaves the socket frozen when it exits. A program that has a counter set may still need
 * its freeze, though. Claiming the boxes anew thaws each of them, and restarts their timing.
 */
static void thaw_if_abandoned(struct pf_reader *reader, bool force)
{
	release_boxes(reader, PF_FAULT_FROZEN);
	if (force || !has_rival(reader))
		clear_global_freeze();
	claim_boxes(reader, force);
}

/* A freeze spoils the tick in which it is seen, and the one in which it ends. */
static void check_freeze(struct pf_reader *reader)
{
	bool frozen = is_frozen(reader);

	if (frozen || reader->was_frozen)
		mark_all(reader, PF_FAULT_FROZEN);
	if (frozen && (!reader->was_frozen || reader->sweep.now_ns >= reader->thaw_ns)) {
		if (reader->was_frozen)
			thaw_if_abandoned(reader, false);
		reader->thaw_ns = reader->sweep.now_ns + ABANDONED_NS;
	}
	reader->was_frozen = frozen;
}

/* Call pf_sweep_begin() first. Afterwards, reader->sweep.now_ns is when it ended. */
static void sweep(struct pf_reader *reader, bool checks)
{
	reader->checked = checks;
	if (!is_on_socket(reader, reader->cpu)) {
		mark_all(reader, PF_FAULT_NO_READER);
	} else if (reader->rotor_count) {
		pf_rotors_sweep(reader->rotors, reader->rotor_count, &reader->sweep);
		if (checks)
			pf_rotors_check(reader->rotors, reader->rotor_count, &reader->sweep);
		else
			pf_rotors_check_suspects(reader->rotors, reader->rotor_count,
						 &reader->sweep);
		check_freeze(reader);
	}

	pf_sweep_end_stretch(&reader->sweep);
	reader->sweep.cost.ticks++;
}

static void hand_in(struct pf_reader *reader)
{
	struct pf_timeline *timeline = reader->timeline;
	unsigned int i;

	pf_timeline_add(timeline, &reader->share, reader->words, &reader->sweep.cost);
	reader->share.to_ns = reader->sweep.now_ns - timeline->origin_ns;
	for (i = 0; reader->sweep.any_fault && i < reader->rotor_count; i++) {
		struct pf_rotor *rotor = &reader->rotors[i];

		if (rotor->late_fault)
			pf_timeline_add_fault(timeline, reader->share.unchecked_from,
					      reader->first_box + i, rotor->late_fault);
		if (rotor->fault)
			pf_timeline_add_fault(timeline, PF_ALL_CHECKED, reader->first_box + i,
					      rotor->fault);
		rotor->fault = PF_FAULT_NONE;
		rotor->late_fault = PF_FAULT_NONE;
	}
	reader->sweep.any_fault = false;
	pf_timeline_vouch(timeline, &reader->share, reader->checked);
}

static void pass_boundary(struct pf_reader *reader, u64 boundary)
{
	struct pf_timeline *timeline = reader->timeline;
	bool announce;

	raw_spin_lock(&timeline->lock);
	hand_in(reader);
	reader->share.boundary = boundary;
	announce = pf_timeline_advance(timeline, boundary);
	raw_spin_unlock(&timeline->lock);
	if (announce)
		pf_delivery_wake(reader->delivery);
}

static ktime_t next_expiry(const struct pf_reader *reader)
{
	return ns_to_ktime(reader->timeline->origin_ns + reader->due_ns);
}

/* Here and below, times count from the session's start. */
static u64 tick_length_at(const struct pf_timeline *timeline, u64 ns)
{
	const struct pf_timing *timing = &timeline->plan->timing;

	if (likely(ns >= timeline->period_ns))
		return timing->tick_ns;
	return DIV_ROUND_UP_ULL(timing->tick_ns, timing->first_tick_parts ?: 1);
}

static u64 tick_after(const struct pf_timeline *timeline, u64 ns)
{
	u64 length = tick_length_at(timeline, ns), next = (ns / length + 1) * length;

	return ns < timeline->period_ns ? min(next, timeline->period_ns) : next;
}

static void run_tick(struct pf_reader *reader)
{
	const struct pf_timeline *timeline = reader->timeline;
	u64 due = reader->due_ns, length = tick_length_at(timeline, due - 1);
	u64 began = pf_sweep_begin(&reader->sweep), now = max(began - timeline->origin_ns, due);
	u64 boundary = now / timeline->period_ns;
	bool passes = boundary > reader->share.boundary;
	/* One check vouches for a whole batch, or for that long a part of a snapshot. */
	bool checks = (passes && pf_timeline_batch_ends(timeline, boundary)) ||
		      due + length > reader->checked_ns + PF_BATCH_NS;

	if (checks)
		reader->checked_ns = due;
	reader->sweep.stall_ns = max_t(u64, length / STALL_DIVISOR, PF_STALL_NS);
	sweep(reader, checks);

	/* Resting as long as the sweep took leaves the CPU half its time, whatever the plan. */
	reader->due_ns = tick_after(timeline, now + 2 * (reader->sweep.now_ns - began));
	reader->sweep.cost.missed_ticks += (reader->due_ns - due - 1) /
					   tick_length_at(timeline, due);
	if (passes)
		pass_boundary(reader, boundary);
}

/* Softirq context. */
static enum hrtimer_restart on_tick(struct hrtimer *timer)
{
	struct pf_reader *reader = container_of(timer, struct pf_reader, timer);

	local_irq_disable();
	run_tick(reader);
	local_irq_enable();
	hrtimer_set_expires(timer, next_expiry(reader));
	return HRTIMER_RESTART;
}

/*
 * Prefers the socket's last housekeeping CPU, since the first is often the busiest. If the socket
 * has no CPU online, one of another socket runs the timer, so that snapshots still end.
 */
static int choose_cpu(const struct pf_readers *readers, const struct pf_reader *reader,
		      int leaving_cpu)
{
	int cpu, merit, best = -1, best_merit = -1;

	for_each_online_cpu(cpu) {
		if (cpu == leaving_cpu)
			continue;
		merit = 16 * is_on_socket(reader, cpu) +
			8 * cpumask_test_cpu(cpu, &readers->wanted) +
			4 * housekeeping_cpu(cpu, HK_TYPE_TICK) +
			2 * housekeeping_cpu(cpu, HK_TYPE_DOMAIN) +
			!cpumask_test_cpu(cpu, &readers->spared);
		if (merit >= best_merit) {
			best = cpu;
			best_merit = merit;
		}
	}
	return best;
}

/* Softirq context. */
static enum hrtimer_restart on_errand(struct hrtimer *timer)
{
	struct pf_reader *reader = container_of(timer, struct pf_reader, errand_timer);

	local_irq_disable();
	reader->errand(reader);
	local_irq_enable();
	complete(&reader->errand_done);
	return HRTIMER_NORESTART;
}

static void arm_errand(void *data)
{
	struct pf_reader *reader = data;

	hrtimer_start(&reader->errand_timer, ktime_get(), TIMER_MODE);
}

/*
 * Has the reader's CPU run errand as it runs a tick. A cross-CPU call could not let interrupts
 * in, and a kernel thread would wait behind any real-time task. Before Linux 6.5 a softirq waits
 * there too, but only while ksoftirqd has work.
 */
static void send_errand(struct pf_reader *reader, void (*errand)(struct pf_reader *reader))
{
	reader->errand = errand;
	smp_call_function_single(reader->cpu, arm_errand, reader, true);
}

static void await_errand(struct pf_reader *reader)
{
	wait_for_completion(&reader->errand_done);
	/* Waits for the callback to return, too. */
	hrtimer_cancel(&reader->errand_timer);
}

static void run_on_all(struct pf_readers *readers, void (*errand)(struct pf_reader *reader))
{
	struct pf_reader *reader;

	for_each_reader(reader, readers)
		send_errand(reader, errand);
	for_each_reader(reader, readers)
		await_errand(reader);
}

static void arm(void *data)
{
	struct pf_reader *reader = data;

	hrtimer_start(&reader->timer, next_expiry(reader), TIMER_MODE);
}

static void claim_and_arm(struct pf_reader *reader)
{
	struct pf_timeline *timeline = reader->timeline;
	bool force = timeline->plan->busy_policy == PF_BUSY_FORCE;

	pf_sweep_begin(&reader->sweep);
	if (reader->rotor_count && is_on_socket(reader, reader->cpu)) {
		claim_boxes(reader, force);
		if (is_frozen(reader))
			thaw_if_abandoned(reader, force);
		check_freeze(reader);
	}
	pf_sweep_end_stretch(&reader->sweep);
	raw_spin_lock(&timeline->lock);
	reader->share.from_ns = reader->sweep.now_ns - timeline->origin_ns;
	raw_spin_unlock(&timeline->lock);
	arm(reader);
}

static void release(struct pf_reader *reader)
{
	pf_sweep_begin(&reader->sweep);
	if (is_on_socket(reader, reader->cpu))
		release_boxes(reader, PF_FAULT_NO_READER);
}

static void catch_up(struct pf_reader *reader)
{
	pf_sweep_begin(&reader->sweep);
	sweep(reader, true);
	raw_spin_lock(&reader->timeline->lock);
	hand_in(reader);
	raw_spin_unlock(&reader->timeline->lock);
}

static void finish(struct pf_reader *reader)
{
	pf_sweep_begin(&reader->sweep);
	sweep(reader, true);
	release(reader);
	raw_spin_lock(&reader->timeline->lock);
	hand_in(reader);
	raw_spin_unlock(&reader->timeline->lock);
}

/* Only before the start. */
void pf_readers_choose(struct pf_readers *readers)
{
	struct pf_reader *reader;

	for_each_reader(reader, readers)
		reader->cpu = choose_cpu(readers, reader, -1);
}

void pf_readers_start(struct pf_readers *readers)
{
	pf_readers_choose(readers);
	run_on_all(readers, claim_and_arm);
}

/* Call it when a CPU has come online, before leaving_cpu goes, or when wanted or spared change. */
void pf_readers_move(struct pf_readers *readers, int leaving_cpu)
{
	struct pf_reader *reader;
	int cpu;

	for_each_reader(reader, readers) {
		cpu = choose_cpu(readers, reader, leaving_cpu);
		if (cpu == reader->cpu)
			continue;
		hrtimer_cancel(&reader->timer);
		if (!is_on_socket(reader, cpu)) {
			send_errand(reader, release);
			await_errand(reader);
		}
		reader->cpu = cpu;
		smp_call_function_single(cpu, arm, reader, true);
	}
}

/* Adds the counts so far to the open snapshot, between two ticks. Returns when. */
u64 pf_readers_catch_up(struct pf_readers *readers)
{
	u64 now_ns = ktime_get_ns();

	run_on_all(readers, catch_up);
	return now_ns;
}

/* Gives the boxes back, and adds their last counts to the open snapshot. Returns when. */
u64 pf_readers_stop(struct pf_readers *readers)
{
	struct pf_reader *reader;
	u64 stopped_ns;

	for_each_reader(reader, readers)
		hrtimer_cancel(&reader->timer);
	stopped_ns = ktime_get_ns();
	run_on_all(readers, finish);
	return stopped_ns;
}

struct busy_search {
	const struct pf_rotor *rotor;
	int counter;
	u64 control;
};

static void find_busy(void *data)
{
	struct busy_search *search = data;

	search->counter = pf_rotor_find_busy(search->rotor, &search->control);
}

/* A box that cannot be read is no reason to refuse: snapshots will mark it. */
int pf_readers_check_free(struct pf_readers *readers, struct netlink_ext_ack *extack)
{
	char name[PF_BOX_NAME_SIZE];
	struct busy_search search;
	struct pf_reader *reader;
	unsigned int i;
	int cpu;

	for_each_reader(reader, readers) {
		cpu = choose_cpu(readers, reader, -1);
		for (i = 0; i < reader->rotor_count && is_on_socket(reader, cpu); i++) {
			search.rotor = &reader->rotors[i];
			smp_call_function_single(cpu, find_busy, &search, true);
			if (search.counter < 0 || search.control == PF_UNREADABLE)
				continue;
			pf_box_name(search.rotor->box, name);
			return pf_refuse(extack, -EBUSY,
					 "%s is in use by another program: counter %d holds %#llx",
					 name, search.counter, search.control);
		}
	}
	return 0;
}

static int add_rotors(struct pf_reader *reader, const struct pf_plan *plan)
{
	const struct pf_planned_box *boxes = &plan->boxes[reader->first_box];
	struct pf_share *share = &reader->share;
	unsigned int left = plan->box_count - reader->first_box, count, i, offset;

	reader->socket = boxes->box->info.socket;
	share->first_word = boxes->first_word;
	for (count = 0; count < left && boxes[count].box->info.socket == reader->socket; count++)
		share->word_count += pf_rotation_words(boxes[count].rotation);

	reader->rotors = kvcalloc(count, sizeof(*reader->rotors), GFP_KERNEL);
	reader->words = kvcalloc(share->word_count, sizeof(u64), GFP_KERNEL);
	reader->echoes = kvcalloc(share->word_count, sizeof(u64), GFP_KERNEL);
	if (!reader->rotors || !reader->words || !reader->echoes)
		return -ENOMEM;

	reader->rotor_count = count;
	for (i = 0; i < count; i++) {
		offset = boxes[i].first_word - share->first_word;
		pf_rotor_init(&reader->rotors[i], &boxes[i], reader->words + offset,
			      reader->echoes + offset);
	}
	return 0;
}

/* A plan with no boxes still gets one reader, whose timer ends the snapshots. */
static unsigned int count_readers(const struct pf_plan *plan)
{
	unsigned int count = 1, i;

	for (i = 1; i < plan->box_count; i++)
		count += plan->boxes[i].box->info.socket != plan->boxes[i - 1].box->info.socket;
	return count;
}

int pf_readers_init(struct pf_readers *readers, struct pf_timeline *timeline,
		    struct pf_delivery *delivery)
{
	const struct pf_plan *plan = timeline->plan;
	unsigned int first_box = 0;
	struct pf_reader *reader;

	readers->count = count_readers(plan);
	readers->each = kcalloc(readers->count, sizeof(*reader), GFP_KERNEL);
	if (!readers->each)
		return -ENOMEM;

	for_each_reader(reader, readers) {
		reader->timeline = timeline;
		reader->delivery = delivery;
		reader->socket = UINT_MAX;
		reader->first_box = first_box;
		reader->cpu = -1;
		reader->due_ns = tick_after(timeline, 0);
		reader->sweep.stall_ns = PF_STALL_NS;
		hrtimer_setup(&reader->timer, on_tick, CLOCK_MONOTONIC, TIMER_MODE);
		hrtimer_setup(&reader->errand_timer, on_errand, CLOCK_MONOTONIC, TIMER_MODE);
		init_completion(&reader->errand_done);
		reader->share.unchecked_from = PF_ALL_CHECKED;
		list_add_tail(&reader->share.link, &timeline->shares);
		if (plan->box_count && add_rotors(reader, plan)) {
			pf_readers_uninit(readers);
			return -ENOMEM;
		}
		first_box += reader->rotor_count;
	}
	return 0;
}

void pf_readers_uninit(struct pf_readers *readers)
{
	struct pf_reader *reader;
	unsigned int i;

	for_each_reader(reader, readers) {
		for (i = 0; i < reader->rotor_count; i++)
			pf_rotor_uninit(&reader->rotors[i]);
		kvfree(reader->echoes);
		kvfree(reader->words);
		kvfree(reader->rotors);
	}
	kfree(readers->each);
}
