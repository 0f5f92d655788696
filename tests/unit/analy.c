// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "support/stage.h"

static const struct timing loaded = { .llc = 20, .dram = 103.2, .cxl = 900, .mesh = 15 };

static const struct program server = {
	"server", 2, 10, .cycles = 1e10, .l1_hits = 1e9, .l2_hits = 1e8, .reads = { 1e6, 0, 5e6 }
};
static const struct program hog = { "hog",
				    3,
				    11,
				    .neighbour = true,
				    .cycles = 1e10,
				    .reads = { 0, 0, 5e6 },
				    .prefetches = { 0, 0, 9e7 } };
static const struct program bystander = {
	"bystander", 0, 12, .neighbour = true, .cycles = 1e10, .reads = { 0, 2e8, 0 }
};

static void calibrate(void)
{
	run.topology.tier.idle_llc_ns = paper_timing.llc;
	run.topology.tier.idle_dram_ns = paper_timing.dram;
	run.topology.devices->from[FROM_NEAR].idle_ns = paper_timing.cxl;
}

static void queues_follow_little_s_law(void **state)
{
	double ghz = run.topology.tsc_hz / 1e9;

	(void)state;
	FILL(server);
	stage_play(&model_analy, NULL, NULL);
	assert_int_equal(capture.figures[0].scope, SCOPE_APPLICATION);
#define QUEUE(at) known(APP(.component = at, .path = "DRd", .metric = "queue"))
	assert_near(QUEUE("L1D"), (1e9 * 5 + 1.06e8 * 4) / 1e10, 1e-3);
	assert_near(QUEUE("L2"), (1e8 * 4.4 * ghz + 6e6 * 4) / 1e10, 1e-3);
	assert_near(QUEUE("core_LLC"), (1e6 * 20 + 5e6 * 355.3) * ghz / 1e10, 1e-3);
	assert_near(QUEUE("FlexBus+MC"), 5e6 * 335.3 * ghz / 1e10, 1e-3);
	assert_near(NUMBER(.component = "socket1-CHA", .path = "DRd", .place = "CXL",
			   .metric = "queue"),
		    5e6 * 355.3 / 5e9, 1e-3);
	assert_string_equal(FOUND(.metric = "longest_queue")->component, "L1D");
}

static void long_queues_at_idle_latency_are_no_contention(void **state)
{
	(void)state;
	calibrate();
	FILL(server, hog, bystander);
	stage_play(&model_analy, NULL, NULL);
	assert_string_equal(CAPTURED(&capture, .metric = "culprit").reason, "no contention");
	assert_null(FOUND(.metric = "aggressor"));
	assert_null(FOUND(.metric = "victim"));
	assert_non_null(strstr(capture.findings, "There is no contention."));
}

static void assert_the_hog_is_blamed(void)
{
	const struct captured *culprit = FOUND(.metric = "culprit");

	assert_string_equal(culprit->component, "FlexBus+MC");
	assert_string_equal(culprit->path, "HWPF");
	assert_near(known(culprit->value), 9e7 * (900 - 355.3) / 5e9, 1e-3);
	assert_int_equal(FOUND(.metric = "aggressor")->pid, hog.pid);
	assert_near(NUMBER(.metric = "aggressor"), 0.95, 1e-3);
	assert_near(NUMBER(.pid = server.pid, .metric = "victim"), 900 - 355.3, 1e-3);
	assert_null(FOUND(.pid = hog.pid, .metric = "victim"));
	assert_null(FOUND(.pid = bystander.pid, .metric = "victim"));
}

static void a_neighbour_is_the_aggressor_whatever_is_selected(void **state)
{
	(void)state;
	FILL_AT(loaded, server, hog, bystander);
	stage_play(&model_analy, NULL, NULL);
	assert_the_hog_is_blamed();
	assert_non_null(strstr(capture.findings, "an assumed 355 ns"));
	assert_near(NUMBER(.pid = hog.pid, .metric = "bandwidth"), 9.5e7 * 64 / 5, 1e-3);
	assert_int_equal(CAPTURED(&capture, .pid = hog.pid, .metric = "bandwidth").status,
			 STATUS_MODELLED);

	calibrate();
	stage_play(&model_analy, "DRd", "core2-L2");
	assert_the_hog_is_blamed();
	assert_null(strstr(capture.findings, "assumed"));
}

