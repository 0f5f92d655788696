// SPDX-License-Identifier: GPL-2.0
/* Everything that goes into a recording comes out again, today and from an old file. */
#include <glib.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "support/fixture.h"

#include "store/recorder.h"
#include "store/recording.h"

/* Written by the first release from odd_run() and odd_snapshot(). Never write it again. */
#define SAMPLE "tests/data/format1.pfnl"

enum {
	SAMPLE_SNAPSHOTS = 6
};

#define assert_same(a, b, field) assert_memory_equal(&(a)->field, &(b)->field, sizeof((a)->field))

static void odd_topology(struct topology *topology)
{
	*topology = (struct topology){
		"SPR",
		"A \xff brand",
		6,
		143,
		8,
		2.1e9,
		2,
		4,
		.tier = { CXL_FILTER_REMOTE, true, 31.5, 110.25, 190 },
	};
	*APPEND(topology->cpus, topology->nr_cpus) = (struct cpu){ 0, 1, 2 };
	*APPEND(topology->cpus, topology->nr_cpus) = (struct cpu){ 223, ANY, ANY };
	*APPEND(topology->nodes, topology->nr_nodes) =
		(struct node){ 4, ANY, 1ULL << 40, .slow = true };
	*APPEND(topology->boxes, topology->nr_boxes) = (struct box){ UNIT_CHA, 1, 59, 3, 4 };
	*APPEND(topology->boxes, topology->nr_boxes) = (struct box){ UNIT_IMC, 1, 0, 0, 5 };
	*APPEND(topology->boxes, topology->nr_boxes) = (struct box){ UNIT_CXLDP, ANY, ANY, ANY, 8 };
	topology_match_devices(topology);
	topology->devices->from[FROM_NEAR].idle_ns = 255.125;
}

static void add_group(struct layout *layout, enum unit unit, struct group group)
{
	*APPEND(layout->rotations[unit].groups, layout->rotations[unit].nr_groups) = group;
}

static void odd_run(struct run *run)
{
	struct layout *layout = &run->layout;

	*run = (struct run){ .host = xstrdup("h\nost"),
			     .application = xstrdup("a b,c=d\\ \xfe"),
			     .started_ns = 1700000000123456789 };
	odd_topology(&run->topology);
	*layout = (struct layout){ .prescaled = true,
				   .tick_ns = 1234567,
				   .ticks_per_snapshot = 9,
				   .snapshots_per_core_span = 2 };
	layout_add_event(layout, &(struct event){ "x' OR 1=1", UNIT_CHA, UINT64_MAX, 7, true, false,
						  0, 0, "" });
	layout_add_event(layout,
			 &(struct event){ "reads", UNIT_CXLDP, 1, 0, false, true, 0, 2, "MiB" });
	layout_add_event(layout, &(struct event){ .name = EVENT_CYCLES, .unit = UNIT_CORE });
	add_group(layout, UNIT_CHA, (struct group){ 2, .events = { 0, NO_EVENT } });
	for (int i = 0; i < 6; i++)
		add_group(layout, UNIT_CHA, (struct group){ 2, .events = { NO_EVENT, 0 } });
	add_group(layout, UNIT_CXLDP, (struct group){ 1, .events = { 1 } });
	add_group(layout, UNIT_CORE, (struct group){ 1, .events = { 2 } });
	layout->seats = xcalloc(3, sizeof(struct seat));
	layout->seats[0] = (struct seat){ .counted = true, .phase = 1 };
	layout->seats[2] = (struct seat){ .counted = true };
	*APPEND(layout->cpus, layout->nr_cpus) = ANY;
	*APPEND(layout->cpus, layout->nr_cpus) = 223;
	layout_finish(layout, &run->topology);
	run_set_fact(run, "kernel", "%s", "");
	*APPEND(run->marks, run->nr_marks) = (struct mark){ 1500, xstrdup("<script>") };
}

