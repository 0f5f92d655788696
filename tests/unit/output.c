// SPDX-License-Identifier: GPL-2.0
/* The formats, and what becomes of their files. */
#include <glib.h>
#include <glib/gstdio.h>
#include <jansson.h>
#include <sys/stat.h>

#include "support/fixture.h"

#include "base/text.h"
#include "output/human.h"
#include "output/output.h"

#define SECOND 1000000000ULL

#define assert_has(text, part)                                   \
	do {                                                     \
		if (!strstr(text, part))                         \
			fail_msg("no '%s' in:\n%s", part, text); \
	} while (0)

static struct run run = { .name = "r1", .host = "lab 1", .started_ns = 1700000000 * SECOND };
static const struct table any_table = { "Title", NULL };
static struct error err;
static char *folder;

static struct figure sample(void)
{
	return (struct figure){ .run = &run,
				.model = MODEL_BUILD,
				.end_ns = 5 * SECOND,
				.scope = SCOPE_PROCESS,
				.process = "gups",
				.pid = 412,
				.component =
					core_component(COMPONENT_L2, &(struct range){ ANY, 1, 1 }),
				.node = ANY,
				.path = PATH_DRD,
				.place = PLACE_CXL,
				.metric = METRIC_REQUESTS,
				.unit = "requests",
				.value = value_scaled(1.2e7, 0.09),
				.cell = { &any_table, NULL, "DRd", "CXL" } };
}

static struct figure named(const struct run *of, enum model_id model, uint64_t second,
			   const char *event)
{
	struct figure figure = figure_new(of, model, second * SECOND, (second + 1) * SECOND);

	figure.metric = METRIC_EVENT;
	figure.own_name = event;
	return figure;
}

static char *in_folder(const char *name)
{
	return xasprintf("%s/%s", folder, name);
}

static char *contents(const char *path)
{
	char *text;

	assert_true(g_file_get_contents(path, &text, NULL, NULL));
	return text;
}

static void emit(struct output *output, struct figure figure)
{
	output_sink(output)->figure(output_sink(output), &figure);
}

static char *written(const char *format, const struct figure *figures, size_t nr)
{
	g_autofree char *path = in_folder("figures");
	struct output *output = output_open(format, path, &err);
	char *text;

	output_begin_run(output, &run);
	for (size_t i = 0; i < nr; i++)
		emit(output, figures[i]);
	output_sink(output)->finding(
		output_sink(output),
		&(struct finding){ figures, "A finding.", figures->value.caveats, 0 });
	assert_int_equal(output_end_span(output, &err), 0);
	assert_int_equal(output_close(output, &err), 0);
	text = contents(path);
	g_remove(path);
	return text;
}

static void assert_written(const char *format, const struct figure *figures, size_t nr,
			   const char *want)
{
	g_autofree char *text = written(format, figures, nr);

	assert_string_equal(text, want);
}

static void json_keeps_the_contract(void **state)
{
	struct figure figures[] = { sample(),
				    figure_new(&run, MODEL_ESTI, SECOND, SECOND + 1250000),
				    named(&run, MODEL_COUNTER, 0, "x") };

	(void)state;
	figures[1].metric = METRIC_LATENCY;
	figures[1].value = value_unavailable("was not counted");
	figures[1].value.event = "E";
	figures[2].value = value_modelled(value_scaled(0.1 + 0.2, 1 - 1e-9), "m");
	figures[2].value.boxes = 3;
	figures[2].value.boxes_total = 4;
	assert_written(
		"json", figures, 3,
		"{\"run\":\"r1\",\"model\":\"build\",\"time\":5.0,\"seconds\":5.0,\"scope\":\"process\","
		"\"process\":\"gups\",\"pid\":412,\"component\":\"core1-L2\",\"path\":\"DRd\","
		"\"place\":\"CXL\",\"metric\":\"requests\",\"value\":12000000,\"unit\":\"requests\","
		"\"status\":\"scaled\",\"coverage\":0.09}\n"
		"{\"run\":\"r1\",\"model\":\"esti\",\"time\":1.00125,\"seconds\":0.00125,"
		"\"metric\":\"latency\",\"status\":\"unavailable\",\"reason\":\"E was not counted\"}\n"
		"{\"run\":\"r1\",\"model\":\"counter\",\"time\":1.0,\"seconds\":1.0,\"metric\":\"x\","
		"\"value\":0.3,\"status\":\"modelled\",\"coverage\":0.999999,\"boxes\":3,"
		"\"boxes_total\":4,\"method\":\"m\"}\n");
}

