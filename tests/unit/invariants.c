// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <string.h>

#include "machine/bind.h"
#include "model/audit.h"
#include "model/inequality.h"
#include "support/stage.h"

#define TOR "UNC_CHA_TOR_"

static const struct program busy = { "busy",
				     0,
				     10,
				     .cycles = 1e12,
				     .l1_hits = 1e11,
				     .l2_hits = 1e10,
				     .reads = { 1e8, 3e8, 1e9 },
				     .rfos = { 1e8, 1e8, 1e8 },
				     .prefetches = { 1e8, 1e8, 1e8 },
				     .on_memory = 3e11,
				     .on_llc = 1e11,
				     .on_l2 = 1e11,
				     .on_stores = 1e11 };

static void start_long_run(void)
{
	stage_reset((struct fixture){ .seconds = 500 });
	FILL(busy);
}

static void set_count(const char *event, double total)
{
	if (run.layout.events[layout_find(&run.layout, event)].unit == UNIT_CORE)
		fixture_count(&snapshot, &run, 0, event, total);
	else
		fixture_boxes(&snapshot, &run, !!strstr(event, "CXLCM"), event, total);
}

/* The reason for which this event, or with NULL any, failed a check; or an empty string. */
static const char *failure(const char *event)
{
	struct audit audit;
	const struct analysis *analysis =
		audit_begin(&audit, &(struct analysis){ .run = &run }, &snapshot);
	const char *reason = "";
	struct counts counts;

	counts_init(&counts, &run);
	audit_everyone(analysis, &counts, &snapshot);
	for (enum unit unit = 0; unit < UNIT_CORE; unit++)
		audit_boxes(analysis, &counts, &snapshot, unit, &RANGE_ALL);
	for (size_t e = 0; e < run.layout.nr_events; e++)
		if (!value_known(counts.values[e]) &&
		    strstr(counts.values[e].reason, "failed check") &&
		    (!event || !strcmp(event, run.layout.events[e].name)))
			reason = counts.values[e].reason;
	counts_free(&counts);
	audit_end(&audit);
	return reason;
}

static void each_check_catches_its_fault(void **state)
{
	static const struct {
		int check;
		const char *event;
		double count;
	} faults[] = {
		{ 1, "MEMORY_ACTIVITY.STALLS_L3_MISS", 4.9e11 },
		{ 1, "EXE_ACTIVITY.BOUND_ON_STORES", 8e11 },
		{ 2, "MEM_LOAD_RETIRED.L1_HIT", 5e10 },
		{ 3, "MEM_LOAD_RETIRED.L2_HIT", 2e10 },
		{ 3, "MEM_LOAD_RETIRED.L3_HIT", 2e9 },
		{ 4, "OCR.DEMAND_DATA_RD.PMM", 0 },
		{ 4, "OFFCORE_REQUESTS.DEMAND_RFO", 1e7 },
		{ 6, TOR "INSERTS.IA_DRD", 3e9 },
		{ 6, TOR "INSERTS.IA_MISS_RFO_LOCAL_DDR", 3e8 },
		{ 7, TOR "INSERTS.IA_MISS_DRD_CXL_ACC", 0 },
		{ 8, TOR "INSERTS.IA_MISS_CXL_ACC", 5e8 },
		{ 9, "UNC_M_CAS_COUNT.RD", 1e7 },
		{ 10, TOR "OCCUPANCY.IA_MISS_DRD_CXL_ACC", 0 },
		{ 10, "UNC_M2P_RxC_CYCLES_NE.ALL", 1e14 },
		{ 11, TOR "OCCUPANCY.IA_MISS_DRD_LOCAL_DDR", 3e8 * 500 * TRAFFIC_CHA_GHZ },
		{ 11, "OFFCORE_REQUESTS_OUTSTANDING.DEMAND_DATA_RD", 1e10 },
		{ 12, "UNC_CXLCM_TxC_PACK_BUF_INSERTS.MEM_DATA", 1e14 },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(faults); i++) {
		char want[32];

		start_long_run();
		assert_string_equal(failure(NULL), "");
		set_count(faults[i].event, faults[i].count);
		snprintf(want, sizeof(want), "failed check %d:", faults[i].check);
		if (!strstr(failure(faults[i].event), want))
			fail_msg("%s: '%s', not %s", faults[i].event, failure(faults[i].event),
				 want);
	}
	start_long_run();
	set_count("OCR.DEMAND_DATA_RD.L3_MISS", 4e8);
	set_count("OCR.DEMAND_DATA_RD.PMM", 1e8);
	assert_non_null(strstr(failure("MEM_LOAD_RETIRED.L3_MISS"), "check 5:"));
}

/* Each event of a group has its own regression, so from a few requests their estimates may cross. */
static void estimates_that_cross_do_not_blame_counters_that_agree(void **state)
{
	struct counts counts FREED_BY(counts_free) = counts_new(&run);
	struct leeway leeway = LEEWAY_ACROSS_UNITS;
	struct side missed, left;

	(void)state;
	FILL(busy);
	audit_everyone(&(struct analysis){ .run = &run }, &counts, &snapshot);
	missed = SIDE_OF(&counts, Q_CORE_LLC_MISSES(PATH_RFO));
	left = SIDE_OF(&counts, Q_CORE_LEAVING(PATH_RFO));
	missed.sum = missed.below = 3e4;
	left.sum = left.above = 1e4;
	left.raw = 340;
	missed.raw = 20;
	assert_false(side_exceeds(&missed, &left, leeway));
	missed.raw = 1000;
	assert_true(side_exceeds(&missed, &left, leeway));
}

