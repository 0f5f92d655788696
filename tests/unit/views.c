// SPDX-License-Identifier: GPL-2.0
/* The views ddio, dir and bound, and how they are planned. */
#include <string.h>

#include "support/imported.h"
#include "support/stage.h"

#define IO "UNC_CHA_TOR_INSERTS.IO_"
#define assert_finding(text)                                               \
	do {                                                               \
		if (!strstr(capture.findings, text))                       \
			fail_msg("no '%s' in %s", text, capture.findings); \
	} while (0)

static size_t cha_at(int socket, int id)
{
	size_t b = 0;

	while (run.topology.boxes[b].unit != UNIT_CHA || run.topology.boxes[b].socket != socket ||
	       run.topology.boxes[b].id != id)
		b++;
	return b;
}

/* A CHA's words for a group: its clock, then its counts. */
static uint64_t *words_of(size_t box, size_t group)
{
	return snapshot.words + run.layout.seats[box].offset +
	       group * (1 + run.layout.rotations[UNIT_CHA].groups[0].size);
}

/* Multiplies what one CHA has counted. */
static void skew(int socket, int id, unsigned int factor)
{
	const struct rotation *rotation = &run.layout.rotations[UNIT_CHA];

	for (size_t g = 0; g < rotation->nr_groups; g++)
		for (unsigned int i = 0; i < rotation->groups[g].size; i++)
			words_of(cha_at(socket, id), g)[1 + i] *= factor;
}

/* 32 million requests on socket 1, and 3.2 million RFOs. */
static void stage_io(void)
{
	stage_reset((struct fixture){ .view = "ddio" });
	fixture_boxes(&snapshot, &run, 1, IO "HIT_PCIRDCUR", 3.2e6);
	fixture_boxes(&snapshot, &run, 1, IO "MISS_PCIRDCUR", 12.8e6);
	fixture_boxes(&snapshot, &run, 1, IO "HIT_ITOM", 9.6e6);
	fixture_boxes(&snapshot, &run, 1, IO "MISS_ITOM", 3.2e6);
	fixture_boxes(&snapshot, &run, 1, IO "HIT_ITOMCACHENEAR", 3.2e6);
	fixture_boxes(&snapshot, &run, 1, IO "MISS_RFO", 3.2e6);
}

#define AT(where, ...) NUMBER(.component = where, __VA_ARGS__)

static void ddio_totals(void **state)
{
	(void)state;
	stage_io();
	stage_play(&model_ddio, NULL, NULL);
	assert_string_equal(capture.figures[0].component, "CHA");
	assert_near(AT("CHA", .metric = "bandwidth"), 32e6 * 64 / 5, 1e-4);
	assert_near(AT("socket1-CHA", .path = "IO-read", .metric = "miss_ratio"), 0.8, 1e-4);
	assert_near(AT("socket1-CHA", .path = "IO-write", .metric = "hits"), 9.6e6, 1e-4);
	assert_true(AT("socket1-CHA", .path = "IO-partial", .metric = "miss_ratio") == 0);
	assert_int_equal(CAPTURED(&capture, .path = "IO-partial", .metric = "bandwidth").caveats,
			 CAVEAT_PARTIAL_LINES);
	assert_near(AT("socket1-CHA", .metric = "miss_ratio_with_rfo"), 0.5, 1e-4);
	assert_near(AT("socket1-CHA", .metric = "imbalance"), 1, 1e-4);
	assert_false(
		value_known(CAPTURED(&capture, .component = "socket0-CHA", .metric = "imbalance")));
	assert_finding("spread evenly over the slices of socket1-CHA");
	assert_finding("80% of devices' reads and 20% of their writes miss");
}

static void ddio_names_a_slice_and_says_that_it_took_turns(void **state)
{
	struct value own;

	(void)state;
	stage_io();
	skew(1, 21, 9);
	stage_play(&model_ddio, NULL, NULL);
	assert_string_equal(FOUND(.metric = "busiest")->component, "socket1-CHA21");
	assert_near(AT("socket1-CHA", .metric = "imbalance"), 9 * 32 / 40.0, 1e-4);
	assert_finding("socket1-CHA21 takes 22%");
	own = CAPTURED(&capture, .component = "socket1-CHA21", .path = "IO-partial",
		       .metric = "hits");
	assert_near(own.number, 9e5, 1e-4);
	assert_int_equal(own.status, STATUS_SCALED);
	assert_near(own.coverage, 0.25, 1e-4);
}

