// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "cmd/driver.h"
#include "support/stage.h"

/* Fills the snapshot of this number. */
typedef void script(uint64_t number);

static uint64_t seed = 3;

static double about(double number)
{
	return number * (0.95 + (double)(fixture_random(&seed) % 1000) / 10000);
}

static struct timing timing_with(double dram, double cxl)
{
	return (struct timing){ .llc = 20, .dram = about(dram), .cxl = about(cxl), .mesh = 15 };
}

/* A chase through memory, which does less work in the same cycles as its reads take longer. */
static struct program chaser(const char *name, int pid, bool on_cxl, double ns)
{
	double reads = about(4e9 / ns);
	struct program program = { name,
				   2,
				   pid,
				   .cycles = 1e10,
				   .instructions = 10 * reads,
				   .reads = { 0, on_cxl ? 0 : reads, on_cxl ? reads : 0 },
				   .on_memory = 9e9 };

	return program;
}

/* It reads less than the chase does, even while it slows that. */
static const struct program intruder = { "intruder",
					 3,
					 11,
					 .neighbour = true,
					 .cycles = 1e10,
					 .instructions = 1e9,
					 .prefetches = { .cxl = 2e6 } };

static void play(script *fill, uint64_t nr)
{
	struct selection selection;
	struct driver driver = { .analysis = { &run, &selection, .sink = &capture.sink } };
	struct snapshot sum;
	struct error err;

	assert_int_equal(selection_parse(&selection, NULL, NULL, &err), 0);
	capture_free(&capture);
	capture_init(&capture);
	snapshot_init(&sum, &run);
	driver_add(&driver, &model_analy, true);
	for (uint64_t number = 0; number < nr; number++) {
		fixture_snapshot(&snapshot, &run, number);
		fill(number);
		driver_watch(&driver, &snapshot);
		snapshot_add(&sum, &snapshot, &run);
	}
	driver_end(&driver, &sum);
	snapshot_free(&sum);
	selection_free(&selection);
}

static size_t count(const char *metric)
{
	size_t nr = 0;

	for (size_t i = 0; i < capture.nr_figures; i++)
		nr += !strcmp(capture.figures[i].metric, metric);
	return nr;
}

static void calibrate(void)
{
	run.topology.tier.idle_llc_ns = 20;
	run.topology.tier.idle_dram_ns = 100;
	run.topology.devices->from[FROM_NEAR].idle_ns = 350;
}

static uint64_t burst_from, burst_to;

static void with_a_burst(uint64_t number)
{
	if (number >= burst_from && number < burst_to)
		FILL_AT(timing_with(115, 900), chaser("heavy", 10, true, 900), intruder,
			chaser("on-dram", 12, false, 115));
	else
		FILL_AT(timing_with(90, 350), chaser("heavy", 10, true, 350),
			chaser("on-dram", 12, false, 90));
}

static void assert_the_burst_is_told(void)
{
	const struct captured *episode = FOUND(.metric = "episode");

	assert_int_equal(count("episode"), 1);
	assert_int_equal(episode->start_ns, burst_from * 5000000000);
	assert_int_equal(episode->end_ns, burst_to * 5000000000);
	assert_near(known(episode->value), 900 - 350, 0.1);
	assert_int_equal(FOUND(.metric = "episode_aggressor")->pid, intruder.pid);
	assert_int_equal(FOUND(.metric = "aggressor")->pid, intruder.pid);
	assert_string_equal(FOUND(.metric = "culprit")->component, "FlexBus+MC");
	assert_near(NUMBER(.metric = "episode_victim", .process = "heavy"), 900.0 / 350 - 1, 0.15);
	assert_near(1 + NUMBER(.metric = "episode_victim", .process = "on-dram"), 115.0 / 90, 0.1);
	assert_non_null(strstr(capture.findings,
			       "the aggressor intruder (pid 11) slowed heavy (pid 10) by"));
}

static void three_snapshots_in_a_thousand_are_found_and_the_newcomer_is_blamed(void **state)
{
	(void)state;
	burst_from = 601, burst_to = 604;
	play(with_a_burst, 1000);
	assert_the_burst_is_told();
}

static void an_episode_at_the_start_is_held_against_the_calm_after_it(void **state)
{
	(void)state;
	calibrate();
	burst_from = 0, burst_to = 3;
	play(with_a_burst, 30);
	assert_the_burst_is_told();
}

static void with_no_calm_the_finding_says_how_it_chose(void **state)
{
	(void)state;
	burst_from = 0, burst_to = 4;
	play(with_a_burst, 4);
	assert_non_null(strstr(capture.findings, "the heaviest reader is blamed"));
	assert_string_equal(FOUND(.metric = "episode_aggressor")->process, "heavy");
}

static void a_hundred_calm_runs_have_no_episode(void **state)
{
	(void)state;
	burst_from = burst_to = 0;
	for (int round = 0; round < 100; round++) {
		if (round == 50)
			calibrate();
		play(with_a_burst, 5);
		assert_int_equal(count("episode"), 0);
		assert_string_equal(CAPTURED(&capture, .metric = "culprit").reason,
				    "no contention");
	}
}