/* Of every length, so that differences have every size and sign. */
static uint64_t odd_word(uint64_t n, size_t i)
{
	return (n + i) % 5 ? (n * 31 + i + 1) * 0x9e3779b97f4a7c15ULL >> (n * 7 + i * 13) % 64 :
			     -(n & 1);
}

static void odd_snapshot(struct snapshot *snapshot, const struct run *run, uint64_t n)
{
	struct tiering *tiering = &snapshot->tiering;

	snapshot_clear(snapshot, run);
	snapshot->number = n + (n > 2);
	snapshot->span = (struct span){ n * 1000, n * 1000 + 1000, 1000 - n % 7 };
	snapshot->cost = (struct cost){ n + 1, n + 2, n + 3, n + 4 };
	for (size_t i = 0; i < run->layout.nr_words; i++)
		snapshot->words[i] = odd_word(n, i);
	if (n % 3 == 1 && run->topology.nr_boxes)
		snapshot->faults[run->topology.nr_boxes - 1] = FAULT_JUMPED;
	if (n % 2)
		return;
	snapshot->core_span = (struct span){ n * 500, n * 1000 + 1000, n * 500 + 1000 };
	for (size_t t = 0; t < n % 5; t++) {
		struct task task = { n << 40, (int)t - 1,      INT_MAX - (int)t,
				     -1,      (unsigned int)t, .name = "\xff\n fifteen byte" };
		uint64_t *words = snapshot_add_task(snapshot, run, &task);

		for (size_t i = 0; i < run->layout.rotations[UNIT_CORE].nr_words; i++)
			words[i] = odd_word(n + t, i);
	}
	tiering->span = snapshot->core_span;
	tiering->promoted_pages = n + 5;
	tiering->demoted_pages = n + 6;
	for (size_t i = 0; i < n % 3; i++)
		*APPEND(tiering->residency, tiering->nr_residency) =
			(struct residency){ 412, (int)i, .bytes = n << 33 };
}

static void assert_same_topology(const struct topology *a, const struct topology *b)
{
	assert_string_equal(a->processor, b->processor);
	assert_string_equal(a->brand, b->brand);
	assert_true(a->family == b->family && a->model == b->model && a->stepping == b->stepping);
	assert_true(a->tsc_hz == b->tsc_hz && a->nr_sockets == b->nr_sockets &&
		    a->nr_clusters == b->nr_clusters);
	assert_true(a->nr_cpus == b->nr_cpus && a->nr_nodes == b->nr_nodes &&
		    a->nr_boxes == b->nr_boxes);
	assert_memory_equal(a->cpus, b->cpus, a->nr_cpus * sizeof(*a->cpus));
	assert_memory_equal(a->boxes, b->boxes, a->nr_boxes * sizeof(*a->boxes));
	for (const struct node *x = a->nodes, *y = b->nodes; x != a->nodes + a->nr_nodes; x++, y++)
		assert_true(x->id == y->id && x->socket == y->socket && x->bytes == y->bytes &&
			    x->slow == y->slow && x->mixed == y->mixed);
	assert_true(a->tier.filter == b->tier.filter && a->tier.port_splits == b->tier.port_splits);
	assert_true(a->tier.flat == b->tier.flat && a->tier.has_optane == b->tier.has_optane);
	assert_true(a->tier.idle_llc_ns == b->tier.idle_llc_ns &&
		    a->tier.idle_dram_ns == b->tier.idle_dram_ns);
	assert_true(a->tier.idle_remote_ns == b->tier.idle_remote_ns);
	assert_int_equal(a->nr_devices, b->nr_devices);
	for (size_t d = 0; d < a->nr_devices; d++)
		assert_memory_equal(&a->devices[d], &b->devices[d], sizeof(*a->devices));
}

