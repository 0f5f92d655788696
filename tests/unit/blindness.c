// SPDX-License-Identifier: GPL-2.0
/* Cores that count CXL as DRAM: their reads are shared out, marked or refused, and never pass. */
#include <glib.h>

#include "support/sampled.h"
#include "support/stage.h"

#include "data/samples/sample_place.h"
#include "store/chunk.h"

enum {
	CPU = 2,
	DRAM_NODE = 2
};

static const struct program mixed = {
	"mixed", CPU, 10, .cycles = 1e10, .reads = { 1e5, 1e6, 3e6 }, .on_memory = 5e9
};
static const struct program local = { "local", CPU, 11, .cycles = 5e9, .reads = { 1e5, 6e6, 0 } };

static void move_to_dram(size_t task, const char *request, struct lines lines)
{
	g_autofree char *dram = xasprintf("OCR.%s.LOCAL_DRAM", request);
	g_autofree char *cxl = xasprintf("OCR.%s.PMM", request);

	fixture_count(&snapshot, &run, task, dram, lines.dram + lines.cxl);
	fixture_count(&snapshot, &run, task, cxl, 0);
}

static void fill_blindly(const struct program *programs)
{
	traffic_fill(&snapshot, &run, paper_timing, programs);
	for (size_t i = 0; programs[i].name; i++) {
		move_to_dram(i, "DEMAND_DATA_RD", programs[i].reads);
		move_to_dram(i, "DEMAND_RFO", programs[i].rfos);
	}
}

#define FILL_BLINDLY(...) fill_blindly((struct program[]){ __VA_ARGS__, { 0 } })

static void sample(const struct program *program, size_t nr, int node, uint32_t period)
{
	struct sample load = { .pid = program->pid,
			       .cpu = CPU,
			       .period = period,
			       .node = (int16_t)node,
			       .level = LEVEL_MEMORY,
			       .flags = program->neighbour ? 0 : SAMPLE_WATCHED };

	sampled_run(&run, false);
	sampled_expose(&snapshot, &run);
	while (nr--)
		samples_append(&snapshot.samples, &load);
}

/* Three quarters of mixed's weight is CXL's, and local has few samples for its reads. */
static void sample_both(void)
{
	sample(&mixed, 50, sampled_slow_node(&run), 6);
	sample(&mixed, 50, DRAM_NODE, 2);
	sample(&local, 40, DRAM_NODE, 2);
}

static void build(void)
{
	snapshot_tally_samples(&snapshot, &run.topology);
	stage_play(&model_build, NULL, NULL);
}

#define SERVED(who, kind, where) \
	CAPTURED(&capture, who, .path = kind, .place = where, .metric = "requests")
#define READS(name, where) SERVED(.process = name, "DRd", where)

static void assert_shared(struct value value, double want)
{
	assert_near(known(value), want, 1e-3);
	assert_int_equal(value.status, STATUS_MODELLED);
	assert_true(value.caveats & CAVEAT_SHARED_BY_SAMPLES);
}

static void assert_plain(struct value value, double want)
{
	assert_near(known(value), want, 1e-3);
	assert_int_equal(value.status, value.coverage < 1 ? STATUS_SCALED : STATUS_MEASURED);
	assert_int_equal(value.caveats, 0);
}

static void calibrate_as(enum seen_as seen)
{
	for (enum vantage from = 0; from < VANTAGES; from++)
		for (enum path path = PATH_DRD; path <= PATH_HWPF; path++)
			run.topology.devices->from[from].core[path] = seen;
}

static void each_process_is_shared_out_by_its_own_samples(void **state)
{
	(void)state;
	FILL_BLINDLY(mixed, local);
	sample_both();
	build();
	assert_shared(READS("mixed", "CXL"), 3e6);
	assert_shared(READS("mixed", "DRAM"), 1e6);
	assert_shared(READS("local", "DRAM"), 6e6);
	assert_shared(READS("local", "CXL"), 0);
	assert_shared(SERVED(.scope = SCOPE_APPLICATION, "DRd", "CXL"), 3e6);
	assert_non_null(strstr(capture.findings, "shared out"));

	stage_play(&model_esti, NULL, NULL);
	assert_shared(CAPTURED(&capture, .process = "mixed", .metric = "cxl_share"), 0.75);
	assert_true(CAPTURED(&capture, .process = "mixed", .metric = "cxl_stall").caveats &
		    CAVEAT_SHARED_BY_SAMPLES);
}

