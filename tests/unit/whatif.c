// SPDX-License-Identifier: GPL-2.0
#include "model/esti/whatif.h"

#include <string.h>

#include "support/imported.h"

#define SKYLAKE                                                                            \
	"%d cycles\n%d cycle_activity.stalls_l1d_miss\n%d cycle_activity.stalls_l2_miss\n" \
	"%d cycle_activity.stalls_l3_miss\n%d exe_activity.bound_on_stores\n"
#define WAITS \
	"%d offcore_requests_outstanding.cycles_with_demand_data_rd\n1 offcore_requests.demand_data_rd\n"

struct answer {
	struct value first, second;
};

static struct answer ask(const char *text, const char *processor, const char *placement,
			 double ratio)
{
	const char *metric = placement && *placement == 'd' ? "slowdown_if_cxl" : "slowdown";
	struct answer answer = { value_unavailable("none"), value_unavailable("none") };
	struct value *next = &answer.first;
	struct selection selection;
	struct imported imported;
	struct capture capture;

	imported_init(&imported, text, processor);
	assert_int_equal(selection_parse(&selection, NULL, NULL, &imported.err), 0);
	capture_init(&capture);
	model_esti.analyse(
		&(struct analysis){ .run = imported.run,
				    .selection = &selection,
				    .options = { .placement = placement, .latency_ratio = ratio },
				    .sink = &capture.sink },
		&imported.sum);
	for (size_t i = 0; i < capture.nr_figures; i++) {
		struct value value = capture.figures[i].value;

		if (strcmp(capture.figures[i].metric, metric) != 0)
			continue;
		/* The capture's strings go with it. */
		value.method = !value_known(value)		   ? NULL :
			       !strcmp(value.method, "fitted:SKX") ? "fitted" :
								     "share";
		*next = value;
		next = &answer.second;
	}
	capture_free(&capture);
	selection_free(&selection);
	imported_free(&imported);
	return answer;
}

static void the_fit_leads_wherever_its_events_are(void **state)
{
	char text[512], bare[512];
	struct answer home, away;

	(void)state;
	snprintf(text, sizeof(text), SKYLAKE WAITS, 1000, 400, 350, 300, 100, 50);
	snprintf(bare, sizeof(bare), SKYLAKE, 1000, 400, 350, 300, 100);
	home = ask(text, "SKX", "cxl", 2);
	away = ask(text, "ICX", "cxl", 2);
	assert_string_equal(home.first.method, "fitted");
	assert_string_equal(away.first.method, "fitted");
	assert_true(home.first.number == away.first.number);
	/* 400 stalled cycles, of which DRAM saves half. */
	assert_near(away.second.number, 200.0 / 800, 1e-9);
	assert_near(ask(text, NULL, "dram", 2).second.number, 0.4, 1e-9);
	assert_string_equal(ask(bare, "SKX", "cxl", 2).first.method, "share");
	assert_false(value_known(ask(bare, "SKX", "cxl", 2).second));
	assert_false(value_known(ask(text, "SKX", "cxl", 0).first));
	assert_false(value_known(ask(text, "SKX", NULL, 2).first));
}

static void a_pointer_chase_slows_as_latency_does(void **state)
{
	struct value if_slow;
	char text[512];

	(void)state;
	snprintf(text, sizeof(text), SKYLAKE WAITS, 1000, 990, 990, 990, 0, 700);
	assert_near(ask(text, "SKX", "cxl", 3.5).first.number, 2.5, 1e-9);
	if_slow = ask(text, "SKX", "dram", 3.5).first;
	assert_near(if_slow.number, 2.5, 1e-9);
	assert_int_equal(if_slow.caveats, CAVEAT_MAY_SATURATE);
}

static int below(uint64_t *seed, int limit)
{
	return (int)(fixture_random(seed) % (uint64_t)limit);
}

/* Even for counts that do not nest, or that exceed the cycles. */
static void estimates_stay_physical(void **state)
{
	static const double ratios[] = { 1, 1.1, 2.25, 4, 50 };
	uint64_t seed = 7;
	char text[512];

	(void)state;
	for (int i = 0; i < 100; i++) {
		struct answer before = { value_measured(0), value_measured(0) };

		snprintf(text, sizeof(text), SKYLAKE WAITS, 1000, below(&seed, 1200),
			 below(&seed, 1200), below(&seed, 1200), below(&seed, 500),
			 below(&seed, 900));
		for (size_t r = 0; r < ARRAY_SIZE(ratios); r++) {
			struct answer now = ask(text, "SKX", i % 2 ? "cxl" : "dram", ratios[r]);

			assert_true(value_known(now.first) && value_known(now.second));
			assert_true(now.first.number <= ratios[r] - 1 + 1e-9);
			assert_true(now.first.ranged && 0 <= now.first.low &&
				    now.first.low <= now.first.number &&
				    now.first.number <= now.first.high);
			assert_true(now.second.number >= before.second.number);
			assert_true(now.second.number <= ratios[r] - 1 + 1e-9);
			before = now;
		}
	}
}

static void a_dead_l3_event_is_not_taken_for_no_stalls(void **state)
{
	char text[512];

	(void)state;
	snprintf(text, sizeof(text), SKYLAKE, 1000, 400, 350, 0, 50);
	assert_false(value_known(ask(text, NULL, "cxl", 2).first));
	assert_true(value_known(ask(text, "SKX", "cxl", 2).first));
	snprintf(text, sizeof(text), SKYLAKE, 1000, 400, 350, 3, 50);
	assert_false(value_known(ask(text, "EMR", "cxl", 2).first));
	snprintf(text, sizeof(text), SKYLAKE "200 memory_activity.stalls_l3_miss\n", 1000, 400, 350,
		 0, 0);
	assert_near(ask(text, "SPR", "dram", 2).first.number, 0.2, 1e-9);
}

static void the_slow_tiers_share_gives_the_placement(void **state)
{
	(void)state;
	assert_int_equal(placement_from_share(value_measured(0.01)), PLACEMENT_DRAM);
	assert_int_equal(placement_from_share(value_measured(0.5)), PLACEMENT_MIXED);
	assert_int_equal(placement_from_share(value_measured(0.99)), PLACEMENT_CXL);
	assert_int_equal(placement_from_share(value_unavailable("")), PLACEMENT_UNKNOWN);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_fit_leads_wherever_its_events_are),
		cmocka_unit_test(a_pointer_chase_slows_as_latency_does),
		cmocka_unit_test(estimates_stay_physical),
		cmocka_unit_test(a_dead_l3_event_is_not_taken_for_no_stalls),
		cmocka_unit_test(the_slow_tiers_share_gives_the_placement),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