static void ddio_blames_no_slice_for_its_cluster(void **state)
{
	(void)state;
	stage_io();
	for (int id = 0; id < 16; id++)
		skew(1, id, 0);
	stage_play(&model_ddio, NULL, NULL);
	assert_finding("leans to SNC cluster 1");
}

/* Gives half of a CHA's time for an event, which leads its one group, to the group after. */
static void halve_turn(size_t box, const char *event)
{
	const struct rotation *rotation = &run.layout.rotations[UNIT_CHA];
	size_t g = 0;

	while (rotation->groups[g].events[0] != layout_find(&run.layout, event))
		g++;
	for (unsigned int i = 0; i <= rotation->groups[g].size; i++)
		words_of(box, g)[i] /= 2;
	words_of(box, (g + 1) % rotation->nr_groups)[0] += words_of(box, g)[0];
}

static void ddio_lets_no_slice_stand_in_for_another(void **state)
{
	(void)state;
	stage_io();
	skew(1, 21, 9);
	halve_turn(cha_at(1, 21), IO "HIT_ITOMCACHENEAR");
	stage_play(&model_ddio, NULL, NULL);
	assert_near(AT("socket1-CHA", .path = "IO-partial", .metric = "hits"), 4e6, 1e-4);

	snapshot_set_fault(&snapshot, &run, cha_at(1, 21), FAULT_BUSY);
	stage_play(&model_ddio, NULL, NULL);
	assert_false(value_known(CAPTURED(&capture, .component = "socket1-CHA", .metric = "hits")));
	assert_null(FOUND(.metric = "busiest"));
	assert_near(AT("socket1-CHA20", .path = "IO-read", .metric = "hits"), 1e5, 1e-4);
	assert_finding("I/O at socket1-CHA is not known");
}

static void ddio_without_io(void **state)
{
	(void)state;
	stage_reset((struct fixture){ .view = "ddio" });
	stage_play(&model_ddio, NULL, NULL);
	assert_string_equal(capture.findings, "No request from a device was counted.\n");
}

static void play_file(struct imported *imported, const struct model *model, const char *text)
{
	imported_init(imported, text, NULL);
	assert_true(model_applies(model, imported->run));
	capture_free(&capture);
	capture_model(&capture, model, imported->run, &imported->sum, NULL, NULL);
}

static void ddio_on_a_file_of_sums(void **state)
{
	struct imported imported;

	(void)state;
	play_file(
		&imported, &model_ddio,
		"1000 unc_cha_tor_inserts.io_pcirdcur\n250 unc_cha_tor_inserts.io_miss_pcirdcur\n");
	assert_true(NUMBER(.path = "IO-read", .metric = "hits") == 750);
	assert_false(value_known(CAPTURED(&capture, .path = "IO-read", .metric = "bandwidth")));
	assert_false(value_known(CAPTURED(&capture, .path = "IO-write", .metric = "hits")));
	assert_false(value_known(CAPTURED(&capture, .metric = "imbalance")));
	assert_finding("25% of devices' reads miss");
	imported_free(&imported);
}

