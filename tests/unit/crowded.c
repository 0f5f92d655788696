// SPDX-License-Identifier: GPL-2.0
/* What tables and findings say of that which they leave out or rest on. */
#include <glib.h>

#include "support/stage.h"

#include "model/audit.h"
#include "output/grid.h"

static struct sections sections;
static unsigned int caveats;

static void take_figure(struct sink *sink, const struct figure *figure)
{
	(void)sink;
	sections_add_figure(&sections, figure);
}

static void take_finding(struct sink *sink, const struct finding *finding)
{
	(void)sink;
	caveats = finding->caveats;
}

static struct sink sink = { take_figure, take_finding };

static bool workers_give_note(int nr, const char *note)
{
	struct component cores = { CORE_STAGES, RANGE_ALL };
	struct selection all = { .paths = ALL_PATHS, .components = &cores, .nr_components = 1 };
	g_autofree struct program *workers = xcalloc((size_t)nr + 1, sizeof(*workers));
	g_autoptr(GPtrArray) notes = NULL;

	for (int i = 0; i < nr; i++)
		workers[i] = (struct program){ "worker", 2, 10 + i, .cycles = 1e9,
					       .reads = { 1e5, 1e6, 3e6 } };
	traffic_fill(&snapshot, &run, paper_timing, workers);
	model_build.analyse(&(struct analysis){ &run, &all, .sink = &sink }, &snapshot);
	notes = grid_notes(sections.list->grids, false);
	sections_clear(&sections);
	for (size_t i = 0; i < notes->len; i++)
		if (strstr(notes->pdata[i], note))
			return true;
	return false;
}

static void a_table_tells_of_the_workers_that_it_leaves_out(void **state)
{
	(void)state;
	assert_true(workers_give_note(8, "busy processes left out: 2;"));
}

static void six_workers_need_no_note(void **state)
{
	(void)state;
	assert_false(workers_give_note(6, "left out"));
}

static void a_finding_on_cxl_has_the_doubts_of_its_counts(void **state)
{
	struct audit audit = { .cxl_caveats = CAVEAT_CORES_MAY_BE_BLIND };
	struct analysis analysis = { &run, .sink = &sink, .audit = &audit };
	struct figure about = model_figure(&analysis, MODEL_ESTI, &snapshot.span);

	(void)state;
	model_finding_on(&analysis, &about, PLACE_CXL, "CXL costs little.");
	assert_true(caveats & CAVEAT_CORES_MAY_BE_BLIND);
	model_finding_on(&analysis, &about, PLACE_DRAM, "DRAM is busy.");
	assert_false(caveats & CAVEAT_CORES_MAY_BE_BLIND);
}
int main(void)
{
	const struct CMUnitTest tests[] = {
		STAGED(a_table_tells_of_the_workers_that_it_leaves_out),
		STAGED(six_workers_need_no_note),
		STAGED(a_finding_on_cxl_has_the_doubts_of_its_counts),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
