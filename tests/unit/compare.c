// SPDX-License-Identifier: GPL-2.0
#include "model/compare/study.h"

#include <math.h>
#include <string.h>

#include "support/imported.h"
#include "support/traffic.h"

#define RUN(cycles, instructions, loads, l3_miss)                  \
#cycles " cycles\n" #instructions " instructions\n" #loads \
		" exe_activity.bound_on_loads\n" #loads            \
		" memory_activity.stalls_l1d_miss\n" #loads        \
		" memory_activity.stalls_l2_miss\n" #l3_miss       \
		" memory_activity.stalls_l3_miss\n50 exe_activity.bound_on_stores\n"

enum {
	RUNS_MAX = 4
};

static void emit(struct capture *capture, struct study *study)
{
	capture_init(capture);
	study_emit(study, BASIS_AUTOMATIC, &capture->sink);
	study_free(study);
}

/* The first half of the texts are A's. */
static void compare(struct capture *capture, const char *const *texts, size_t nr)
{
	struct imported runs[RUNS_MAX] = { 0 };
	struct study study = { 0 };

	for (size_t i = 0; i < nr; i++) {
		imported_init(&runs[i], texts[i], NULL);
		if (i % (nr / 2) == 0)
			study_begin_group(&study, i ? "B" : "A");
		study_add(&study, runs[i].run, &runs[i].sum);
	}
	emit(capture, &study);
	for (size_t i = 0; i < nr; i++)
		imported_free(&runs[i]);
}

#define COMPARE(capture, ...)                             \
	compare(capture, (const char *[]){ __VA_ARGS__ }, \
		ARRAY_SIZE(((const char *[]){ __VA_ARGS__ })))
#define FIGURE(name, ...) CAPTURED(&capture, .metric = name, __VA_ARGS__)

static void the_same_work_is_compared_in_total_cycles(void **state)
{
	struct capture capture;

	(void)state;
	COMPARE(&capture, RUN(1000, 2000, 300, 200), RUN(1500, 2099, 750, 600));
	assert_near(FIGURE("slowdown").number, 0.5, 1e-9);
	assert_string_equal(FIGURE("slowdown").method, "measured");
	assert_near(FIGURE("explained_slowdown").number, 0.45, 1e-9);
	assert_near(FIGURE("slowdown_part", .component = "memory").number, 0.4, 1e-9);
	assert_near(FIGURE("slowdown_part", .component = "LLC").number, 0.05, 1e-9);
	assert_near(FIGURE("unexplained_slowdown").number, 0.05, 1e-9);
	assert_false(value_known(FIGURE("slowdown_part", .component = "core")));
	assert_false(value_known(FIGURE("seconds_a")));
	assert_non_null(strstr(capture.findings, "EXE_ACTIVITY.1_PORTS_UTIL"));
	assert_null(strstr(capture.findings, "per instruction"));
	capture_free(&capture);
}

static void other_work_is_compared_per_instruction(void **state)
{
	struct capture capture;

	(void)state;
	COMPARE(&capture, RUN(1000, 2000, 300, 200), RUN(3000, 4000, 1650, 1200));
	assert_near(FIGURE("slowdown").number, 0.5, 1e-9);
	assert_near(FIGURE("explained_slowdown").number, 0.5, 1e-9);
	assert_near(FIGURE("cycles_change").number, 2, 1e-9);
	assert_true(FIGURE("per_instruction").number == 1);
	assert_non_null(strstr(capture.findings, "per instruction"));
	capture_free(&capture);

	COMPARE(&capture, RUN(1000, 2000, 300, 200), RUN(1000, 2101, 300, 200));
	assert_true(FIGURE("per_instruction").number == 1);
	capture_free(&capture);
}

static void runs_of_a_fixed_length_show_their_slowdown_in_less_work(void **state)
{
	struct capture capture;

	(void)state;
	COMPARE(&capture, RUN(1000, 2000, 300, 200), RUN(1000, 1920, 330, 230));
	assert_near(FIGURE("slowdown").number, 2000 / 1920.0 - 1, 1e-9);
	capture_free(&capture);

	/* A fixed job that spins a little more. */
	COMPARE(&capture, RUN(1000, 2000, 300, 200), RUN(1004, 2040, 300, 200));
	assert_near(FIGURE("slowdown").number, 0.004, 1e-9);
	capture_free(&capture);
}

static void the_largest_part_of_a_gain_is_what_shrank_most(void **state)
{
	struct capture capture;

	(void)state;
	COMPARE(&capture, RUN(1000, 2000, 600, 500), RUN(610, 2000, 210, 100));
	assert_non_null(strstr(capture.findings, "the largest part is memory, with -40.0 points"));
	capture_free(&capture);
}

static void without_instructions_there_is_no_slowdown(void **state)
{
	struct capture capture;

	(void)state;
	COMPARE(&capture, "1000 cycles\n", "1200 cycles\n");
	assert_false(value_known(FIGURE("slowdown")));
	assert_near(FIGURE("cycles_change").number, 0.2, 1e-9);
	capture_free(&capture);
}

