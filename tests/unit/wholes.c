// SPDX-License-Identifier: GPL-2.0
/* What models make of counts that different turns saw, and so that disagree. */
#include <math.h>
#include <string.h>

#include "support/imported.h"
#include "support/stage.h"

#include "data/counts.h"
#include "data/pooling.h"

#define CHA_CXL "UNC_CHA_TOR_INSERTS.IA_MISS_DRD_CXL_ACC"

static const struct program chase = {
	"chase", 0, 10, .cycles = 1e10, .on_memory = 9e9, .reads = { 1e5, 0, 1e7 }
};

static void a_process_waits_no_longer_than_its_total(void **state)
{
	struct program stream = { "stream",
				  1,
				  20,
				  true,
				  1e10,
				  .on_l2 = 5e9,
				  .reads = { 0, 0, 1e5 },
				  .prefetches = { 0, 0, 1e7 } };
	struct program calm = { "calm", 2, 30, true, 1e10, .reads = { 1e7, 1e7, 0 } };
	double rest;

	(void)state;
	FILL(chase, stream, calm);
	/* Its demand reads queue behind its prefetches, so they take far longer than the mean. */
	fixture_count(&snapshot, &run, 1, "OFFCORE_REQUESTS_OUTSTANDING.DEMAND_DATA_RD",
		      1e5 * 1600);
	stage_play(&model_esti, NULL, NULL);
	rest = NUMBER(.scope = SCOPE_REST, .path = "HWPF", .metric = "waiting");
	assert_near(NUMBER(.process = "stream", .path = "HWPF", .metric = "waiting"), rest, 1e-6);
}

static void stalls_stay_within_the_cycles(void **state)
{
	struct program busy = chase;

	(void)state;
	busy.on_stores = 3e9;
	busy.rfos.cxl = 1e7;
	FILL(busy);
	stage_play(&model_esti, NULL, NULL);
	assert_near(known(APP(.metric = "cxl_stall")), 1e10, 1e-9);
	assert_near(known(APP(.metric = "cxl_stall_share")), 1, 1e-9);
}

static void a_burst_at_one_place_also_arrived(void **state)
{
	(void)state;
	FILL((struct program){ "calm", 0, 10, .cycles = 1e10, .reads = { 100, 0, 0 } });
	fixture_boxes(&snapshot, &run, 0, CHA_CXL, 1024);
	stage_play(&model_build, NULL, NULL);
#define AT_CHAS(...) NUMBER(.component = "socket0-CHA", .path = "DRd", __VA_ARGS__)
	assert_true(AT_CHAS(.metric = "arrivals") >= AT_CHAS(.place = "CXL", .metric = "requests"));
	assert_true(AT_CHAS(.place = "CXL", .metric = "share") <= 1);
}

static void one_path_gives_a_low_estimate(void **state)
{
	unsigned int low = CAVEAT_NO_PREFETCH_STALLS | CAVEAT_NO_STORE_STALLS;

	(void)state;
	stage_reset((struct fixture){ .path = "DRd" });
	FILL(chase);
	stage_play(&model_esti, NULL, NULL);
	assert_int_equal(APP(.metric = "slowdown").caveats & low, low);
	assert_int_equal(APP(.metric = "cxl_stall_share").caveats & low, low);
}

/* Sums three snapshots, in which the share of the stalls that their turns saw is as given. */
static struct value headline_of(const double stalled[3])
{
	struct snapshot sum FREED_BY(snapshot_free);
	struct program program = chase;

	stage_reset((struct fixture){ 0 });
	snapshot_init(&sum, &run);
	for (uint64_t i = 0; i < 3; i++) {
		program.on_memory = stalled[i] * program.cycles;
		fixture_snapshot(&snapshot, &run, i);
		FILL(program);
		snapshot_add(&sum, &snapshot, &run);
	}
	capture_free(&capture);
	capture_model(&capture, &model_esti, &run, &sum, NULL, NULL);
	return APP(.metric = "slowdown");
}

static void like_runs_have_headlines_that_overlap(void **state)
{
	struct value steady = headline_of((double[]){ 0.3, 0.3, 0.3 });
	struct value high = headline_of((double[]){ 0.7, 0.4, 0.7 });
	struct value low = headline_of((double[]){ 0.4, 0.1, 0.4 });

	(void)state;
	assert_near(low.number, steady.number, 1e-6);
	assert_true(steady.high < high.number);
	assert_true(low.high - low.low > 1.3 * (steady.high - steady.low));
	assert_true(low.high > high.low);
}

