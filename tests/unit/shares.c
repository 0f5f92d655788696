// SPDX-License-Identifier: GPL-2.0
/* How the planner shares the time out among the core's groups. */
#include "support/fixture.h"

#include "machine/detect.h"
#include "plan/pack.h"
#include "plan/plan.h"

#define CXL_READS "OCR.DEMAND_DATA_RD.PMM"
#define STALLS "MEMORY_ACTIVITY.STALLS_L3_MISS"

static void plan(struct run *run, const struct processor *processor, const char *pmu,
		 struct plan_request request)
{
	struct selection selection;
	struct error err;

	assert_int_equal(selection_parse(&selection, NULL, pmu, &err), 0);
	request.selection = &selection;
	request.rows = true;
	request.snapshot_ns = 1000000000;
	request.core_group_max = processor->core_counters;
	if (!run->topology.nr_cpus)
		topology_example_of(&run->topology, processor, 2, 2);
	assert_int_equal(plan_make(&run->layout, &request, processor, &run->topology, &err), 0);
	selection_free(&selection);
}

static double coverage(const struct run *run, const char *event)
{
	return plan_coverage(&run->layout, (size_t)layout_find(&run->layout, event));
}

static void the_headline_gets_most_of_the_time(void **state)
{
	const struct processor *processors[] = { &processor_spr, &processor_emr, &processor_gnr };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(processors); i++) {
		struct run run FREED_BY(run_free) = { 0 };

		plan(&run, processors[i], NULL, (struct plan_request){ .samples = true });
		assert_near(coverage(&run, CXL_READS), 1, 0);
		assert_near(coverage(&run, STALLS), 0.25, 0.2);
		assert_near(coverage(&run, "EXE_ACTIVITY.BOUND_ON_STORES"), 0.25, 0.2);
		assert_near(coverage(&run, "OFFCORE_REQUESTS_OUTSTANDING.DEMAND_DATA_RD"), 0.25,
			    0.2);
		assert_near(layout_sampled_share(&run.layout), 0.25, 0.3);
		/* A program's DRAM may well be another cluster's or another socket's. */
		assert_true(coverage(&run, "OCR.DEMAND_DATA_RD.REMOTE_DRAM") >
			    2 * coverage(&run, "OCR.HWPF.REMOTE_DRAM"));
	}
}

static void the_anchor_follows_the_recipes(void **state)
{
	struct run run FREED_BY(run_free) = { 0 };

	(void)state;
	topology_example(&run.topology, 2, 2);
	run.topology.tier.filter = CXL_FILTER_REMOTE;
	plan(&run, &processor_spr, NULL, (struct plan_request){ 0 });
	assert_near(coverage(&run, "OCR.DEMAND_DATA_RD.REMOTE_DRAM"), 1, 0);
	assert_true(coverage(&run, CXL_READS) < 0.05);
}

static void a_typed_group_stays_whole(void **state)
{
	struct run run FREED_BY(run_free) = { 0 };
	struct raw_events raw = { 0 };
	const struct rotation *core;
	struct error err;

	(void)state;
	assert_int_equal(raw_events_parse(&raw, "{r11d0,r12d0,r21d0,r41d0}", &processor_spr, &err),
			 0);
	plan(&run, &processor_spr, NULL, (struct plan_request){ .raw = &raw });
	core = &run.layout.rotations[UNIT_CORE];
	for (size_t i = 0; i < raw.nr; i++)
		assert_true(group_has(&core->groups[core->nr_groups - 1],
				      layout_find(&run.layout, raw.list[i].event.name)));
	free(raw.list);
}

static void skylakes_sampler_has_turns_of_its_own(void **state)
{
	struct run run FREED_BY(run_free) = { 0 };
	const struct rotation *core = &run.layout.rotations[UNIT_CORE];

	(void)state;
	plan(&run, &processor_skx, NULL, (struct plan_request){ .samples = true });
	for (size_t g = 1; g < core->nr_groups; g++)
		assert_int_equal(core->groups[g].samples, !core->groups[g].size);
	assert_near(layout_sampled_share(&run.layout), 0.25, 0.2);
}

static void a_spared_cpu_is_counted_only_by_its_number(void **state)
{
	struct plan_request request = { .spared = { (int[]){ 2, 3 }, 2 } };
	struct run all FREED_BY(run_free) = { 0 }, named FREED_BY(run_free) = { 0 };

	(void)state;
	plan(&all, &processor_spr, NULL, request);
	assert_int_equal(all.layout.nr_cpus, 2);
	assert_false(layout_has_cpu(&all.layout, 3));
	plan(&named, &processor_spr, "core3-L2", request);
	assert_true(layout_has_cpu(&named.layout, 3));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_headline_gets_most_of_the_time),
		cmocka_unit_test(the_anchor_follows_the_recipes),
		cmocka_unit_test(a_typed_group_stays_whole),
		cmocka_unit_test(skylakes_sampler_has_turns_of_its_own),
		cmocka_unit_test(a_spared_cpu_is_counted_only_by_its_number),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
