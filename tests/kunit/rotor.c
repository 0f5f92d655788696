// SPDX-License-Identifier: GPL-2.0
/* Two suites, deltas and rotation, which both run a rotor on the fake CHA. */
#include "kmod/rotor.h"

#include "machine.h"

#define TICK_NS 1000000ULL
#define GROUPS_MAX 3
#define WORDS_PER_GROUP (1 + CHA_COUNTERS)
#define FOREIGN 0x135

/* Counter 0 keeps its event, and counter 3 rests in the second group. */
static const u64 controls[GROUPS_MAX][CHA_COUNTERS] = {
	{ 1, 2, 3, 4 },
	{ 1, 5, 6, 0 },
	{ 1, 7, 8, 9 },
};

static struct rig {
	struct pf_box box;
	struct pf_rotor rotor;
	struct pf_sweep sweep;
	u64 words[GROUPS_MAX][WORDS_PER_GROUP];
	u64 echoes[GROUPS_MAX * WORDS_PER_GROUP];
} rig;

#define WITHOUT_INTERRUPTS(call)     \
	do {                         \
		local_irq_disable(); \
		call;                \
		local_irq_enable();  \
	} while (0)

static void start(struct kunit *test, unsigned int groups, unsigned int phase, bool force)
{
	struct pf_rotation *rotation =
		kunit_kzalloc(test, sizeof(*rotation) + sizeof(controls), GFP_KERNEL);
	struct pf_planned_box planned = { .box = &rig.box, .rotation = rotation, .phase = phase };

	rotation->width = CHA_COUNTERS;
	rotation->groups = groups;
	memcpy(rotation->controls, controls, sizeof(controls));
	rig = (struct rig){ .sweep.stall_ns = TICK_NS / 4 };
	KUNIT_ASSERT_EQ(test, entry_decode(CHA_ENTRY(0), &rig.box), PF_UNIT_BOX);
	pf_rotor_init(&rig.rotor, &planned, &rig.words[0][0], rig.echoes);
	pf_sweep_begin(&rig.sweep);
	WITHOUT_INTERRUPTS(pf_rotor_claim(&rig.rotor, &rig.sweep, force));
}

static void sweep(void)
{
	pf_sweep_begin(&rig.sweep);
	WITHOUT_INTERRUPTS(pf_rotors_sweep(&rig.rotor, 1, &rig.sweep));
}

static void check(void)
{
	WITHOUT_INTERRUPTS(pf_rotors_check(&rig.rotor, 1, &rig.sweep));
}

static void tick(unsigned int times)
{
	while (times--) {
		machine_run(TICK_NS);
		sweep();
		check();
	}
}

/* As in the midst of a batch. */
static void tick_unchecked(unsigned int times)
{
	while (times--) {
		machine_run(TICK_NS);
		sweep();
		WITHOUT_INTERRUPTS(pf_rotors_check_suspects(&rig.rotor, 1, &rig.sweep));
	}
}

static void begin_snapshot(void)
{
	memset(rig.words, 0, sizeof(rig.words));
	rig.rotor.fault = PF_FAULT_NONE;
}

/* The group ran this long, and each count is what its event gives in that time. */
static void expect_group(struct kunit *test, unsigned int group, u64 ns)
{
	KUNIT_EXPECT_EQ(test, rig.rotor.fault, PF_FAULT_NONE);
	KUNIT_EXPECT_EQ_MSG(test, rig.words[group][0], ns, "group %u", group);
	for (int i = 0; i < CHA_COUNTERS; i++)
		KUNIT_EXPECT_EQ_MSG(test, rig.words[group][1 + i], ns * controls[group][i],
				    "group %u, counter %d", group, i);
}

static void expect_controls(struct kunit *test, const u64 *wanted)
{
	for (int i = 0; i < CHA_COUNTERS; i++)
		KUNIT_EXPECT_EQ_MSG(test, machine.controls[i], wanted[i], "counter %d", i);
}

