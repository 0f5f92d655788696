// SPDX-License-Identifier: GPL-2.0
/* What charts are drawn from. */
#include "output/timeline.h"

#include "support/fixture.h"

#define SECOND 1000000000ULL

static struct run run = { .name = "r" };
static struct timeline timeline;

static struct figure reads(uint64_t second, enum path path, struct value value)
{
	return (struct figure){ &run,
				MODEL_BUILD,
				second * SECOND,
				(second + 1) * SECOND,
				SCOPE_APPLICATION,
				.component = core_component(COMPONENT_CORE_LLC, &RANGE_ALL),
				.node = ANY,
				.path = path,
				.place = PLACE_CXL,
				.metric = METRIC_BANDWIDTH,
				.unit = "bytes/s",
				.value = value };
}

static void add(struct figure figure)
{
	timeline_add(&timeline, &figure);
}

static const struct chart *only_chart(void)
{
	timeline_finish(&timeline);
	assert_int_equal(timeline.nr_charts, 1);
	return timeline.charts;
}

static int free_timeline(void **state)
{
	(void)state;
	timeline_free(&timeline);
	return 0;
}

static void paths_are_summed_and_what_is_missing_shows(void **state)
{
	struct figure total = reads(0, PATH_DRD, value_measured(1000));
	const struct chart *chart;
	const struct point *points;

	(void)state;
	add(reads(0, PATH_DRD, value_measured(5)));
	add(reads(0, PATH_RFO, value_unavailable("no")));
	add(reads(1, PATH_DRD, value_measured(1)));
	add(reads(1, PATH_RFO, value_with_caveats(value_scaled(2, 0.5), CAVEAT_STAND_IN)));
	add(reads(1, PATH_DWR, value_measured(100)));
	add(reads(3, PATH_DRD, value_unavailable("no")));
	add(reads(3, PATH_RFO, value_measured(2)));
	total.end_ns = 4 * SECOND;
	add(total);
	chart = only_chart();
	points = chart->curves[0].points;
	assert_int_equal(chart->nr_slots, 3);
	assert_int_equal(chart->caveats, CAVEAT_STAND_IN);
	assert_true(points[0].number == 5 && points[0].quality == PARTIAL);
	assert_true(points[1].number == 3 && points[1].quality == SCALED);
	assert_false(point_known(&points[2]));
	assert_int_equal(chart->slots[2].start_ns, 3 * SECOND);
	assert_near(chart->curves[0].area / chart->curves[0].seconds, 4, 1e-9);
}

static void a_long_run_keeps_its_means_and_its_gap(void **state)
{
	const struct chart *chart;

	(void)state;
	for (uint64_t second = 0; second < 50000; second++)
		if (second != 49900)
			add(reads(second, PATH_DRD, value_measured((double)second + 0.5)));
	chart = only_chart();
	assert_in_range(chart->nr_slots, SLOTS_MAX / 2, SLOTS_MAX);
	assert_int_equal(chart->slots[chart->nr_slots - 1].end_ns, 50000 * SECOND);
	for (size_t s = 0; s < chart->nr_slots; s++) {
		const struct slot *slot = &chart->slots[s];

		assert_near(chart->curves[0].points[s].number,
			    (double)(slot->start_ns + slot->end_ns) / 2e9, 1e-4);
		assert_int_equal(slot->gapped,
				 slot->start_ns < 49900 * SECOND && slot->end_ns > 49900 * SECOND);
	}
}

static void the_largest_processes_outlast_many_brief_ones(void **state)
{
	const struct chart *chart;

	(void)state;
	for (int second = 0; second < 500; second++) {
		struct figure figure =
			reads(second, PATH_DRD, value_measured(second == 300 ? 50 : 1));

		figure.scope = SCOPE_PROCESS;
		figure.process = "sh";
		figure.pid = 1000 + second;
		add(figure);
	}
	chart = only_chart();
	assert_true(chart->curves_left_out);
	assert_int_equal(chart->nr_curves, CURVES_MAX);
	assert_string_equal(chart->curves[CURVES_MAX - 1].name, "sh (pid 1300)");
	assert_int_equal(chart->curves[CURVES_MAX - 1].points[299].quality, ABSENT);
}

static void raw_counts_become_rates_and_no_box_counts_twice(void **state)
{
	static const struct range boxes[] = { { 0, 0, 0 }, { 0, 1, 1 }, { 0, 1, 1 }, { 0, 0, 1 } };
	const struct chart *chart;

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(boxes); i++)
		add((struct figure){ &run, MODEL_COUNTER, 0, 2 * SECOND,
				     .component = unit_component(UNIT_CHA, &boxes[i]), .node = ANY,
				     .metric = METRIC_EVENT, .own_name = "E", .unit = "events",
				     .value = value_measured(10) });
	chart = only_chart();
	assert_string_equal(chart->title, "CHA: E");
	assert_string_equal(chart->unit, "events/s");
	assert_string_equal(chart->curves[0].name, "socket0-CHA");
	assert_true(chart->curves[0].points[0].number == 10 &&
		    chart->curves[1].points[0].number == 5);
}

static void a_model_without_plots_is_charted_from_its_cells(void **state)
{
	static const struct table table = { "Snoops", NULL };
	const struct chart *chart;

	(void)state;
	add((struct figure){ &run, MODEL_SAMPLER, 0, SECOND, .metric = METRIC_GAPS, .unit = "ns",
			     .value = value_measured(10),
			     .cell = { &table, NULL, "row", "column" } });
	chart = only_chart();
	assert_string_equal(chart->title, "Snoops");
	assert_string_equal(chart->curves[0].name, "row, column");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_teardown(paths_are_summed_and_what_is_missing_shows,
					  free_timeline),
		cmocka_unit_test_teardown(a_long_run_keeps_its_means_and_its_gap, free_timeline),
		cmocka_unit_test_teardown(the_largest_processes_outlast_many_brief_ones,
					  free_timeline),
		cmocka_unit_test_teardown(raw_counts_become_rates_and_no_box_counts_twice,
					  free_timeline),
		cmocka_unit_test_teardown(a_model_without_plots_is_charted_from_its_cells,
					  free_timeline),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
