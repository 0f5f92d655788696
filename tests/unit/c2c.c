// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <string.h>

#include "support/sampled.h"
#include "support/stage.h"

enum {
	PID = 10,
	LINE = 0x1000
};

static void start(void)
{
	fixture_snapshot(&snapshot, &run, 0);
	sampled_run(&run, true);
	sampled_expose(&snapshot, &run);
}

static struct sample hitm(int tid, uint64_t address)
{
	return (struct sample){ .address = address,
				.pid = PID,
				.tid = tid,
				.latency = 100,
				.level = LEVEL_LLC,
				.snoop = SNOOP_HITM };
}

static struct sample store(int tid, uint64_t address)
{
	return (struct sample){
		.address = address, .pid = PID, .tid = tid, .kind = SAMPLE_STORE, .level = LEVEL_L1
	};
}

/* Ten of each, ending with one that has no address. */
static const char *verdict(const struct sample *samples)
{
	start();
	for (; samples->address; samples++)
		sampled_add(&snapshot, 10, *samples);
	stage_play(&model_c2c, NULL, NULL);
	return FOUND(.metric = "line_share")->locus->sharing;
}

#define VERDICT(...) verdict((struct sample[]){ __VA_ARGS__, { 0 } })

static void sharing_is_judged_by_who_writes_where(void **state)
{
	struct sample atomic[] = { hitm(1, LINE), hitm(2, LINE) };

	(void)state;
	assert_string_equal(
		VERDICT(hitm(1, LINE), store(1, LINE), hitm(2, LINE + 4), store(2, LINE + 4)),
		"false");
	assert_string_equal(VERDICT(hitm(1, LINE), hitm(2, LINE), store(3, LINE + 8)), "false");
	assert_string_equal(VERDICT(hitm(1, LINE), hitm(2, LINE + 8)), "false");
	assert_string_equal(VERDICT(hitm(1, LINE), store(2, LINE)), "true");
	assert_string_equal(VERDICT(hitm(1, LINE), store(2, LINE), hitm(3, LINE + 8)), "mixed");
	assert_near(NUMBER(.metric = "line_false_share"), 0.5, 1e-9);
	assert_string_equal(VERDICT(hitm(1, LINE), hitm(2, LINE)), "unknown");
	assert_string_equal(VERDICT(hitm(1, LINE), store(1, LINE + 8)), "unknown");
	atomic[0].flags = atomic[1].flags = SAMPLE_LOCKED;
	assert_string_equal(VERDICT(atomic[0], atomic[1]), "true");

	VERDICT(hitm(1, LINE), hitm(2, LINE));
	sampled_add(&snapshot, 9, store(3, LINE + 8));
	stage_play(&model_c2c, NULL, NULL);
	assert_string_equal(FOUND(.metric = "line_share")->locus->sharing, "unknown");

	start();
	sampled_add(&snapshot, 200, hitm(1, LINE));
	sampled_add(&snapshot, 1, store(2, LINE + 8));
	stage_play(&model_c2c, NULL, NULL);
	assert_string_equal(FOUND(.metric = "line_share")->locus->sharing, "unknown");

	start();
	sampled_add(&snapshot, 9, hitm(1, LINE));
	sampled_add(&snapshot, 99, store(2, LINE + 8));
	stage_play(&model_c2c, NULL, NULL);
	assert_string_equal(FOUND(.metric = "line_share")->locus->sharing, "unknown");
}

static void lines_are_ranked_down_to_the_cutoff(void **state)
{
	static const size_t hitms[] = { 3, 495, 2, 1500 }; /* 3 of 2000 is the cut-off */
	static const char *const ranked[] = { "0x10c0", "0x1040", "0x1000" };
	static const double so_far[] = { 0.75, 0.9975, 0.999 };
	size_t rank = 0;

	(void)state;
	start();
	for (size_t i = 0; i < ARRAY_SIZE(hitms); i++)
		sampled_add(&snapshot, hitms[i], hitm(1, LINE + 64 * i + 63));
	sampled_add(&snapshot, 7, store(1, LINE));
	sampled_add(&snapshot, 5000, store(1, LINE - 1));
	stage_play(&model_c2c, NULL, NULL);
	for (size_t i = 0; i < capture.nr_figures; i++) {
		if (strcmp(capture.figures[i].metric, "line_cumulative_share") != 0)
			continue;
		assert_in_range(rank, 0, 2);
		assert_string_equal(capture.figures[i].locus->address, ranked[rank % 3]);
		assert_near(capture.figures[i].value.number, so_far[rank++ % 3], 1e-9);
	}
	assert_int_equal(rank, 3);
	assert_true(NUMBER(.metric = "shared_lines") == 4 &&
		    NUMBER(.metric = "unlisted_lines") == 1);
	assert_near(NUMBER(.metric = "unlisted_share"), 0.001, 1e-9);
	assert_true(NUMBER(.metric = "stores") == 5007 && NUMBER(.metric = "shared_stores") == 7);
}