static void cores_that_see_are_left_alone(void **state)
{
	(void)state;
	FILL(mixed, local);
	sample_both();
	build();
	assert_plain(READS("mixed", "CXL"), 3e6);
	assert_plain(READS("local", "DRAM"), 6e6);
	assert_plain(READS("local", "CXL"), 0);
}

/* As --cpus does. The first program runs on the one CPU that is left. */
static void count_one_cpu(void)
{
	snapshot.nr_tasks = run.layout.nr_cpus = 1;
	run.layout.cpus[0] = CPU;
}

static void the_chas_check_a_part_of_the_cpus(void **state)
{
	(void)state;
	FILL_BLINDLY(mixed);
	count_one_cpu();
	build();
	assert_false(value_known(READS("mixed", "DRAM")));
}

static void an_uncounted_cpu_raises_no_doubt(void **state)
{
	(void)state;
	FILL(mixed, { "other", 3, 12, .cycles = 1e10, .reads = { 0, 0, 1e8 } });
	count_one_cpu();
	build();
	assert_plain(READS("mixed", "CXL"), 3e6);
}

/* An uncounted CPU's reads from DRAM hide the fault from the CHAs. */
static void samples_check_a_part_of_the_cpus(void **state)
{
	(void)state;
	FILL_BLINDLY(mixed, { "other", 3, 12, .cycles = 1e10, .reads = { 0, 1e8, 0 } });
	count_one_cpu();
	build();
	assert_true(READS("mixed", "DRAM").caveats & CAVEAT_CORES_MAY_BE_BLIND);
	assert_true(READS("mixed", "CXL").caveats & CAVEAT_CORES_MAY_BE_BLIND);
	sample_both();
	build();
	assert_shared(READS("mixed", "CXL"), 3e6);
}

static void without_samples_dram_does_not_swallow_cxl(void **state)
{
	(void)state;
	FILL_BLINDLY(mixed, local);
	build();
	assert_non_null(strstr(READS("mixed", "DRAM").reason, "no samples"));
	assert_false(value_known(READS("mixed", "CXL")));
	assert_true(SERVED(.process = "mixed", "RFO", "DRAM").caveats & CAVEAT_CORES_MAY_BE_BLIND);
	stage_play(&model_esti, NULL, NULL);
	assert_false(value_known(CAPTURED(&capture, .process = "mixed", .metric = "cxl_share")));
	assert_null(strstr(capture.findings, "CXL does not slow"));
}

/* Firmware may make CXL a part of a socket's RAM, and leave no trace of it in sysfs. */
static void cxl_that_only_the_chas_know_of_is_not_called_dram(void **state)
{
	(void)state;
	FILL_BLINDLY(mixed);
	run.topology.nr_devices = 0;
	sample(&mixed, 100, DRAM_NODE, 2);
	build();
	assert_false(value_known(READS("mixed", "DRAM")));
	assert_false(value_known(READS("mixed", "CXL")));
}

static void a_little_cxl_is_marked_where_it_matters(void **state)
{
	struct program light = mixed;

	(void)state;
	light.reads = (struct lines){ 0, 1e5, 5e4 };
	FILL_BLINDLY(light, local);
	build();
	assert_true(READS("mixed", "CXL").caveats & CAVEAT_CORES_MAY_BE_BLIND);
	assert_true(READS("mixed", "DRAM").caveats & CAVEAT_CORES_MAY_BE_BLIND);
	assert_plain(READS("local", "DRAM"), 6e6);
}

static void one_proof_marks_the_others_though_the_chas_are_blind_too(void **state)
{
	struct program seen_as = mixed;

	(void)state;
	seen_as.reads = (struct lines){ 1e5, 4e6, 0 };
	FILL(seen_as, local);
	sample_both();
	build();
	assert_shared(READS("mixed", "CXL"), 3e6);
	assert_true(READS("local", "DRAM").caveats & CAVEAT_CORES_MAY_BE_BLIND);
}

