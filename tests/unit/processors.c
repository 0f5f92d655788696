// SPDX-License-Identifier: GPL-2.0
/* Plans and settings on each processor. */
#include "support/fixture.h"

#include <string.h>

#include "machine/config.h"
#include "machine/detect.h"
#include "plan/plan.h"

#define SKX_TOR(filter) "uncore_cha/event=0x35,umask=0x21," filter "/"

/* Of the path map, or of these events alone. */
static int plan_on(struct run *run, const struct processor *processor, const char *events,
		   struct error *err)
{
	struct raw_events raw = { 0 };
	struct selection selection;
	struct plan_request request = { &selection, .rows = !events, .raw = events ? &raw : NULL,
					.snapshot_ns = 5000000000,
					.core_group_max = GROUP_SIZE_MAX };
	int ret = events ? raw_events_parse(&raw, events, processor, err) : 0;

	*run = (struct run){ 0 };
	topology_example_of(&run->topology, processor, 2, 28);
	assert_int_equal(selection_parse(&selection, NULL, NULL, err), 0);
	if (!ret)
		ret = plan_make(&run->layout, &request, processor, &run->topology, err);
	selection_free(&selection);
	free(raw.list);
	return ret;
}

static void assert_one_filter(const struct layout *layout, const struct group *group)
{
	uint64_t filter = 0;

	for (const int *event = group->events; event < group->events + group->size; event++) {
		uint64_t own = *event == NO_EVENT ? 0 : layout->events[*event].config1;

		assert_true(!own || !filter || own == filter);
		filter |= own;
	}
}

static void a_skylake_group_has_one_filter_and_few_core_events(void **state)
{
	const struct rotation *chas, *core;
	struct error err;
	struct run run;

	(void)state;
	assert_int_equal(plan_on(&run, &processor_skx, NULL, &err), 0);
	chas = &run.layout.rotations[UNIT_CHA];
	core = &run.layout.rotations[UNIT_CORE];
	assert_int_equal(chas->nr_groups, 14);
	for (size_t g = 0; g < chas->nr_groups; g++)
		assert_one_filter(&run.layout, &chas->groups[g]);
	for (size_t g = 1; g < core->nr_groups; g++)
		assert_in_range(core->groups[g].size, 1, 3);
	run_free(&run);
}

static void raw_events_share_a_group_only_under_one_filter(void **state)
{
	char terms[PERF_SYNTAX_MAX];
	struct error err;
	struct run run;

	(void)state;
	assert_int_equal(
		plan_on(&run, &processor_skx,
			SKX_TOR("config1=0x4043300000000") "," SKX_TOR("config1=0x4003300000000") "," SKX_TOR(
				"filter_rem,filter_loc,filter_nm,filter_not_nm,filter_opc0=0x202") ",uncore_cha/event=0/",
			&err),
		0);
	assert_int_equal(run.layout.rotations[UNIT_CHA].nr_groups, 2);
	assert_int_equal(run.layout.events[2].config1, run.layout.events[0].config1);
	assert_string_equal(event_perf_terms(&processor_skx, &run.layout.events[1], terms),
			    "uncore_cha/event=0x35,umask=0x21,filter_rem=0x1,filter_loc=0x1,"
			    "filter_nm=0x1,filter_not_nm=0x1,filter_opc0=0x200");
	run_free(&run);
}

static void events_that_would_count_something_else_are_refused(void **state)
{
	static const struct {
		const struct processor *processor;
		const char *event, *words;
	} cases[] = {
		{ &processor_skx, SKX_TOR(""), "counts nothing without a filter" },
		{ &processor_icx, SKX_TOR("config1=0x4043300000000"), "only Skylake's CHAs" },
		{ &processor_icx, "UNC_CHA_TOR_INSERTS.IA_MISS_DRD_CXL_ACC", "unknown event" },
		{ &processor_icx, "MEMORY_ACTIVITY.STALLS_L3_MISS", "unknown event" },
		{ &processor_gnr, "uncore_m2m/event=1/", "uncore_b2cmi" },
		{ &processor_emr, "uncore_cha/event=0/", "no event code" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct error err;
		struct run run;

		assert_int_equal(plan_on(&run, cases[i].processor, cases[i].event, &err), -1);
		assert_non_null(strstr(err.text, cases[i].words));
		run_free(&run);
	}
}

static void without_cxl_remote_dram_stands_in_only_when_asked(void **state)
{
	struct config config = { 0 };
	struct topology topology;
	struct error err;

	(void)state;
	topology_example_of(&topology, &processor_icx, 2, 28);
	assert_int_equal(config_apply(&config, &topology, &err), 0);
	assert_false(topology_has_slow_tier(&topology));

	config.has[KEY_NODES] = config.slow_nodes[2] = true;
	assert_int_equal(config_apply(&config, &topology, &err), 0);
	assert_int_equal(topology.tier.filter, CXL_FILTER_REMOTE);

	config.has[KEY_FILTER] = true;
	assert_int_equal(config_apply(&config, &topology, &err), -1);
	assert_non_null(strstr(err.text, "has no CXL"));
	topology_free(&topology);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_skylake_group_has_one_filter_and_few_core_events),
		cmocka_unit_test(raw_events_share_a_group_only_under_one_filter),
		cmocka_unit_test(events_that_would_count_something_else_are_refused),
		cmocka_unit_test(without_cxl_remote_dram_stands_in_only_when_asked),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
