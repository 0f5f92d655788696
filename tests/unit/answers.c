// SPDX-License-Identifier: GPL-2.0
/* How findings are ranked, and where ranges are shown. */
#include <glib/gstdio.h>
#include <unistd.h>

#include "support/fixture.h"

#include "data/gist.h"
#include "output/output.h"

#define SECOND 1000000000ULL

static struct run run = { .name = "r" };
static const struct table any_table = { "Title", NULL };
static struct output *output;
static struct error err;
static char *path;

static void begin(const char *format)
{
	close(g_file_open_tmp("pfnl-XXXXXX", &path, NULL));
	output = output_open(format, path, &err);
	output_begin_run(output, &run);
}

static char *end(void)
{
	char *text;

	assert_int_equal(output_end_span(output, &err), 0);
	assert_int_equal(output_close(output, &err), 0);
	assert_true(g_file_get_contents(path, &text, NULL, NULL));
	g_remove(path);
	g_free(path);
	return text;
}

static void say(enum model_id model, struct gist gist, const char *sentence)
{
	struct figure about = figure_new(&run, model, 0, SECOND);
	struct sink *sink = output_sink(output);

	sink->finding(sink, &(struct finding){ &about, sentence, .gist = &gist });
}

/* A latency, which has a cell and a chart. */
static void show(uint64_t second, const char *row, enum place place, struct value value)
{
	struct figure figure = figure_new(&run, MODEL_ESTI, second * SECOND, (second + 1) * SECOND);
	struct sink *sink = output_sink(output);

	figure.path = PATH_DRD;
	figure.place = place;
	figure.metric = METRIC_LATENCY;
	figure.unit = "ns";
	figure.value = value;
	figure.cell = (struct cell){ &any_table, NULL, row, place_name(place) };
	sink->figure(sink, &figure);
}

static struct value about(double number, double reach)
{
	return value_with_range(value_scaled(number, 0.1), number - reach, number + reach);
}

static void assert_matches(const char *text, const char *pattern)
{
	if (!g_regex_match_simple(pattern, text, G_REGEX_DOTALL, 0))
		fail_msg("no '%s' in:\n%s", pattern, text);
}

static void answers_come_first_by_topic_and_cost_and_once(void **state)
{
	static const char *const formats[] = { "table", "html" };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		g_autofree char *text = NULL;

		begin(formats[i]);
		say(MODEL_BUILD, (struct gist){ .cost = 9 }, "Detail.");
		say(MODEL_ESTI, (struct gist){ TOPIC_ADVICE, .cost = 1 }, "Fifth.");
		say(MODEL_ESTI, (struct gist){ TOPIC_COST, .cost = 0.1 }, "Third.");
		say(MODEL_ESTI, (struct gist){ TOPIC_COST, .cost = 0.5 }, "Second.");
		say(MODEL_ANALY, (struct gist){ TOPIC_ADVICE, .cost = 2 }, "Fourth.");
		say(MODEL_ANALY, (struct gist){ TOPIC_ADVICE, .cost = 1 }, "Fifth.");
		say(MODEL_DAMAGE, (struct gist){ .topic = TOPIC_DOUBT }, "First.");
		text = end();
		assert_matches(text,
			       "First\\..*Second\\..*Third\\..*Fourth\\..*Fifth\\..*Detail\\.");
		assert_ptr_equal(strstr(text, "First."), g_strrstr(text, "First."));
		assert_ptr_equal(strstr(text, "Fifth."), g_strrstr(text, "Fifth."));
	}
}

static void many_costs_do_not_push_the_advice_away(void **state)
{
	g_autofree char *text = NULL;

	(void)state;
	begin("table");
	for (int cost = 1; cost <= 7; cost++) {
		g_autofree char *sentence = xasprintf("Cost %d.", cost);

		say(MODEL_ESTI, (struct gist){ TOPIC_COST, .cost = cost }, sentence);
	}
	say(MODEL_ESTI, (struct gist){ .topic = TOPIC_ADVICE }, "Advice.");
	text = end();
	assert_matches(text, "Cost 7.*Cost 3\\.\n> Advice.*Cost 2.*Cost 1");
}

static void a_finding_has_its_status_and_any_range(void **state)
{
	struct value narrow = about(400, 2), exact = value_measured(1);
	g_autofree char *text = NULL;

	(void)state;
	begin("table");
	say(MODEL_ESTI, (struct gist){ .value = &narrow, .unit = "ns" }, "A.");
	say(MODEL_ESTI, (struct gist){ .value = &narrow }, "B.");
	say(MODEL_ESTI, (struct gist){ .value = &exact, .unit = "ns" }, "C.");
	text = end();
	assert_matches(
		text,
		"A. \\[scaled; 95% range 398 ns to 402 ns]\n.*B. \\[scaled]\n.*C. \\[measured]\n");
}

static void a_cell_shows_only_a_range_that_matters(void **state)
{
	g_autofree char *text = NULL;

	(void)state;
	begin("table");
	show(0, "wide", PLACE_CXL, about(400, 40));
	show(0, "narrow", PLACE_CXL, about(400, 4));
	show(0, "dwarfed", PLACE_CXL, about(2, 1));
	show(0, "dwarfed", PLACE_DRAM, about(900, 1));
	text = end();
	assert_matches(
		text,
		"wide +400 ns \\(360 ns to 440 ns\\) +-\nnarrow +400 ns +-\ndwarfed +2 ns +900 ns\n");
	assert_matches(text, "the 95% range, where it is wide");
}

static void ranges_do_not_split_a_table(void **state)
{
	g_autofree char *text = NULL;

	(void)state;
	begin("table");
	for (enum place place = PLACE_SB; place <= PLACE_LLC; place++)
		show(0, "row", place, value_with_range(value_scaled(400, 0.1), 380, 521));
	text = end();
	assert_matches(text, "\nrow( +400 ns){5}\n( +\\+-130 ns){5}\n");
	assert_matches(text, "under a number: the reach of the 95% range");
}

static char *chart_with(double reach)
{
	begin("html");
	show(0, "DRd", PLACE_CXL, about(400, reach));
	show(1, "DRd", PLACE_CXL, about(500, reach));
	return end();
}

static void a_chart_draws_a_range_as_a_band(void **state)
{
	g_autofree char *wide = chart_with(100), *narrow = chart_with(1);

	(void)state;
	/* The axis has 150 pixels for 600 ns, from 194 upwards. */
	assert_matches(wide, "class=\"band\"[^>]* d=\"M78 69V69H234V44H390V94H234V119H78\"");
	assert_matches(wide, "\\|500 ns \\(400 ns to 600 ns\\)");
	assert_matches(narrow, "class=\"line\"");
	assert_null(strstr(narrow, "class=\"band\""));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(answers_come_first_by_topic_and_cost_and_once),
		cmocka_unit_test(many_costs_do_not_push_the_advice_away),
		cmocka_unit_test(a_finding_has_its_status_and_any_range),
		cmocka_unit_test(a_cell_shows_only_a_range_that_matters),
		cmocka_unit_test(ranges_do_not_split_a_table),
		cmocka_unit_test(a_chart_draws_a_range_as_a_band),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
