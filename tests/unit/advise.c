// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <string.h>

#include "support/sampled.h"
#include "support/stage.h"

#include "cmd/driver.h"
#include "data/samples/sample_place.h"

#define HEAP 0x7f0000000000ULL
#define MB (1ULL << 20)

enum {
	PID = 10,
	CPU = 2,
	DRAM_NODE = 2,
	PAGE = 4096,
	ARRAY_MB = 64
};

/* The lines of a.c, and the arrays that they use. Array 0 is cold. */
enum {
	CHASED = 1,
	STREAMED,
	WRITTEN,
	ARRAYS
};

static const struct program chaser = { "server",	CPU, PID, .cycles = 1e10, .reads.cxl = 5e6,
				       .on_memory = 3e9 };
static struct symbols *symbols;
static uint64_t seed;

static int start(void **state)
{
	stage_start(state);
	sampled_run(&run, true);
	sampled_expose(&snapshot, &run);
	symbols = symbols_new();
	seed = 1;
	return 0;
}

static int stop(void **state)
{
	symbols_free(symbols);
	return stage_stop(state);
}

static uint64_t array_at(unsigned int array)
{
	return HEAP + array * MB * ARRAY_MB;
}

static uint64_t anywhere_in(unsigned int array)
{
	return array_at(array) + fixture_random(&seed) % (MB * ARRAY_MB);
}

static struct sample access_to(unsigned int line, uint64_t address)
{
	static const enum level levels[] = { 0, LEVEL_MEMORY, LEVEL_LFB, LEVEL_L1_MISS,
					     LEVEL_MEMORY };

	return (struct sample){
		.instruction = line,
		.address = address,
		.site = symbols_site(symbols, &(struct code_site){ "/bin/a", "f", "a.c", line }),
		.mapping = symbols_mapping(symbols,
					   &(struct mapping){ "[heap]", HEAP, array_at(ARRAYS) }),
		.pid = PID,
		.latency = line == WRITTEN  ? 0 :
			   line == STREAMED ? 100 :
					      700,
		.cpu = CPU,
		.node = (int16_t)sampled_slow_node(&run),
		.level = (uint8_t)levels[line],
		.kind = line == WRITTEN,
		.time_ns = snapshot.core_span.end_ns,
	};
}

static void add(unsigned int line, uint64_t address)
{
	sampled_add(&snapshot, 1, access_to(line, address));
}

static void add_on_dram(unsigned int line, uint64_t address)
{
	struct sample sample = access_to(line, address);

	sample.node = DRAM_NODE;
	sampled_add(&snapshot, 1, sample);
}

#define for_each_figure(figure, name)                                     \
	for (const struct captured *figure = capture.figures;             \
	     (figure) < capture.figures + capture.nr_figures; (figure)++) \
		if (!strcmp((figure)->metric, name))

static double number_of(const char *address)
{
	return (double)strtoull(address, NULL, 16);
}

/* The sum of a metric, in so far as its ranges lie in an array. */
static double sum_in(const char *metric, unsigned int array)
{
	double sum = 0;

	for_each_figure(figure, metric)
	{
		double low = number_of(figure->locus->address);
		double high = number_of(figure->locus->address_end);
		double overlap = fmin(high, (double)array_at(array + 1)) -
				 fmax(low, (double)array_at(array));

		sum += known(figure->value) * fmax(overlap, 0) / (high - low);
	}
	return sum;
}

static struct value saving_at(uint64_t bytes)
{
	for_each_figure(figure,
			"saving") if (figure->locus->dram_bytes == bytes) return figure->value;
	return value_unavailable("the curve has no such point");
}

static void assert_points(double got, double wanted, double points)
{
	assert_near(1 + got - wanted, 1, points / 100);
}

static void set_resident(int node, uint64_t bytes)
{
	*APPEND(snapshot.tiering.residency, snapshot.tiering.nr_residency) =
		(struct residency){ .pid = PID, .node = node, .bytes = bytes };
}

/* Each of the sampler's turns finds the stream somewhere else. Its loads wait only briefly. */
static void use_four_arrays(void)
{
	struct program program = chaser;

	program.prefetches.cxl = program.rfos.cxl = 5e6;
	program.on_l2 = 1.8e9;
	program.on_stores = 1.2e9;
	FILL(program);
	for (int turn = 0; turn < 200; turn++) {
		uint64_t at = anywhere_in(STREAMED) / MB * MB + (uint64_t)turn % 16 * (MB / 16);

		for (uint64_t i = 0; i < 10; i++) {
			add(CHASED, anywhere_in(CHASED));
			add(STREAMED, at + i * 2000);
			add(WRITTEN, anywhere_in(WRITTEN));
		}
	}
}

