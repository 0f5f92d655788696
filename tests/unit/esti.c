// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <string.h>

#include "model/esti/backprop.h"
#include "support/stage.h"

static void estimate(const char *path, const char *pmu)
{
	stage_play(&model_esti, path, pmu);
}

#define BY_STALL_SHARE .metric = "slowdown", .value.method = "stall-share"

static const struct program mixed = {
	"mixed", 0, 10, .cycles = 1e10, .on_memory = 5e9, .reads = { 1e6, 3e7, 1e7 }
};

static void the_worked_example_comes_out(void **state)
{
	(void)state;
	FILL(mixed);
	estimate(NULL, NULL);
	assert_near(known(APP(.metric = "cxl_weight")), 0.5344, 1e-4);
	assert_near(known(APP(.metric = "cxl_stall")), 2.672e9, 2e-4);
	assert_near(known(APP(.metric = "excess")), 1.896e9, 2e-4);
	assert_near(known(APP(BY_STALL_SHARE)), 0.234, 1e-3);
	assert_string_equal(APP(.metric = "slowdown").method, "fitted:SKX");
	assert_int_equal(capture.figures[0].scope, SCOPE_APPLICATION);
	assert_near(NUMBER(.process = "mixed", BY_STALL_SHARE), 0.234, 1e-3);
	assert_non_null(strstr(capture.findings,
			       "about 20% longer than it would on DRAM alone (4% to 35%)"));
}

static void a_request_s_parts_add_up(void **state)
{
	(void)state;
	topology_give_every_device(&run.topology, &(struct ports){ 1, { { 0, 1 } } }, 300);
	FILL(mixed);
	fixture_boxes(&snapshot, &run, 0, "UNC_M2P_RxC_INSERTS.ALL", 1e7);
	fixture_boxes(&snapshot, &run, 0, "UNC_M2P_RxC_CYCLES_NE.ALL", 1e7 * 12 * TRAFFIC_CHA_GHZ);
	estimate(NULL, NULL);
#define AT_CHA(name) \
	NUMBER(.component = "socket0-CHA", .path = "DRd", .place = "CXL", .metric = name)
	assert_near(AT_CHA("latency"), 355.3, 1e-3);
	assert_near(AT_CHA("residency"), 355.3 * TRAFFIC_CHA_GHZ, 1e-3);
	assert_near(AT_CHA("time_mesh"), 15, 1e-2);
	assert_near(AT_CHA("time_cha"), 20, 1e-3);
	assert_near(AT_CHA("time_flexbus"), 12, 1e-3);
	assert_near(AT_CHA("time_dimm"), 355.3 - 20 - 12, 1e-3);
	assert_near(AT_CHA("time_queueing"), 55.3, 1e-2);
	assert_near(AT_CHA("time_total"), 370.3, 1e-3);
	assert_near(NUMBER(.component = "DIMM", .path = "DRd", .metric = "waiting"), 1e-2 * 323.3,
		    1e-3);
	assert_near(NUMBER(.component = "FlexBus+MC", .path = "DRd", .metric = "waiting"),
		    1e-2 * 335.3, 1e-3);
	assert_near(AT_CHA("waiting"), 1e-2 * 355.3, 1e-3);
	assert_near(known(APP(.path = "DRd", .metric = "waiting")), 1e-2 * 370.3, 1e-3);
}