static void csv_has_fixed_columns_and_no_formulas(void **state)
{
	struct figure figures[] = { sample(), sample() };

	(void)state;
	figures[0].process = "=1+1";
	figures[0].value = value_measured(-9007199254740991);
	figures[1].process = " @a,\"b\"\n\xff";
	figures[1].value = value_unavailable("no");
	assert_written(
		"csv", figures, 2,
		"run,model,time,seconds,scope,process,pid,component,path,place,metric,value,unit,"
		"status,coverage,boxes,boxes_total,method,reason,series,versus,tid,address,"
		"offset,instruction,function,source,object,mapping,sharing,cpus,nodes,caveat,low,high,headline,node,"
		"cgroup,user,address_end,dram_bytes\n"
		"r1,build,5.0,5.0,process,'=1+1,412,core1-L2,DRd,CXL,requests,-9007199254740991,"
		"requests,measured,,,,,,,,,,,,,,,,,,,,,,,,,,,\n"
		"r1,build,5.0,5.0,process,\"' @a,\"\"b\"\"��\",412,core1-L2,DRd,CXL,requests,,"
		"requests,unavailable,,,,,no,,,,,,,,,,,,,,,,,,,,,,\n");
}

/* Where the comma is the decimal mark, a spreadsheet splits at semicolons, quoted or not. */
static void csv_has_no_formula_after_a_semicolon(void **state)
{
	struct figure figure = sample();
	g_autofree char *text = NULL;

	(void)state;
	figure.process = "a;=1+1; \"@b;c";
	text = written("csv", &figure, 1);
	assert_non_null(strstr(text, ",\"a;'=1+1;' \"\"@b;c\","));
}

static void tables_round_counts_but_not_queues(void **state)
{
	static const struct {
		enum metric metric;
		const char *shown;
		double number;
	} cases[] = { { METRIC_REQUESTS, " 34\n", 34.4 },
		      { METRIC_REQUESTS, " 0.30\n", 0.3 },
		      { METRIC_QUEUE, " 34.4\n", 34.4 } };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct figure figure = sample();
		g_autofree char *text = NULL;

		figure.metric = cases[i].metric;
		figure.value.number = cases[i].number;
		text = written("table", &figure, 1);
		assert_non_null(strstr(text, cases[i].shown));
	}
}

static void line_protocol_keeps_namesakes_apart(void **state)
{
#define SERIES                                                                                \
	"pfnl_build,app=r1,component=core1-L2,host=lab\\ 1,metric=requests,path=DRd,pid=412," \
	"place=CXL,process=a\\ b\\,c\\=d�,scope=process,unit=requests"
	struct figure figures[] = { sample(), sample() };

	(void)state;
	figures[0].process = "a b,c=d\\";
	figures[1].process = "a b,c=d\n";
	figures[1].value = value_unavailable("a \"b\" \\");
	assert_written(
		"influx", figures, 2,
		SERIES
		" value=12000000,seconds=5.0,status=\"scaled\",coverage=0.09 1700000005000000000\n" SERIES
		",variant=2 seconds=5.0,status=\"unavailable\",reason=\"a \\\"b\\\" \\\\\""
		" 1700000005000000000\n");
}