static void arrays_of_one_mapping_get_the_stalls_that_were_counted(void **state)
{
	static const double shares[ARRAYS] = { 0, 0.5, 0.3, 0.2 };

	(void)state;
	use_four_arrays();
	stage_play(&model_advise, NULL, NULL);
	for (unsigned int array = 0; array < ARRAYS; array++) {
		assert_points(sum_in("region_cost", array), shares[array], 1);
		assert_points(sum_in("area_cost", array), shares[array], 1);
		assert_points(sum_in("region_bytes", array) / (ARRAY_MB * MB), !!array, 3);
	}
	assert_string_equal(FOUND(.metric = "region_cost")->locus->source, "a.c:1");
	assert_string_equal(FOUND(.metric = "area_cost")->locus->mapping, "[heap]");
	assert_near(number_of(FOUND(.metric = "area_cost")->locus->offset), ARRAY_MB * MB, 0.01);
	assert_points(known(saving_at(32 * MB)), 0.25, 3);
	assert_points(known(saving_at(128 * MB)), 0.8, 3);
	assert_non_null(strstr(capture.findings, "starting with what it uses at a.c:1, in [heap]"));
}

static void latency_tells_arrays_apart_and_sees_the_waits_for_prefetches(void **state)
{
	(void)state;
	use_four_arrays();
	stage_play(&model_latency, NULL, NULL);
	assert_points(sum_in("area_full_wait_share", CHASED), 7.0 / 8, 1);
	assert_points(sum_in("area_full_wait_share", STREAMED), 1.0 / 8, 1);
	assert_near(NUMBER(.metric = "source_full_wait_share"), 7.0 / 8, 1e-9);
	assert_near(NUMBER(.metric = "source_wait_share"), 1, 1e-9);
	assert_non_null(strstr(capture.findings, "pfnl advise"));
}

/* A few pages are seen once, and the rest never: choosing those would seem to save it all. */
static void the_curve_of_even_accesses_is_a_line(void **state)
{
	(void)state;
	FILL(chaser);
	for (int i = 0; i < 2000; i++)
		add(CHASED, anywhere_in(CHASED));
	stage_play(&model_advise, NULL, NULL);
	assert_points(known(saving_at(16 * MB)), 0.25, 3);
	assert_true(saving_at(16 * MB).low < 0.25 && saving_at(16 * MB).high > 0.25);
	assert_near(NUMBER(.metric = "region_bytes"), ARRAY_MB * MB, 0.01);
}

/* One load in fifty goes to a mapping of its own, and waits ten times as long as the others. */
static void the_range_of_a_cost_from_few_long_waits_holds_the_truth(void **state)
{
	const double truth = 49.0 / (49 + 10);
	int held = 0;

	(void)state;
	FILL(chaser);
	for (int trial = 0; trial < 100; trial++) {
		struct value cost;

		snapshot.samples.nr = 0;
		for (int i = 0; i < 1500; i++) {
			bool rare = fixture_random(&seed) % 50 == 0;
			struct sample sample = access_to(CHASED, anywhere_in(rare ? 0 : WRITTEN));

			sample.latency *= rare ? 10 : 1;
			sample.mapping = symbols_mapping(
				symbols, &(struct mapping){ rare ? "rare" : "common", HEAP,
							    array_at(ARRAYS) });
			sampled_add(&snapshot, 1, sample);
		}
		stage_play(&model_advise, NULL, NULL);
		cost = value_measured(0);
		for_each_figure(figure, "area_cost")
		{
			if (!strcmp(figure->locus->mapping, "common"))
				cost = figure->value;
		}
		held += cost.low <= truth && cost.high >= truth && cost.high - cost.low < 0.2;
	}
	assert_in_range(held, 90, 100);
}

enum {
	PAGE_BITS = 14,
	PAGES = 1 << PAGE_BITS
};

static uint64_t page_of_rank(uint64_t rank)
{
	return array_at(CHASED) + rank * 2654435761 % PAGES * PAGE;
}