static void late_prefetches_and_stores_count(void **state)
{
	double ghz = run.topology.tsc_hz / 1e9;

	(void)state;
	FILL({ "stream", 0, 10, .cycles = 1e10, .reads = { 1e6, 0, 1e6 }, .l2_hits = 1e7,
	       .rfos = { 0, 1e7, 1e7 }, .prefetches = { 0, 0, 5e7 }, .on_memory = 1e9,
	       .on_llc = 2e9, .on_l2 = 1e9, .on_stores = 1e9 });
	estimate(NULL, NULL);
	assert_near(known(APP(.component = "L2", .metric = "stall")), 1e9 - 1e7 * 4.4 * ghz, 1e-4);
	assert_near(known(APP(.component = "core_LLC", .metric = "stall_caused")),
		    2e9 - 1e6 * 32.6 * ghz, 1e-4);
	assert_near(known(APP(.component = "core_LLC", .metric = "stall")),
		    2e9 - 1e6 * 32.6 * ghz + 1e9 * 15 / 370.3, 1e-4);
	assert_near(known(APP(.component = "SB", .metric = "stall")), 1e9 * 355.3 / (355.3 + 109),
		    1e-4);
	assert_near(known(APP(.component = "L2", .metric = "stall_nested")), 3e9 - 1e6 * 32.6 * ghz,
		    1e-4);
}

/* The share of the cycles that DRAM would save. */
static double saved(struct value slowdown)
{
	return 1 - 1 / (1 + known(slowdown));
}

/* By pooled counts the stream's many cheap misses would take the chaser's stalls. */
static void the_total_is_the_sum_of_unlike_processes(void **state)
{
	(void)state;
	FILL({ "chase", 0, 10, .cycles = 1e10, .reads = { 0, 3e7, 0 }, .on_memory = 8e9 },
	     { "stream", 0, 11, .cycles = 1e10, .reads = { 0, 0, 1e8 }, .on_memory = 2e9 });
	estimate(NULL, NULL);
	assert_true(NUMBER(.process = "chase", .metric = "slowdown") == 0);
	assert_near(known(APP(.metric = "cxl_stall")), 2e9, 1e-4);
	assert_near(saved(APP(.metric = "slowdown")),
		    saved(CAPTURED(&capture, .process = "stream", .metric = "slowdown")) / 2, 1e-6);
}

/* Two of the chasers are too many for a table, and have no figures of their own. */
static void a_crowd_on_dram_is_not_charged_for_its_neighbour(void **state)
{
#define CHASER(pid) { "chase", 0, pid, .cycles = 1e10, .reads = { 0, 3e7, 0 }, .on_memory = 8e9 }
	(void)state;
	FILL({ "stream", 0, 9, .cycles = 3e10, .reads = { 0, 0, 1e8 }, .on_memory = 2e9 },
	     CHASER(10), CHASER(11), CHASER(12), CHASER(13), CHASER(14), CHASER(15), CHASER(16));
	estimate(NULL, NULL);
	assert_near(known(APP(.metric = "cxl_stall")), 2e9, 1e-4);
	assert_near(saved(APP(.metric = "slowdown")),
		    0.3 * saved(CAPTURED(&capture, .process = "stream", .metric = "slowdown")),
		    1e-4);
}

static void nor_is_a_crowd_in_which_none_is_busy(void **state)
{
	struct program programs[42] = { { "stream", 0, 9, .cycles = 3e10, .reads = { 0, 0, 1e8 },
					  .on_memory = 2e9 } };

	(void)state;
	for (int i = 1; i <= 40; i++)
		programs[i] = (struct program){
			"chase", 0, 9 + i, .cycles = 4e8, .on_memory = 3e8, .reads = { 0, 1e6, 0 }
		};
	traffic_fill(&snapshot, &run, paper_timing, programs);
	estimate(NULL, NULL);
	assert_near(known(APP(.metric = "cxl_stall")), 2e9, 1e-4);
}

static void no_stalls_on_one_path_do_not_clear_the_paths_that_were_not_counted(void **state)
{
	(void)state;
	stage_reset((struct fixture){ .path = "DRd" });
	FILL({ "writer", 0, 10, .cycles = 1e10, .reads = { 0, 1e6, 0 }, .rfos = { 0, 0, 1e8 },
	       .on_memory = 1e8, .on_stores = 8e9 });
	estimate(NULL, NULL);
	assert_false(value_known(APP(.metric = "slowdown")));
	assert_false(value_known(APP(.metric = "cxl_stall")));
	assert_null(strstr(capture.findings, "does not slow"));
}

