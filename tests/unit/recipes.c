// SPDX-License-Identifier: GPL-2.0
/* The table of recipes, against the plans, and how it is bound to a run. */
#include "support/imported.h"

#include <string.h>

#include "machine/bind.h"
#include "machine/detect.h"
#include "model/audit.h"
#include "plan/plan.h"

#define HITS "UNC_CHA_TOR_INSERTS.IA_HIT_DRD"
#define MISSES "UNC_CHA_TOR_INSERTS.IA_MISS_DRD"

enum variant {
	AS_IT_COMES,
	CALIBRATED,
	STAND_IN,
	ONE_NODE,
	VARIANTS
};

static void plan_everything(struct run *run, const struct processor *processor,
			    enum variant variant)
{
	static const char *const views[] = { "ddio", "dir", "bound" };
	struct topology *topology = &run->topology;
	struct selection selection;
	struct plan_request request = { &selection,
					.rows = true,
					.views = views,
					.nr_views = ARRAY_SIZE(views),
					.snapshot_ns = 5000000000,
					.core_group_max = GROUP_SIZE_MAX };
	struct error err;

	*run = (struct run){ 0 };
	topology_example_of(topology, processor, 2, 28);
	if (variant == CALIBRATED && processor_has_cxl(processor))
		topology->tier = (struct slow_tier){ CXL_FILTER_EXP, .port_splits = true };
	if (variant == STAND_IN)
		topology->tier.filter = CXL_FILTER_REMOTE;
	if (variant == ONE_NODE)
		topology->nr_sockets = topology->nr_clusters = 1;
	assert_int_equal(selection_parse(&selection, NULL, NULL, &err), 0);
	assert_int_equal(plan_make(&run->layout, &request, processor, topology, &err), 0);
	selection_free(&selection);
	run_bind(run);
}

static bool has_rows(enum quantity quantity)
{
	for (size_t i = 0; i < recipe_table.nr; i++)
		if (recipe_table.rows[i].quantity == quantity)
			return true;
	return false;
}

static void assert_planned_or_explained(const struct run *run, enum variant variant)
{
	struct counts counts;

	counts_init(&counts, run);
	for (size_t e = 0; e < run->layout.nr_events; e++)
		counts.values[e] = value_measured(1);
	for (enum quantity q = 0; q < QUANTITIES; q++) {
		struct value value = counts_quantity(&counts, q);
		enum reach reach = quantity_reach(run, q);
		char reason[REASON_MAX];

		if (reach == REACH_COUNTED ? value_known(value) :
					     reach <= REACH_UNCOUNTABLE && !value_known(value) &&
						     strcmp(value.reason, NOT_IN_RUN) != 0)
			continue;
		fail_msg("quantity %d on %s, variant %d: %s", q, run->topology.processor, variant,
			 value_reason(&value, reason));
	}
	counts_free(&counts);
}

static void on_each_processor_every_quantity_is_planned_or_has_its_reason(void **state)
{
	(void)state;
	for (size_t p = 0; processor_at(p); p++) {
		for (enum variant variant = 0; variant < VARIANTS; variant++) {
			struct run run;

			plan_everything(&run, processor_at(p), variant);
			assert_planned_or_explained(&run, variant);
			run_free(&run);
		}
	}
}

/* A quantity with no row would pass the test above, as one that no counter tells. */
static void every_quantity_with_a_name_of_its_own_has_a_row(void **state)
{
	(void)state;
	for (enum quantity q = 0; q < FIRST_CORE_LEAVING; q++)
		if (!has_rows(q))
			fail_msg("quantity %d has no row", q);
}

static void what_a_processor_lacks_has_its_reason(void **state)
{
	char text[REASON_MAX];
	struct counts counts;
	struct value value;
	struct run run;

	(void)state;
	plan_everything(&run, &processor_icx, AS_IT_COMES);
	counts_init(&counts, &run);
	value = counts_quantity(&counts, Q_CORE_SERVED(PATH_HWPF, PLACE_L2));
	assert_false(value_known(value));
	assert_string_equal(value_reason(&value, text),
			    "L2_RQSTS.ALL_HWPF has no counterpart on Ice Lake");
	counts_free(&counts);
	run_free(&run);
}

static struct value read_import(const char *text, enum quantity quantity)
{
	struct imported imported;
	struct counts counts;
	struct value value;

	imported_init(&imported, text, "SPR");
	counts_init(&counts, imported.run);
	counts_of_boxes(&counts, &imported.sum, UNIT_CHA, &RANGE_ALL);
	value = counts_quantity(&counts, quantity);
	counts_free(&counts);
	imported_free(&imported);
	return value;
}

#define UPDATES(count, name) count ",,unc_cha_dir_update." name ",1000000000,100.00,,\n"
#define PARTS UPDATES("30", "ha") UPDATES("4", "tor")

