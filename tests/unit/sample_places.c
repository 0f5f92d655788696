// SPDX-License-Identifier: GPL-2.0
/* From the kernel's record to a tier and a device, also for a real Granite Rapids' samples. */
#include <glib.h>
#include <unistd.h>

#include "support/sampled.h"
#include "support/stage.h"

#include "collect/node_map.h"
#include "collect/pebs_ring.h"
#include "data/samples/sample_place.h"

#define REAL_SAMPLES "../shared/data/gnr-cxl-pebs/samples.csv"
#define PMEM_HIT 0x11c50200042
#define S(field, value) PERF_MEM_S(field, value)
#define RAM_HIT (S(OP, LOAD) | S(LVL, HIT) | S(LVL, LOC_RAM) | S(LVLNUM, RAM))
#define UNKNOWN_MISS (S(OP, LOAD) | S(LVL, MISS) | S(LVLNUM, L3))

enum {
	GIB = 1 << 30,
	SLOW_NODE = 4,
	SLOW_FROM_GIB = 66 /* as on the real machine */
};

#define IN_DRAM 0x1000ULL
#define IN_CXL ((uint64_t)SLOW_FROM_GIB * GIB)

static struct sample decode(uint64_t source, uint64_t address, uint64_t physical, uint64_t cycles)
{
	int16_t nodes[SLOW_FROM_GIB + 2] = { [SLOW_FROM_GIB] = SLOW_NODE, SLOW_NODE };
	struct node_map map = { GIB, nodes, ARRAY_SIZE(nodes) };
	struct pebs_sample record = { .address = address,
				      .period = 257,
				      .weight = cycles,
				      .source.val = source,
				      .physical = physical };
	struct sample sample = pebs_sample_decode(&record, 64);

	sample.node = (int16_t)node_map_find(&map, sample.physical);
	return sample;
}

static enum place place_of(uint64_t source, uint64_t physical)
{
	struct sample sample = decode(source, 0x1000, physical, 700);

	return sample_place(&run.topology, &sample);
}

static void real_samples_decode_to_their_tier(void **state)
{
	g_autofree char *text = NULL;
	g_auto(GStrv) rows = NULL;
	unsigned int found[PLACES] = { 0 };

	(void)state;
	if (!g_file_get_contents(REAL_SAMPLES, &text, NULL, NULL))
		skip();
	rows = g_strsplit(g_strchomp(text), "\n", 0);
	for (char **row = rows + 1; *row; row++) {
		g_auto(GStrv) cells = g_strsplit(*row, ",", 0);
		uint64_t source = strtoull(cells[9], NULL, 16),
			 cycles = strtoull(cells[6], NULL, 10);
		struct sample sample = decode(source, strtoull(cells[3], NULL, 16),
					      strtoull(cells[4], NULL, 16), cycles);
		enum place want = strstr(cells[10], "PMEM hit") ? PLACE_CXL :
				  strstr(cells[10], "L3 hit")	? PLACE_LLC :
								  PLACE_L1D;
		bool on_device = !strcmp(cells[5], "True");

		assert_int_equal(sample_place(&run.topology, &sample), want);
		assert_int_equal(place_of(source, 0), want);
		assert_int_equal(sample.node, on_device ? SLOW_NODE : ANY);
		/* The one row that is not has a kernel address, and took 5 cycles. */
		assert_int_equal(sample.latency, on_device ? cycles : 0);
		assert_int_equal(!!sample.address, on_device);
		assert_int_equal(sample.period, 257);
		found[want]++;
	}
	assert_true(found[PLACE_CXL] == 20 && found[PLACE_LLC] == 10 && found[PLACE_L1D] == 1);
}

