// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <string.h>

#include "model/mater/history.h"
#include "support/stage.h"

typedef void filler(uint64_t number);

static void materialise(const char *option, const char *pmu, uint64_t nr, filler *fill)
{
	struct selection selection;
	struct analysis analysis = {
		&run, &selection, { .option = option }, .sink = &capture.sink
	};
	struct error err;
	void *state;

	assert_int_equal(selection_parse(&selection, NULL, pmu, &err), 0);
	state = model_mater.series_begin(&analysis);
	for (uint64_t number = 0; number < nr; number++) {
		fixture_snapshot(&snapshot, &run, number);
		fill(number);
		if (snapshot.span.end_ns)
			model_mater.series_add(state, &snapshot);
	}
	model_mater.series_end(state);
	selection_free(&selection);
}

static const struct captured *window(const char *metric, enum scope scope, double start)
{
	for (const struct captured *f = capture.figures; f < capture.figures + capture.nr_figures;
	     f++)
		if (!strcmp(f->metric, metric) && f->scope == scope &&
		    fabs((double)f->start_ns / 1e9 - start) < 0.1)
			return f;
	fail_msg("no %s from %g s", metric, start);
	return capture.figures;
}

static void hog_in_the_middle(uint64_t number)
{
	struct program server = { "server", 2, 10, .cycles = 1e10, .reads = { 1e6, 1e6, 2e7 } };
	struct program hog = {
		"hog", 3, 11, .neighbour = true, .cycles = 1e10, .prefetches = { .cxl = 9e7 }
	};

	if (number < 20 || number >= 40) {
		FILL(server);
		return;
	}
	server.reads.cxl /= 2;
	FILL_AT(((struct timing){ 20, 103.2, 900, 15 }), server, hog);
}

static void windows_have_phases_means_and_culprits(void **state)
{
	(void)state;
	materialise("cluster", NULL, 60, hog_in_the_middle);
	assert_int_equal(capture.figures[0].scope, SCOPE_APPLICATION);
	assert_true(known(APP(.metric = "windows")) == 3 && known(APP(.metric = "phases")) == 2);
	assert_true(window("phase", SCOPE_APPLICATION, 100)->value.number == 2);
	assert_true(window("phase", SCOPE_APPLICATION, 200)->value.number == 1);
	assert_near(known(APP(.path = "DRd", .place = "CXL", .metric = "window_mean")), 4e6, 1e-4);
	assert_string_equal(window("culprit", SCOPE_APPLICATION, 100)->component, "FlexBus+MC");
	assert_string_equal(window("culprit", SCOPE_APPLICATION, 200)->value.reason,
			    "no contention");
	assert_near(NUMBER(.process = "server", .metric = "correlation"), -1, 1e-6);
	assert_string_equal(FOUND(.metric = "correlation")->versus, "hog (pid 11)");
	assert_non_null(strstr(capture.findings, "move in opposite ways"));
}

static void slower_at_a_steady_rate(uint64_t number)
{
	double ns = number >= 20 && number < 40 ? 900 : 355;

	FILL_AT(((struct timing){ 20, 103.2, ns, 15 }),
		{ "service", 2, 10, .cycles = 4e9 + 5e6 * ns, .on_memory = 5e6 * ns,
		  .reads = { 1e6, 0, 2e6 } });
}

static void latency_and_slowdown_cut_windows_too(void **state)
{
	(void)state;
	materialise("cluster", NULL, 60, slower_at_a_steady_rate);
	assert_true(known(APP(.metric = "windows")) == 3 && known(APP(.metric = "phases")) == 2);
	assert_near(window("window_latency", SCOPE_APPLICATION, 100)->value.number,
		    915 * 2 / 3.0 + 35 / 3.0, 1e-2);
	assert_true(window("window_slowdown", SCOPE_APPLICATION, 100)->value.number >
		    2 * window("window_slowdown", SCOPE_APPLICATION, 200)->value.number);
	assert_non_null(strstr(capture.findings, "rise in latency is at 100 s"));
}

/* For each snapshot from the tenth on, the share of the reads that has left CXL. */
static const double *moved;

static void pages_leave_cxl(uint64_t number)
{
	double share = number < 10 ? 0 : number < 12 ? moved[number - 10] : 1;

	FILL({ "service", 2, 10, .cycles = 1e10,
	       .reads = { 1e6, 2e7 * share, 2e7 * (1 - share) } });
}