static void a_table_tells_each_status(void **state)
{
	static const char *const columns[] = { "LLC", "unused", "DRAM", "CXL", NULL };
	static const struct table table = { "Title", columns };
	struct figure figures[] = { sample(), sample(), sample(), sample(), sample(), sample() };

	(void)state;
	figures[0].cell = (struct cell){ &table, "gups", "DRd", "CXL" };
	figures[1].cell = (struct cell){ &table, "gups", "DRd", "LLC" };
	figures[1].value = value_modelled(value_measured(355), "a guess");
	figures[1].unit = "ns";
	figures[2].cell = (struct cell){ &table, "gups", "RFO", "LLC" };
	figures[3].cell = (struct cell){ &table, "gups", "RFO", "DRAM" };
	figures[2].value = figures[3].value = value_unavailable("it broke");
	figures[4].cell = figures[0].cell;
	figures[4].value =
		(struct value){ .number = 7, .coverage = 1, .boxes = 3, .boxes_total = 4 };
	figures[5].cell.table = NULL;
	assert_written("table", figures, 6,
		       "== r1: build, 0 to 5 s ==\n\n"
		       "> A finding.\n\n"
		       "Title\n"
		       "          LLC  DRAM    CXL\n"
		       "--------------------------\n"
		       "gups\n"
		       "  DRd ~355 ns     -  12.0M\n"
		       "  RFO     n/a   n/a      -\n"
		       "  DRd       -     -     *7\n"
		       "  scaled from counts taken 9.0% of the time\n"
		       "  ~ modelled: a guess\n"
		       "  * only some boxes were counted: as few as 3 of 4\n"
		       "  n/a: it broke\n");
}

static struct figure with_caveat(void)
{
	struct figure figure = sample();

	figure.value = value_with_caveats(figure.value, CAVEAT_STAND_IN);
	return figure;
}

static void every_text_format_gives_a_caveat(void **state)
{
#define STAND_IN "remote DRAM stands in for CXL"
	static const char *const cases[][2] = {
		{ "json", ",\"caveat\":\"" STAND_IN "\"}\n" },
		{ "csv", ",," STAND_IN "," },
		{ "influx", ",caveat=\"" STAND_IN "\" 17" },
		{ "table", " !12.0M\n" },
		{ "table", "\n  ! caveat: " STAND_IN "\n" },
		{ "table", "> A finding. Here " STAND_IN ".\n" },
		{ "html", ">!12.0M</td>" },
		{ "html", ">! caveat: " STAND_IN "</p>" },
		{ "html", "A finding. Here " STAND_IN ".<" },
		{ "html", ">Caveat: " STAND_IN ".</p>" },
	};
	struct figure plain = sample(), marked = with_caveat();

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		g_autofree char *with = written(cases[i][0], &marked, 1);
		g_autofree char *without = written(cases[i][0], &plain, 1);

		assert_has(with, cases[i][1]);
		assert_null(strstr(without, cases[i][1]));
	}
}

static void every_format_gives_a_range_and_the_headline(void **state)
{
	static const char *const cases[][2] = {
		{ "json", ",\"low\":11000000,\"high\":14000000,\"headline\":true}\n" },
		{ "csv", ",11000000,14000000,true,,,,,\n" },
		{ "influx", ",low=11000000,high=14000000,headline=true," },
		{ "table", " 12.0M (11.0M to 14.0M)\n" },
		{ "table", "\n  in brackets: the 95% range\n" },
		{ "html", ">12.0M <small>(11.0M to 14.0M)</small></td>" },
	};
	struct figure plain = sample(), ranged = plain;

	(void)state;
	ranged.value = value_with_range(plain.value, 11e6, 14e6);
	ranged.headline = true;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		g_autofree char *with = written(cases[i][0], &ranged, 1);
		g_autofree char *without = written(cases[i][0], &plain, 1);

		assert_has(with, cases[i][1]);
		assert_null(strstr(without, cases[i][1]));
	}
}

