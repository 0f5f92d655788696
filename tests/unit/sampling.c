// SPDX-License-Identifier: GPL-2.0
/* What turns the kernel's records into samples: the ring, data sources, nodes and names. */
#include "support/fixture.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "collect/elf_file.h"
#include "collect/node_map.h"
#include "collect/pebs_ring.h"
#include "collect/spaces.h"
#include "plan/plan.h"

#define S(field, value) PERF_MEM_S(field, value)
#define LOAD_HIT (S(OP, LOAD) | S(LVL, HIT))
#define REMOTE S(REMOTE, REMOTE)

enum {
	PAGE = 4096,
	NO_SUCH_PID = 1 << 30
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
		struct sample sample = pebs_sample_decode(&record);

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
	const struct pebs_record *first;

	(void)state;
	page->data_size = PAGE;
	page->data_head = page->data_tail = 3 * PAGE - 16;
	for (sample.time_ns = 1; sample.time_ns <= 2; sample.time_ns++) {
		sample.physical = 0x1000 * sample.time_ns;
		for (size_t i = 0; i < sizeof(sample); i++)
			memcpy((char *)page + PAGE + page->data_head++ % PAGE, (char *)&sample + i,
			       1);
	}
	pebs_ring_drain(&(struct pebs_ring){ .page = page }, 1, records);
	assert_int_equal(records->len, 1);
	assert_int_equal(page->data_head - page->data_tail, sizeof(sample));
	first = &g_array_index(records, struct pebs_record, 0);
	assert_int_equal(((const struct pebs_sample *)first->header)->physical, 0x1000);
	free(first->header);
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

/* clang-format off */
static unsigned int landmark(void) { return __LINE__; }
/* clang-format on */

static struct sample named(struct spaces *spaces, int pid, uintptr_t instruction, const void *data,
			   uint64_t now_ns)
{
	struct sample sample = { instruction, (uintptr_t)data, .pid = pid };

	spaces_name(spaces, &sample, now_ns);
	return sample;
}

static void a_living_process_is_named(void **state)
{
	struct spaces *spaces = spaces_new();
	struct sample sample =
		named(spaces, getpid(), (uintptr_t)landmark, __builtin_frame_address(0), 1);
	char *later = mmap(NULL, 1 << 30, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	(void)state;
	assert_string_equal(sample.site->function, "landmark");
	assert_true(g_str_has_suffix(sample.site->file, "sampling.c"));
	assert_int_equal(sample.site->line, landmark());
	assert_string_equal(sample.mapping->name, "[stack]");

	sample = named(spaces, getpid(), 1, later, NS_PER_SECOND);
	assert_null(sample.site);
	assert_string_equal(sample.mapping->name, "[anon]");
	munmap(later, 1 << 30);
	spaces_free(spaces);
}

/* Where the linker puts code, its offset in the file is its distance from the file's start. */
static uint64_t landmark_offset(void)
{
	extern const char __executable_start[]; /* NOLINT: the linker's name */

	return (uintptr_t)landmark - (uintptr_t)__executable_start;
}

static void an_ended_process_is_named_by_what_was_announced(void **state)
{
	g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
	const struct mapping code = { self, 0x10000000, 0x20000000 };
	uintptr_t instruction = code.start + landmark_offset();
	struct spaces *spaces = spaces_new();
	struct sample sample;
	struct stat status;

	(void)state;
	assert_int_equal(stat(self, &status), 0);
	spaces_add_code(spaces, NO_SUCH_PID, &code, 0, status.st_ino);
	spaces_fork(spaces, NO_SUCH_PID, NO_SUCH_PID + 1);
	spaces_forget(spaces, NO_SUCH_PID);
	assert_null(named(spaces, NO_SUCH_PID, instruction, NULL, 1).site);
	assert_string_equal(named(spaces, NO_SUCH_PID + 1, instruction, NULL, 1).site->function,
			    "landmark");

	/* Another file has taken the name: its symbols would be wrong. */
	spaces_add_code(spaces, NO_SUCH_PID, &code, 0, status.st_ino + 1);
	sample = named(spaces, NO_SUCH_PID, instruction, NULL, 1);
	assert_string_equal(sample.site->object, self);
	assert_null(sample.site->function);
	spaces_free(spaces);
}

static void a_file_that_is_cut_short_names_nothing(void **state)
{
	int fd = memfd_create("program", 0);
	struct code_site site = { 0 };
	g_autofree char *bytes = NULL;
	struct elf_file *file;
	gsize size;

	(void)state;
	assert_null(elf_file_open(open("Makefile", O_RDONLY)));
	assert_true(g_file_get_contents("/proc/self/exe", &bytes, &size, NULL));
	assert_int_equal(write(fd, bytes, size), size);
	file = elf_file_open(dup(fd));
	assert_non_null(file);
	assert_int_equal(ftruncate(fd, 0), 0);
	elf_file_describe(file, landmark_offset(), &site);
	assert_null(site.function);
	elf_file_close(file);
	close(fd);
}

static void dwarf_that_links_to_another_file_is_not_read(void **state)
{
	g_autofree char *folder = g_dir_make_tmp(NULL, NULL);
	g_autofree char *make = xasprintf("cd %s && printf 'shared.debug\\0id' >link && objcopy "
					  "--add-section .gnu_debugaltlink=link /proc/%d/exe copy",
					  folder, getpid());
	g_autofree char *copy = xasprintf("%s/copy", folder);
	g_autofree char *clean = xasprintf("rm -r %s", folder);
	struct code_site site = { 0 };
	struct elf_file *file;

	(void)state;
	assert_int_equal(system(make), 0); /* NOLINT(cert-env33-c): a fixed command */
	file = elf_file_open(open(copy, O_RDONLY));
	assert_int_equal(system(clean), 0); /* NOLINT(cert-env33-c) */
	elf_file_describe(file, landmark_offset(), &site);
	assert_string_equal(site.function, "landmark");
	assert_null(site.file);
	elf_file_close(file);
}

static void samples_take_one_of_a_prime_number_of_turns(void **state)
{
	struct plan_request request = {
		.rows = true, .samples = true, .snapshot_ns = NS_PER_SECOND, .core_group_max = 6
	};
	struct selection selection;
	struct error err;
	struct run run;

	(void)state;
	fixture_run(&run, (struct fixture){ 0 });
	layout_free(&run.layout);
	assert_int_equal(selection_parse(&selection, NULL, NULL, &err), 0);
	request.selection = &selection;
	assert_int_equal(plan_make(&run.layout, &request, &processor_spr, &run.topology, &err), 0);
	/* The pinned group, which takes no turn, makes up for that of the samples. */
	assert_int_equal(run.layout.rotations[UNIT_CORE].nr_groups, 17);
	assert_near(plan_coverage(&run.layout, layout_find(&run.layout, "OCR.HWPF.PMM")), 1.0 / 17,
		    1e-9);
	selection_free(&selection);
	run_free(&run);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(sources_become_levels),
		cmocka_unit_test(a_ring_wraps_and_stops_at_a_time),
		cmocka_unit_test(a_block_of_two_nodes_has_none),
		cmocka_unit_test(a_living_process_is_named),
		cmocka_unit_test(an_ended_process_is_named_by_what_was_announced),
		cmocka_unit_test(a_file_that_is_cut_short_names_nothing),
		cmocka_unit_test(dwarf_that_links_to_another_file_is_not_read),
		cmocka_unit_test(samples_take_one_of_a_prime_number_of_turns),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