static void wrap_at_any_width(struct kunit *test)
{
	for (int bits = 32; bits <= 64; bits++) {
		u64 mask = GENMASK_ULL(bits - 1, 0);

		KUNIT_EXPECT_EQ(test, pf_count_delta(mask - 2, 4, mask), 7);
		KUNIT_EXPECT_EQ(test, pf_count_delta(mask, mask, mask), 0);
	}
}

static void counters_that_start_just_below_the_wrap(struct kunit *test)
{
	for (int groups = 1; groups <= GROUPS_MAX; groups++) {
		machine_reset(test);
		memset64(machine.counts, CHA_COUNT_MASK - 5, CHA_COUNTERS);
		start(test, groups, 0, false);
		tick(2 * groups);
		for (int group = 0; group < groups; group++)
			expect_group(test, group, 2 * TICK_NS);
	}
}

static void a_late_tick_counts_with_its_true_time(struct kunit *test)
{
	start(test, 1, 0, false);
	machine_run(7 * TICK_NS + 13);
	sweep();
	expect_group(test, 0, 7 * TICK_NS + 13);
}

static void a_foreign_reset_is_marked(struct kunit *test)
{
	start(test, 1, 0, false);
	tick(3);
	machine.counts[2] = 0;
	tick(1);
	KUNIT_EXPECT_EQ(test, rig.rotor.fault, PF_FAULT_JUMPED);
	begin_snapshot();
	tick(1);
	expect_group(test, 0, TICK_NS);
}

static void a_stall_costs_one_group_nothing(struct kunit *test)
{
	start(test, 1, 0, false);
	machine.stall_ns = TICK_NS / 2;
	tick(1);
	expect_group(test, 0, TICK_NS + TICK_NS / 2);
}

/* The last snapshot can be far shorter than a tick, and the stall a large part of it. */
static void a_short_stall_does_not_skew_one_group(struct kunit *test)
{
	start(test, 1, 0, false);
	rig.sweep.stall_ns = 10 * PF_STALL_NS;
	machine.stall_ns = 2 * PF_STALL_NS;
	tick(1);
	expect_group(test, 0, TICK_NS + 2 * PF_STALL_NS);
}

static void stalls_in_a_row_do_not_skew_one_group(struct kunit *test)
{
	start(test, 1, 0, false);
	machine.slow_readings = 4;
	machine.slow_reading_ns = TICK_NS / 2;
	tick(1);
	expect_group(test, 0, TICK_NS + 4 * (TICK_NS / 2));
}

static void groups_take_turns_from_the_phase(struct kunit *test)
{
	start(test, 3, 2, false);
	for (int turn = 2; turn < 2 + 7; turn++) {
		expect_controls(test, controls[turn % 3]);
		tick(1);
	}
	expect_group(test, 0, 2 * TICK_NS);
	expect_group(test, 1, 2 * TICK_NS);
	expect_group(test, 2, 3 * TICK_NS);
	KUNIT_EXPECT_EQ(test, machine.switches_without_stop, 0);
}

static void one_group_is_written_once(struct kunit *test)
{
	start(test, 1, 0, false);
	tick(5);
	/* One more write thaws the box. */
	KUNIT_EXPECT_EQ(test, machine.writes, CHA_COUNTERS + 1);
}

static void a_stalled_turn_gives_up_counts_and_time(struct kunit *test)
{
	start(test, 2, 0, false);
	tick(2);
	machine.stall_ns = TICK_NS / 2;
	tick(2);
	expect_group(test, 0, TICK_NS);
	expect_group(test, 1, 2 * TICK_NS);
}

static void stalls_in_a_row_do_not_skew_the_next_turn(struct kunit *test)
{
	start(test, 2, 0, false);
	tick(2);
	machine.slow_readings = 2;
	machine.slow_reading_ns = TICK_NS / 2;
	tick(2);
	expect_group(test, 0, TICK_NS);
	expect_group(test, 1, 2 * TICK_NS);
}