static void a_short_burst_is_contention_but_slow_background_is_not(void **state)
{
	(void)state;
	calibrate();
	FILL_AT(loaded, { "burst", 2, 10, .cycles = 1e8, .prefetches = { .cxl = 5e5 } });
	stage_play(&model_analy, NULL, NULL);
	assert_true(NUMBER(.metric = "culprit") < 0.5);
	fixture_snapshot(&snapshot, &run, 0);
	FILL_AT(loaded, { "daemon", 2, 10, .cycles = 1e8, .reads = { .cxl = 2e4 } });
	stage_play(&model_analy, NULL, NULL);
	assert_string_equal(CAPTURED(&capture, .metric = "culprit").reason, "no contention");
}

static void dram_can_be_the_culprit(void **state)
{
	(void)state;
	calibrate();
	FILL_AT(((struct timing){ 20, 250, 355.3, 15 }), server, hog, bystander);
	stage_play(&model_analy, NULL, NULL);
	assert_string_equal(FOUND(.metric = "culprit")->component, "socket0-MC");
	assert_int_equal(FOUND(.metric = "aggressor")->pid, bystander.pid);
	assert_null(FOUND(.metric = "victim"));
}

/* Both neighbours read as much, but only socket 0's DRAM is slow. */
static void a_sockets_stage_is_shared_out_among_its_own_users(void **state)
{
	struct program far = bystander;

	(void)state;
	far.name = "far", far.cpu = 3, far.pid = 13;
	calibrate();
	FILL(server, bystander, far);
	fixture_boxes(&snapshot, &run, 0, "UNC_CHA_TOR_OCCUPANCY.IA_MISS_DRD_LOCAL_DDR",
		      2e8 * 500 * TRAFFIC_CHA_GHZ);
	stage_play(&model_analy, NULL, NULL);
	assert_string_equal(FOUND(.metric = "culprit")->component, "socket0-MC");
	assert_near(NUMBER(.pid = bystander.pid, .metric = "queue_share"), 1, 1e-3);
	assert_near(NUMBER(.scope = SCOPE_REST, .metric = "queue_share"), 1, 1e-3);
	assert_near(NUMBER(.scope = SCOPE_REST, .metric = "bandwidth"), 2e8 * 64 / 5, 1e-3);
}

static void one_sockets_untimed_prefetches_do_not_hide_the_others(void **state)
{
	(void)state;
	FILL_AT(loaded, server, hog,
		{ "trickle", 0, 13, .neighbour = true, .cycles = 1e9,
		  .prefetches = { .cxl = 2e5 } });
	fixture_boxes(&snapshot, &run, 0, "UNC_CHA_TOR_INSERTS.IA_MISS_DRD_PREF_CXL_ACC", 0);
	fixture_boxes(&snapshot, &run, 0, "UNC_CHA_TOR_INSERTS.IA_MISS_RFO_PREF_CXL_ACC", 2e5);
	stage_play(&model_analy, NULL, NULL);
	assert_string_equal(FOUND(.metric = "culprit")->path, "HWPF");
	assert_near(NUMBER(.pid = hog.pid, .metric = "bandwidth"), 9.5e7 * 64 / 5, 1e-2);
	assert_near(NUMBER(.metric = "aggressor"), 0.95, 1e-2);
}

static void an_untimed_device_is_not_cleared(void **state)
{
	(void)state;
	FILL_AT(loaded, server, hog);
	for (size_t b = 0; b < run.topology.nr_boxes; b++)
		if (run.topology.boxes[b].unit == UNIT_CHA && run.topology.boxes[b].socket == 1)
			snapshot_set_fault(&snapshot, &run, b, FAULT_BUSY);
	stage_play(&model_analy, NULL, NULL);
	assert_string_equal(CAPTURED(&capture, .metric = "culprit").reason,
			    fault_reason(FAULT_BUSY));
	assert_null(strstr(capture.findings, "no contention"));
}

static void no_queue_is_the_longest_for_want_of_the_others(void **state)
{
	(void)state;
	FILL_AT(loaded, server, hog);
	for (size_t b = 0; b < run.topology.nr_boxes; b++)
		snapshot_set_fault(&snapshot, &run, b, FAULT_BUSY);
	stage_play(&model_analy, NULL, NULL);
	assert_null(FOUND(.scope = SCOPE_APPLICATION, .metric = "longest_queue"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		STAGED(queues_follow_little_s_law),
		STAGED(long_queues_at_idle_latency_are_no_contention),
		STAGED(a_neighbour_is_the_aggressor_whatever_is_selected),
		STAGED(a_short_burst_is_contention_but_slow_background_is_not),
		STAGED(dram_can_be_the_culprit),
		STAGED(a_sockets_stage_is_shared_out_among_its_own_users),
		STAGED(one_sockets_untimed_prefetches_do_not_hide_the_others),
		STAGED(an_untimed_device_is_not_cleared),
		STAGED(no_queue_is_the_longest_for_want_of_the_others),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
