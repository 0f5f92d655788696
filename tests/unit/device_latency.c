// SPDX-License-Identifier: GPL-2.0
/* Latencies and contention where devices differ, and where the uncore's clock varies. */
#include <string.h>

#include "support/sampled.h"
#include "support/server.h"

#define SECONDS 5
#define TOR(kind, name) "UNC_CHA_TOR_" kind ".IA_MISS_DRD_" name

/* A program that keeps some demand reads of one device in flight. */
struct reader {
	int cpu, node;
	double depth, ns;
	bool sampled;
};

static double lines_of(const struct reader *reader)
{
	return reader->depth * SECONDS * 1e9 / reader->ns;
}

static void time_at_chas(int socket, bool as_remote, double lines, double ns)
{
	fixture_boxes(&snapshot, &run, socket, "UNC_CHA_TOR_INSERTS.IA_DRD", lines);
	fixture_boxes(&snapshot, &run, socket, "UNC_CHA_TOR_INSERTS.IA_MISS_DRD", lines);
	fixture_boxes(&snapshot, &run, socket,
		      as_remote ? TOR("INSERTS", "REMOTE_DDR") : TOR("INSERTS", "CXL_ACC"), lines);
	fixture_boxes(&snapshot, &run, socket,
		      as_remote ? TOR("OCCUPANCY", "REMOTE_DDR") : TOR("OCCUPANCY", "CXL_ACC"),
		      ns * TRAFFIC_CHA_GHZ);
}

/* The readers have the pids 10 and 11. The cores see the slower latency, which no check minds. */
static void play(struct reader first, struct reader second)
{
	const struct reader readers[] = { first, second };
	double lines[2] = { 0 }, ns[2] = { 0 }, of_device[2] = { 0 };

	fixture_snapshot(&snapshot, &run, 0);
	FILL_AT(((struct timing){ 20, 104, first.ns > second.ns ? first.ns : second.ns, 15 }),
		{ "first", first.cpu, 10, .cycles = 1e10, .reads = { .cxl = lines_of(&first) } },
		{ "second", second.cpu, 11, .cycles = 1e10,
		  .reads = { .cxl = lines_of(&second) } });
	for (int r = 0; r < 2; r++) {
		const struct reader *reader = &readers[r];

		lines[reader->cpu / 2] += lines_of(reader);
		ns[reader->cpu / 2] += lines_of(reader) * reader->ns;
		of_device[reader->node - NODE_A] += lines_of(reader);
		sampled_add(&snapshot, reader->sampled ? 100 : 0,
			    (struct sample){ .pid = 10 + r,
					     .cpu = (int16_t)reader->cpu,
					     .node = (int16_t)reader->node,
					     .level = LEVEL_MEMORY,
					     .period = (uint32_t)(lines_of(reader) / 1000),
					     .latency = (uint32_t)((reader->ns + 15) * 2) });
	}
	for (int i = 0; i < 2; i++) {
		time_at_chas(i, false, lines[i], ns[i]);
		server_move(&run.topology.devices[i], of_device[i], 0);
	}
	stage_play(&model_analy, NULL, NULL);
}

static void calibrate(double a_near, double a_far, double b_near, double b_far)
{
	DEVICE_A->from[FROM_NEAR].idle_ns = a_near;
	DEVICE_A->from[FROM_FAR].idle_ns = a_far;
	DEVICE_B->from[FROM_NEAR].idle_ns = b_near;
	DEVICE_B->from[FROM_FAR].idle_ns = b_far;
	run.topology.tier.idle_llc_ns = 20;
	run.topology.tier.idle_dram_ns = 104;
	run.topology.tier.idle_remote_ns = 164;
	server_find_ports();
}

#define assert_calm() \
	assert_string_equal(CAPTURED(&capture, .metric = "culprit").reason ?: "", "no contention")

static void assert_blamed(int node)
{
	assert_true(NUMBER(.metric = "culprit") > 0);
	assert_string_equal(FOUND(.metric = "culprit")->component, "FlexBus+MC");
	assert_int_equal(FOUND(.metric = "culprit")->node, node);
}

static void idle_devices_are_no_culprits_from_either_socket(void **state)
{
	(void)state;
	server_stage(&processor_gnr, BIT(0), BIT(1));
	for (int round = 0; round < 8; round++) {
		double depth = !(round & 1) ? 1 : round < 4 ? 3 : 30;
		bool sampled = round & 2;

		if (round == 4)
			calibrate(342, 634, 358, 650);
		play((struct reader){ 0, NODE_A, depth, 342, sampled },
		     (struct reader){ 2, NODE_B, depth, 358, sampled });
		assert_calm();
		play((struct reader){ 0, NODE_B, depth, 650, sampled },
		     (struct reader){ 2, NODE_A, depth, 634, sampled });
		assert_calm();
		play((struct reader){ 0, NODE_B, depth, 650, sampled },
		     (struct reader){ 1, NODE_A, depth, 342, sampled });
		assert_calm();
	}
}