/* As memset's. The few lines that it reads to own say nothing of where the others go. */
static void stores_that_read_nothing_are_not_cleared(void **state)
{
	static const char *const events[] = { "OFFCORE_REQUESTS.DEMAND_RFO",
					      "OCR.STREAMING_WR.ANY_RESPONSE" };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		FILL({ "fill", 0, 10, .cycles = 1e10, .reads = { 0, 0, 2e4 }, .rfos = { 0, 0, 1e4 },
		       .on_memory = 1e7, .on_stores = 8e9 });
		fixture_count(&snapshot, &run, 0, events[i], 1e8);
		estimate(NULL, NULL);
		assert_false(value_known(APP(.metric = "slowdown")));
		assert_false(value_known(APP(.metric = "cxl_stall")));
		assert_non_null(strstr(capture.findings, "is not known: it stores whole lines"));
	}
}

static void nor_does_a_neighbour_s_stream_speak_for_them(void **state)
{
	(void)state;
	FILL({ "fill", 0, 10, .cycles = 1e10, .reads = { 0, 0, 2e4 }, .rfos = { 0, 0, 1e4 },
	       .on_memory = 1e7, .on_stores = 8e9 },
	     { "stream", 1, 11, .cycles = 1e10, .reads = { 0, 1e6, 0 }, .prefetches = { 0, 9e7, 0 },
	       .on_l2 = 2e9 });
	fixture_count(&snapshot, &run, 0, "OFFCORE_REQUESTS.DEMAND_RFO", 1e8);
	estimate(NULL, NULL);
	assert_false(value_known(APP(.metric = "slowdown")));
}

static void beside_longer_waits_for_loads_such_stores_make_a_low_estimate(void **state)
{
	(void)state;
	FILL({ "both", 0, 10, .cycles = 1e10, .reads = { 0, 0, 1e7 }, .rfos = { 0, 0, 1e4 },
	       .on_memory = 6e9, .on_stores = 2e9 });
	fixture_count(&snapshot, &run, 0, "OFFCORE_REQUESTS.DEMAND_RFO", 1e8);
	estimate(NULL, NULL);
	assert_true(known(APP(.metric = "slowdown")) > 0.5);
	assert_true(APP(.metric = "slowdown").caveats & CAVEAT_NO_STORE_STALLS);
}

/* Its stalls between the L1D and the L2 look like waits for late prefetches. */
static void a_program_that_lives_in_the_l2_is_not_slowed(void **state)
{
	(void)state;
	FILL({ "small", 0, 10, .cycles = 1e10, .reads = { 0, 0, 2e4 }, .prefetches = { 0, 0, 2e4 },
	       .l2_hits = 5e8, .on_l2 = 5e9 });
	estimate(NULL, NULL);
	assert_true(known(APP(.metric = "slowdown")) < 0.002);
}

static void a_what_if_takes_the_idle_latency_and_not_a_neighbour_s(void **state)
{
	const struct program on_dram = {
		"calm", 0, 10, .cycles = 1e10, .on_memory = 2e9, .reads = { 0, 3e7, 0 }
	};
	const struct program noisy = {
		"noisy", 1, 11, .neighbour = true, .cycles = 1e10, .reads = { 0, 0, 1e8 }
	};
	struct timing loaded = paper_timing;
	double when_idle;

	(void)state;
	run.topology.devices[0].from[FROM_NEAR].idle_ns = paper_timing.cxl;
	FILL(on_dram, noisy);
	estimate(NULL, NULL);
	when_idle = known(APP(.metric = "slowdown_if_cxl"));
	loaded.cxl = 900;
	fixture_snapshot(&snapshot, &run, 0);
	FILL_AT(loaded, on_dram, noisy);
	estimate(NULL, NULL);
	assert_near(known(APP(.metric = "slowdown_if_cxl")), when_idle, 1e-6);
	assert_non_null(strstr(capture.findings, "at 3.4 times DRAM's latency, as calibrated"));
}