static void assert_same_layout(const struct layout *a, const struct layout *b, size_t nr_boxes)
{
	assert_true(a->nr_events == b->nr_events && a->nr_cpus == b->nr_cpus &&
		    a->nr_words == b->nr_words);
	for (const struct event *x = a->events, *y = b->events; x != a->events + a->nr_events;
	     x++, y++) {
		assert_string_equal(x->name, y->name);
		assert_string_equal(x->measure, y->measure);
		assert_true(x->unit == y->unit && x->config == y->config &&
			    x->config1 == y->config1);
		assert_true(x->derived == y->derived && x->clock == y->clock &&
			    x->decimals == y->decimals);
	}
	for (size_t unit = 0; unit < UNITS; unit++) {
		assert_same(a, b, rotations[unit].nr_groups);
		for (size_t g = 0; g < a->rotations[unit].nr_groups; g++)
			assert_memory_equal(&a->rotations[unit].groups[g],
					    &b->rotations[unit].groups[g],
					    offsetof(struct group, samples));
	}
	for (size_t box = 0; box < nr_boxes; box++)
		assert_true(a->seats[box].counted == b->seats[box].counted &&
			    a->seats[box].phase == b->seats[box].phase);
	assert_memory_equal(a->cpus, b->cpus, a->nr_cpus * sizeof(int));
	assert_true(a->prescaled == b->prescaled && a->tick_ns == b->tick_ns);
	assert_same(a, b, ticks_per_snapshot);
	assert_same(a, b, snapshots_per_core_span);
}

static void assert_same_run(const struct run *a, const struct run *b)
{
	assert_true(!g_strcmp0(a->host, b->host) && !g_strcmp0(a->application, b->application));
	assert_true(a->started_ns == b->started_ns && a->nr_facts == b->nr_facts &&
		    a->nr_marks == b->nr_marks);
	for (size_t i = 0; i < a->nr_facts; i++)
		assert_string_equal(a->facts[i].text, run_fact(b, a->facts[i].key));
	for (size_t i = 0; i < a->nr_marks; i++)
		assert_true(a->marks[i].time_ns == b->marks[i].time_ns &&
			    !strcmp(a->marks[i].text, b->marks[i].text));
	assert_same_topology(&a->topology, &b->topology);
	assert_same_layout(&a->layout, &b->layout, a->topology.nr_boxes);
}

static void assert_same_snapshot(const struct snapshot *a, const struct snapshot *b,
				 const struct run *run)
{
	assert_same(a, b, number);
	assert_same(a, b, span);
	assert_same(a, b, core_span);
	assert_same(a, b, cost);
	assert_same(a, b, nr_tasks);
	assert_same(a, b, tiering.span);
	assert_same(a, b, tiering.promoted_pages);
	assert_same(a, b, tiering.demoted_pages);
	assert_same(a, b, tiering.nr_residency);
	assert_same(a, b, tiering.movers_span);
	assert_same(a, b, tiering.movers.nr);
	assert_memory_equal(a->words, b->words, run->layout.nr_words * sizeof(uint64_t));
	assert_memory_equal(a->faults, b->faults, run->topology.nr_boxes);
	assert_memory_equal(a->tasks, b->tasks, a->nr_tasks * sizeof(struct task));
	assert_memory_equal(a->task_words, b->task_words,
			    a->nr_tasks * run->layout.rotations[UNIT_CORE].nr_words *
				    sizeof(uint64_t));
	assert_memory_equal(a->tiering.residency, b->tiering.residency,
			    a->tiering.nr_residency * sizeof(struct residency));
}

static struct recorder *record(struct run *run, const char *name, enum recorder_mode mode,
			       uint64_t nr)
{
	struct snapshot snapshot;
	struct error err;
	struct recorder *recorder = recorder_open(run, name, true, mode, &err);

	if (!recorder || recorder_start(recorder, &err))
		fail_msg("%s", err.text);
	snapshot_init(&snapshot, run);
	for (uint64_t n = 0; n < nr; n++) {
		odd_snapshot(&snapshot, run, n);
		assert_int_equal(recorder_add(recorder, &snapshot, &err), 0);
	}
	snapshot_free(&snapshot);
	return recorder;
}