/* Of the accesses, under Zipf's law, to the first regions that fill so many bytes. */
static double true_share(uint64_t bytes)
{
	static bool moved[PAGES];
	double share = 0;

	memset(moved, 0, sizeof(moved));
	for_each_figure(
		figure,
		"region_cost") for (uint64_t at = strtoull(figure->locus->address, NULL, 16);
				    bytes && at < strtoull(figure->locus->address_end, NULL, 16);
				    at += PAGE,
				    bytes -= PAGE) if (at - array_at(CHASED) < ARRAY_MB * MB)
		moved[(at - array_at(CHASED)) / PAGE] = true;
	for (uint64_t rank = 1; rank < PAGES; rank++)
		if (moved[(page_of_rank(rank) - array_at(CHASED)) / PAGE])
			share += 1 / exp2(floor(log2((double)rank))) / PAGE_BITS;
	return share;
}

static void the_regions_of_skewed_accesses_save_what_the_curve_says(void **state)
{
	(void)state;
	FILL(chaser);
	for (size_t nr = 500; nr <= 32000; nr *= 4) {
		while (snapshot.samples.nr < nr) {
			uint64_t first = 1ULL << fixture_random(&seed) % PAGE_BITS;

			add(CHASED, page_of_rank(first + fixture_random(&seed) % first) +
					    fixture_random(&seed) % PAGE);
		}
		stage_play(&model_advise, NULL, NULL);
		for (uint64_t bytes = MB; bytes <= 16 * MB; bytes *= 4)
			assert_points(known(saving_at(bytes)), true_share(bytes), 5);
		assert_true(true_share(16 * MB) > 0.55);
	}
}

static void data_on_dram_costs_nothing_and_a_poor_placement_is_told(void **state)
{
	(void)state;
	FILL(chaser);
	set_resident(DRAM_NODE, ARRAY_MB * MB);
	set_resident(sampled_slow_node(&run), ARRAY_MB * MB * 3);
	for (int i = 0; i < 4000; i++)
		if (i % 5)
			add(CHASED, anywhere_in(CHASED));
		else
			add_on_dram(ARRAYS, anywhere_in(WRITTEN));
	stage_play(&model_advise, NULL, NULL);
	assert_points(sum_in("region_cost", CHASED), 1, 0.5);
	assert_points(NUMBER(.metric = "placement_quality"), 0.2 / 0.8, 2);
	assert_true(NUMBER(.metric = "ping_pong") == 0);
	assert_points(known(saving_at(ARRAY_MB * MB * 3)), 1, 0.01);

	add(CHASED, HEAP);
	add_on_dram(CHASED, HEAP);
	add(CHASED, HEAP);
	stage_play(&model_advise, NULL, NULL);
	assert_true(NUMBER(.metric = "ping_pong") == 1);
}

static void stores_of_whole_lines_are_placed_by_their_samples(void **state)
{
	struct program program = chaser;

	(void)state;
	program.on_stores = program.on_memory;
	program.rfos.dram = 1e3;
	FILL(program);
	for (int i = 0; i < 1000; i++) {
		add(CHASED, anywhere_in(CHASED));
		add(WRITTEN, anywhere_in(WRITTEN));
	}
	stage_play(&model_advise, NULL, NULL);
	assert_points(sum_in("region_cost", WRITTEN), 0.5, 1);
}

static void stores_to_a_page_that_stays_in_the_caches_cost_little(void **state)
{
	(void)state;
	use_four_arrays();
	for (int i = 0; i < 2000; i++)
		add(WRITTEN, HEAP + fixture_random(&seed) % PAGE);
	stage_play(&model_advise, NULL, NULL);
	assert_points(sum_in("region_cost", 0), 0, 1);
	assert_points(sum_in("region_cost", WRITTEN), 0.2, 1);
}

/* As many misses in each of two snapshots, but in the second, four are under way at once. */
static void overlapping_misses_cost_less_and_the_map_says_when(void **state)
{
	struct selection selection;
	struct driver driver = { .analysis = { &run, &selection, .sink = &capture.sink } };
	double early = 0;
	struct snapshot sum;
	struct error err;

	(void)state;
	assert_int_equal(selection_parse(&selection, NULL, NULL, &err), 0);
	snapshot_init(&sum, &run);
	driver_add(&driver, &model_advise, true);
	for (unsigned int n = 0; n < 2; n++) {
		fixture_snapshot(&snapshot, &run, n);
		sampled_expose(&snapshot, &run);
		FILL(chaser);
		fixture_count(&snapshot, &run, 0,
			      "OFFCORE_REQUESTS_OUTSTANDING.CYCLES_WITH_DEMAND_DATA_RD",
			      chaser.reads.cxl * 2 * (paper_timing.cxl + paper_timing.mesh) /
				      (n ? 4 : 1));
		for (int i = 0; i < 1000; i++)
			add(CHASED, anywhere_in(n ? WRITTEN : CHASED));
		snapshot_tally_samples(&snapshot, &run.topology);
		driver_watch(&driver, &snapshot);
		snapshot_add(&sum, &snapshot, &run);
		samples_add(&sum.samples, &snapshot.samples);
	}
	driver_end(&driver, &sum);
	assert_points(sum_in("region_cost", CHASED), 0.8, 1);
	assert_points(sum_in("heat", WRITTEN), 0.2, 1);
	for_each_figure(figure, "heat") early +=
		figure->end_ns < snapshot.span.end_ns ? known(figure->value) : 0;
	assert_points(early, 0.8, 0.1);
	snapshot_free(&sum);
	selection_free(&selection);
}