static struct value at_chas(struct range range)
{
	struct counts counts FREED_BY(counts_free) = counts_new(&run);

	counts_of_boxes(&counts, &snapshot, UNIT_CHA, &range);
	return counts_get(&counts, CHA_CXL);
}

static void a_count_of_0_is_a_range(void **state)
{
	struct value none = at_chas((struct range){ 0, ANY, ANY });

	(void)state;
	assert_true(value_is_zero(none) && none.ranged && none.low == 0);
	assert_true(none.high > 1 / none.coverage && none.high < 10 / none.coverage);
}

/* Each CHA's turns see a rate that is off by up to a tenth, and the whole is as was meant. */
static void ranges_come_from_how_chas_differ(void **state)
{
	enum {
		TRIALS = 200
	};
	const struct range ranges[] = { { 0, ANY, ANY }, { 0, 3, 3 } };
	const double truths[] = { 32e6, 1e6 };
	uint64_t seed = 1;

	(void)state;
	for (size_t r = 0; r < ARRAY_SIZE(ranges); r++) {
		double held = 0, error = 0, reach = 0;

		for (int trial = 0; trial < TRIALS; trial++) {
			struct value count;

			fixture_boxes(&snapshot, &run, 0, CHA_CXL, truths[0]);
			for (uint64_t *w = snapshot.words; w < snapshot.words + run.layout.nr_words;
			     w++)
				if (*w < 1e6)
					*w = *w * (900 + fixture_random(&seed) % 201) / 1000;
			count = at_chas(ranges[r]);
			held += count.ranged && count.low <= truths[r] && truths[r] <= count.high;
			error += fabs(count.number - truths[r]);
			reach += (count.high - count.low) / 2;
		}
		print_message("%.0f of %d hold, at %.1f times the error\n", held, TRIALS,
			      reach / error);
		assert_true(held >= 0.9 * TRIALS && reach <= 5 * error);
	}
}

static void a_pooled_run_has_no_lone_cha_or_cpu(void **state)
{
	struct processes processes FREED_BY(processes_free) = { 0 };
	struct value even, pooled;

	(void)state;
	stage_reset((struct fixture){ .cores = 4 });
	FILL(chase);
	even = at_chas((struct range){ 0, ANY, ANY });
	run_set_fact(&run, FACT_POOLED, "yes");
	pooled = at_chas((struct range){ 0, ANY, ANY });
	assert_true(pooled.high - pooled.low > 2 * (even.high - even.low));
	assert_string_equal(at_chas((struct range){ 0, 3, 3 }).reason, POOLED_REASON);
	processes_sum(&processes, &snapshot, &run, &(struct range){ ANY, 1, 1 });
	assert_string_equal(processes.missing, POOLED_REASON);
}

static void an_import_has_ranges_from_its_intervals(void **state)
{
	struct imported imported FREED_BY(imported_free);
	struct processes processes FREED_BY(processes_free);
	struct counts counts FREED_BY(counts_free);
	struct value count;

	(void)state;
	imported_init(&imported,
		      "1.000000000,900000,,instructions,100000000,10.00,,\n"
		      "2.000000000,1100000,,instructions,100000000,10.00,,\n"
		      "3.000000000,900000,,instructions,100000000,10.00,,\n"
		      "4.000000000,1100000,,instructions,100000000,10.00,,\n",
		      NULL);
	counts_init(&counts, imported.run);
	processes_sum(&processes, &imported.sum, imported.run, &RANGE_ALL);
	counts_of_processes(&counts, &processes, 0, processes.nr);
	count = counts_get(&counts, "instructions");
	assert_true(count.ranged);
	assert_near(count.high - 4e6, students_t(3) * sqrt(4 * 2e10 * 0.9), 1e-3);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		STAGED(a_process_waits_no_longer_than_its_total),
		STAGED(stalls_stay_within_the_cycles),
		STAGED(a_burst_at_one_place_also_arrived),
		STAGED(one_path_gives_a_low_estimate),
		STAGED(like_runs_have_headlines_that_overlap),
		STAGED(a_count_of_0_is_a_range),
		STAGED(ranges_come_from_how_chas_differ),
		STAGED(a_pooled_run_has_no_lone_cha_or_cpu),
		cmocka_unit_test(an_import_has_ranges_from_its_intervals),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