static void assert_holds(const char *path, const struct run *run, uint64_t nr)
{
	const struct snapshot *read;
	struct snapshot expected;
	struct error err;
	struct source *source = recording_open(path, &err);

	if (!source) {
		fail_msg("%s", err.text);
		return;
	}
	assert_same_run(run, &source->run);
	assert_true(source->ending.closed && source->ending.exit_status == 3);
	assert_true(source->tally.snapshots == nr && source->tally.lost == (nr > 3));
	snapshot_init(&expected, run);
	for (uint64_t n = 0; n < nr; n++) {
		assert_int_equal(source_next(source, &read, &err), 1);
		odd_snapshot(&expected, run, n);
		assert_same_snapshot(&expected, read, run);
	}
	assert_int_equal(source_next(source, &read, &err), 0);
	assert_int_equal(source->nr_damaged, 0);
	snapshot_free(&expected);
	source_close(source);
}

static void round_trip(struct run *run, enum recorder_mode mode, uint64_t nr)
{
	struct recorder *recorder = record(run, "odd", mode, nr);
	g_autofree char *path = xstrdup(recorder_path(recorder));
	struct error err;

	run_set_fact(run, "learnt last", "\xff");
	assert_int_equal(recorder_close(recorder, 3, &err), 0);
	assert_holds(path, run, nr);
	assert_int_equal(unlink(path), 0);
	run_free(run);
}

/* What the stored sample is too old to have. */
static void add_odd_devices(struct topology *topology)
{
	topology->tier.flat = topology->tier.has_optane = true;
	topology->nodes->mixed = true;
	for (int node = ANY; node < 1; node++) {
		struct slow_device *device = APPEND(topology->devices, topology->nr_devices);

		memset(device, 0, sizeof(*device));
		device->node = node;
		device->kind = KIND_OPTANE;
		device->sockets = 3;
		device->claim = (struct claim){ 250, 16000 };
		device->ports[PORT_CXLDP] = (struct ports){ 2, { { 1, 3 }, { 0, 7 } } };
		device->from[FROM_FAR].cha[PATH_HWPF] = SEEN_AS_REMOTE_DRAM;
		device->from[FROM_FAR].core[PATH_RFO] = SEEN_AS_DRAM;
		device->from[FROM_NEAR].retired = SEEN_AS_CXL;
		device->from[FROM_NEAR].idle_ns = 255.125;
		device->idle_shared = true;
		device->write_bytes = 16;
		device->port_reads = PORT_READS_YES;
		device->peak_mb_s = 9000.5;
		strcpy(device->sample_label, "pmem");
		device->sample_one_in = 56.7;
	}
}

static void every_field_comes_back(void **state)
{
	static const uint64_t lengths[] = { 0, 1, 20000 };
	struct run run;

	(void)state;
	for (size_t i = 0; i < 2 * ARRAY_SIZE(lengths); i++) {
		odd_run(&run);
		add_odd_devices(&run.topology);
		run.layout.rotations[UNIT_CORE].groups->weight = 13;
		round_trip(&run, i % 2 ? RECORDER_LIVE : RECORDER_WHOLE, lengths[i / 2]);
	}
}

static void an_empty_machine_comes_back(void **state)
{
	struct run run = { 0 };

	(void)state;
	layout_finish(&run.layout, &run.topology);
	round_trip(&run, RECORDER_WHOLE, 5);
}

static void format_1_can_still_be_read(void **state)
{
	struct run run;

	(void)state;
	odd_run(&run);
	assert_holds(SAMPLE, &run, SAMPLE_SNAPSHOTS);
	run_free(&run);
}

/* If one of these grows, store the new field in description.c or chunk.c, and compare it above. */
static void no_field_is_new(void **state)
{
	(void)state;
	assert_int_equal(sizeof(struct run), 824);
	assert_int_equal(sizeof(struct slow_device), 576);
	assert_int_equal(sizeof(struct event), 176);
	assert_int_equal(sizeof(struct snapshot), 376);
	assert_int_equal(sizeof(struct sample), 80);
}