static void a_what_if_beyond_the_device_s_bandwidth_is_a_lower_bound(void **state)
{
	/* 6.4 GB in the 5 s of the snapshot. */
	const struct program stream = { "stream",
					0,
					10,
					.cycles = 5 * run.topology.tsc_hz,
					.reads = { 0, 1e6, 0 },
					.prefetches = { 0, 9.9e7, 0 },
					.on_l2 = 2e9 };

	(void)state;
	run.topology.devices[0].from[FROM_NEAR].idle_ns = paper_timing.cxl;
	FILL(stream);
	for (int beyond = 0; beyond < 2; beyond++) {
		run.topology.devices[0].peak_mb_s = beyond ? 1200 : 1400;
		estimate(NULL, NULL);
		assert_int_equal(!!(APP(.metric = "slowdown_if_cxl").caveats & CAVEAT_MAY_SATURATE),
				 beyond);
		assert_int_equal(!!strstr(capture.findings, "would take at least"), beyond);
	}
}

static void a_stream_at_the_fit_s_ceiling_is_a_lower_bound(void **state)
{
	(void)state;
	FILL({ "stream", 0, 10, .cycles = 1e10, .reads = { 0, 0, 1e6 }, .on_memory = 2e9,
	       .prefetches = { 0, 0, 9e7 }, .on_l2 = 7.9e9 });
	fixture_count(&snapshot, &run, 0, "OFFCORE_REQUESTS_OUTSTANDING.CYCLES_WITH_DEMAND_DATA_RD",
		      7e8);
	estimate(NULL, NULL);
	assert_near(known(APP(.metric = "slowdown")), 355.3 / 109 - 1, 1e-3);
	assert_true(APP(.metric = "slowdown").caveats & CAVEAT_MAY_SATURATE);
	assert_non_null(strstr(capture.findings, "take at least"));
}

static void a_latency_needs_1000_inserts_and_sums_before_dividing(void **state)
{
	(void)state;
	FILL({ "few", 0, 10, .cycles = 1e10, .reads = { 0, 0, 900 } });
	estimate(NULL, NULL);
	assert_string_equal(CAPTURED(&capture, .place = "CXL", .metric = "latency").reason,
			    "fewer than 1000 requests were counted");

	/* One CHA has nearly all the requests, and its own latency. */
	FILL_AT(((struct timing){ .cxl = 355.3, .mesh = 200 }),
		{ "many", 0, 11, .cycles = 1e10, .reads = { 0, 0, 1e6 } });
	for (size_t g = 0, at = run.layout.seats[0].offset;
	     g < run.layout.rotations[UNIT_CHA].nr_groups; g++) {
		const struct group *group = &run.layout.rotations[UNIT_CHA].groups[g];

		for (unsigned int i = 0; i < group->size; i++) {
			const char *name = group->events[i] == NO_EVENT ?
						   "" :
						   run.layout.events[group->events[i]].name;

			if (strstr(name, "_CXL_ACC"))
				snapshot.words[at + 1 + i] *=
					strstr(name, "OCCUPANCY") ? 2 * 31 : 31;
		}
		at += 1 + group->size;
	}
	estimate(NULL, NULL);
	assert_near(NUMBER(.place = "CXL", .metric = "latency"), 1.5 * 355.3, 1e-3);
}

static void a_process_has_its_own_socket_s_latency(void **state)
{
	(void)state;
	FILL(mixed, { "far", 2, 11, .neighbour = true, .cycles = 1e10, .reads = { 0, 0, 1e8 } });
	fixture_boxes(&snapshot, &run, 1, "UNC_CHA_TOR_OCCUPANCY.IA_MISS_DRD_CXL_ACC",
		      1e8 * 900 * TRAFFIC_CHA_GHZ);
	estimate(NULL, NULL);
	assert_near(known(APP(BY_STALL_SHARE)), 0.234, 1e-3);
}