static void a_masked_filter_is_not_read_as_no_traffic(void **state)
{
	(void)state;
	FILL({ "slow", 0, 10, .cycles = 1e10, .reads = { 0, 1e6, 5e6 }, .on_memory = 5e9 });
	set_count(TOR "INSERTS.IA_MISS_DRD_CXL_ACC", 0);
	set_count(TOR "OCCUPANCY.IA_MISS_DRD_CXL_ACC", 0);
	stage_play(&model_build, NULL, NULL);
#define AT_CHA(where) \
	CAPTURED(&capture, .component = "socket0-CHA", .place = where, .metric = "requests")
	assert_int_equal(AT_CHA("CXL").status, STATUS_UNAVAILABLE);
	assert_non_null(strstr(AT_CHA("CXL").reason, "check 7"));
	assert_near(known(AT_CHA("DRAM")), 1e6, 1e-3);
	assert_near(known(APP(.place = "CXL", .metric = "requests")), 5e6, 1e-3);
	stage_play(&model_analy, NULL, NULL);
	assert_non_null(strstr(CAPTURED(&capture, .metric = "culprit").reason, "check 7"));
	stage_play(&model_counter, NULL, NULL);
	assert_true(NUMBER(.metric = TOR "INSERTS.IA_MISS_DRD_CXL_ACC") == 0);
}

static void chas_that_take_cxl_for_dram_are_to_blame(void **state)
{
	(void)state;
	start_long_run();
	set_count(TOR "INSERTS.IA_MISS_DRD_CXL_ACC", 0);
	set_count(TOR "INSERTS.IA_MISS_DRD_LOCAL_DDR", 1.3e9);
	set_count(TOR "OCCUPANCY.IA_MISS_DRD_LOCAL_DDR", 1.3e9 * 100);
	assert_non_null(strstr(failure(TOR "INSERTS.IA_MISS_DRD_LOCAL_DDR"), "check 9:"));
	assert_string_equal(failure("UNC_M_CAS_COUNT.RD"), "");

	run.topology.devices->from[FROM_NEAR].cha[PATH_DRD] = SEEN_AS_DRAM;
	run_bind(&run);
	assert_string_equal(failure("UNC_M_CAS_COUNT.RD"), "");
}

/* A program that is busy in a random few of the turns: each group sees its own share of that. */
static void bursts_under_multiplexing_raise_no_alarm(void **state)
{
	const struct rotation *core = &run.layout.rotations[UNIT_CORE];
	uint64_t seed = 3;

	(void)state;
	for (int round = 0; round < 300; round++) {
		uint64_t turns = 1 + fixture_random(&seed) % 70,
			 odds = 1 + fixture_random(&seed) % 30;
		double cycles = 8e6 * (double)turns * (double)(core->nr_groups - 1);
		double active = cycles / (double)odds;
		uint64_t *words;

		fixture_snapshot(&snapshot, &run, 0);
		FILL({ "bursty", 0, 10, .cycles = cycles, .l1_hits = active / 2,
		       .l2_hits = active / 50,
		       .reads = { active / 400, active / 300, active / 200 },
		       .prefetches = { 0, 0, active / 50 }, .on_memory = 0.6 * active,
		       .on_stores = 0.3 * active });
		words = snapshot_task_words(&snapshot, &run, 0) + 1 + core->groups[0].size;
		for (size_t g = 1; g < core->nr_groups; words += 1 + core->groups[g++].size) {
			uint64_t seen = 0;

			for (uint64_t turn = 0; turn < turns; turn++)
				seen += fixture_random(&seed) % odds == 0;
			for (unsigned int i = 1; i <= core->groups[g].size; i++)
				words[i] = words[i] * seen * odds / turns;
		}
		assert_string_equal(failure(NULL), "");
	}
}

static void small_counts_raise_no_alarm(void **state)
{
	uint64_t seed = 9;

	(void)state;
	for (int round = 0; round < 100; round++) {
		fixture_snapshot(&snapshot, &run, 0);
		FILL({ "quiet", 0, 10, .cycles = 1e6 });
		for (size_t e = 0; e < run.layout.nr_events; e++)
			if (!run.layout.events[e].clock &&
			    !strstr(run.layout.events[e].name, "UNHALTED"))
				set_count(run.layout.events[e].name,
					  (double)(fixture_random(&seed) % 1500));
		assert_string_equal(failure(NULL), "");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		STAGED(each_check_catches_its_fault),
		STAGED(estimates_that_cross_do_not_blame_counters_that_agree),
		STAGED(a_masked_filter_is_not_read_as_no_traffic),
		STAGED(chas_that_take_cxl_for_dram_are_to_blame),
		STAGED(bursts_under_multiplexing_raise_no_alarm),
		STAGED(small_counts_raise_no_alarm),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