static void too_few_samples_give_no_advice_and_blame_no_code(void **state)
{
	(void)state;
	FILL(chaser);
	add(CHASED, anywhere_in(CHASED));
	add(CHASED, anywhere_in(CHASED));
	stage_play(&model_advise, NULL, NULL);
	assert_false(value_known(CAPTURED(&capture, .metric = "saving")));
	assert_null(FOUND(.metric = "region_cost"));
	assert_non_null(strstr(capture.findings, "too few samples"));
	assert_non_null(strstr(capture.findings, "record for longer"));

	stage_play(&model_latency, NULL, NULL);
	assert_null(strstr(capture.findings, "% of the waiting"));
	assert_non_null(strstr(capture.findings, "too few samples"));
	assert_non_null(strstr(capture.findings, "record for longer"));
	assert_true(CAPTURED(&capture, .metric = "function_wait_share").low < 0.4);
}

static void a_cost_that_no_sample_locates_is_left_out_and_said(void **state)
{
	struct program program = chaser;

	(void)state;
	program.rfos.cxl = 5e6;
	program.on_stores = program.on_memory;
	FILL(program);
	for (int i = 0; i < 1000; i++)
		add(CHASED, anywhere_in(CHASED));
	stage_play(&model_advise, NULL, NULL);
	assert_points(sum_in("region_cost", CHASED), 0.5, 1);
	assert_non_null(strstr(capture.findings, "leave out 50% of its cost"));
}

static void a_program_on_dram_has_nothing_to_move(void **state)
{
	struct program program = chaser;

	(void)state;
	program.reads = (struct lines){ .dram = 5e6 };
	FILL(program);
	for (int i = 0; i < 1000; i++)
		add_on_dram(CHASED, anywhere_in(CHASED));
	stage_play(&model_advise, NULL, NULL);
	assert_null(FOUND(.metric = "region_cost"));
	assert_non_null(strstr(capture.findings, "nothing to move"));
}

#define ADVISE_TEST(test) cmocka_unit_test_setup_teardown(test, start, stop)

static void stores_of_no_known_tier_are_not_cleared(void **state)
{
	(void)state;
	FILL({ "fill", CPU, PID, .cycles = 1e10, .reads.cxl = 2e4, .rfos.cxl = 1e4,
	       .on_memory = 5e6, .on_stores = 8e9 });
	fixture_count(&snapshot, &run, 0, "OFFCORE_REQUESTS.DEMAND_RFO", 1e8);
	stage_play(&model_advise, NULL, NULL);
	assert_non_null(strstr(capture.findings, "what it costs its stores is not known"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ADVISE_TEST(stores_of_no_known_tier_are_not_cleared),
		ADVISE_TEST(arrays_of_one_mapping_get_the_stalls_that_were_counted),
		ADVISE_TEST(latency_tells_arrays_apart_and_sees_the_waits_for_prefetches),
		ADVISE_TEST(the_curve_of_even_accesses_is_a_line),
		ADVISE_TEST(the_range_of_a_cost_from_few_long_waits_holds_the_truth),
		ADVISE_TEST(the_regions_of_skewed_accesses_save_what_the_curve_says),
		ADVISE_TEST(data_on_dram_costs_nothing_and_a_poor_placement_is_told),
		ADVISE_TEST(stores_of_whole_lines_are_placed_by_their_samples),
		ADVISE_TEST(stores_to_a_page_that_stays_in_the_caches_cost_little),
		ADVISE_TEST(overlapping_misses_cost_less_and_the_map_says_when),
		ADVISE_TEST(too_few_samples_give_no_advice_and_blame_no_code),
		ADVISE_TEST(a_cost_that_no_sample_locates_is_left_out_and_said),
		ADVISE_TEST(a_program_on_dram_has_nothing_to_move),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