static void a_stranger_with_its_pid_does_not_move_a_process_to_another_socket(void **state)
{
	(void)state;
	FILL(mixed,
	     { "far", 2, mixed.pid, .neighbour = true, .cycles = 1e10, .reads = { 0, 0, 1e8 } });
	snapshot.tasks[1].born_ns = 1;
	fixture_boxes(&snapshot, &run, 1, "UNC_CHA_TOR_OCCUPANCY.IA_MISS_DRD_CXL_ACC",
		      1e8 * 900 * TRAFFIC_CHA_GHZ);
	estimate(NULL, NULL);
	assert_near(NUMBER(.process = "mixed", BY_STALL_SHARE), 0.234, 1e-3);
}

static void a_narrow_plan_says_what_is_missing(void **state)
{
	(void)state;
	stage_reset((struct fixture){ .path = "DRd" });
	FILL(mixed);
	estimate(NULL, NULL);
	assert_near(known(APP(BY_STALL_SHARE)), 0.234, 1e-3);
	assert_false(value_known(APP(.path = "DWr", .metric = "stall")));
	assert_non_null(strstr(capture.findings, "low estimate"));
}

static void without_stall_counts_no_stall_is_zero(void **state)
{
	(void)state;
	stage_reset((struct fixture){ .path = "RFO" });
	FILL(mixed);
	stage_play(&model_esti, "DRd", NULL);
	for (const struct captured *f = capture.figures; f < capture.figures + capture.nr_figures;
	     f++)
		if (strstr(f->metric, "stall") && value_known(f->value))
			fail_msg("%s at %s is %g", f->metric, f->component, f->value.number);
	assert_non_null(FOUND(.metric = "stall_nested"));
}

static void the_selection_chooses_rows_only(void **state)
{
	(void)state;
	FILL(mixed);
	estimate("DRd", "core0-L2,socket0-CHA3");
	assert_near(known(APP(BY_STALL_SHARE)), 0.234, 1e-3);
	assert_near(NUMBER(.component = "socket0-CHA3", .path = "DRd", .metric = "waiting"),
		    1e-2 * 355.3 / 32, 1e-3);
	assert_non_null(capture_find(&capture, (struct captured){ .component = "core0-L2" }));
	assert_null(capture_find(&capture, (struct captured){ .component = "core0-L1D" }));
	assert_null(capture_find(&capture, (struct captured){ .path = "RFO" }));
}

static double up_to(uint64_t *seed, double most)
{
	return most * (double)(fixture_random(seed) % 1000) / 1000;
}

static void a_stage_hands_on_exactly_its_total(void **state)
{
	uint64_t seed = 13;

	(void)state;
	for (int round = 0; round < 200; round++) {
		struct hop feeders[5], stages[2];
		double handed = 0, total = 0;

		for (size_t i = 0; i < ARRAY_SIZE(feeders); i++)
			feeders[i] = hop_new(value_measured(1));
		/* A feeder of two stages must accumulate. */
		for (size_t s = 0; s < ARRAY_SIZE(stages); s++) {
			struct value loads[ARRAY_SIZE(feeders)];

			stages[s] = (struct hop){ value_measured(up_to(&seed, 1e9)),
						  value_measured(up_to(&seed, 1e9)) };
			for (size_t i = 0; i < ARRAY_SIZE(feeders); i++)
				loads[i] = value_measured(i ? 1 + up_to(&seed, 1e6) : 0);
			hop_hand_on(&stages[s], feeders, loads, ARRAY_SIZE(feeders));
			total += hop_total(&stages[s]).number;
		}
		for (size_t i = 0; i < ARRAY_SIZE(feeders); i++)
			handed += known(feeders[i].inherited);
		assert_near(handed, total, 1e-12);
		assert_true(feeders[0].inherited.number == 0);
	}
}

