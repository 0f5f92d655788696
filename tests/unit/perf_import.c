// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <string.h>

#include "data/binding.h"
#include "support/imported.h"

#define HEADER " Performance counter stats for './a':\n\n"
#define JSON(time, value, rest)                                                          \
	"{\"interval\" : " time ", \"counter-value\" : \"" value "\", \"unit\" : \"\", " \
	"\"event\" : \"cycles\", \"event-runtime\" : 9, \"pcnt-running\" : " rest "}\n"

/* What export gives for the sum of the file's first run. */
static struct value exported(const char *text, const char *component, const char *event)
{
	struct imported imported;
	struct capture capture;
	struct value value;

	imported_init(&imported, text, NULL);
	capture_model(&capture, &model_counter, imported.run, &imported.sum, NULL, NULL);
	value = CAPTURED(&capture, .component = component, .metric = event);
	capture_free(&capture);
	imported_free(&imported);
	return value;
}

/* What a model gets. */
static struct value modelled(const char *text, const char *processor, enum unit unit,
			     const char *event)
{
	struct imported imported;
	struct processes processes;
	struct counts counts;
	struct value value;

	imported_init(&imported, text, processor);
	counts_init(&counts, imported.run);
	processes_sum(&processes, &imported.sum, imported.run, &RANGE_ALL);
	if (unit == UNIT_CORE)
		counts_of_processes(&counts, &processes, 0, processes.nr);
	else
		counts_of_boxes(&counts, &imported.sum, unit, &RANGE_ALL);
	value = counts_get(&counts, event);
	processes_free(&processes);
	counts_free(&counts);
	imported_free(&imported);
	return value;
}

static void assert_is(struct value value, double number)
{
	assert_true(value_known(value));
	assert_near(value.number, number, 1e-12);
}

static void each_form_gives_the_count_and_its_share(void **state)
{
	static const char *const texts[] = {
		HEADER "  1,234  cycles  # 1.0 GHz  (50.00%)\n",
		HEADER "  1.234  Cycles  # 1,0 GHz  ( +- 1,00% )  (50,00%)\r\n",
		HEADER "  1\u202f234  cycles  # 1,0 GHz\n   # 2,0 other  (50,00%)\n",
		HEADER "  1234\u00a0\u00a0cycles  [50.00%]\n  TopdownL1  # 9.0 % tma  (10.00%)\n",
		"77 cycles\n" HEADER
		"\033[32m1234\033[m cycles (50.00%)\n 1.5 seconds time elapsed\n8 cycles\n",
		"0.123456789 4096 keys\n" HEADER "1234 cycles (50.00%)\n# done (10%)\n",
		"\ufeff1234 cycles (50.00%)\n",
		"working...     1.000000001   1234   cycles   (50.00%)\n0.123456789 s for 5 keys\n",
		"1234,,cycles,9,50.00,,\n,,,,0.27,stalled cycles per insn\n",
		"1234,,cycles,0,68%,9,50,00,1,000,GHz\n",
		"value;unit;event\n\"1.234\";\"\";\"cycles\";\"9\";\"50,00\"\n",
		"\"     1.000000001\",\"1,234\",\"\",\"cycles\",\"9,000\",\"50.00\"\n",
		"1234\t\tcycles\t9\t50.00\t\t\n",
		"1234  cycles 9 50.00  \n",
		"10%\r20%\r     1.000000001|1234||cycles|9|50.00||\n",
		"{\"result\": 5}\n" JSON("1.000000001", "1234.000000",
					 "50.00, \"metric-value\" : -nan"),
		JSON("1.000000001", "1234,000000", "50,00"),
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		struct value value = exported(texts[i], "core", "cycles");

		if (value.status != STATUS_SCALED || value.number != 1234 ||
		    fabs(value.coverage - 0.5) > 1e-6)
			fail_msg("%s gave %g for %g of the time", texts[i], value.number,
				 value.coverage);
	}
}

