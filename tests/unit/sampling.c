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

static void put_sample(struct perf_event_mmap_page *page, uint64_t time_ns)
{
	struct pebs_sample sample = { .header = { PERF_RECORD_SAMPLE, 0, sizeof(sample) },
				      .time_ns = time_ns,
				      .physical = 0x1000 * time_ns };

	for (size_t i = 0; i < sizeof(sample); i++)
		memcpy((char *)page + PAGE + page->data_head++ % PAGE, (char *)&sample + i, 1);
}

static void a_ring_wraps_and_stops_at_a_time(void **state)
{
	g_autofree struct perf_event_mmap_page *page = xcalloc(2, PAGE);
	g_autoptr(GArray) records = g_array_new(false, false, sizeof(struct pebs_record));
	struct pebs_ring ring = { .page = page };
	const struct pebs_record *first, *second;

	(void)state;
	page->data_size = PAGE;
	page->data_head = page->data_tail = 3 * PAGE - 16;
	put_sample(page, 1);
	put_sample(page, 2);
	pebs_ring_drain(&ring, 1, records);
	assert_int_equal(records->len, 1);
	assert_int_equal(page->data_head - page->data_tail, sizeof(struct pebs_sample));
	first = &g_array_index(records, struct pebs_record, 0);
	assert_int_equal(((const struct pebs_sample *)first->header)->physical, 0x1000);
	free(first->header);

	pebs_ring_drain(&ring, 2, records);
	second = &g_array_index(records, struct pebs_record, 1);
	assert_int_equal(second->previous_ns, 1);
	free(second->header);
}

static void a_full_ring_owes_a_loss_until_its_next_record(void **state)
{
	g_autofree struct perf_event_mmap_page *page = xcalloc(2, PAGE);
	g_autoptr(GArray) records = g_array_new(false, false, sizeof(struct pebs_record));
	struct pebs_ring ring = { .page = page };
	const struct pebs_record *next;
	uint64_t newest_ns = 0;

	(void)state;
	page->data_size = PAGE;
	put_sample(page, ++newest_ns);
	pebs_ring_drain(&ring, 500, records);
	assert_false(pebs_ring_may_owe_loss(&ring, 500));

	while (page->data_head - page->data_tail + sizeof(struct pebs_sample) < PAGE)
		put_sample(page, ++newest_ns);
	pebs_ring_drain(&ring, newest_ns - 1, records);
	pebs_ring_drain(&ring, 1000, records);
	assert_true(pebs_ring_may_owe_loss(&ring, newest_ns + 1));
	assert_false(pebs_ring_may_owe_loss(&ring, newest_ns));

	put_sample(page, 9000);
	pebs_ring_drain(&ring, 9000, records);
	assert_false(pebs_ring_may_owe_loss(&ring, 10000));
	next = &g_array_index(records, struct pebs_record, records->len - 1);
	assert_in_range(next->room_ns, newest_ns, 1000);
	for (guint i = 0; i < records->len; i++)
		free(g_array_index(records, struct pebs_record, i).header);
}

static void a_loss_falls_in_the_snapshots_that_it_spans(void **state)
{
	static const uint64_t each_100_ns[] = { 7, 200, 401, 400, 0 };
	struct samples samples;
	struct losses losses;

	(void)state;
	losses_init(&losses);
	losses_add(&losses, 150, 400, 1000);
	losses_add(&losses, 290, 310, 1);
	losses_add(&losses, 0, 0, 7);
	losses_add_throttle(&losses, 250);
	for (size_t i = 0; i < ARRAY_SIZE(each_100_ns); i++) {
		losses_take(&losses, 100 * (i + 1), &samples);
		assert_int_equal(samples.lost, each_100_ns[i]);
		assert_int_equal(samples.throttles, i == 2);
		assert_false(samples.loss_untold);
	}
	assert_int_equal(losses.samples->len, 0);
	assert_int_equal(losses.throttles->len, 0);
	losses_free(&losses);
}

static void a_loss_that_is_told_late_is_no_later_snapshots(void **state)
{
	struct samples samples;
	struct losses losses;

	(void)state;
	losses_init(&losses);
	losses_add_untold(&losses, 150);
	for (uint64_t end_ns = 100; end_ns <= 200; end_ns += 100) {
		losses_take(&losses, end_ns, &samples);
		assert_true(samples.loss_untold);
	}
	losses_add(&losses, 50, 150, 1000);
	losses_add(&losses, 210, 220, 3);
	losses_take(&losses, 300, &samples);
	assert_false(samples.loss_untold);
	assert_int_equal(samples.lost, 3);
	losses_free(&losses);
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
		cmocka_unit_test(a_full_ring_owes_a_loss_until_its_next_record),
		cmocka_unit_test(a_loss_falls_in_the_snapshots_that_it_spans),
		cmocka_unit_test(a_loss_that_is_told_late_is_no_later_snapshots),
		cmocka_unit_test(a_block_of_two_nodes_has_none),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