static void only_a_devices_figure_has_a_node(void **state)
{
	static const char *const cases[][2] = {
		{ "json", ",\"node\":2}\n" },
		{ "csv", ",2,,,,\n" },
		{ "influx", ",metric=requests,node=2,path=DRd," },
	};
	struct figure sum = sample(), part = sum;

	(void)state;
	part.node = 2;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		g_autofree char *with = written(cases[i][0], &part, 1);
		g_autofree char *without = written(cases[i][0], &sum, 1);

		assert_has(with, cases[i][1]);
		assert_null(strstr(without, cases[i][1]));
	}
}

/* The two figures would share a row, but for the caveat. */
static void a_workbook_gives_a_caveat_only_to_its_numbers(void **state)
{
	g_autofree char *book = in_folder("caveat.xlsx"), *path = in_folder("caveat.json");
	char *argv[] = {
		"/usr/bin/python3", "tests/tools/workbook.py", "same", book, path, "build", NULL
	};
	struct figure figures[] = { with_caveat(), sample() };
	int status;

	(void)state;
	figures[1].metric = METRIC_MISSES;
	for (char **file = argv + 3; file < argv + 5; file++) {
		struct output *output = output_open(NULL, *file, &err);

		output_begin_run(output, &run);
		emit(output, figures[0]);
		emit(output, figures[1]);
		assert_int_equal(output_close(output, &err), 0);
	}
	assert_true(g_spawn_sync(NULL, argv, NULL, 0, NULL, NULL, NULL, NULL, &status, NULL));
	g_remove(book);
	g_remove(path);
	assert_int_equal(status, 0);
}

static size_t count_of(const char *text, const char *part)
{
	size_t count = 0;

	for (; (text = strstr(text, part)); text++)
		count++;
	return count;
}

static void assert_fits_the_page(const char *text)
{
	g_auto(GStrv) lines = g_strsplit(text, "\n", 0);

	for (char **line = lines; *line; line++)
		if (text_width(*line) > 100)
			fail_msg("too wide:\n%s", text);
}

static void a_name_is_as_wide_as_a_terminal_shows_it(void **state)
{
	(void)state;
	assert_int_equal(text_width("gups-r"), 6);
	assert_int_equal(text_width("a\u65e5\u672c"), 5);
	assert_int_equal(text_width("e\u0301\u00e9"), 2);
}

static void twelve_places_fit_and_more_columns_are_split(void **state)
{
	static const char *const columns[] = { "SB",
					       "L1D",
					       "LFB",
					       "L2",
					       "LLC",
					       "SNC-LLC",
					       "remote-LLC",
					       "DRAM",
					       "SNC-DRAM",
					       "remote-DRAM",
					       "CXL",
					       "other",
					       "UNC_CHA_TOR_INSERTS.IA_MISS_DRD" };
	struct figure figures[ARRAY_SIZE(columns)];

	(void)state;
	for (size_t nr = 12; nr <= 13; nr++) {
		g_autofree char *text = NULL;

		for (size_t i = 0; i < nr; i++) {
			figures[i] = sample();
			figures[i].value = value_modelled(figures[i].value, "m");
			figures[i].cell = (struct cell){ &any_table, "gups", "HWPF", columns[i] };
		}
		text = written("table", figures, nr);
		assert_fits_the_page(text);
		assert_int_equal(count_of(text, " ~12.0M"), nr);
		assert_int_equal(count_of(text, "HWPF"), nr - 11);
	}
}