static void a_slow_device_beside_a_fast_one_is_no_culprit(void **state)
{
	(void)state;
	server_stage(&processor_emr, BIT(0), BIT(0));
	play((struct reader){ 0, NODE_A, 1, 216, true },
	     (struct reader){ 1, NODE_B, 4, 650, true });
	assert_calm();
	calibrate(216, 296, 650, 730);
	play((struct reader){ 0, NODE_A, 1, 216, false },
	     (struct reader){ 1, NODE_B, 30, 650, false });
	assert_calm();
	assert_null(strstr(capture.findings, "assumed"));
}

static void remote_dram_may_idle_at_400_ns(void **state)
{
	(void)state;
	for (int gnr = 0; gnr < 2; gnr++) {
		double depth = gnr ? 30 : 2;

		server_stage(gnr ? &processor_gnr : &processor_spr, BIT(0), 0);
		FILL({ "idler", 0, 10, .cycles = 1e10 });
		time_at_chas(0, true, depth * SECONDS * 1e9 / 396, depth * SECONDS * 1e9);
		stage_play(&model_analy, NULL, NULL);
		assert_calm();
	}
	time_at_chas(0, true, 30 * SECONDS * 1e9 / 700, 30 * SECONDS * 1e9);
	stage_play(&model_analy, NULL, NULL);
	assert_string_equal(FOUND(.metric = "culprit")->component ?: "", "socket0-UPI+MC");
}

static void samples_name_the_loaded_device_and_clear_the_others_user(void **state)
{
	(void)state;
	server_stage(&processor_emr, BIT(0), BIT(0));
	play((struct reader){ 0, NODE_A, 16, 516, true },
	     (struct reader){ 1, NODE_B, 1, 340, true });
	assert_blamed(NODE_A);
	assert_true(CAPTURED(&capture, .metric = "culprit").caveats & CAVEAT_ASSUMED_IDLE);
	assert_non_null(strstr(capture.findings, "reached FlexBus+MC of node 4"));
	assert_int_equal(FOUND(.metric = "aggressor")->pid, 10);
	assert_null(FOUND(.metric = "victim"));

	play((struct reader){ 0, NODE_A, 1, 216, false },
	     (struct reader){ 1, NODE_B, 16, 820, false });
	assert_blamed(ANY);
	assert_non_null(strstr(capture.findings, "which device"));
}

static void an_uncalibrated_device_under_load_is_not_cleared(void **state)
{
	(void)state;
	server_stage(&processor_emr, BIT(0), 0);
	FILL_AT(((struct timing){ 20, 104, 380, 15 }),
		{ "bursts", 0, 10, .cycles = 1e8, .prefetches = { .cxl = 5e5 } });
	stage_play(&model_analy, NULL, NULL);
	assert_non_null(strstr(CAPTURED(&capture, .metric = "culprit").reason, "pfnl calibrate"));
	FILL_AT(((struct timing){ 20, 104, 620, 15 }),
		{ "bursts", 0, 11, .cycles = 1e8, .prefetches = { .cxl = 5e5 } });
	stage_play(&model_analy, NULL, NULL);
	assert_blamed(NODE_A);
}

static void ports_name_it_where_there_are_no_samples(void **state)
{
	(void)state;
	server_stage(&processor_gnr, BIT(0), BIT(1));
	play((struct reader){ 0, NODE_A, 1, 342, false },
	     (struct reader){ 2, NODE_B, 16, 1318, false });
	assert_blamed(NODE_B);
}

/* It is loaded, and yet no slower than the other is when idle. */
static void a_fast_device_is_judged_by_its_own_latency(void **state)
{
	(void)state;
	server_stage(&processor_emr, BIT(0), BIT(0));
	calibrate(216, 296, 340, 420);
	play((struct reader){ 0, NODE_A, 9, 340, false },
	     (struct reader){ 1, NODE_B, 1, 340, false });
	assert_blamed(NODE_A);
	assert_near(NUMBER(.metric = "culprit"), 9 * (1 - 216.0 / 340), 1e-3);
}

static void a_busier_device_does_not_hide_a_loaded_one(void **state)
{
	(void)state;
	server_stage(&processor_gnr, BIT(0), BIT(1));
	calibrate(342, 634, 358, 650);
	play((struct reader){ 0, NODE_A, 60, 342, true },
	     (struct reader){ 2, NODE_B, 16, 520, true });
	assert_blamed(NODE_B);
}

static void play_as_remote_dram(double ns)
{
	double lines = 16 * SECONDS * 1e9 / ns;

	fixture_snapshot(&snapshot, &run, 0);
	FILL({ "far", 2, 10, .cycles = 1e10 });
	time_at_chas(1, true, lines, lines * ns);
	server_move(DEVICE_B, lines, 0);
	stage_play(&model_analy, NULL, NULL);
}

static void a_device_that_passes_for_remote_dram_is_still_a_device(void **state)
{
	(void)state;
	server_stage(&processor_emr, BIT(0), BIT(0));
	play_as_remote_dram(420);
	assert_false(value_known(CAPTURED(&capture, .metric = "culprit")));
	calibrate(216, 296, 340, 420);
	play_as_remote_dram(420);
	assert_calm();
	play_as_remote_dram(900);
	assert_blamed(NODE_B);
}

