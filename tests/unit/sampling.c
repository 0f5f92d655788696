// SPDX-License-Identifier: GPL-2.0
/* What turns the kernel's records into samples: the ring, data sources and nodes. */
#include "support/fixture.h"

#include "collect/losses.h"
#include "collect/node_map.h"
#include "collect/pebs_ring.h"

#define S(field, value) PERF_MEM_S(field, value)
#define LOAD_HIT (S(OP, LOAD) | S(LVL, HIT))
#define REMOTE S(REMOTE, REMOTE)

enum {
	PAGE = 4096
};

/* The sources are those that Linux gives on Skylake and later. */
static void sources_become_levels(void **state)
{
	static const struct {
		uint64_t source;
		enum level level;
		enum snoop snoop;
	} cases[] = {
		{ S(OP, LOAD) | S(LVL, MISS) | S(LVLNUM, L3), LEVEL_UNKNOWN, SNOOP_NONE },
		{ LOAD_HIT | S(LVL, LFB) | S(LVLNUM, LFB), LEVEL_LFB, SNOOP_NONE },
		{ LOAD_HIT | S(LVLNUM, L3) | S(SNOOP, HITM), LEVEL_LLC, SNOOP_HITM },
		{ LOAD_HIT | S(LVLNUM, PMEM) | S(SNOOP, HIT), LEVEL_MEMORY, SNOOP_HIT },
		{ LOAD_HIT | S(LVLNUM, RAM) | REMOTE, LEVEL_MEMORY, SNOOP_NONE },
		{ LOAD_HIT | S(LVLNUM, ANY_CACHE) | REMOTE | S(SNOOPX, FWD), LEVEL_REMOTE_CACHE,
		  SNOOP_HIT },
		{ LOAD_HIT | S(LVLNUM, ANY_CACHE) | REMOTE | S(SNOOP, HITM), LEVEL_REMOTE_CACHE,
		  SNOOP_HITM },
		{ LOAD_HIT | S(LVL, UNC) | S(LVLNUM, NA), LEVEL_UNCACHED, SNOOP_NONE },
		{ S(OP, STORE) | S(LVL, L1) | S(LVL, HIT), LEVEL_L1, SNOOP_NONE },
		{ S(OP, STORE) | S(LVL, L1) | S(LVL, MISS), LEVEL_L1_MISS, SNOOP_NONE },
		{ S(OP, STORE) | S(LVL, L3) | S(LVL, HIT) | S(SNOOP, HITM), LEVEL_L1_MISS,
		  SNOOP_NONE },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct pebs_sample record = { .source.val = cases[i].source, .weight = 700 };
		struct sample sample = pebs_sample_decode(&record, 30);

		assert_int_equal(sample.level, cases[i].level);
		assert_int_equal(sample.snoop, cases[i].snoop);
		assert_int_equal(sample.latency, cases[i].source & S(OP, STORE) ? 0 : 700);
	}
}

static void a_ring_wraps_and_stops_at_a_time(void **state)
{
	g_autofree struct perf_event_mmap_page *page = xcalloc(2, PAGE);
	g_autoptr(GArray) records = g_array_new(false, false, sizeof(struct pebs_record));
	struct pebs_sample sample = { .header = { PERF_RECORD_SAMPLE, 0, sizeof(sample) } };
	struct pebs_ring ring = { .page = page };
	const struct pebs_record *first, *second;

	(void)state;
	page->data_size = PAGE;
	page->data_head = page->data_tail = 3 * PAGE - 16;
	for (sample.time_ns = 1; sample.time_ns <= 2; sample.time_ns++) {
		sample.physical = 0x1000 * sample.time_ns;
		for (size_t i = 0; i < sizeof(sample); i++)
			memcpy((char *)page + PAGE + page->data_head++ % PAGE, (char *)&sample + i,
			       1);
	}
	pebs_ring_drain(&ring, 1, records);
	assert_int_equal(records->len, 1);
	assert_int_equal(page->data_head - page->data_tail, sizeof(sample));
	first = &g_array_index(records, struct pebs_record, 0);
	assert_int_equal(((const struct pebs_sample *)first->header)->physical, 0x1000);
	free(first->header);

	pebs_ring_drain(&ring, 2, records);
	second = &g_array_index(records, struct pebs_record, 1);
	assert_int_equal(second->previous_ns, 1);
	free(second->header);
}

static void a_loss_falls_in_the_snapshots_that_it_spans(void **state)
{
	static const struct loss planted[] = { { 150, 400, 1000 }, { 290, 310, 1 }, { 0, 0, 7 } };
	static const uint64_t each_100_ns[] = { 7, 200, 401, 400, 0 };
	g_autoptr(GArray) losses = g_array_new(false, false, sizeof(struct loss));

	(void)state;
	g_array_append_vals(losses, planted, ARRAY_SIZE(planted));
	for (size_t i = 0; i < ARRAY_SIZE(each_100_ns); i++)
		assert_int_equal(losses_take(losses, 100 * (i + 1)), each_100_ns[i]);
	assert_int_equal(losses->len, 0);
}

static void a_block_of_two_nodes_has_none(void **state)
{
	struct node nodes[] = { { .id = 0 }, { .id = 2 } };
	g_autofree char *sys = g_dir_make_tmp(NULL, NULL);
	g_autofree char *make = xasprintf(
		"cd %s && mkdir -p devices/system && cd devices/system && mkdir -p memory "
		"node/node0/memory0 node/node0/memory1 node/node2/memory1 node/node2/memory10 "
		"node/node2/memory_side_cache && echo 8000000 >memory/block_size_bytes",
		sys);
	g_autofree char *clean = xasprintf("rm -r %s", sys);
	struct node_map map;

	(void)state;
	assert_int_equal(system(make), 0); /* NOLINT(cert-env33-c): a fixed command */
	node_map_read(&map, &(struct topology){ .nodes = nodes, .nr_nodes = 2 }, sys);
	assert_int_equal(system(clean), 0); /* NOLINT(cert-env33-c) */
	assert_int_equal(node_map_find(&map, 0x7ffffff), 0);
	assert_int_equal(node_map_find(&map, 0x50000000), 2);
	assert_int_equal(node_map_find(&map, 0), ANY);
	assert_int_equal(node_map_find(&map, 0x8000000), ANY);
	assert_int_equal(node_map_find(&map, 0x10000000), ANY);
	assert_int_equal(node_map_find(&map, 0x58000000), ANY);
	node_map_free(&map);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sources_become_levels),
		cmocka_unit_test(a_ring_wraps_and_stops_at_a_time),
		cmocka_unit_test(a_loss_falls_in_the_snapshots_that_it_spans),
		cmocka_unit_test(a_block_of_two_nodes_has_none),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