static struct program random_program(uint64_t *seed, int pid, double cxl)
{
	struct program p = { "random", pid % 4, pid, .neighbour = pid == 3, .cycles = 1e10 };
	struct lines *paths[] = { &p.reads, &p.rfos, &p.prefetches };

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
		*paths[i] = (struct lines){ 1e5 + up_to(seed, 1e7), 1e5 + up_to(seed, 1e7),
					    cxl * (1e5 + up_to(seed, 1e7)) };
	p.on_memory = up_to(seed, 4e9);
	p.on_llc = up_to(seed, 2e9);
	p.on_l2 = up_to(seed, 2e9);
	p.on_stores = up_to(seed, 2e9);
	return p;
}

static double sum_of(const char *metric, enum scope scope, const char *component)
{
	double sum = 0;

	for (const struct captured *f = capture.figures; f < capture.figures + capture.nr_figures;
	     f++)
		if (!strcmp(f->metric, metric) && f->scope == scope &&
		    strstr(f->component, component))
			sum += known(f->value);
	return sum;
}

static void nothing_is_lost_or_made_up_on_the_way(void **state)
{
	uint64_t seed = 5;

	(void)state;
	for (int round = 0; round < 20; round++) {
		double cxl = round > 0, at_chas, at_cores, stalled;
		struct program a = random_program(&seed, 1, cxl);

		fixture_snapshot(&snapshot, &run, 0);
		FILL(a, random_program(&seed, 2, cxl), random_program(&seed, 3, cxl));
		estimate(NULL, NULL);
		at_chas = sum_of("waiting", SCOPE_NONE, "-CHA");
		assert_near(at_chas - sum_of("waiting_own", SCOPE_NONE, "-CHA"),
			    sum_of("waiting", SCOPE_NONE, "FlexBus+MC"), 1e-3);
		at_cores = sum_of("waiting", SCOPE_PROCESS, "") -
			   sum_of("waiting_own", SCOPE_PROCESS, "") +
			   sum_of("waiting", SCOPE_REST, "") -
			   sum_of("waiting_own", SCOPE_REST, "");
		assert_near(at_cores, at_chas, 1e-3);

		stalled = NUMBER(.pid = 1, .metric = "cxl_stall");
		assert_true(stalled >= 0 &&
			    stalled <= a.on_memory + a.on_llc + a.on_l2 + a.on_stores);
		assert_true((stalled > 0) == (cxl > 0) && (at_chas > 0) == (cxl > 0));
		/* Each path's total is listed beside its stages. */
		assert_near(sum_of("stall", SCOPE_APPLICATION, ""),
			    2 * known(APP(.metric = "cxl_stall")), 1e-6);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		STAGED(the_worked_example_comes_out),
		STAGED(a_request_s_parts_add_up),
		STAGED(late_prefetches_and_stores_count),
		STAGED(the_total_is_the_sum_of_unlike_processes),
		STAGED(a_crowd_on_dram_is_not_charged_for_its_neighbour),
		STAGED(nor_is_a_crowd_in_which_none_is_busy),
		STAGED(no_stalls_on_one_path_do_not_clear_the_paths_that_were_not_counted),
		STAGED(stores_that_read_nothing_are_not_cleared),
		STAGED(nor_does_a_neighbour_s_stream_speak_for_them),
		STAGED(beside_longer_waits_for_loads_such_stores_make_a_low_estimate),
		STAGED(a_program_that_lives_in_the_l2_is_not_slowed),
		STAGED(a_what_if_takes_the_idle_latency_and_not_a_neighbour_s),
		STAGED(a_what_if_beyond_the_device_s_bandwidth_is_a_lower_bound),
		STAGED(a_stream_at_the_fit_s_ceiling_is_a_lower_bound),
		STAGED(a_latency_needs_1000_inserts_and_sums_before_dividing),
		STAGED(a_process_has_its_own_socket_s_latency),
		STAGED(a_stranger_with_its_pid_does_not_move_a_process_to_another_socket),
		STAGED(a_narrow_plan_says_what_is_missing),
		STAGED(without_stall_counts_no_stall_is_zero),
		STAGED(the_selection_chooses_rows_only),
		STAGED(a_stage_hands_on_exactly_its_total),
		STAGED(nothing_is_lost_or_made_up_on_the_way),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
