// SPDX-License-Identifier: GPL-2.0
/* Caveats reach the figures that they are about, and no others. */
#include "support/imported.h"
#include "support/stage.h"

#include <string.h>

#include "model/tier.h"

static const struct program mixed = {
	"mixed", 0, 10, .cycles = 1e10, .on_memory = 5e9, .reads = { 1e6, 3e7, 1e7 }
};

/* A program that takes a quarter of its lines from the other socket. */
static void stage_stand_in(void)
{
	stage_reset((struct fixture){ .filter = CXL_FILTER_REMOTE });
	FILL(mixed);
	fixture_count(&snapshot, &run, 0, "OCR.DEMAND_DATA_RD.PMM", 0);
	fixture_count(&snapshot, &run, 0, "OCR.DEMAND_DATA_RD.REMOTE_DRAM", 1e7);
	fixture_boxes(&snapshot, &run, 0, "UNC_CHA_TOR_INSERTS.IA_MISS_DRD_REMOTE_DDR", 1e7);
	fixture_boxes(&snapshot, &run, 0, "UNC_CHA_TOR_OCCUPANCY.IA_MISS_DRD_REMOTE_DDR",
		      1e7 * 190 * TRAFFIC_CHA_GHZ);
}

static void assert_stands_in(struct value value, const char *method)
{
	assert_int_equal(value.caveats, CAVEAT_STAND_IN);
	assert_int_equal(value.status, STATUS_MODELLED);
	assert_string_equal(value.method, method);
}

#define STAND_IN "remote DRAM stands in for CXL"

static void a_stand_in_marks_what_rests_on_it(void **state)
{
	(void)state;
	stage_stand_in();
	stage_play(&model_build, NULL, NULL);
	assert_stands_in(APP(.path = "DRd", .place = "CXL", .metric = "requests"), STAND_IN);
	assert_non_null(strstr(capture.findings, "from CXL. Here " STAND_IN));
	stage_play(&model_esti, NULL, NULL);
	assert_stands_in(APP(.metric = "cxl_share"), STAND_IN);
	assert_stands_in(APP(.metric = "slowdown"), "fitted:SKX");
	stage_play(&model_analy, NULL, "core0");
	assert_stands_in(APP(.component = "core0-FlexBus+MC", .metric = "queue"), "Little's law");
}

static void a_stand_in_does_not_mark_a_sum_over_all_places(void **state)
{
	struct value share;

	(void)state;
	stage_stand_in();
	stage_play(&model_build, NULL, NULL);
	share = APP(.path = "DRd", .place = "DRAM", .metric = "share");
	assert_near(known(share), 30 / 41.0, 1e-4);
	assert_int_equal(share.caveats, 0);
	assert_int_equal(share.status, STATUS_SCALED);
}

static void memory_on_a_stand_in_is_not_measured_cxl(void **state)
{
	(void)state;
	stage_stand_in();
	run.topology.nodes[2].slow = true;
	*APPEND(snapshot.tiering.residency, snapshot.tiering.nr_residency) =
		(struct residency){ mixed.pid, 2, .bytes = 1 << 20 };
	stage_play(&model_tiering, NULL, NULL);
	assert_stands_in(APP(.component = "node2", .metric = "resident"), STAND_IN);
	assert_int_equal(APP(.component = "node0", .metric = "resident").status, STATUS_MEASURED);
}

static void memory_that_is_neither_tier_is_not_dram(void **state)
{
	(void)state;
	FILL(mixed);
	run.topology.nodes[4].slow = false;
	*APPEND(snapshot.tiering.residency, snapshot.tiering.nr_residency) =
		(struct residency){ mixed.pid, 4, .bytes = 1 << 20 };
	stage_play(&model_tiering, NULL, NULL);
	assert_string_equal(FOUND(.component = "node4", .metric = "resident")->place, "other");

	run.topology.nodes[0].mixed = true;
	stage_play(&model_tiering, NULL, NULL);
	assert_string_equal(FOUND(.component = "node0", .metric = "resident")->place, "memory");
}

static void a_slowdown_without_some_stalls_is_a_low_estimate(void **state)
{
	(void)state;
	FILL(mixed);
	stage_play(&model_esti, NULL, NULL);
	assert_int_equal(APP(.metric = "slowdown").caveats, 0);

	stage_reset((struct fixture){ .path = "DRd" });
	FILL(mixed);
	stage_play(&model_esti, NULL, NULL);
	assert_int_equal(APP(.metric = "slowdown").caveats,
			 CAVEAT_NO_PREFETCH_STALLS | CAVEAT_NO_STORE_STALLS);
	assert_int_equal(APP(.metric = "cxl_share").caveats, 0);
}

static void a_slowdown_says_when_a_tier_was_not_timed(void **state)
{
	(void)state;
	stage_reset((struct fixture){ .pmu = "SB,L1D,LFB,L2,core_LLC" });
	FILL(mixed);
	stage_play(&model_esti, NULL, NULL);
	assert_int_equal(APP(.metric = "slowdown").caveats, CAVEAT_TYPICAL_LATENCY);
	assert_non_null(strstr(capture.findings, "rests on Intel's typical latency"));
}

static void what_skylake_merges_is_modelled(void **state)
{
	static const char text[] = "5000000,,unc_cha_tor_inserts.ia_drd,1000000000,100.00,,\n";
	static const char *const processors[] = { "ICX", "SKX" };

	(void)state;
	for (int skylake = 0; skylake <= 1; skylake++) {
		struct imported imported;
		struct value value;

		imported_init(&imported, text, processors[skylake]);
		capture_free(&capture);
		capture_model(&capture, &model_build, imported.run, &imported.sum, NULL, NULL);
		value = CAPTURED(&capture, .path = "DRd", .metric = "arrivals");
		assert_int_equal(value.caveats, skylake ? CAVEAT_MERGED_PREFETCHES : 0);
		assert_int_equal(value.status, skylake ? STATUS_MODELLED : STATUS_MEASURED);
		imported_free(&imported);
	}
}

/* The extra way is assumed, so the sum must not pass for what calibrate measured. */
static void an_idle_latency_from_the_other_socket_is_partly_assumed(void **state)
{
	(void)state;
	topology_give_every_device(&run.topology, &(struct ports){ 1, { { 1, 5 } } }, 300);
	assert_int_equal(idle_latency_from(&run, 1, PLACE_CXL).status, STATUS_MEASURED);
	assert_int_equal(idle_latency_from(&run, 0, PLACE_CXL).status, STATUS_MODELLED);
	assert_near(known(idle_latency_from(&run, 0, PLACE_CXL)), 300 + 190 - 109, 0);
}

static void all_caveats_fit_in_one_text(void **state)
{
	char one[CAVEATS_TEXT_MAX], all[CAVEATS_TEXT_MAX];

	(void)state;
	caveats_text(~0U, all);
	for (unsigned int bit = 0; bit < 32; bit++)
		if (caveats_text(1U << bit, one))
			assert_non_null(strstr(all, one));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		STAGED(a_stand_in_marks_what_rests_on_it),
		STAGED(a_stand_in_does_not_mark_a_sum_over_all_places),
		STAGED(memory_on_a_stand_in_is_not_measured_cxl),
		STAGED(memory_that_is_neither_tier_is_not_dram),
		STAGED(a_slowdown_without_some_stalls_is_a_low_estimate),
		STAGED(a_slowdown_says_when_a_tier_was_not_timed),
		STAGED(what_skylake_merges_is_modelled),
		STAGED(an_idle_latency_from_the_other_socket_is_partly_assumed),
		cmocka_unit_test(all_caveats_fit_in_one_text),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
