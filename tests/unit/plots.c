// SPDX-License-Identifier: GPL-2.0
/* The models and the charts agree on the metrics. */
#include "output/plots.h"

#include "support/sampled.h"
#include "support/stage.h"

static bool *fed; /* for each plot, and one more for the figures that have none */

static void note_plot(const struct figure *figure, const struct plotting *plotting, void *context)
{
	(void)figure, (void)context;
	fed[plotting->plot] = true;
}

static void take_figure(struct sink *sink, const struct figure *figure)
{
	(void)sink;
	assert_non_null(figure_metric_name(figure));
	plots_visit(figure, note_plot, NULL);
}

static void drop_finding(struct sink *sink, const struct finding *finding)
{
	(void)sink, (void)finding;
}

static void fill(uint64_t number)
{
	fixture_snapshot(&snapshot, &run, number);
	FILL({ "server", 2, 10, .cycles = 1e10, .reads = { 1e6, 1e6, 2e7 }, .on_memory = 3e9 });
	*APPEND(snapshot.tiering.residency, snapshot.tiering.nr_residency) =
		(struct residency){ 10, sampled_slow_node(&run), .bytes = 4096 };
	sampled_expose(&snapshot, &run);
}

static void play(const struct model *model, const char *option)
{
	struct sink sink = { take_figure, drop_finding };
	struct selection selection;
	struct analysis analysis = { &run, &selection, { .option = option }, .sink = &sink };
	struct error err;

	assert_int_equal(selection_parse(&selection, NULL, NULL, &err), 0);
	if (model->analyse) {
		fill(0);
		model->analyse(&analysis, &snapshot);
	} else {
		void *state = model->series_begin(&analysis);

		for (uint64_t number = 0; number < 10; number++) {
			fill(number);
			model->series_add(state, &snapshot);
		}
		model->series_end(state);
	}
	selection_free(&selection);
}

static void every_plot_is_fed_by_a_model(void **state)
{
	(void)state;
	fed = xcalloc(plots_count() + 1, sizeof(*fed));
	sampled_run(&run, true);
	for (size_t i = 0; model_at(i); i++)
		play(model_at(i), NULL);
	play(&model_mater, "trend");
	for (size_t plot = 0; plot < plots_count(); plot++)
		if (!fed[plot])
			fail_msg("no model emits a figure for plots[%zu]", plot);
	free(fed);
}

static void every_metric_has_a_name_of_its_own(void **state)
{
	(void)state;
	for (struct figure a = { .metric = METRIC_CANDIDATE + 1 }; a.metric < METRICS; a.metric++) {
		assert_non_null(figure_metric_name(&a));
		for (struct figure b = { .metric = a.metric + 1 }; b.metric < METRICS; b.metric++)
			assert_string_not_equal(figure_metric_name(&a), figure_metric_name(&b));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		STAGED(every_plot_is_fed_by_a_model),
		cmocka_unit_test(every_metric_has_a_name_of_its_own),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