static void any_name_stays_text(void **state)
{
	static const char *const formats[] = { "table", "csv", "influx", "html" };
	static const char pool[] = "=\\\n\r\t\033\x7f\x9b\xc2\xae\x80\xe2\xff\"', a<";
	uint64_t seed = 1;

	(void)state;
	for (int round = 0; round < 200; round++) {
		struct figure figure = sample();
		g_autofree char *line = NULL, *valid = NULL;
		char name[16] = "";
		json_t *json;

		for (size_t i = 0; i < sizeof(name) - 1; i++)
			name[i] = pool[fixture_random(&seed) % (sizeof(pool) - 1)];
		figure.process = figure.cell.heading = figure.cell.row = figure.cell.column = name;
		for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
			g_autofree char *text = written(formats[i], &figure, 1);

			assert_true(g_utf8_validate(text, -1, NULL));
			assert_null(strpbrk(text, "\r\033\x7f"));
			assert_null(strstr(text, "\xc2\x9b"));
			if (i == 1 || i == 2)
				assert_int_equal(count_of(text, "\n"), 3 - i);
		}
		line = written("json", &figure, 1);
		valid = text_utf8(name);
		json = json_loads(line, 0, NULL);
		assert_string_equal(json_string_value(json_object_get(json, "process")), valid);
		json_decref(json);
	}
}

static void numbers_for_people_are_short_and_never_falsely_zero(void **state)
{
	static const struct {
		double number;
		const char *unit, *text;
	} cases[] = {
		{ 0, "requests", "0" },
		{ 9999, "requests", "9999" },
		{ 12345678, "requests", "12.3M" },
		{ 999600, "events", "1.00M" },
		{ 0.0004, NULL, "<0.001" },
		{ 1.51e9, "ns", "1.51 s" },
		{ -2.5, NULL, "-2.50" },
		{ 1.2e9, "bytes/s", "1.20 GB/s" },
		{ 355.2, "ns", "355 ns" },
		{ 15000, "pages/s", "15.0k/s" },
		{ 0.234, "fraction", "23.4%" },
		{ 1e-7, "fraction", "<0.1%" },
		{ 0.9999, "fraction", ">99.9%" },
		{ 1, "fraction", "100%" },
		{ 1e300, "bytes", "1e+300 B" },
	};
	char text[HUMAN_MAX];

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_string_equal(human_number(text, cases[i].number, cases[i].unit),
				    cases[i].text);
	assert_string_equal(human_round(text, 1.5e9, "bytes/s"), "1.5 GB/s");
	assert_string_equal(human_round(text, 0.2, "fraction"), "20%");
	assert_string_equal(human_span(text, 43200 * SECOND, 43200 * SECOND + 1000123),
			    "43200 to 43200.001 s");
}

static void a_mistaken_format_is_a_usage_error(void **state)
{
	static const char *const cases[][3] = {
		{ "jsn", NULL, "did you mean json?" },	 { NULL, "a.xls", "did you mean .xlsx?" },
		{ NULL, "a.b/c", "give --format" },	 { "xlsx", NULL, "give --file NAME.xlsx" },
		{ "json", "a.xlsx", "end it in .json" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_null(output_open(cases[i][0], cases[i][1], &err));
		assert_true(err.usage);
		assert_has(err.text, cases[i][2]);
	}
}

static void a_file_lasts_until_there_is_a_figure(void **state)
{
	static const char *const names[] = {
		"a.txt", "a.JSON", "a.csv", "a.lp", "a.xlsx", "a.html"
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		g_autofree char *path = in_folder(names[i]), *old = g_strnfill(100000, 'x');
		g_autofree char *kept = NULL, *meanwhile = NULL;
		struct output *output = output_open(NULL, path, &err);
		struct stat status;

		assert_int_equal(output_close(output, &err), 0);
		assert_false(g_file_test(path, G_FILE_TEST_EXISTS));

		assert_true(g_file_set_contents(path, old, -1, NULL));
		chmod(path, 0640);
		output = output_open(NULL, path, &err);
		output_begin_run(output, &run);
		assert_int_equal(output_close(output, &err), 0);
		kept = contents(path);
		assert_string_equal(kept, old);

		output = output_open_live(NULL, path, &err);
		assert_false(output_is_for_programs(output));
		output_begin_run(output, &run);
		emit(output, sample());
		assert_int_equal(output_end_span(output, &err), 0);
		meanwhile = contents(path);
		assert_has(meanwhile, i < 4 ? "DRd" : old);
		assert_int_equal(output_close(output, &err), 0);
		assert_int_equal(stat(path, &status), 0);
		assert_in_range(status.st_size, 1, 50000);
		assert_int_equal(status.st_mode & ACCESSPERMS, 0640);
		g_remove(path);
	}
}

static void a_full_disk_is_an_error(void **state)
{
	static const char *const formats[] = { "table", "json", "csv", "influx", "html", "xlsx" };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		struct output *output = output_open(formats[i], "/dev/full", &err);

		output_begin_run(output, &run);
		emit(output, sample());
		if (i < 4)
			assert_int_equal(output_end_span(output, &err), -1);
		assert_int_equal(output_close(output, &err), -1);
		assert_has(err.text, "cannot write /dev/full: No space left");
	}
}

