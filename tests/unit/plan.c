// SPDX-License-Identifier: GPL-2.0
#include "support/fixture.h"

#include <string.h>

#include "machine/detect.h"
#include "plan/plan.h"

static bool has(const struct run *run, const char *event)
{
	return layout_find(&run->layout, event) != NO_EVENT;
}

static size_t boxes_counted(const struct run *run)
{
	size_t nr = 0;

	for (size_t b = 0; b < run->topology.nr_boxes; b++)
		nr += run->layout.seats[b].counted;
	return nr;
}

static void check_limits(const struct layout *layout, enum unit unit, const struct group *group)
{
	unsigned int offcore = 0, low = 0;

	for (unsigned int i = 0; i < group->size; i++) {
		const struct event *event;
		unsigned int code;

		if (group->events[i] == NO_EVENT)
			continue;
		event = &layout->events[group->events[i]];
		code = event->config & 0xff;
		assert_int_equal(event->unit, unit);
		if (unit == UNIT_CHA && code == 0x36)
			assert_int_equal(i, 0);
		if (unit == UNIT_CXLCM && code != 0x01)
			assert_int_equal(i >= 4, code >= 0x40);
		offcore += code == 0x2a;
		low += code && (code < 0x90 || code >> 4 == 0xd);
	}
	if (unit == UNIT_CORE)
		assert_true(offcore <= 2 && low <= 4 && group->size <= 6);
	else
		assert_true(group->size <= (unit == UNIT_CXLCM ? 8 : 4));
}

static void groups_keep_the_counter_limits(void **state)
{
	struct run run;

	(void)state;
	fixture_run(&run, (struct fixture){ 0 });
	for (enum unit unit = 0; unit < UNITS; unit++)
		for (size_t g = 0; g < run.layout.rotations[unit].nr_groups; g++)
			check_limits(&run.layout, unit, &run.layout.rotations[unit].groups[g]);
	assert_int_equal(run.layout.rotations[UNIT_CORE].nr_groups, 1 + 31);
	assert_true(plan_coverage(&run.layout, layout_find(&run.layout, "UNC_M_CAS_COUNT.RD")) ==
		    1);
	run_free(&run);
}

static void an_occupancy_runs_with_its_inserts_and_clock(void **state)
{
	const struct rotation *chas;
	size_t found = 0;
	struct run run;

	(void)state;
	fixture_run(&run, (struct fixture){ 0 });
	chas = &run.layout.rotations[UNIT_CHA];
	for (const struct group *g = chas->groups; g < chas->groups + chas->nr_groups; g++) {
		const struct event *events = run.layout.events;

		if ((events[g->events[0]].config & 0xff) != 0x36)
			continue;
		assert_int_equal(events[g->events[1]].config, events[g->events[0]].config - 1);
		assert_true(events[g->events[2]].clock);
		found++;
	}
	assert_true(found >= 8);
	run_free(&run);
}

static void every_group_is_on_as_many_chas_at_every_tick(void **state)
{
	static const unsigned int sizes[] = { 28, 32, 56, 60 };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		size_t groups, starts[64] = { 0 };
		struct run run;

		fixture_run(&run, (struct fixture){ .chas = sizes[i] });
		groups = run.layout.rotations[UNIT_CHA].nr_groups;
		for (size_t b = 0; b < run.topology.nr_boxes; b++) {
			const struct box *box = &run.topology.boxes[b];

			if (box->unit == UNIT_CHA && box->socket == 1 && box->cluster == 1)
				starts[run.layout.seats[b].phase]++;
		}
		for (size_t g = 0; g < groups; g++)
			assert_int_equal(starts[g] * groups, sizes[i] / 2);
		assert_true(groups && run.layout.ticks_per_snapshot % groups == 0);
		run_free(&run);
	}
}

static void a_narrow_choice_schedules_only_its_needs(void **state)
{
	struct run run;

	(void)state;
	fixture_run(&run, (struct fixture){ .path = "DRd" });
	assert_true(has(&run, "OCR.DEMAND_DATA_RD.PMM") &&
		    has(&run, "OCR.DEMAND_DATA_RD.SNC_DRAM"));
	for (size_t e = 0; e < run.layout.nr_events; e++)
		assert_null(strstr(run.layout.events[e].name, "RFO"));
	assert_int_equal(run.layout.rotations[UNIT_IMC].nr_groups, 0);
	run_free(&run);

	fixture_run(&run, (struct fixture){ .pmu = "core3-SB" });
	assert_true(has(&run, "MEM_INST_RETIRED.ALL_STORES") &&
		    !has(&run, "MEM_LOAD_RETIRED.L1_HIT"));
	assert_int_equal(run.layout.nr_cpus, 1);
	assert_int_equal(run.layout.cpus[0], 3);
	assert_int_equal(boxes_counted(&run), 0);
	run_free(&run);

	fixture_run(&run, (struct fixture){ .pmu = "socket1-CHA0-15,socket1-PCIe5" });
	assert_int_equal(boxes_counted(&run), 17);
	assert_int_equal(run.layout.nr_cpus, 0);
	run_free(&run);
}

static void check_rows_are_served(const char *path, const char *pmu)
{
	struct snapshot snapshot;
	struct capture capture;
	size_t requests = 0;
	struct run run;

	fixture_run(&run, (struct fixture){ path, pmu, .seconds = 5 });
	snapshot_init(&snapshot, &run);
	fixture_snapshot(&snapshot, &run, 0);
	if (run.layout.nr_cpus)
		fixture_task(&snapshot, &run, 0, 10, "a", TASK_WATCHED, 1e9);
	capture_model(&capture, &model_build, &run, &snapshot, path, pmu);
	for (const struct captured *f = capture.figures; f < capture.figures + capture.nr_figures;
	     f++) {
		if (f->value.event)
			fail_msg("--path %s --pmu %s lacks %s", path, pmu, f->value.event);
		requests += value_known(f->value);
	}
	assert_true(requests > 0);
	capture_free(&capture);
	snapshot_free(&snapshot);
	run_free(&run);
}