static void repeats_give_a_mean_and_a_spread(void **state)
{
	struct capture capture;

	(void)state;
	COMPARE(&capture, RUN(970, 2000, 300, 200), RUN(1030, 2000, 300, 200),
		RUN(1920, 2000, 900, 800), RUN(2080, 2000, 900, 800));
	assert_near(FIGURE("slowdown").number, 1, 1e-9);
	assert_near(FIGURE("cycles_a_spread").number, 30 * sqrt(2), 1e-9);
	assert_near(FIGURE("slowdown_spread").number, 2 * 0.05 * sqrt(2), 1e-9);
	/* Student's t is 12.71 for two runs, and 4.30 for two and two. */
	assert_near(FIGURE("cycles", .series = "A").high, 1000 + 12.71 * 30, 1e-9);
	assert_near(FIGURE("slowdown").low, 2 * exp(-4.30 * 0.05) - 1, 1e-9);
	assert_near(FIGURE("slowdown").high, 2 * exp(4.30 * 0.05) - 1, 1e-9);
	assert_near(FIGURE("run_slowdown", .series = "B").number, 0.92, 1e-9);
	capture_free(&capture);
}

/* As when the kernel's part of a run varies. */
static void instructions_that_vary_among_repeats_leave_the_basis_alone(void **state)
{
	struct capture capture;

	(void)state;
	COMPARE(&capture, RUN(1000, 1800, 300, 200), RUN(1000, 2200, 300, 200),
		RUN(3660, 2150, 900, 800), RUN(3660, 1810, 900, 800));
	assert_true(FIGURE("per_instruction").number == 0);
	assert_near(FIGURE("slowdown").number, 2.66, 1e-9);
	capture_free(&capture);
}

enum {
	CUT_OFF = -1 /* the command ended well, but the recording stopped before it */
};

/* B's runs end with these statuses. One that fails has done a tenth of the work. */
static void compare_endings(struct capture *capture, const int statuses[3])
{
	struct imported runs[RUNS_MAX] = { 0 };
	struct study study = { 0 };

	for (size_t i = 0; i < RUNS_MAX; i++) {
		int status = i ? statuses[i - 1] : 0;

		imported_init(&runs[i],
			      !i     ? RUN(1000, 2000, 300, 200) :
			      status ? RUN(100, 200, 30, 20) :
				       RUN(2660, 2000, 900, 800),
			      NULL);
		run_set_fact(runs[i].run, "exit_status", "%d", status == CUT_OFF ? 0 : status);
		run_set_fact(runs[i].run, "state", status == CUT_OFF ? "cut off" : "ended");
		if (i < 2)
			study_begin_group(&study, i ? "B" : "A");
		study_add(&study, runs[i].run, &runs[i].sum);
	}
	emit(capture, &study);
	for (size_t i = 0; i < RUNS_MAX; i++)
		imported_free(&runs[i]);
}

static void settings_that_differ_are_listed(void **state)
{
	struct imported runs[RUNS_MAX] = { 0 };
	struct study study = { 0 };
	struct capture capture;

	(void)state;
	for (size_t i = 0; i < RUNS_MAX; i++) {
		imported_init(&runs[i], RUN(1000, 2000, 300, 200), NULL);
		run_set_fact(runs[i].run, "numa_balancing", "%d", i < 2 ? 0 : 2);
		run_set_fact(runs[i].run, "lru_gen", "%d", i == 1);
		run_set_fact(runs[i].run, "demotion_enabled", "true");
		if (i)
			run_set_fact(runs[i].run, "damon", "none");
		if (i % 2 == 0)
			study_begin_group(&study, i ? "B" : "A");
		study_add(&study, runs[i].run, &runs[i].sum);
	}
	emit(&capture, &study);
	assert_non_null(strstr(capture.findings, "numa_balancing is 2 in run"));
	assert_non_null(strstr(capture.findings, "lru_gen is 1 in run"));
	assert_false(strstr(capture.findings, "demotion") || strstr(capture.findings, "damon"));
	capture_free(&capture);
	for (size_t i = 0; i < RUNS_MAX; i++)
		imported_free(&runs[i]);
}

