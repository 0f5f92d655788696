// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "support/sampled.h"
#include "support/stage.h"

#include "model/samples/batch.h"

enum {
	PID = 10,
	CPU = 2, /* on node 2, beside node 3 */
	GHZ = 2
};

static const struct program server = { "server", CPU, PID, .cycles = 1e10,
				       .reads = { 1e6, 0, 5e6 } };

static void start(void)
{
	sampled_run(&run, false);
	sampled_expose(&snapshot, &run);
	FILL(server);
}

static struct sample load(enum level level, int node, uint32_t latency)
{
	return (struct sample){ .pid = PID,
				.cpu = CPU,
				.level = (uint8_t)level,
				.node = (int16_t)node,
				.latency = latency };
}

static struct sample from_cxl(uint32_t latency)
{
	return load(LEVEL_MEMORY, sampled_slow_node(&run), latency);
}

static int by_size(const void *a, const void *b)
{
	return ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

/* The reference lists each latency once for each access that its sample stands for. */
static void percentiles_are_those_of_a_sort(void **state)
{
	static const unsigned int percents[] = { 50, 90, 99 };
	static const char *const metrics[] = { "p50_cycles", "p90_cycles", "p99_cycles" };
	uint64_t seed = 1;

	(void)state;
	for (unsigned int round = 0; round < 60; round++) {
		size_t nr = 650 + 50 * (fixture_random(&seed) % 20) + round % 2, total = 0;
		uint32_t *all = xcalloc(4 * nr, sizeof(*all)), range = 2U << round % 20;

		fixture_snapshot(&snapshot, &run, 0);
		start();
		for (size_t i = 0; i < nr; i++) {
			struct sample sample =
				from_cxl(1 + (uint32_t)(fixture_random(&seed) % range));

			sample.period = round % 3 ? 1 : 1 + (uint32_t)(fixture_random(&seed) % 4);
			sampled_add(&snapshot, 1, sample);
			for (uint32_t copy = 0; copy < sample.period; copy++)
				all[total++] = sample.latency;
		}
		sampled_add(&snapshot, round, from_cxl(0));
		qsort(all, total, sizeof(*all), by_size);
		stage_play(&model_latency, NULL, NULL);
		for (size_t p = 0; p < ARRAY_SIZE(percents); p++) {
			size_t rank = total * percents[p];
			uint32_t low = all[(rank - 1) / 100], high = all[rank / 100];
			double want = (low + high) / 2.0;

			assert_true(known(APP(.place = "CXL", .metric = metrics[p])) == want);
		}
		free(all);
	}
}

static void a_percentile_needs_samples_above_it(void **state)
{
	static const struct {
		const char *metric;
		size_t least;
	} needs[] = { { "p50", 10 }, { "p90", 50 }, { "p99", 500 } };

	(void)state;
	start();
	for (size_t i = 0; i < ARRAY_SIZE(needs); i++) {
		sampled_add(&snapshot, needs[i].least - 1 - snapshot.samples.nr, from_cxl(700));
		stage_play(&model_latency, NULL, NULL);
		assert_non_null(
			strstr(APP(.place = "CXL", .metric = needs[i].metric).reason, "too few"));
		sampled_add(&snapshot, 1, from_cxl(700));
		stage_play(&model_latency, NULL, NULL);
		assert_near(known(APP(.place = "CXL", .metric = needs[i].metric)), 700.0 / GHZ,
			    1e-6);
	}
	assert_true(APP(.place = "CXL", .metric = "p50").coverage == 0.25);
	assert_true(known(APP(.place = "DRAM", .metric = "samples")) == 0);
	assert_false(value_known(APP(.place = "DRAM", .metric = "p50")));
}

/* Latencies are even from 1 to 1,000 cycles, and a third of the loads are CXL's. */
static void ranges_hold_the_truth_nineteen_times_in_twenty(void **state)
{
	static const struct {
		const char *metric;
		double truth;
	} figures[] = { { "share", 1.0 / 3 },
			{ "wait_share", 1.0 / 3 },
			{ "p50_cycles", 500.5 },
			{ "p90_cycles", 900.5 },
			{ "mean_cycles", 500.5 } };
	unsigned int held[ARRAY_SIZE(figures)] = { 0 };
	uint64_t seed = 1;

	(void)state;
	start();
	for (int round = 0; round < 500; round++) {
		snapshot.samples.nr = 0;
		for (int i = 0; i < 400; i++) {
			struct sample sample = from_cxl(1 + fixture_random(&seed) % 1000);

			if (fixture_random(&seed) % 3)
				sample.node = CPU;
			sample.period = 1 + fixture_random(&seed) % 4;
			sampled_add(&snapshot, 1, sample);
		}
		stage_play(&model_latency, NULL, NULL);
		for (size_t f = 0; f < ARRAY_SIZE(figures); f++) {
			struct value value = APP(.place = "CXL", .metric = figures[f].metric);

			assert_true(value.ranged);
			held[f] += value.low <= figures[f].truth && figures[f].truth <= value.high;
		}
	}
	for (size_t f = 0; f < ARRAY_SIZE(figures); f++)
		assert_in_range(held[f], 460, 495);
}

/* One load in 50 is from CXL, and takes 800 cycles to the others' 60. */
static void so_does_that_of_a_few_long_waits(void **state)
{
	const double truth = 800.0 / (800 + 49 * 60);
	unsigned int held = 0;
	uint64_t seed = 1;

	(void)state;
	start();
	for (int round = 0; round < 300; round++) {
		struct value share;

		snapshot.samples.nr = 0;
		for (int i = 0; i < 1000; i++)
			sampled_add(&snapshot, 1,
				    fixture_random(&seed) % 50 ? load(LEVEL_LLC, CPU, 60) :
								 from_cxl(800));
		stage_play(&model_latency, NULL, NULL);
		share = APP(.place = "CXL", .metric = "wait_share");
		held += share.low <= truth && truth <= share.high;
	}
	assert_in_range(held, 276, 297);
}

static void memory_is_told_apart_by_its_node(void **state)
{
	static const char *const places[] = { "memory", "remote-DRAM", "remote-DRAM",
					      "DRAM",	"SNC-DRAM",    "CXL" };
	static const double samples[] = { 1, 5, 5, 4, 5, 6 };

	(void)state;
	start();
	for (int node = ANY; node < 5; node++)
		sampled_add(&snapshot, (size_t)node + 2, load(LEVEL_MEMORY, node, 100));
	sampled_add(&snapshot, 9, load(LEVEL_LLC, sampled_slow_node(&run), 100));
	sampled_add(&snapshot, 50, (struct sample){ .kind = SAMPLE_STORE, .level = LEVEL_L1 });
	stage_play(&model_latency, NULL, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(places); i++)
		assert_near(known(APP(.place = places[i], .metric = "share")), samples[i] / 30,
			    1e-9);
	assert_near(known(APP(.place = "LLC", .metric = "wait_share")), 0.3, 1e-9);
	assert_non_null(strstr(capture.findings, "node is not known"));
	assert_non_null(strstr(capture.findings, "more than 30 cycles"));
}

static void a_tier_is_not_cleared_by_loads_of_no_known_node(void **state)
{
	(void)state;
	start();
	sampled_add(&snapshot, 100, load(LEVEL_MEMORY, ANY, 700));
	stage_play(&model_latency, NULL, NULL);
	assert_false(value_known(APP(.place = "CXL", .metric = "samples")));
	assert_false(value_known(APP(.place = "CXL", .metric = "share")));
	assert_false(value_known(APP(.place = "DRAM", .metric = "wait_share")));
	assert_true(known(APP(.place = "memory", .metric = "share")) == 1);
}

static void processes_cpus_and_the_rest_are_kept_apart(void **state)
{
	struct sample other = from_cxl(900);

	(void)state;
	start();
	other.pid = 11;
	other.cpu = 0;
	sampled_add(&snapshot, 20, from_cxl(600));
	sampled_add(&snapshot, 30, other);
	other.period = 1;
	other.pid = 12;
	samples_append(&snapshot.samples, &other);
	stage_play(&model_latency, NULL, NULL);
	assert_int_equal(capture.figures[0].scope, SCOPE_APPLICATION);
	assert_true(known(APP(.place = "CXL", .metric = "samples")) == 50);
	assert_null(FOUND(.scope = SCOPE_REST));
	assert_true(NUMBER(.metric = "samples_taken") == 50);
	assert_near(NUMBER(.process = "server", .metric = "p50"), 300, 1e-6);
	/* It has no counts, so its frequency is not known. */
	assert_true(NUMBER(.pid = 11, .metric = "p50_cycles") == 900);
	assert_false(value_known(CAPTURED(&capture, .pid = 11, .metric = "p50")));

	stage_play(&model_latency, NULL, "core2-L2");
	assert_true(known(APP(.component = "core2", .place = "CXL", .metric = "samples")) == 20);
}

static void code_is_ranked_by_its_waiting_on_cxl(void **state)
{
	struct symbols *symbols = symbols_new();
	struct sample sample;
	double sum = 0;

	(void)state;
	start();
	for (unsigned int i = 0; i < 14; i++) {
		char name[] = { (char)('a' + i), 0 };

		/* The first is busiest, but on DRAM; the second has most samples, but short ones. */
		sample = i ? from_cxl(i == 1 ? 100 : 1000 * i) : load(LEVEL_MEMORY, 2, 90000);
		sample.site =
			symbols_site(symbols, &(struct code_site){ "/bin/x", name, "x.c", i });
		sampled_add(&snapshot, i < 2 ? 100 : 10, sample);
	}
	stage_play(&model_latency, NULL, NULL);
	assert_string_equal(FOUND(.metric = "function_wait_share")->locus->function, "n");
	assert_string_equal(FOUND(.metric = "source_wait_share")->locus->source, "x.c:13");
	assert_near(NUMBER(.metric = "function_wait_share"), 13.0 / 91, 1e-9);
	assert_string_equal(FOUND(.metric = "mapping_wait_share")->locus->mapping, "(unknown)");
	for (size_t i = 0; i < capture.nr_figures; i++) {
		const struct captured *figure = &capture.figures[i];

		if (strcmp(figure->metric, "function_wait_share") != 0)
			continue;
		sum += figure->value.number;
		if (!strcmp(figure->locus->function, "(other)"))
			assert_near(figure->value.number, 6.0 / 91, 1e-9);
	}
	assert_near(sum, 1, 1e-9);
	assert_non_null(strstr(capture.findings, "at x.c:13, in n."));
	symbols_free(symbols);
}

static void what_was_not_sampled_is_not_zero(void **state)
{
	(void)state;
	sampled_run(&run, false);
	stage_play(&model_latency, NULL, NULL);
	assert_null(FOUND(.metric = "share"));
	assert_non_null(strstr(capture.findings, "no turn on the counters"));

	sampled_expose(&snapshot, &run);
	stage_play(&model_latency, NULL, NULL);
	assert_false(value_known(APP(.place = "CXL", .metric = "share")));
}

static void thinned_samples_give_modelled_figures(void **state)
{
	struct sample sample = from_cxl(700);

	(void)state;
	start();
	sample.halvings = 2;
	sampled_add(&snapshot, 10, sample);
	sampled_add(&snapshot, 10, load(LEVEL_L2, 0, 40));
	stage_play(&model_latency, NULL, NULL);
	assert_near(known(APP(.place = "CXL", .metric = "share")), 0.8, 1e-9);
	assert_int_equal(APP(.place = "CXL", .metric = "samples").status, STATUS_MODELLED);
	assert_int_equal(APP(.place = "L2", .metric = "samples").status, STATUS_MEASURED);
	assert_true(NUMBER(.metric = "samples_taken") == 50 &&
		    NUMBER(.metric = "samples_analysed") == 20);
	assert_non_null(strstr(capture.findings, "thinned at random"));
}

#define DEVICE_QUEUE APP(.component = "FlexBus+MC", .path = "DRd", .metric = "queue")

static void analy_takes_sampled_latencies_that_can_be_trusted(void **state)
{
	(void)state;
	start();
	sampled_add(&snapshot, 29, from_cxl(1000));
	stage_play(&model_analy, NULL, NULL);
	assert_string_equal(DEVICE_QUEUE.method, "Little's law");

	sampled_add(&snapshot, 1, from_cxl(1000));
	stage_play(&model_analy, NULL, NULL);
	assert_non_null(strstr(DEVICE_QUEUE.method, "sampled load latencies"));
	assert_near(known(DEVICE_QUEUE),
		    5e6 * (1000 - GHZ * (4.4 + paper_timing.mesh + paper_timing.llc)) / 1e10, 1e-3);

	sampled_add(&snapshot, 30, load(LEVEL_LLC, 0, 100));
	stage_play(&model_analy, NULL, NULL);
	assert_near(known(DEVICE_QUEUE), 5e6 * (1000 - 100) / 1e10, 1e-3);
	assert_near(known(APP(.component = "core_LLC", .path = "DRd", .metric = "queue")),
		    (5e6 * 1000 + 1e6 * 100 - 6e6 * 4.4 * GHZ) / 1e10, 1e-3);
	assert_string_equal(APP(.component = "FlexBus+MC", .path = "RFO", .metric = "queue").method,
			    "Little's law");

	run.sampling.threshold = 600;
	stage_play(&model_analy, NULL, NULL);
	assert_string_equal(DEVICE_QUEUE.method, "Little's law");
}

static void many_light_samples_do_not_vouch_for_a_few_heavy_ones(void **state)
{
	struct sample heavy = from_cxl(1000), light = heavy;

	(void)state;
	start();
	heavy.period = 10000;
	light.period = 10, light.cpu = CPU + 1;
	sampled_add(&snapshot, 5, heavy);
	sampled_add(&snapshot, 500, light);
	stage_play(&model_analy, NULL, NULL);
	assert_string_equal(DEVICE_QUEUE.method, "Little's law");
}

static void waits_for_lines_on_their_way_from_cxl_are_told(void **state)
{
	(void)state;
	start();
	sampled_add(&snapshot, 100, from_cxl(700));
	sampled_add(&snapshot, 400, load(LEVEL_LFB, sampled_slow_node(&run), 350));
	sampled_add(&snapshot, 200, load(LEVEL_LFB, CPU, 350));
	stage_play(&model_latency, NULL, NULL);
	assert_non_null(strstr(capture.findings, "takes 25% of their waiting"));
	assert_non_null(strstr(capture.findings, "already on its way from CXL take another 50%"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		STAGED(waits_for_lines_on_their_way_from_cxl_are_told),
		STAGED(percentiles_are_those_of_a_sort),
		STAGED(a_percentile_needs_samples_above_it),
		STAGED(ranges_hold_the_truth_nineteen_times_in_twenty),
		STAGED(so_does_that_of_a_few_long_waits),
		STAGED(memory_is_told_apart_by_its_node),
		STAGED(a_tier_is_not_cleared_by_loads_of_no_known_node),
		STAGED(processes_cpus_and_the_rest_are_kept_apart),
		STAGED(code_is_ranked_by_its_waiting_on_cxl),
		STAGED(what_was_not_sampled_is_not_zero),
		STAGED(thinned_samples_give_modelled_figures),
		STAGED(analy_takes_sampled_latencies_that_can_be_trusted),
		STAGED(many_light_samples_do_not_vouch_for_a_few_heavy_ones),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