static void an_unreadable_line_is_named(void **state)
{
	static const char *const cases[][2] = {
		{ HEADER "1.234 cycles\n 0.5 seconds time elapsed\n",
		  "line 3: its count is ambiguous" },
		{ HEADER "5 cycles\n12x34 instructions\n", "line 4" },
		{ HEADER "5 cycles\nabc instructions\n", "line 4" },
		{ HEADER "5 cycles\n1,234,567\n", "line 4" },
		{ HEADER "5 cycles\n-7 instructions\n", "line 4" },
		{ HEADER "5 cycles (150.00%)\n", "line 3" },
		{ HEADER "5 cycles before\n", "line 3" },
		{ HEADER "S0-D0-L3-ID0 2 5 cycles\n", "--per-cache" },
		{ HEADER "5 cycles\n1x5 seconds time elapsed\n", "line 4" },
		{ "1.000000001 5 cycles\n2.000000001 ? cycles\n", "line 2" },
		{ "5,,cycles,9,100.00,,\n7,,cpu-cyc\n", "line 2" },
		{ "5,,cycles,9,100.00,,\n#REF!,,branches,9,100.00,,\n", "line 2" },
		{ "5,,cycles,9,100.00,,\n1,234,,branches,9,100.00,,\n", "line 2" },
		{ "1.0,18446744073709551615,,cycles,9,100.00\n2.0,9,,cycles,9,100.00\n", "line 2" },
		{ JSON("1.0", "5", "100.00") "{\"counter-value\" : \"7.0\n", "line 2" },
		{ JSON("null", "5", "100.00"), "line 1" },
		{ "Hello\n", "no line with a count" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct imported imported;

		imported_try(&imported, cases[i][0], NULL);
		if (imported.file || !strstr(imported.err.text, cases[i][1]))
			fail_msg("%s gave: %s", cases[i][0], imported.err.text);
		imported_free(&imported);
	}
}

static void a_sum_makes_up_for_lost_intervals_but_not_for_sleep(void **state)
{
	static const char text[] =
		"1.0,10,,a-b,9,100.00\n1.0,10,,c-d,9,100.00\n1.0,10,,e-f,9,100.00\n"
		"2.0,<not counted>,,a-b,0,100.00\n2.0,<not counted>,,c-d,0,0.00\n";
	struct value slept = exported(text, "core", "a-b");

	(void)state;
	assert_is(slept, 10);
	assert_int_equal(slept.status, STATUS_MEASURED);
	assert_is(exported(text, "core", "c-d"), 20);
	assert_is(exported(text, "core", "e-f"), 20);
	assert_near(exported(text, "core", "e-f").coverage, 0.5, 1e-9);
	assert_false(value_known(exported("<not counted> cycles\n", "core", "cycles")));
	assert_false(value_known(modelled("CPU0 5 cycles\nCPU1 <not counted> cycles (0.00%)\n",
					  NULL, UNIT_CORE, "cycles")));
}

static void places_stay_apart(void **state)
{
	static const char cores[] =
		"S0-D0-C0 1 5 unc_cha_x.y\nS0-D0-C1 0 <not counted> unc_cha_x.y (0.00%)\n"
		"S0-D1-C2 1 6 unc_cha_x.y\nS1-D0-C0 1 7 unc_cha_x.y\n"
		"S0-D0-C0 2 100 cycles\nS0-D0-C1 2 200 cycles\n";
	static const char boxes[] = "3 unc_cha_x.y [uncore_cha_0]\n4 unc_cha_x.y [uncore_cha_12]\n";

	(void)state;
	assert_is(exported(cores, "socket0-CHA", "unc_cha_x.y"), 11);
	assert_is(exported(cores, "socket1-CHA", "unc_cha_x.y"), 7);
	assert_is(exported(cores, "socket0-die0-core1", "cycles"), 200);
	assert_is(modelled(cores, NULL, UNIT_CORE, "cycles"), 300);
	assert_is(exported("CPU36 2 unc_m_x.y\nCPU0 1 unc_m_x.y\n", "socket1-MC", "unc_m_x.y"), 2);
	assert_is(exported(boxes, "CHA12", "unc_cha_x.y"), 4);
	assert_is(modelled(boxes, NULL, UNIT_CHA, "UNC_CHA_X.Y"), 7);
}

static void a_repeated_event_is_not_added(void **state)
{
	static const char text[] = HEADER "5 cycles\n7 cycles\n";

	(void)state;
	assert_is(exported(text, "core", "cycles"), 5);
	assert_is(exported(text, "core", "cycles#2"), 7);
	assert_is(modelled(text, NULL, UNIT_CORE, "cycles"), 5);
}

static void models_find_events_under_other_names(void **state)
{
	static const char raw[] = "5 cpu/event=0x47,umask=0x9,cmask=9/u\n6 rc0:u\n";

	(void)state;
	assert_is(modelled("5 cycles:k\n7 cycles\n", NULL, UNIT_CORE, "cycles"), 7);
	assert_is(modelled("0 cpu_atom/cycles/\n7 cpu_core/cycles/u\n", NULL, UNIT_CORE, "cycles"),
		  7);
	assert_false(
		value_known(modelled("5 cycles:u\n7 instructions\n", NULL, UNIT_CORE, "cycles")));
	assert_is(modelled(raw, "spr", UNIT_CORE, "MEMORY_ACTIVITY.STALLS_L3_MISS"), 5);
	assert_is(modelled(raw, "spr", UNIT_CORE, "INST_RETIRED.ANY"), 6);
	assert_false(
		value_known(modelled(raw, "SKX", UNIT_CORE, "MEMORY_ACTIVITY.STALLS_L3_MISS")));
}

static void the_lines_of_an_alias_are_read_from_its_unit(void **state)
{
	static const struct {
		const char *text, *processor;
		double lines; /* 0 if unavailable */
	} cases[] = {
		{ "1.50 MiB uncore_imc_0/cas_count_read/\n2.00 MiB uncore_imc_1/cas_count_read/\n",
		  NULL, 3.5 * 16384 },
		{ "7 uncore_imc/cas_count_read/\n", "SKX", 7 },
		{ "1.50 MiB uncore_imc/cas_count_read/\n", "GNR", 0 },
		{ "1.50 MiB uncore_imc/cas_count_read_sch0/\n", "GNR", 0 },
		{ "9.00 MB unc_m_cas_count.rd\n", NULL, 0 },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct imported imported;
		struct counts counts;

		imported_init(&imported, cases[i].text, cases[i].processor);
		counts_init(&counts, imported.run);
		counts_of_boxes(&counts, &imported.sum, UNIT_IMC, &RANGE_ALL);
		assert_true(value_number(counts_quantity(&counts, Q_MC_LINES(PATH_LD))) ==
			    cases[i].lines);
		counts_free(&counts);
		imported_free(&imported);
	}
}

static void running_times_tell_how_many_boxes_were_merged(void **state)
{
	struct value ticks = modelled("2.0,9,,unc_cha_clockticks,32001000000,50.00\n", NULL,
				      UNIT_CHA, "UNC_CHA_CLOCKTICKS");

	(void)state;
	assert_int_equal(ticks.boxes_total, 32);
	/* 6.25% of 32 boxes, or 6% of 33. */
	ticks = modelled("2.0,9,,unc_cha_clockticks,4000000000,6.00\n", NULL, UNIT_CHA,
			 "UNC_CHA_CLOCKTICKS");
	assert_int_equal(ticks.boxes_total, 0);
}

static void the_tsc_event_gives_its_rate(void **state)
{
	struct imported imported;

	(void)state;
	imported_init(&imported,
		      "S0,4,8400,,msr/tsc/,4000,100.00\nS1,2,4200,,msr/tsc/,2000,100.00\n", NULL);
	assert_near(imported.run->topology.tsc_hz, 2.1e9, 1e-9);
	imported_free(&imported);
}

static void each_run_of_a_file_is_its_own(void **state)
{
	static const char *const texts[] = {
		HEADER "5 cycles\n" HEADER "7 cycles\n",
		"5 cycles\n1.0 seconds time elapsed\n7 cycles\n",
		"# started on Mon Mar  2 10:00:00 2026\n5,,cycles,9,100.00\n"
		"# started on Mon Mar  2 10:01:00 2026\n7,,cycles,9,100.00\n",
		"1.0,2,,cycles,9,100.00\n2.0,3,,cycles,9,100.00\nsummary,5,,cycles,9,100.00\n"
		"1.0,7,,cycles,9,100.00\n",
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		struct imported imported;

		imported_init(&imported, texts[i], NULL);
		assert_int_equal(imported.file->nr_runs, 2);
		imported_free(&imported);
		assert_is(exported(texts[i], "core", "cycles"), 5);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_form_gives_the_count_and_its_share),
		cmocka_unit_test(an_unreadable_line_is_named),
		cmocka_unit_test(a_sum_makes_up_for_lost_intervals_but_not_for_sleep),
		cmocka_unit_test(places_stay_apart),
		cmocka_unit_test(a_repeated_event_is_not_added),
		cmocka_unit_test(models_find_events_under_other_names),
		cmocka_unit_test(the_lines_of_an_alias_are_read_from_its_unit),
		cmocka_unit_test(running_times_tell_how_many_boxes_were_merged),
		cmocka_unit_test(the_tsc_event_gives_its_rate),
		cmocka_unit_test(each_run_of_a_file_is_its_own),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