static void the_firmwares_claim_is_used_but_marked(void **state)
{
	(void)state;
	server_stage(&processor_emr, BIT(0), BIT(1));
	DEVICE_A->claim.ns = 220;
	DEVICE_B->claim.ns = 600;
	play((struct reader){ 2, NODE_B, 30, 600, true },
	     (struct reader){ 0, NODE_A, 1, 216, true });
	assert_false(value_known(CAPTURED(&capture, .metric = "culprit")));
	play((struct reader){ 0, NODE_A, 30, 340, true },
	     (struct reader){ 1, NODE_A, 1, 340, true });
	assert_blamed(NODE_A);
	assert_non_null(strstr(capture.findings, "an assumed 220 ns"));
}

static struct value latency_at(const char *chas)
{
	return CAPTURED(&capture, .component = chas, .path = "DRd", .place = "CXL",
			.metric = "latency");
}

static void run_clock(int socket, double share)
{
	fixture_boxes(&snapshot, &run, socket, "UNC_CHA_CLOCKTICKS",
		      share * 32 * TRAFFIC_CHA_GHZ * SECONDS * 1e9);
}

static void a_clock_that_stops_between_bursts_does_not_lengthen_reads(void **state)
{
	static const double awake[] = { 0.81, 0.43, 0.021 };

	(void)state;
	FILL({ "bursts", 2, 10, .cycles = 1e9, .reads = { .cxl = 1e6 } });
	stage_play(&model_esti, NULL, NULL);
	assert_near(known(latency_at("socket1-CHA")), paper_timing.cxl, 1e-3);
	assert_int_equal(latency_at("socket1-CHA").caveats, 0);
	for (size_t i = 0; i < ARRAY_SIZE(awake); i++) {
		run_clock(1, awake[i]);
		stage_play(&model_esti, NULL, NULL);
		assert_near(known(latency_at("socket1-CHA")), paper_timing.cxl, 0.02);
		assert_int_equal(latency_at("socket1-CHA").caveats, CAVEAT_CLOCK_VARIED);
	}
}

static void a_steady_clock_is_not_overruled(void **state)
{
	(void)state;
	FILL({ "phases", 2, 10, .cycles = 1e9, .reads = { .cxl = 1e6 } });
	time_at_chas(1, false, 1e6, 1e6 * 700);
	stage_play(&model_esti, NULL, NULL);
	assert_near(known(latency_at("socket1-CHA")), 700, 1e-3);
	assert_int_equal(latency_at("socket1-CHA").caveats, CAVEAT_MEAN_CLOCK);
}

static void with_no_core_to_witness_the_clock_a_latency_is_marked(void **state)
{
	(void)state;
	stage_reset((struct fixture){ .pmu = "CHA" });
	FILL({ "bursts", 2, 10, .cycles = 1e9, .reads = { .cxl = 1e6 } });
	stage_play(&model_esti, NULL, NULL);
	assert_int_equal(latency_at("socket1-CHA").caveats, CAVEAT_MEAN_CLOCK);
}

static double queue_at_the_devices(void)
{
	for (size_t i = 0; i < capture.nr_figures; i++)
		if (capture.figures[i].scope == SCOPE_NONE && capture.figures[i].component &&
		    !strcmp(capture.figures[i].component, "FlexBus+MC"))
			return known(capture.figures[i].value);
	return 0;
}

static void a_sleeping_socket_does_not_slow_the_other(void **state)
{
	double awake;

	(void)state;
	FILL({ "reader", 2, 10, .cycles = 1e10, .reads = { 1e6, 0, 1e7 } });
	stage_play(&model_analy, NULL, NULL);
	awake = queue_at_the_devices();
	assert_true(awake > 0);
	run_clock(0, 0.01);
	stage_play(&model_analy, NULL, NULL);
	assert_calm();
	assert_near(queue_at_the_devices(), awake, 1e-3);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		STAGED(idle_devices_are_no_culprits_from_either_socket),
		STAGED(a_slow_device_beside_a_fast_one_is_no_culprit),
		STAGED(remote_dram_may_idle_at_400_ns),
		STAGED(samples_name_the_loaded_device_and_clear_the_others_user),
		STAGED(an_uncalibrated_device_under_load_is_not_cleared),
		STAGED(ports_name_it_where_there_are_no_samples),
		STAGED(a_fast_device_is_judged_by_its_own_latency),
		STAGED(a_busier_device_does_not_hide_a_loaded_one),
		STAGED(a_device_that_passes_for_remote_dram_is_still_a_device),
		STAGED(the_firmwares_claim_is_used_but_marked),
		STAGED(a_clock_that_stops_between_bursts_does_not_lengthen_reads),
		STAGED(a_steady_clock_is_not_overruled),
		STAGED(with_no_core_to_witness_the_clock_a_latency_is_marked),
		STAGED(a_sleeping_socket_does_not_slow_the_other),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