static void a_change_within_two_snapshots_is_in_neither_window(void **state)
{
	static const double cases[][2] = { { 0.1, 1 },	 { 0.5, 1 },	{ 0.9, 1 },
					   { 0.3, 0.8 }, { 0.02, 0.5 }, { 0.5, 0.98 } };

	(void)state;
	for (size_t c = 0; c < ARRAY_SIZE(cases); c++) {
		size_t nr_means = 0;

		moved = cases[c];
		capture_free(&capture);
		capture_init(&capture);
		materialise("cluster", NULL, 20, pages_leave_cxl);
		assert_true(known(APP(.metric = "windows")) == 2);
		assert_int_equal(window("phase", SCOPE_APPLICATION, 0)->end_ns, 50e9);
		window("phase", SCOPE_APPLICATION, moved[1] < 1 ? 60 : 55);
		for (const struct captured *f = capture.figures;
		     f < capture.figures + capture.nr_figures; f++) {
			if (f->scope == SCOPE_APPLICATION && !strcmp(f->metric, "window_mean") &&
			    !strcmp(f->series, f->start_ns ? "DRd at CXL" : "DRd at DRAM")) {
				assert_true(f->value.number == 0);
				nr_means++;
			}
		}
		assert_int_equal(nr_means, 2);
		assert_non_null(strstr(capture.findings, moved[1] < 1 ? "is between 50 and 60 s" :
									"is between 50 and 55 s"));
	}
}

static void four_snapshots_tell_no_phases(void **state)
{
	(void)state;
	materialise("cluster", NULL, 4, hog_in_the_middle);
	assert_non_null(strstr(APP(.metric = "phases").reason, "it takes 6 snapshots"));
	assert_false(value_known(APP(.metric = "windows")));
	assert_near(known(APP(.path = "DRd", .place = "CXL", .metric = "window_mean")), 4e6, 1e-4);
}

static void pid_used_twice(uint64_t number)
{
	bool later = number >= 10;

	FILL({ later ? "second" : "first", 2, 10, .cycles = 1e10,
	       .reads = { 0, 0, later ? 4e7 : 1e7 } });
	snapshot.tasks[0].born_ns = later;
}

static void a_later_process_with_the_same_pid_has_its_own_series(void **state)
{
	(void)state;
	materialise("trend", NULL, 20, pid_used_twice);
	assert_near(NUMBER(.process = "first", .series = "LLC misses", .metric = "maximum"), 2e6,
		    1e-4);
	assert_near(NUMBER(.process = "second", .series = "LLC misses", .metric = "maximum"), 8e6,
		    1e-4);
}

/* No change lasts, so the program has one window. No stage is its culprit for half of it. */
static void three_verdicts(uint64_t number)
{
	struct program server = { "server", 2, 10, .cycles = 1e10, .reads = { 1e6, 9e7, 2e7 } };
	static const double cxl[] = { 800, 355.3, 355.3, 1000, 355.3, 800, 355.3, 355.3, 1000 };

	FILL_AT(((struct timing){ 20, number % 3 == 1 ? 300 : 103.2, cxl[number], 15 }), server);
}

static void a_window_has_its_commonest_culprit(void **state)
{
	(void)state;
	materialise("cluster", NULL, 9, three_verdicts);
	assert_string_equal(window("culprit", SCOPE_APPLICATION, 0)->component, "FlexBus+MC");
	assert_near(known(window("culprit", SCOPE_APPLICATION, 0)->value),
		    2e7 * (900 - 355.3) / 5e9, 1e-3);
}

static void pulse_with_losses(uint64_t number)
{
	FILL({ "pulse", 0, 10, .cycles = 1e10, .reads = { .cxl = number % 7 < 2 ? 3e7 : 1e7 } });
	if (number >= 30 && number < 33)
		snapshot.span = (struct span){ 0 };
}

static void lost_snapshots_are_neither_zeros_nor_a_shift(void **state)
{
	(void)state;
	materialise("trend", "core0-L2", 70, pulse_with_losses);
#define PULSE(name) known(APP(.series = "DRd at CXL", .component = "core0-L2", .metric = name))
	assert_near(PULSE("period"), 35, 1e-3);
	assert_near(PULSE("minimum"), 2e6, 1e-3);
	assert_true(PULSE("anomalies") == 0);
	assert_non_null(strstr(capture.findings, "repeats every 35 s"));
}

/* A mark splits snapshot 30 in two. */
static void pulse_with_a_mark(uint64_t number)
{
	uint64_t whole = number - (number > 30), start_ns = whole * 5000000000;
	double part = number == 30 ? 0.4 : number == 31 ? 0.6 : 1;
	uint64_t length_ns = (uint64_t)llround(5e9 * part);

	FILL({ "pulse", 0, 10, .cycles = 1e10 * part,
	       .reads = { .cxl = part * (whole % 7 < 2 ? 3e7 : 1e7) } });
	start_ns += number == 31 ? 2000000000 : 0;
	snapshot.span = snapshot.core_span =
		(struct span){ start_ns, start_ns + length_ns, length_ns };
}