static void every_row_has_its_events_when_chosen_alone(void **state)
{
	static const char *const rows[][2] = {
		{ "DWr", "SB" },	  { "DRd", "L1D" },	  { "HWPF", "L1D" },
		{ "DRd", "LFB" },	  { "DRd", "L2" },	  { "RFO", "L2" },
		{ "HWPF", "L2" },	  { "DWr", "L2" },	  { "DRd", "core_LLC" },
		{ "RFO", "core_LLC" },	  { "HWPF", "core_LLC" }, { "DWr", "LLC" },
		{ "DRd", "CHA" },	  { "RFO", "CHA" },	  { "HWPF", "CHA" },
		{ "DWr", "CHA" },	  { "LD", "MC" },	  { "ST", "MC" },
		{ "LD", "PCIe" },	  { "LD", "CXL" },	  { "ST", "CXL" },
		{ "default", "default" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		check_rows_are_served(rows[i][0], rows[i][1]);
}

static void short_snapshots_close_core_counts_once_a_rotation(void **state)
{
	struct run run;

	(void)state;
	fixture_run(&run, (struct fixture){ .seconds = 0.001 });
	assert_int_equal(run.layout.tick_ns, 1000000);
	assert_int_equal(run.layout.ticks_per_snapshot, 1);
	assert_int_equal(run.layout.snapshots_per_core_span, 32 * 4);
	run_free(&run);
}

static int plan_raw(struct run *run, const char *text, struct error *err)
{
	struct raw_events raw = { 0 };
	struct selection selection;
	int ret;

	*run = (struct run){ 0 };
	topology_example(&run->topology, 2, 32);
	assert_int_equal(selection_parse(&selection, NULL, NULL, err), 0);
	ret = raw_events_parse(&raw, text, &processor_spr, err);
	if (!ret)
		ret = plan_make(&run->layout,
				&(struct plan_request){ &selection, .raw = &raw,
							.snapshot_ns = 10000000,
							.core_group_max = 6 },
				&processor_spr, &run->topology, err);
	selection_free(&selection);
	free(raw.list);
	return ret;
}

static void raw_events_take_perfs_syntax(void **state)
{
	char terms[PERF_SYNTAX_MAX];
	const struct event *event;
	struct error err;
	struct run run;

	(void)state;
	assert_int_equal(
		plan_raw(&run,
			 "uncore_cha_3/event=0x35,umask=0x10c8178201,name=x/, "
			 "uncore_cha_3/event=54,umask=0x10C8178201,thresh=1,edge,name='a b'/",
			 &err),
		0);
	assert_int_equal(run.layout.nr_events, 2);
	assert_int_equal(run.layout.events[0].config, 0x10c8178200000135);
	event = &run.layout.events[1];
	assert_string_equal(event->name, "a b");
	assert_int_equal(event->config, 0x10c8178201040136);
	assert_string_equal(event_perf_terms(&processor_spr, event, terms),
			    "uncore_cha/event=0x36,umask=0x10c8178201,edge=0x1,thresh=0x1");
	assert_int_equal(run.layout.rotations[UNIT_CHA].groups[0].events[0], 1);
	assert_int_equal(boxes_counted(&run), 2);
	assert_int_equal(run.layout.nr_cpus, 0);
	run_free(&run);

	assert_int_equal(
		plan_raw(&run, "{r20d1,cpu/event=0x2a,umask=1,offcore_rsp=0x10001/},cycles", &err),
		0);
	assert_int_equal(run.layout.rotations[UNIT_CORE].nr_groups, 2);
	assert_int_equal(run.layout.events[run.layout.nr_events - 1].config1, 0x10001);
	run_free(&run);
}

static void bad_raw_events_are_refused_by_cause(void **state)
{
	static const char *const cases[][2] = {
		{ "uncore_cha/evnt=1/", "did you mean event" },
		{ "uncore_cha/event=0x135/", "wider than" },
		{ "uncore_cha/event=zz/", "not a number" },
		{ "uncore_cha/umask=1/", "no event code" },
		{ "uncore_imc/event=0xff/", "fixed counter" },
		{ "uncore_cha/event=1", "second slash" },
		{ "uncore_upi/event=1/", "unknown PMU" },
		{ "uncore_cha_99/event=1/", "nothing can count" },
		{ "cpu/event=1,name=x/,cpu/event=2,name=x/", "two different events" },
		{ "NO_SUCH.EVENT", "unknown event" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct error err;
		struct run run;

		assert_int_equal(plan_raw(&run, cases[i][0], &err), -1);
		if (!err.usage || !strstr(err.text, cases[i][1]))
			fail_msg("%s: %s", cases[i][0], err.text);
		run_free(&run);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(groups_keep_the_counter_limits),
		cmocka_unit_test(an_occupancy_runs_with_its_inserts_and_clock),
		cmocka_unit_test(every_group_is_on_as_many_chas_at_every_tick),
		cmocka_unit_test(a_narrow_choice_schedules_only_its_needs),
		cmocka_unit_test(every_row_has_its_events_when_chosen_alone),
		cmocka_unit_test(short_snapshots_close_core_counts_once_a_rotation),
		cmocka_unit_test(raw_events_take_perfs_syntax),
		cmocka_unit_test(bad_raw_events_are_refused_by_cause),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