static void dir_adds_both_kinds_of_box(void **state)
{
	(void)state;
	stage_reset((struct fixture){ .view = "dir" });
	fixture_boxes(&snapshot, &run, 0, "UNC_M2M_DIRECTORY_HIT.ANY", 30e6);
	fixture_boxes(&snapshot, &run, 0, "UNC_M2M_DIRECTORY_MISS.ANY", 10e6);
	fixture_boxes(&snapshot, &run, 0, "UNC_M2M_DIRECTORY_UPDATE.ANY", 6.8e6);
	fixture_boxes(&snapshot, &run, 0, "UNC_CHA_DIR_UPDATE.ANY", 3.2e6);
	fixture_boxes(&snapshot, &run, 0, "UNC_CHA_DIR_LOOKUP.SNP", 3.2e6);
	fixture_boxes(&snapshot, &run, 0, "UNC_CHA_DIR_LOOKUP.NO_SNP", 28.8e6);
	stage_play(&model_dir, NULL, NULL);
	assert_near(AT("socket0-M2M", .metric = "lookup_rate"), 8e6, 1e-6);
	assert_near(AT("socket0-M2M", .metric = "hit_ratio"), 0.75, 1e-6);
	assert_near(AT("socket0-M2M", .metric = "miss_ratio"), 0.25, 1e-6);
	assert_near(AT("socket0-CHA", .metric = "snoop_ratio"), 0.1, 1e-6);
	assert_near(AT("socket0-directory", .metric = "update_rate"), 2e6, 1e-6);
	assert_near(AT("directory", .metric = "update_bandwidth"), 128e6, 1e-6);
	assert_int_equal(CAPTURED(&capture, .component = "directory").status, STATUS_MEASURED);
	assert_finding("100 lookups come with 25 updates, which write 128.0 MB/s");
	assert_finding("No lookup was counted in socket1-directory");

	/* Some of the CHAs must not pass for all of them. */
	stage_play(&model_dir, NULL, "MC,socket0-CHA0-3");
	assert_false(value_known(CAPTURED(&capture, .component = "socket0-directory")));
	assert_finding("at least 17 updates");
}

static void dir_knows_granite_rapids_names(void **state)
{
	struct imported imported;

	(void)state;
	play_file(&imported, &model_dir, "300 unc_b2cmi_directory_lookup.any\n");
	assert_true(AT("M2M", .metric = "lookups") == 300);
	imported_free(&imported);
}