static void an_offset_has_its_counts_and_true_statistics(void **state)
{
	static const uint32_t latencies[] = { 100, 2000, 120, 180 };
	static const int16_t cpus[] = { 3, 0, 1, 3 };
	struct sample sample = hitm(1, LINE + 0x28);
	const struct locus *locus;

	(void)state;
	start();
	for (size_t i = 0; i < ARRAY_SIZE(latencies); i++) {
		sample.latency = latencies[i];
		sample.cpu = cpus[i];
		sample.level = i ? LEVEL_LLC : LEVEL_REMOTE_CACHE;
		sampled_add(&snapshot, 1, sample);
	}
	sample = store(1, LINE + 0x28);
	sampled_add(&snapshot, 5, sample);
	sample.level = LEVEL_L1_MISS;
	sampled_add(&snapshot, 2, sample);
	stage_play(&model_c2c, NULL, NULL);
	assert_true(NUMBER(.metric = "offset_local_hitms") == 3 &&
		    NUMBER(.metric = "offset_remote_hitms") == 1);
	assert_true(NUMBER(.metric = "offset_store_hits") == 5 &&
		    NUMBER(.metric = "offset_store_misses") == 2);
	assert_true(NUMBER(.metric = "offset_median_cycles") == 150 &&
		    NUMBER(.metric = "offset_mean_cycles") == 600);
	assert_near(NUMBER(.metric = "offset_cv"),
		    sqrt((500 * 500 + 1400 * 1400 + 480 * 480 + 420 * 420) / 3.0) / 600, 1e-9);
	locus = FOUND(.metric = "offset_cv")->locus;
	assert_string_equal(locus->offset, "0x28");
	assert_string_equal(locus->cpus, "0-1,3");
	assert_string_equal(locus->nodes, "0-1,3");
}

static void processes_share_a_line_only_through_its_physical_address(void **state)
{
	const struct mapping heap = { "[heap]", 0, 0 }, shared = { "/dev/shm/ring", 0, 0 };
	struct sample first = hitm(1, LINE), second = hitm(2, LINE);

	(void)state;
	second.pid = PID + 1;
	first.physical = second.physical = 0x77000;
	first.mapping = second.mapping = &heap;
	VERDICT(first, second);
	assert_true(NUMBER(.metric = "shared_lines") == 2);

	first.mapping = second.mapping = &shared;
	second.address = 5 * LINE + 8;
	assert_string_equal(VERDICT(first, second), "false");
	assert_true(NUMBER(.metric = "shared_lines") == 1);
}

static void a_line_that_moves_between_tiers_stays_one(void **state)
{
	const struct mapping data = { "/bin/x", 0, 0 };
	struct sample before = hitm(1, LINE), after;

	(void)state;
	before.mapping = &data;
	after = before;
	before.node = (int16_t)sampled_slow_node(&run);
	before.physical = 0x77000;
	after.physical = 0x88000;
	VERDICT(before, before, before, after);
	assert_true(NUMBER(.metric = "shared_lines") == 1);
	assert_near(NUMBER(.component = "node4", .place = "CXL", .metric = "line_home_share"), 0.75,
		    1e-9);
	assert_non_null(strstr(capture.findings, "mostly on CXL (node 4)"));

	before.node = ANY;
	VERDICT(before);
	assert_null(FOUND(.metric = "line_share")->place);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		STAGED(sharing_is_judged_by_who_writes_where),
		STAGED(lines_are_ranked_down_to_the_cutoff),
		STAGED(an_offset_has_its_counts_and_true_statistics),
		STAGED(processes_share_a_line_only_through_its_physical_address),
		STAGED(a_line_that_moves_between_tiers_stays_one),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