static void nor_does_a_mark_shift_a_season(void **state)
{
	(void)state;
	materialise("trend", "core0-L2", 71, pulse_with_a_mark);
	assert_near(PULSE("period"), 35, 1e-3);
	assert_true(PULSE("anomalies") == 0);
}

static void pulse_out_of_step(uint64_t number)
{
	FILL({ "pulse", 0, 10, .cycles = 1e10,
	       .reads = { .cxl = fmod((double)number, 7.37) < 3 ? 3e7 : 1e7 } });
}

static void a_season_out_of_step_gives_its_period_and_no_forecast(void **state)
{
	(void)state;
	materialise("trend", "core0-L2", 70, pulse_out_of_step);
	assert_near(PULSE("period"), 5 * 7.37, 0.01);
	assert_false(value_known(
		APP(.series = "DRd at CXL", .component = "core0-L2", .metric = "forecast")));
	assert_null(strstr(capture.findings, "anomal"));
}

/* Both load their data in the first snapshot. */
static void opposed_after_a_start(uint64_t number)
{
	double swing = number % 2 ? 2e6 : -2e6, first = number ? 0 : 1e8;

	FILL({ "one", 0, 10, .cycles = 1e10, .reads = { .cxl = 1e7 + swing + first } },
	     { "other", 1, 11, .cycles = 1e10, .reads = { .cxl = 1e7 - swing + first } });
}

static void one_snapshot_makes_no_correlation(void **state)
{
	(void)state;
	materialise("cluster", NULL, 60, opposed_after_a_start);
	assert_true(NUMBER(.metric = "correlation") > 0.5);
	assert_non_null(strstr(capture.findings, "may be unrelated"));
}

static void the_lost_time_is_in_a_means_coverage(void **state)
{
	struct value mean;

	(void)state;
	materialise("trend", "core0-L2", 35, pulse_with_losses);
	mean = APP(.series = "DRd at CXL", .component = "core0-L2", .metric = "mean");
	assert_int_equal(mean.status, STATUS_SCALED);
	assert_near(mean.coverage, 32.0 / 35, 1e-6);
}

/* A mark has cut every other snapshot to a tenth, in which the rate is tenfold. */
static void long_and_short(uint64_t number)
{
	uint64_t start_ns = number / 2 * 5500000000 + number % 2 * 5000000000;
	uint64_t length_ns = number % 2 ? 500000000 : 5000000000;

	FILL({ "steady", 0, 10, .cycles = 1e10, .reads = { .cxl = 1e7 } });
	snapshot.span = snapshot.core_span =
		(struct span){ start_ns, start_ns + length_ns, length_ns };
}

static void a_mean_is_the_count_over_the_time(void **state)
{
	(void)state;
	materialise("trend", "core0-L2", 11, long_and_short);
	assert_near(PULSE("mean"), 11e7 / 32.5, 1e-4);
}

static uint64_t noise_seed = 1;
static double growth;

static void noisy(uint64_t number)
{
	double noise = (double)(fixture_random(&noise_seed) % 1000) / 1000;

	FILL({ "noisy", 0, 10, .cycles = 1e10,
	       .reads = { .cxl = 1e7 * (0.5 + noise + growth * (double)number) } });
}

static void noise_is_seldom_called_a_trend(void **state)
{
	unsigned int trends = 0;

	(void)state;
	for (int round = 0; round < 100; round++) {
		capture_free(&capture);
		capture_init(&capture);
		materialise("trend", "core0-L2", 20, noisy);
		trends += !!strstr(capture.findings, "of its mean over the run");
	}
	assert_in_range(trends, 0, 10);
	growth = 0.2;
	capture_free(&capture);
	capture_init(&capture);
	materialise("trend", "core0-L2", 20, noisy);
	assert_non_null(strstr(capture.findings, "rises by"));
}

/* Each in turn is a little less busy than the others, and so is not among the ten busiest. */
static void twelve_workers(uint64_t number)
{
	struct program workers[13] = { 0 };

	for (int i = 0; i < 12; i++)
		workers[i] = (struct program){ "worker", i % 4, 10 + i,
					       .cycles = 3e9 + 1e6 * (double)((number + i) % 12),
					       .reads = { .dram = 1e7 } };
	/* The last lives only in the middle third. */
	if (number / 8 != 1)
		workers[11].name = NULL;
	traffic_fill(&snapshot, &run, paper_timing, workers);
}

static void a_busy_process_that_is_not_listed_is_not_idle(void **state)
{
	(void)state;
	stage_reset((struct fixture){ .whole_machine = true });
	materialise("trend", NULL, 24, twelve_workers);
	for (int pid = 10; pid < 21; pid++)
		assert_near(NUMBER(.pid = pid, .series = "LLC misses", .metric = "minimum"), 2e6,
			    1e-3);
	assert_near(NUMBER(.pid = 21, .series = "LLC misses", .metric = "mean"), 2e6 / 3, 1e-3);
}