static void stage_process(int pid, const char *name, double l2_miss, double stores)
{
	size_t task = fixture_task(&snapshot, &run, pid % 4, pid, name, TASK_WATCHED, 3e9);
	const struct {
		const char *event;
		double count;
	} counts[] = {
		{ "INST_RETIRED.ANY", 1.5e9 },
		{ "CYCLE_ACTIVITY.STALLS_TOTAL", l2_miss + stores + 9e8 },
		{ "EXE_ACTIVITY.BOUND_ON_LOADS", l2_miss + 3e8 },
		{ "EXE_ACTIVITY.BOUND_ON_STORES", stores },
		{ "MEMORY_ACTIVITY.STALLS_L1D_MISS", l2_miss + 6e7 },
		{ "MEMORY_ACTIVITY.STALLS_L2_MISS", l2_miss },
		{ "MEMORY_ACTIVITY.STALLS_L3_MISS", l2_miss * 0.75 },
		{ "ARITH.DIV_ACTIVE", 1.5e8 },
		{ "MEM_LOAD_RETIRED.L1_HIT", 2.7e8 },
		{ "MEM_LOAD_RETIRED.L1_MISS", 3e7 },
		{ "MEM_LOAD_RETIRED.L2_HIT", 1.8e7 },
		{ "MEM_LOAD_RETIRED.L2_MISS", 1.2e7 },
		{ "MEM_LOAD_RETIRED.L3_HIT", 3e6 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
		fixture_count(&snapshot, &run, task, counts[i].event, counts[i].count);
}

#define OF(name, ...) NUMBER(.process = name, __VA_ARGS__)

static void bound_judges_each_process(void **state)
{
	(void)state;
	stage_reset((struct fixture){ .view = "bound" });
	stage_process(100, "chase", 1.8e9, 0);
	stage_process(101, "sort", 0.9e9, 0);
	stage_process(102, "fill", 0.3e9, 1.2e9);
	stage_play(&model_bound, NULL, NULL);
	assert_string_equal(FOUND(.process = "chase", .metric = "verdict")->place, "off-core");
	assert_string_equal(FOUND(.process = "sort", .metric = "verdict")->place, "mixed");
	assert_string_equal(FOUND(.process = "fill", .metric = "verdict")->place, "on-core");
	assert_near(known(APP(.metric = "off_core_share")), 1 / 3.0, 1e-6);
	assert_near(OF("chase", .metric = "on_core_share"), 0.4, 1e-6);
	assert_near(OF("chase", .metric = "slowdown_at_lower_clock"), 0.4 / 0.8 + 0.6 - 1, 1e-6);
	assert_int_equal(APP(.metric = "slowdown_at_lower_clock").status, STATUS_MODELLED);
	assert_near(OF("chase", .metric = "ipc"), 0.5, 1e-6);
	assert_near(OF("chase", .metric = "divider_share"), 0.05, 1e-6);
	assert_near(OF("chase", .metric = "stall_share", .place = "L1D"), 0.08, 1e-6);
	assert_near(OF("chase", .metric = "stall_share", .place = "LLC"), 0.15, 1e-6);
	assert_near(OF("fill", .metric = "memory_stall_share"), 0.6, 1e-6);
	assert_near(OF("fill", .metric = "other_stall_share"), 0.2, 1e-6);
	assert_near(OF("sort", .metric = "hit_rate", .place = "L1D"), 0.9, 1e-6);
	assert_near(OF("sort", .metric = "hit_rate", .place = "L2"), 0.6, 1e-6);
	assert_near(OF("sort", .metric = "hit_rate", .place = "LLC"), 0.25, 1e-6);
	assert_finding("chase (pid 100) is off-core");
	assert_finding("it also waits on stores for 40%");
	assert_int_equal(
		FOUND(.process = "fill", .metric = "slowdown_at_lower_clock")->value.caveats,
		CAVEAT_WAITS_ON_STORES);
	assert_int_equal(
		FOUND(.process = "chase", .metric = "slowdown_at_lower_clock")->value.caveats, 0);
}

static void bound_counts_late_prefetches_as_off_core(void **state)
{
	double hits_cycles = 1.8e7 * 4.4 * run.topology.tsc_hz / 1e9;

	(void)state;
	stage_reset((struct fixture){ .view = "bound" });
	stage_process(100, "stream", 0.3e9, 0);
	fixture_count(&snapshot, &run, 0, "MEMORY_ACTIVITY.STALLS_L1D_MISS", 2.4e9);
	fixture_count(&snapshot, &run, 0, "EXE_ACTIVITY.BOUND_ON_LOADS", 2.5e9);
	fixture_count(&snapshot, &run, 0, "CYCLE_ACTIVITY.STALLS_TOTAL", 2.6e9);
	stage_play(&model_bound, NULL, NULL);
	assert_string_equal(FOUND(.process = "stream", .metric = "verdict")->place, "off-core");
	assert_near(OF("stream", .metric = "off_core_share"), (2.4e9 - hits_cycles) / 3e9, 1e-4);
}

static void bound_gives_no_verdict_on_counts_that_fail_a_check(void **state)
{
	(void)state;
	stage_reset((struct fixture){ .view = "bound" });
	stage_process(100, "chase", 1.8e9, 0);
	fixture_count(&snapshot, &run, 0, "MEMORY_ACTIVITY.STALLS_L1D_MISS", 1e6);
	stage_play(&model_bound, NULL, NULL);
	assert_null(FOUND(.metric = "verdict")->place);
	assert_finding("is not known: MEMORY_ACTIVITY.STALLS_L2_MISS failed check 1");
}

static void a_view_is_planned_only_when_asked_for(void **state)
{
	(void)state;
	assert_false(model_applies(&model_ddio, &run));
	assert_false(model_applies(&model_dir, &run));
	assert_int_equal(layout_find(&run.layout, "ARITH.DIV_ACTIVE"), NO_EVENT);

	stage_reset((struct fixture){ .view = "ddio" });
	assert_true(model_applies(&model_ddio, &run));
	assert_false(model_applies(&model_bound, &run));
	assert_int_equal(run.layout.nr_cpus, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		STAGED(ddio_totals),
		STAGED(ddio_names_a_slice_and_says_that_it_took_turns),
		STAGED(ddio_blames_no_slice_for_its_cluster),
		STAGED(ddio_lets_no_slice_stand_in_for_another),
		STAGED(ddio_without_io),
		STAGED(ddio_on_a_file_of_sums),
		STAGED(dir_adds_both_kinds_of_box),
		STAGED(dir_knows_granite_rapids_names),
		STAGED(bound_judges_each_process),
		STAGED(bound_counts_late_prefetches_as_off_core),
		STAGED(bound_gives_no_verdict_on_counts_that_fail_a_check),
		STAGED(a_view_is_planned_only_when_asked_for),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