static void a_run_that_failed_is_left_out_and_named_first(void **state)
{
	struct capture capture;

	(void)state;
	for (size_t crashed = 0; crashed < 3; crashed++) {
		int statuses[3] = { 0 };

		statuses[crashed] = 139;
		compare_endings(&capture, statuses);
		assert_near(FIGURE("slowdown").number, 1.66, 1e-9);
		assert_true(FIGURE("runs", .series = "B").number == 2);
		assert_true(strstr(capture.findings,
				   "left out of B: its command failed, with exit status 139") <
			    strchr(capture.findings, '\n'));
		assert_non_null(strstr(capture.findings, "left out of B"));
		capture_free(&capture);
	}
	compare_endings(&capture, (int[]){ 130, 130, 130 });
	assert_true(FIGURE("runs", .series = "B").number == 3);
	assert_ptr_equal(strstr(capture.findings, "No run of B finished"), capture.findings);
	capture_free(&capture);
	compare_endings(&capture, (int[]){ 0, CUT_OFF, 0 });
	assert_near(FIGURE("slowdown").number, 1.66, 1e-9);
	assert_non_null(strstr(capture.findings, "left out of B: it was cut off"));
	capture_free(&capture);
	compare_endings(&capture, (int[]){ 143, 139, 143 });
	assert_true(FIGURE("runs", .series = "B").number == 2);
	assert_non_null(strstr(capture.findings, "its command failed, with exit status 139"));
	capture_free(&capture);
}

/* As after monitor --cpus 0,2-3. */
static void one_range_of_cpus_does_not_pass_for_all(void **state)
{
	struct study study = { 0 };
	struct capture capture;
	struct snapshot sum;
	struct run run;

	(void)state;
	fixture_run(&run, (struct fixture){ 0 });
	run.layout.cpus[1] = 2, run.layout.cpus[2] = 3, run.layout.nr_cpus = 3;
	snapshot_init(&sum, &run);
	fixture_snapshot(&sum, &run, 0);
	traffic_fill(&sum, &run, paper_timing,
		     (struct program[]){ { "far", 0, 10, .cycles = 1e10, .reads = { .cxl = 1e7 } },
					 { "near", 2, 11, .cycles = 1e8, .reads = { .dram = 1e5 } },
					 { 0 } });
	for (int group = 0; group < 2; group++) {
		study_begin_group(&study, group ? "B" : "A");
		study_add(&study, &run, &sum);
	}
	emit(&capture, &study);
	assert_non_null(strstr(FIGURE("cxl_share", .series = "B").reason, "several ranges"));
	capture_free(&capture);
	snapshot_free(&sum);
	run_free(&run);
}

static void add_process(struct snapshot *snapshot, const struct run *run, int pid, const char *name,
			unsigned int flags, double cycles)
{
	size_t task = fixture_task(snapshot, run, 0, pid, name, flags, cycles);

	fixture_count(snapshot, run, task, "INST_RETIRED.ANY", 1e9);
}

static void programs_are_paired_by_name(void **state)
{
	struct study study = { 0 };
	struct snapshot snapshot;
	struct capture capture;
	struct run run;

	(void)state;
	fixture_run(&run, (struct fixture){ 0 });
	snapshot_init(&snapshot, &run);
	for (int side = 0; side < 2; side++) {
		fixture_snapshot(&snapshot, &run, 0);
		add_process(&snapshot, &run, 10 + side, "gups", TASK_WATCHED, side ? 3e9 : 1e9);
		add_process(&snapshot, &run, 20 + side, "gups", TASK_WATCHED, 1e9);
		add_process(&snapshot, &run, 11 - side, side ? "awk" : "sed", TASK_WATCHED, 2e9);
		add_process(&snapshot, &run, 30, "neighbour", 0, side ? 9e9 : 1e9);
		study_begin_group(&study, side ? "B" : "A");
		study_add(&study, &run, &snapshot);
	}
	emit(&capture, &study);
	assert_near(FIGURE("slowdown", .scope = SCOPE_APPLICATION).number, 0.5, 1e-3);
	assert_near(FIGURE("slowdown", .process = "gups").number, 1, 1e-3);
	assert_null(capture_find(&capture, (struct captured){ .process = "sed" }));
	capture_free(&capture);
	snapshot_free(&snapshot);
	run_free(&run);
}

static void stalls_that_fail_a_check_explain_nothing(void **state)
{
	struct capture capture;

	(void)state;
	COMPARE(&capture, RUN(1000000, 2000, 300000, 200000), RUN(1500000, 2000, 4000000, 3000000));
	assert_near(FIGURE("slowdown").number, 0.5, 1e-9);
	assert_non_null(strstr(FIGURE("explained_slowdown").reason, "failed check 1"));
	capture_free(&capture);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_same_work_is_compared_in_total_cycles),
		cmocka_unit_test(other_work_is_compared_per_instruction),
		cmocka_unit_test(runs_of_a_fixed_length_show_their_slowdown_in_less_work),
		cmocka_unit_test(the_largest_part_of_a_gain_is_what_shrank_most),
		cmocka_unit_test(without_instructions_there_is_no_slowdown),
		cmocka_unit_test(stalls_that_fail_a_check_explain_nothing),
		cmocka_unit_test(repeats_give_a_mean_and_a_spread),
		cmocka_unit_test(instructions_that_vary_among_repeats_leave_the_basis_alone),
		cmocka_unit_test(settings_that_differ_are_listed),
		cmocka_unit_test(a_run_that_failed_is_left_out_and_named_first),
		cmocka_unit_test(one_range_of_cpus_does_not_pass_for_all),
		cmocka_unit_test(programs_are_paired_by_name),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