static void an_unfinished_overwrite_replaces_nothing(void **state)
{
	struct recorder *recorder;
	g_autofree char *path = NULL;
	struct error err;
	struct run run;

	(void)state;
	odd_run(&run);
	recorder = record(&run, "kept", RECORDER_WHOLE, 4);
	path = xstrdup(recorder_path(recorder));
	assert_int_equal(recorder_close(recorder, 3, &err), 0);

	recorder_discard(record(&run, "kept", RECORDER_WHOLE, 9));
	assert_int_equal(
		recorder_close(recorder_open(&run, "kept", true, RECORDER_LIVE, &err), 0, &err), 0);
	assert_holds(path, &run, 4);
	assert_int_equal(unlink(path), 0);
	run_free(&run);
}

static void sections_of_later_releases_are_skipped(void **state)
{
	struct chunk_encoder encoder;
	struct chunk_decoder decoder;
	struct bytes content = { 0 };
	struct snapshot snapshot;
	struct run run;

	(void)state;
	odd_run(&run);
	snapshot_init(&snapshot, &run);
	chunk_encoder_init(&encoder, &run);
	for (uint64_t n = 0; n < 3; n++) {
		size_t start;

		odd_snapshot(&snapshot, &run, n);
		chunk_encode(&encoder, &snapshot);
		start = section_begin(&encoder.content, 200);
		put_number(&encoder.content, UINT64_MAX);
		section_end(&encoder.content, start);
	}
	chunk_encoder_take(&encoder, &content);
	chunk_decoder_init(&decoder, &run);
	assert_true(chunk_decoder_begin(
		&decoder,
		(struct cursor){ .at = content.data, .end = content.data + content.size }));
	for (uint64_t n = 0; n < 3; n++) {
		assert_int_equal(chunk_decode(&decoder), 1);
		odd_snapshot(&snapshot, &run, n);
		assert_same_snapshot(&snapshot, &decoder.snapshot, &run);
	}
	assert_int_equal(chunk_decode(&decoder), 0);
	chunk_decoder_free(&decoder);
	chunk_encoder_free(&encoder);
	bytes_free(&content);
	snapshot_free(&snapshot);
	run_free(&run);
}

static void a_file_that_takes_the_name_meanwhile_stays(void **state)
{
	(void)state;
	for (enum recorder_mode mode = RECORDER_LIVE; mode <= RECORDER_WHOLE; mode++) {
		g_autofree char *path = NULL, *text = NULL;
		struct recorder *recorder;
		struct error err;
		struct run run;
		int failed;

		odd_run(&run);
		recorder = recorder_open(&run, "late", false, mode, &err);
		path = xstrdup(recorder_path(recorder));
		assert_true(g_file_set_contents(path, "precious", -1, NULL));
		failed = recorder_start(recorder, &err);
		failed |= recorder_close(recorder, 0, &err);
		assert_true(failed && strstr(err.text, "File exists"));
		assert_true(g_file_get_contents(path, &text, NULL, NULL));
		assert_string_equal(text, "precious");
		unlink(path);
		run_free(&run);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_field_comes_back),
		cmocka_unit_test(an_empty_machine_comes_back),
		cmocka_unit_test(format_1_can_still_be_read),
		cmocka_unit_test(no_field_is_new),
		cmocka_unit_test(an_unfinished_overwrite_replaces_nothing),
		cmocka_unit_test(a_file_that_takes_the_name_meanwhile_stays),
		cmocka_unit_test(sections_of_later_releases_are_skipped),
	};
	g_autofree char *store = g_dir_make_tmp(NULL, NULL);
	int failed;

	setenv("PFNL_STORE", store, 1);
	failed = cmocka_run_group_tests(tests, NULL, NULL);
	return rmdir(store) || failed; /* nothing may be left behind */
}