static void with_nothing_to_check_by_only_a_calibration_clears(void **state)
{
	(void)state;
	stage_reset((struct fixture){ .pmu = "core_LLC" });
	FILL(local);
	build();
	assert_true(READS("local", "DRAM").caveats & CAVEAT_CORES_MAY_BE_BLIND);
	calibrate_as(SEEN_AS_CXL);
	build();
	assert_plain(READS("local", "DRAM"), 6e6);
}

static void a_calibration_needs_no_proof(void **state)
{
	struct program light = mixed;

	(void)state;
	calibrate_as(SEEN_AS_DRAM);
	light.reads = (struct lines){ 0, 9.8e5, 2e4 };
	FILL_BLINDLY(light, local);
	sample(&light, 2, sampled_slow_node(&run), 2);
	sample(&light, 98, DRAM_NODE, 2);
	sample(&local, 29, DRAM_NODE, 2);
	build();
	assert_shared(READS("mixed", "CXL"), 2e4);
	assert_non_null(strstr(READS("local", "DRAM").reason, "too few"));
}

static void stores_do_not_follow_loads_against_the_chas(void **state)
{
	struct program copier = local;

	(void)state;
	copier.rfos.cxl = 6e6;
	FILL_BLINDLY(copier);
	sample(&copier, 100, DRAM_NODE, 2);
	build();
	assert_non_null(strstr(SERVED(.process = "local", "RFO", "DRAM").reason, "check 7"));
	assert_plain(READS("local", "DRAM"), 6e6);
}

static void a_neighbour_is_shared_out_too(void **state)
{
	struct program neighbour = mixed;

	(void)state;
	neighbour.neighbour = true;
	FILL_BLINDLY(neighbour, local);
	sample(&neighbour, 75, sampled_slow_node(&run), 2);
	sample(&neighbour, 25, DRAM_NODE, 2);
	build();
	assert_shared(READS("mixed", "CXL"), 3e6);
}

/* The samples are read back from a chunk, and the sum of the snapshots has none. */
static void a_sum_keeps_what_the_samples_told(void **state)
{
	struct chunk_encoder encoder;
	struct chunk_decoder decoder;
	struct bytes content = { 0 };

	(void)state;
	chunk_encoder_init(&encoder, &run);
	for (uint64_t number = 0; number < 2; number++) {
		fixture_snapshot(&snapshot, &run, number);
		FILL_BLINDLY(mixed);
		sample(&mixed, 25, number ? DRAM_NODE : sampled_slow_node(&run), number ? 2 : 6);
		chunk_encode(&encoder, &snapshot);
	}
	chunk_encoder_take(&encoder, &content);
	chunk_decoder_init(&decoder, &run);
	assert_true(chunk_decoder_begin(
		&decoder, (struct cursor){ content.data, content.data + content.size, false }));
	snapshot_clear(&snapshot, &run);
	while (chunk_decode(&decoder) > 0)
		snapshot_add(&snapshot, &decoder.snapshot, &run);
	assert_int_equal(snapshot.samples.nr, 0);
	stage_play(&model_build, NULL, NULL);
	assert_shared(READS("mixed", "CXL"), 6e6);
	chunk_decoder_free(&decoder);
	chunk_encoder_free(&encoder);
	bytes_free(&content);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		STAGED(each_process_is_shared_out_by_its_own_samples),
		STAGED(cores_that_see_are_left_alone),
		STAGED(the_chas_check_a_part_of_the_cpus),
		STAGED(an_uncounted_cpu_raises_no_doubt),
		STAGED(samples_check_a_part_of_the_cpus),
		STAGED(without_samples_dram_does_not_swallow_cxl),
		STAGED(cxl_that_only_the_chas_know_of_is_not_called_dram),
		STAGED(a_little_cxl_is_marked_where_it_matters),
		STAGED(one_proof_marks_the_others_though_the_chas_are_blind_too),
		STAGED(with_nothing_to_check_by_only_a_calibration_clears),
		STAGED(a_calibration_needs_no_proof),
		STAGED(stores_do_not_follow_loads_against_the_chas),
		STAGED(a_neighbour_is_shared_out_too),
		STAGED(a_sum_keeps_what_the_samples_told),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