/* In the first snapshot it has only just started, and has not met the counters. */
static void alone(uint64_t number)
{
	size_t words = run.layout.rotations[UNIT_CORE].nr_words;

	if (number) {
		FILL_AT(timing_with(100, 900), intruder);
		return;
	}
	FILL_AT(timing_with(100, 350),
		{ "intruder", 3, 11, .neighbour = true, .cycles = 1e6, .reads = { .cxl = 3e4 } });
	memset(snapshot_task_words(&snapshot, &run, 0) + 1, 0, (words - 1) * sizeof(uint64_t));
}

static void a_program_alone_queues_behind_itself(void **state)
{
	(void)state;
	play(alone, 3);
	assert_non_null(strstr(capture.findings, "intruder (pid 11) queued behind itself"));
	assert_null(strstr(capture.findings, "aggressor"));
}

static const char *missed_event;

/* The first program is not running during the turns of that event. */
static void miss_turns(void)
{
	const struct rotation *core = &run.layout.rotations[UNIT_CORE];
	int missed = layout_find(&run.layout, missed_event);
	uint64_t *words = snapshot_task_words(&snapshot, &run, 0);

	for (const struct group *group = core->groups; group < core->groups + core->nr_groups;
	     words += 1 + group->size, group++)
		for (unsigned int i = 0; i < group->size; i++)
			if (group->events[i] == missed)
				memset(words, 0, (1 + group->size) * sizeof(*words));
}

static void with_a_missed_turn(uint64_t number)
{
	struct program busy = intruder;

	if (number < burst_from) {
		FILL_AT(timing_with(90, 350), chaser("heavy", 10, true, 350));
		return;
	}
	busy.reads.cxl = 2e5;
	busy.rfos.cxl = 2e4;
	FILL_AT(timing_with(115, 900), busy, chaser("heavy", 10, true, 900));
	miss_turns();
}

static void an_aggressor_is_named_by_the_paths_that_were_counted(void **state)
{
	(void)state;
	burst_from = 8, missed_event = "OCR.DEMAND_RFO.PMM";
	play(with_a_missed_turn, 9);
	assert_non_null(strstr(capture.findings, "the aggressor intruder (pid 11) slowed heavy"));
}

static void a_suspect_that_was_not_counted_is_neither_cleared_nor_a_victim(void **state)
{
	(void)state;
	burst_from = 8, missed_event = "OCR.HWPF.PMM";
	play(with_a_missed_turn, 9);
	assert_non_null(strstr(capture.findings, "a load of unknown source slowed heavy"));
	assert_int_equal(count("episode_aggressor"), 0);
	assert_int_equal(count("episode_victim"), 1);
	assert_int_equal(count("victim"), 1);
}

static void with_a_turn_missed_in_the_calm(uint64_t number)
{
	struct program heavy = chaser("heavy", 10, true, number < burst_from ? 350 : 900);

	heavy.rfos.cxl = 2e4;
	if (number >= burst_from) {
		FILL_AT(timing_with(115, 900), heavy, intruder);
		return;
	}
	FILL_AT(timing_with(90, 350), heavy);
	miss_turns();
}

static void reads_that_were_not_counted_in_the_calm_are_not_taken_for_none(void **state)
{
	(void)state;
	burst_from = 8, missed_event = "OCR.DEMAND_RFO.PMM";
	play(with_a_turn_missed_in_the_calm, 9);
	assert_non_null(strstr(capture.findings, "the aggressor intruder (pid 11) slowed heavy"));
}

/* Too few of its prefetches are counted for one snapshot to time them. */
static void sparse(uint64_t number)
{
	if (number < burst_from)
		FILL_AT(timing_with(100, 350), chaser("heavy", 10, true, 350));
	else
		FILL_AT(timing_with(100, 900),
			{ "sparse", 3, 11, .cycles = 1e8, .prefetches = { .cxl = 4000 } });
}

static void what_was_not_timed_is_not_called_calm(void **state)
{
	(void)state;
	calibrate();
	run.layout.tick_ns /= 50;
	burst_from = 0;
	play(sparse, 1);
	assert_non_null(strstr(capture.findings, "could not be timed"));
	assert_null(strstr(capture.findings, "no contention"));
	burst_from = 1;
	play(sparse, 2);
	assert_non_null(
		strstr(capture.findings, "Of 0.1 s nothing is known: it could not be timed"));
	burst_from = 0;
	play(sparse, 10);
	assert_int_equal(count("episode"), 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		STAGED(three_snapshots_in_a_thousand_are_found_and_the_newcomer_is_blamed),
		STAGED(an_episode_at_the_start_is_held_against_the_calm_after_it),
		STAGED(with_no_calm_the_finding_says_how_it_chose),
		STAGED(a_hundred_calm_runs_have_no_episode),
		STAGED(a_program_alone_queues_behind_itself),
		STAGED(an_aggressor_is_named_by_the_paths_that_were_counted),
		STAGED(a_suspect_that_was_not_counted_is_neither_cleared_nor_a_victim),
		STAGED(reads_that_were_not_counted_in_the_calm_are_not_taken_for_none),
		STAGED(what_was_not_timed_is_not_called_calm),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