static void the_address_decides_and_then_the_label(void **state)
{
	(void)state;
	assert_int_equal(place_of(RAM_HIT, IN_CXL), PLACE_CXL);
	assert_int_equal(place_of(RAM_HIT, IN_DRAM), PLACE_DRAM);
	assert_int_equal(place_of(RAM_HIT, 0), PLACE_SOME_MEMORY);
	assert_int_equal(place_of(PMEM_HIT, 0), PLACE_CXL);
	assert_int_equal(place_of(S(OP, LOAD) | S(LVL, HIT) | S(LVLNUM, CXL), 0), PLACE_CXL);
	assert_int_equal(place_of(PMEM_HIT, IN_DRAM), PLACE_SOME_MEMORY);
	assert_int_equal(place_of(UNKNOWN_MISS, IN_CXL), PLACE_CXL);
	assert_int_equal(place_of(UNKNOWN_MISS, IN_DRAM), PLACE_DRAM);
	assert_int_equal(place_of(UNKNOWN_MISS, 0), PLACE_OTHER);
	assert_int_equal(decode(RAM_HIT, 0xffff888000001000, IN_DRAM, 700).physical, 0);
	run.topology.tier.has_optane = true;
	assert_int_equal(place_of(PMEM_HIT, 0), PLACE_SOME_MEMORY);
}

static void start(void)
{
	sampled_run(&run, false);
	sampled_expose(&snapshot, &run);
}

static void flat_memory_is_not_called_dram(void **state)
{
	struct sample hitm = decode(RAM_HIT, 0x1000, IN_DRAM, 700);

	(void)state;
	start();
	run.topology.tier.flat = true;
	hitm.snoop = SNOOP_HITM;
	sampled_add(&snapshot, 20, hitm);
	stage_play(&model_latency, NULL, NULL);
	assert_true(known(APP(.place = "memory", .metric = "share")) == 1);
	assert_false(value_known(APP(.place = "DRAM", .metric = "share")));
	assert_false(value_known(APP(.place = "CXL", .metric = "share")));
	assert_non_null(strstr(capture.findings, "Flat Memory Mode"));
	stage_play(&model_c2c, NULL, NULL);
	assert_string_equal(FOUND(.metric = "line_share")->place, "memory");
}

static void a_node_that_also_holds_cxl_is_not_called_dram(void **state)
{
	struct sample hitm = decode(RAM_HIT, 0x1000, IN_DRAM, 700);

	(void)state;
	start();
	run.topology.nodes[0].mixed = true;
	hitm.snoop = SNOOP_HITM;
	sampled_add(&snapshot, 20, hitm);
	stage_play(&model_latency, NULL, NULL);
	assert_false(value_known(APP(.place = "DRAM", .metric = "share")));
	assert_false(value_known(APP(.place = "CXL", .metric = "share")));
	assert_non_null(strstr(capture.findings, "holds both DRAM and CXL"));
	stage_play(&model_c2c, NULL, NULL);
	assert_string_equal(FOUND(.metric = "line_share")->place, "memory");
}

static double of_node(int node, const char *metric)
{
	for (size_t i = 0; i < capture.nr_figures; i++)
		if (capture.figures[i].node == node && !strcmp(capture.figures[i].metric, metric))
			return known(capture.figures[i].value);
	fail_msg("no %s of node %d", metric, node);
	return 0;
}

static void each_device_has_its_figures(void **state)
{
	struct sample sample = decode(PMEM_HIT, 0x1000, IN_CXL, 700);

	(void)state;
	for (int id = 5; id <= 6; id++)
		*APPEND(run.topology.nodes, run.topology.nr_nodes) =
			(struct node){ .id = id, .socket = ANY, .slow = true };
	topology_match_devices(&run.topology);
	start();
	sampled_add(&snapshot, 69, sample);
	sample.node = 6;
	sample.latency = 1300;
	sampled_add(&snapshot, 30, sample);
	sampled_add(&snapshot, 1, decode(PMEM_HIT, 0x1000, 0, 700));
	stage_play(&model_latency, NULL, NULL);
	assert_int_equal(FOUND(.place = "CXL", .metric = "samples")->node, ANY);
	assert_true(known(APP(.place = "CXL", .metric = "samples")) == 100);
	assert_true(of_node(4, "samples") == 69 && of_node(4, "p50_cycles") == 700);
	assert_true(of_node(5, "samples") == 0);
	assert_true(of_node(6, "share") == 0.3 && of_node(6, "p50_cycles") == 1300);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		STAGED(real_samples_decode_to_their_tier),
		STAGED(the_address_decides_and_then_the_label),
		STAGED(flat_memory_is_not_called_dram),
		STAGED(a_node_that_also_holds_cxl_is_not_called_dram),
		STAGED(each_device_has_its_figures),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