/* Twenty are busy, of which sixteen are followed. The least of them then overtakes the others. */
static void one_of_twenty_speeds_up(uint64_t number)
{
	struct program workers[21] = { 0 };

	for (int i = 0; i < 20; i++)
		workers[i] = (struct program){ "worker", i % 4, 10 + i, .cycles = 2e9 - 1e6 * i,
					       .reads = { .dram = 1e6 } };
	workers[19].reads.dram = number < 10 ? 1e5 : 1e8;
	traffic_fill(&snapshot, &run, paper_timing, workers);
}

static void nor_was_one_before_it_was_followed(void **state)
{
	struct value least;

	(void)state;
	stage_reset((struct fixture){ .whole_machine = true });
	materialise("trend", NULL, 20, one_of_twenty_speeds_up);
	least = CAPTURED(&capture, .pid = 29, .series = "LLC misses", .metric = "minimum");
	assert_true(known(least) > 0 && least.coverage <= 0.5);
}

static void short_lived_crowd(uint64_t number)
{
	FILL({ "brief", 0, 100 + (int)number, .cycles = 1e9, .reads = { .dram = 1e5 } },
	     { number < 50 ? NULL : "late", 1, 99, .cycles = 1e10, .reads = { .dram = 1e8 } });
}

static void a_busy_latecomer_displaces_a_brief_process(void **state)
{
	size_t nr_followed = 0;

	(void)state;
	materialise("cluster", NULL, 100, short_lived_crowd);
	for (size_t i = 0; i < capture.nr_figures; i++)
		nr_followed +=
			capture.figures[i].process && !strcmp(capture.figures[i].metric, "windows");
	assert_int_equal(nr_followed, HISTORY_PROCESSES_MAX);
	assert_true(NUMBER(.process = "late", .metric = "windows") == 2);
}

static void step_on_every_core(uint64_t number)
{
	for (int cpu = 0; cpu < (int)run.topology.nr_cpus; cpu++) {
		size_t task = fixture_task(&snapshot, &run, cpu, 10, "wide", TASK_WATCHED, 1e10);
		double loads = number < 200 ? 1e7 : 2e7;

		fixture_count(&snapshot, &run, task, "MEM_INST_RETIRED.ALL_LOADS", loads);
		fixture_count(&snapshot, &run, task, "MEM_LOAD_RETIRED.L1_HIT", loads);
	}
}

static void many_series_are_averaged_to_fit(void **state)
{
	struct selection selection;
	struct analysis analysis = { .run = &run, .selection = &selection };
	struct history history;
	struct error err;

	(void)state;
	stage_reset((struct fixture){ .cores = 160 });
	assert_int_equal(selection_parse(&selection, NULL, NULL, &err), 0);
	selection.by_core = true;
	history_init(&history, &analysis);
	for (uint64_t number = 0; number < 600; number++) {
		fixture_snapshot(&snapshot, &run, number);
		step_on_every_core(number);
		history_add(&history, &snapshot);
	}
	history_finish(&history);
	assert_true(history.stride > 1 &&
		    history.nr_series * history.capacity <= HISTORY_RATES_MAX);
	assert_int_equal(history.nr_points * history.snapshots_per_point, 600);
	assert_near(history.tracks[0].series[0].rates[200 / history.stride - 1], 2e6, 1e-3);
	assert_near(history.tracks[0].series[0].rates[history.nr_points - 1], 4e6, 1e-3);
	history_free(&history);
	selection_free(&selection);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		STAGED(windows_have_phases_means_and_culprits),
		STAGED(latency_and_slowdown_cut_windows_too),
		STAGED(nor_does_a_mark_shift_a_season),
		STAGED(a_season_out_of_step_gives_its_period_and_no_forecast),
		STAGED(one_snapshot_makes_no_correlation),
		STAGED(a_change_within_two_snapshots_is_in_neither_window),
		STAGED(four_snapshots_tell_no_phases),
		STAGED(a_later_process_with_the_same_pid_has_its_own_series),
		STAGED(a_window_has_its_commonest_culprit),
		STAGED(lost_snapshots_are_neither_zeros_nor_a_shift),
		STAGED(the_lost_time_is_in_a_means_coverage),
		STAGED(a_mean_is_the_count_over_the_time),
		STAGED(noise_is_seldom_called_a_trend),
		STAGED(a_busy_process_that_is_not_listed_is_not_idle),
		STAGED(nor_was_one_before_it_was_followed),
		STAGED(a_busy_latecomer_displaces_a_brief_process),
		STAGED(many_series_are_averaged_to_fit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