static void a_busy_box_is_left_until_it_is_free(struct kunit *test)
{
	machine.controls[3] = FOREIGN;
	start(test, 1, 0, false);
	tick(2);
	KUNIT_EXPECT_EQ(test, rig.rotor.fault, PF_FAULT_BUSY);
	KUNIT_EXPECT_EQ(test, machine.writes, 0);
	machine.controls[3] = 0;
	tick(1);
	begin_snapshot();
	tick(1);
	expect_group(test, 0, TICK_NS);
}

static void a_frozen_box_is_thawed_once_it_is_free(struct kunit *test)
{
	machine.box_control = 1;
	machine.controls[3] = FOREIGN;
	start(test, 1, 0, false);
	tick(1);
	KUNIT_EXPECT_EQ(test, machine.box_control, 1);
	machine.controls[3] = 0;
	tick(1);
	begin_snapshot();
	tick(1);
	expect_group(test, 0, TICK_NS);
}

static void trying_the_clock_puts_the_event_back(struct kunit *test)
{
	start(test, 2, 0, false);
	WITHOUT_INTERRUPTS(pf_rotor_clock_runs(&rig.rotor, &rig.sweep));
	tick(1);
	expect_group(test, 0, TICK_NS);
}

static void a_look_after_the_sweep_shows_counting_and_loses_nothing(struct kunit *test)
{
	start(test, 1, 0, false);
	tick(1);
	KUNIT_EXPECT_FALSE(test, pf_rotor_has_counted(&rig.rotor));
	machine_run(TICK_NS);
	KUNIT_EXPECT_TRUE(test, pf_rotor_has_counted(&rig.rotor));
	tick(1);
	expect_group(test, 0, 3 * TICK_NS);
}

static void force_takes_a_busy_box(struct kunit *test)
{
	machine.controls[3] = FOREIGN;
	start(test, 1, 0, true);
	tick(1);
	expect_group(test, 0, TICK_NS);
}

static void a_foreign_write_survives_and_is_marked(struct kunit *test)
{
	for (int i = 0; i < GROUPS_MAX * CHA_COUNTERS; i++) {
		u64 wanted[CHA_COUNTERS] = {};

		machine_reset(test);
		start(test, 1 + i / CHA_COUNTERS, 0, false);
		tick(1);
		machine.controls[i % CHA_COUNTERS] = FOREIGN;
		wanted[i % CHA_COUNTERS] = FOREIGN;
		tick(3);
		KUNIT_EXPECT_EQ(test, rig.rotor.fault, PF_FAULT_OVERWRITTEN);
		expect_controls(test, wanted);
	}
}

static void one_group_takes_one_read_a_counter(struct kunit *test)
{
	start(test, 1, 0, false);
	machine.reads = 0;
	machine_run(TICK_NS);
	sweep();
	KUNIT_EXPECT_EQ(test, machine.reads, CHA_COUNTERS);
	check();
	KUNIT_EXPECT_EQ(test, machine.reads, 2 * CHA_COUNTERS);
	expect_group(test, 0, TICK_NS);
}

/* The foreign event has another umask, so it counts at the rate of ours. */
static void a_check_marks_all_since_the_last(struct kunit *test)
{
	for (int i = 0; i < CHA_COUNTERS; i++) {
		machine_reset(test);
		start(test, 1, 0, false);
		tick(1);
		machine.controls[i] |= PF_CONTROL_UMASK;
		tick_unchecked(3);
		check();
		KUNIT_EXPECT_EQ(test, rig.rotor.late_fault, PF_FAULT_OVERWRITTEN);
		KUNIT_EXPECT_EQ(test, machine.controls[i], controls[0][i] | PF_CONTROL_UMASK);
	}
}