static void the_first_row_whose_events_a_run_has_and_counted_wins(void **state)
{
	const enum quantity updates = Q_CHA_DIRECTORY_UPDATES;

	(void)state;
	assert_near(read_import(PARTS UPDATES("35", "any"), updates).number, 35, 0);
	assert_near(read_import(PARTS, updates).number, 34, 0);
	assert_near(read_import(PARTS UPDATES("<not counted>", "any"), updates).number, 34, 0);
	assert_false(value_known(read_import(UPDATES("30", "ha"), updates)));
}

#define MISSES_AND_OCCUPANCY(misses, occupancy)                                   \
	misses ",unc_cha_tor_inserts.ia_miss_drd,1000000000,100.00,,\n" occupancy \
	       ",unc_cha_tor_occupancy.ia_miss_drd,1000000000,100.00,,\n"

static struct value checked_misses(const char *text)
{
	struct audit audit FREED_BY(audit_end);
	const struct analysis *analysis;
	struct imported imported;
	struct counts counts;
	struct value value;

	imported_init(&imported, text, "SPR");
	analysis = audit_begin(&audit, &(struct analysis){ .run = imported.run }, &imported.sum);
	counts_init(&counts, imported.run);
	audit_boxes(analysis, &counts, &imported.sum, UNIT_CHA, &RANGE_ALL);
	value = counts_quantity(&counts, Q_CHA_MISSES(PATH_DRD));
	counts_free(&counts);
	imported_free(&imported);
	return value;
}

static void an_event_in_a_unit_fails_no_check(void **state)
{
	struct value beside_unit = checked_misses(MISSES_AND_OCCUPANCY("9000000,", "2700,M"));

	(void)state;
	assert_false(value_known(checked_misses(MISSES_AND_OCCUPANCY("9000000,", "2700,"))));
	assert_true(value_known(beside_unit));
	assert_near(beside_unit.number, 9e6, 0);
}

#define CXL_READS(count, filter) \
	count ",unc_cha_tor_inserts.ia_miss_drd_cxl_" filter ",1000000000,100.00,,\n"

static void of_several_cxl_spellings_the_largest_count_wins(void **state)
{
	const enum quantity reads = Q_CHA_SERVED(PATH_DRD, PLACE_CXL);

	(void)state;
	assert_near(read_import(CXL_READS("0,", "acc") CXL_READS("70,", "exp_local"), reads).number,
		    70, 0);
	assert_near(read_import(CXL_READS("<not counted>,", "acc") CXL_READS("70,", "exp"), reads)
			    .number,
		    70, 0);
	/* The filter that the device answers to is in a unit, so the other's 0 means nothing. */
	assert_false(
		value_known(read_import(CXL_READS("0,", "acc") CXL_READS("70,MiB", "exp"), reads)));
}

static struct value read_socket(const struct scene *scene, int socket, enum quantity quantity)
{
	struct counts counts;
	struct value value;

	counts_init(&counts, &scene->run);
	counts_of_boxes(&counts, &scene->snapshot, UNIT_CHA, &(struct range){ socket, ANY, ANY });
	value = counts_quantity(&counts, quantity);
	counts_free(&counts);
	return value;
}

static void each_socket_has_its_own_recipes(void **state)
{
	const enum quantity split = Q_CHA_SERVED(PATH_DRD, PLACE_CXL), alike = Q_CHA_CLOCK;
	const struct recipe rows[] = {
		{ split, RECIPE_ONLY_SUM, ON_ANY, IF_FAR_SOCKET, .terms = { MISSES }, .factor = 2 },
		{ split, RECIPE_SUM, ON_ANY, .terms = { HITS } },
		{ alike, RECIPE_SUM, ON_ANY, .terms = { HITS } },
	};
	struct scene *scene = *state;

	for (int socket = 0; socket < 2; socket++) {
		fixture_boxes(&scene->snapshot, &scene->run, socket, HITS, 1e6);
		fixture_boxes(&scene->snapshot, &scene->run, socket, MISSES, 3e6);
	}
	scene->run.topology.devices->sockets = BIT(1);
	run_bind_table(&scene->run, &(struct recipe_table){ rows, ARRAY_SIZE(rows) });
	assert_near(read_socket(scene, 0, split).number, 6e6, 0.01);
	assert_near(read_socket(scene, 1, split).number, 1e6, 0.01);
	assert_non_null(strstr(read_socket(scene, ANY, split).reason, "in different ways"));
	assert_near(read_socket(scene, ANY, alike).number, 2e6, 0.01);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(on_each_processor_every_quantity_is_planned_or_has_its_reason),
		cmocka_unit_test(every_quantity_with_a_name_of_its_own_has_a_row),
		cmocka_unit_test(what_a_processor_lacks_has_its_reason),
		cmocka_unit_test(the_first_row_whose_events_a_run_has_and_counted_wins),
		cmocka_unit_test(an_event_in_a_unit_fails_no_check),
		cmocka_unit_test(of_several_cxl_spellings_the_largest_count_wins),
		cmocka_unit_test_setup_teardown(each_socket_has_its_own_recipes, scene_setup,
						scene_teardown),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