static void a_full_sheet_continues_on_the_next(void **state)
{
	g_autofree char *path = in_folder("long.xlsx"), *sheets = NULL;
	char *argv[] = { "/usr/bin/python3", "tests/tools/workbook.py", "lengths", path, NULL };
	struct output *output = output_open(NULL, path, &err);
	struct run nameless = { 0 };

	(void)state;
	output_begin_run(output, &nameless);
	for (uint64_t row = 0; row < 1048575 + 2; row++) {
		emit(output, named(&nameless, MODEL_DIR, row, "x"));
		if (row % 1000 == 0)
			assert_int_equal(output_end_span(output, &err), 0);
	}
	assert_int_equal(output_close(output, &err), 0);
	assert_true(g_spawn_sync(NULL, argv, NULL, 0, NULL, NULL, &sheets, NULL, NULL, NULL));
	g_remove(path);
	assert_has(sheets, "dir: 1048576 rows, from 1\ndir (2): 3 rows, from 1048576\n");
}

static void too_many_columns_are_refused(void **state)
{
	g_autofree char *path = in_folder("wide.xlsx");
	struct output *output = output_open(NULL, path, &err);

	(void)state;
	output_begin_run(output, &run);
	for (int column = 0; column < 16384; column++) {
		g_autofree char *metric = xasprintf("e%d", column);

		emit(output, named(&run, MODEL_DIR, 0, metric));
	}
	assert_int_equal(output_close(output, &err), -1);
	assert_has(err.text, "more metrics than a sheet has columns");
	assert_false(g_file_test(path, G_FILE_TEST_EXISTS));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(json_keeps_the_contract),
		cmocka_unit_test(csv_has_fixed_columns_and_no_formulas),
		cmocka_unit_test(csv_has_no_formula_after_a_semicolon),
		cmocka_unit_test(tables_round_counts_but_not_queues),
		cmocka_unit_test(line_protocol_keeps_namesakes_apart),
		cmocka_unit_test(a_table_tells_each_status),
		cmocka_unit_test(every_text_format_gives_a_caveat),
		cmocka_unit_test(only_a_devices_figure_has_a_node),
		cmocka_unit_test(every_format_gives_a_range_and_the_headline),
		cmocka_unit_test(a_workbook_gives_a_caveat_only_to_its_numbers),
		cmocka_unit_test(a_name_is_as_wide_as_a_terminal_shows_it),
		cmocka_unit_test(twelve_places_fit_and_more_columns_are_split),
		cmocka_unit_test(any_name_stays_text),
		cmocka_unit_test(numbers_for_people_are_short_and_never_falsely_zero),
		cmocka_unit_test(a_mistaken_format_is_a_usage_error),
		cmocka_unit_test(a_file_lasts_until_there_is_a_figure),
		cmocka_unit_test(a_full_disk_is_an_error),
		cmocka_unit_test(a_full_sheet_continues_on_the_next),
		cmocka_unit_test(too_many_columns_are_refused),
	};
	int failed;

	folder = g_dir_make_tmp("pfnl-XXXXXX", NULL);
	failed = cmocka_run_group_tests(tests, NULL, NULL);
	/* A draft that was left behind makes this fail. */
	failed |= g_rmdir(folder);
	g_free(folder);
	return failed != 0;
}