/* It counts faster than our event, or not at all. */
static void a_foreign_write_that_is_undone_is_marked(struct kunit *test)
{
	for (int i = 0; i < 2 * CHA_COUNTERS; i++) {
		machine_reset(test);
		start(test, 1, 0, false);
		tick(2);
		machine.controls[i / 2] = i % 2 ? FOREIGN : 0;
		tick_unchecked(1);
		machine.controls[i / 2] = controls[0][i / 2];
		check();
		KUNIT_EXPECT_EQ_MSG(test, rig.rotor.late_fault, PF_FAULT_OVERWRITTEN, "case %d", i);
	}
}

static void a_reset_does_not_hide_a_foreign_write(struct kunit *test)
{
	start(test, 1, 0, false);
	tick(3);
	machine.controls[1] |= PF_CONTROL_UMASK;
	machine.counts[2] = 0;
	tick_unchecked(1);
	KUNIT_EXPECT_EQ(test, rig.rotor.fault, PF_FAULT_OVERWRITTEN);
	KUNIT_EXPECT_EQ(test, rig.rotor.late_fault, PF_FAULT_OVERWRITTEN);
}

static void a_faulting_box_is_marked_and_returns(struct kunit *test)
{
	start(test, 1, 0, false);
	machine.faulting = true;
	tick(2);
	KUNIT_EXPECT_EQ(test, rig.rotor.fault, PF_FAULT_UNREADABLE);
	machine.faulting = false;
	tick(1);
	begin_snapshot();
	tick(1);
	expect_group(test, 0, TICK_NS);
}

static void release_clears_only_our_controls(struct kunit *test)
{
	start(test, 2, 0, false);
	machine.controls[1] = FOREIGN;
	WITHOUT_INTERRUPTS(pf_rotor_release(&rig.rotor, PF_FAULT_NO_READER));
	expect_controls(test, (u64[CHA_COUNTERS]){ [1] = FOREIGN });
}

static struct kunit_case delta_cases[] = {
	KUNIT_CASE(wrap_at_any_width),
	KUNIT_CASE(counters_that_start_just_below_the_wrap),
	KUNIT_CASE(a_late_tick_counts_with_its_true_time),
	KUNIT_CASE(a_foreign_reset_is_marked),
	KUNIT_CASE(a_stall_costs_one_group_nothing),
	KUNIT_CASE(a_short_stall_does_not_skew_one_group),
	KUNIT_CASE(stalls_in_a_row_do_not_skew_one_group),
	{},
};

static struct kunit_case rotation_cases[] = {
	KUNIT_CASE(groups_take_turns_from_the_phase),
	KUNIT_CASE(one_group_is_written_once),
	KUNIT_CASE(a_stalled_turn_gives_up_counts_and_time),
	KUNIT_CASE(stalls_in_a_row_do_not_skew_the_next_turn),
	KUNIT_CASE(a_busy_box_is_left_until_it_is_free),
	KUNIT_CASE(a_frozen_box_is_thawed_once_it_is_free),
	KUNIT_CASE(trying_the_clock_puts_the_event_back),
	KUNIT_CASE(a_look_after_the_sweep_shows_counting_and_loses_nothing),
	KUNIT_CASE(force_takes_a_busy_box),
	KUNIT_CASE(a_foreign_write_survives_and_is_marked),
	KUNIT_CASE(one_group_takes_one_read_a_counter),
	KUNIT_CASE(a_check_marks_all_since_the_last),
	KUNIT_CASE(a_foreign_write_that_is_undone_is_marked),
	KUNIT_CASE(a_reset_does_not_hide_a_foreign_write),
	KUNIT_CASE(a_faulting_box_is_marked_and_returns),
	KUNIT_CASE(release_clears_only_our_controls),
	{},
};

static struct kunit_suite deltas_suite = { .name = "deltas",
					   .init = machine_reset,
					   .test_cases = delta_cases };

static struct kunit_suite rotation_suite = { .name = "rotation",
					     .init = machine_reset,
					     .test_cases = rotation_cases };

kunit_test_suites(&deltas_suite, &rotation_suite);
