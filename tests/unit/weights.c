// SPDX-License-Identifier: GPL-2.0
/* When sampling aims at a rate, samples differ in weight, and every figure must go by it. */
#include <glib.h>

#include "support/sampled.h"
#include "support/stage.h"

#include "base/clock.h"
#include "collect/sieve.h"

enum {
	PID = 10
};

static void start(void)
{
	sampled_run(&run, true);
	run.sampling.rate = 250;
	sampled_expose(&snapshot, &run);
}

static struct sample load(int node, uint32_t period)
{
	return (struct sample){ .pid = PID,
				.period = period,
				.latency = 700,
				.node = (int16_t)node,
				.level = LEVEL_MEMORY };
}

static void a_few_heavy_samples_outweigh_many_light_ones(void **state)
{
	(void)state;
	start();
	sampled_add(&snapshot, 100, load(0, 2));
	sampled_add(&snapshot, 20, load(sampled_slow_node(&run), 90));
	sampled_add(&snapshot, 30, load(ANY, 2));
	stage_play(&model_latency, NULL, NULL);
	assert_near(known(APP(.place = "CXL", .metric = "share")), 1800.0 / 2060, 1e-9);
	assert_near(NUMBER(.metric = "sampling_period"), 2060.0 / 150, 1e-9);
}

static void one_heavy_sample_makes_no_percentile(void **state)
{
	(void)state;
	start();
	sampled_add(&snapshot, 1000, load(0, 2));
	sampled_add(&snapshot, 1, load(0, 10000));
	stage_play(&model_latency, NULL, NULL);
	assert_false(value_known(APP(.place = "DRAM", .metric = "p50_cycles")));
}

static void add_hitms(size_t nr, uint64_t address, int node, uint32_t period)
{
	struct sample sample = load(node, period);

	sample.address = address;
	sample.level = LEVEL_LLC;
	sample.snoop = SNOOP_HITM;
	sampled_add(&snapshot, nr, sample);
}

static void contended_lines_are_ranked_by_weight(void **state)
{
	(void)state;
	start();
	add_hitms(100, 0x1000, 0, 2);
	add_hitms(15, 0x2000, 0, 4);
	add_hitms(5, 0x2000, sampled_slow_node(&run), 108);
	stage_play(&model_c2c, NULL, NULL);
	assert_string_equal(FOUND(.metric = "line_share")->locus->address, "0x2000");
	assert_string_equal(FOUND(.metric = "line_share")->place, "CXL");
	assert_near(NUMBER(.metric = "line_share"), 0.75, 1e-9);
	assert_near(NUMBER(.metric = "line_home_share"), 0.9, 1e-9);
	assert_true(NUMBER(.metric = "line_local_hitms") == 20);
}

/* Offers so many samples a second for 20 s. Gives how many pass, whose weights must add up. */
static double sift(uint64_t rate)
{
	struct sieve sieve = { 0 };
	double passed = 0, weight = 0;

	for (uint64_t i = 0; i < 20 * rate; i++) {
		struct sample sample = { .period = 3 };

		if (!sieve_passes(&sieve, &sample, NS_PER_SECOND + i * NS_PER_SECOND / rate, 1000))
			continue;
		passed += i >= rate;
		weight += sample.period;
	}
	assert_near(weight, 3 * 20 * (double)rate, 0.03);
	return passed / 19;
}

static void many_cpus_are_held_to_one_rate(void **state)
{
	(void)state;
	g_random_set_seed(1);
	assert_true(sift(900) == 900);
	assert_near(sift(56000), 1000, 0.05);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		STAGED(a_few_heavy_samples_outweigh_many_light_ones),
		STAGED(one_heavy_sample_makes_no_percentile),
		STAGED(contended_lines_are_ranked_by_weight),
		cmocka_unit_test(many_cpus_are_held_to_one_rate),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
