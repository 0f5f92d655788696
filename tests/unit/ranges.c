// SPDX-License-Identifier: GPL-2.0
/* Ranges through the arithmetic of values. */
#include <math.h>

#include "support/fixture.h"

#include "data/value.h"

static struct value count(double number, double margin, uint32_t source)
{
	struct value value =
		value_with_range(value_scaled(number, 0.1), number - margin, number + margin);

	value.noise.sources[0] = (struct noise_source){ source, 1 };
	return value;
}

#define assert_range(what, least, most, within)                   \
	do {                                                      \
		struct value checked = (what);                    \
		assert_true(checked.ranged);                      \
		assert_float_equal(checked.low, (least), within); \
		assert_float_equal(checked.high, (most), within); \
	} while (0)

static void independent_errors_add_in_squares(void **state)
{
	struct value sum = value_measured(0);

	(void)state;
	assert_range(value_subtract(count(100, 3, 1), count(50, 4, 2)), 45, 55, 1e-4);
	for (uint32_t i = 0; i < 400; i++)
		sum = value_add(sum, count(100, 10, i));
	assert_range(sum, 39800, 40200, 0.01);
	assert_range(value_divide(sum, sum), 1, 1, 1e-4);
	assert_range(value_times(count(100, 3, 1), -2), -206, -194, 1e-4);
}

static void shared_errors_add_or_cancel(void **state)
{
	struct value part = count(990, 99, 1), rest = count(10, 1, 2);

	(void)state;
	assert_range(value_add(part, part), 1782, 2178, 1e-3);
	assert_range(value_subtract(value_add(part, rest), part), 9, 11, 0.02);
	/* Taken as independent, part and whole would give 0.86 to 1.14. */
	assert_range(value_divide(part, value_add(part, rest)), 0.9886, 0.9914, 3e-4);
}

static void a_quotient_reaches_further_upwards(void **state)
{
	struct value saved = count(0.8, 0.1, 1), one = value_measured(1);

	(void)state;
	assert_range(value_divide(saved, value_excess(one, saved)), 0.7 / 0.3, 0.9 / 0.1, 1e-3);
	assert_false(value_divide(one, count(1, 2, 1)).ranged);
}

static void a_scaled_input_without_a_range_gives_none(void **state)
{
	(void)state;
	assert_false(value_add(count(100, 3, 1), value_scaled(5, 0.5)).ranged);
	assert_false(value_add(value_measured(1), value_measured(2)).ranged);
	assert_false(value_from(1, count(100, 3, 1), count(100, 3, 1)).ranged);
	assert_range(value_widened(count(100, 3, 1), 96, 104), 95, 105, 1e-9);
}

static void parts_stay_within_wholes(void **state)
{
	struct value whole = value_measured(100);

	(void)state;
	assert_range(value_share(count(98, 10, 1), whole), 0.88, 1, 1e-9);
	assert_float_equal(value_share(count(600, 20, 1), whole).number, 1, 0);
	assert_range(value_within(count(600, 20, 1), whole), 80, 100, 1e-9);
	assert_range(value_share(count(2, 1, 1), count(5, 5, 2)), 0.1, 1, 1e-9);
	assert_range(value_excess(count(98, 10, 1), whole), 0, 8, 1e-9);
}

static void a_zero_keeps_its_range_in_the_results_unit(void **state)
{
	struct value none = value_sampled(0), unknown = value_unavailable("not timed");

	(void)state;
	assert_range(value_unless_zero(none, value_times(none, 300)), 0, 900, 1e-9);
	assert_true(value_is_zero(value_unless_zero(none, value_multiply(none, unknown))));
	assert_true(value_range_matters(none));
	assert_false(value_range_matters(count(100, 3, 1)));
}

static void samples_have_the_textbooks_ranges(void **state)
{
	size_t low, high;

	(void)state;
	assert_range(value_sampled(10), 4.80, 18.39, 0.02);
	assert_range(value_sampled_share(2, 2), 0.342, 1, 1e-3);
	assert_range(value_sampled_share(30, 100), 0.219, 0.396, 1e-3);
	quantile_ranks(100, 0.5, &low, &high);
	assert_int_equal(low, 39);
	assert_int_equal(high, 60);
	assert_float_equal(students_t(1), 12.71, 0.01);
	assert_float_equal(students_t(4), 2.78, 0.01);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(independent_errors_add_in_squares),
		cmocka_unit_test(shared_errors_add_or_cancel),
		cmocka_unit_test(a_quotient_reaches_further_upwards),
		cmocka_unit_test(a_scaled_input_without_a_range_gives_none),
		cmocka_unit_test(parts_stay_within_wholes),
		cmocka_unit_test(a_zero_keeps_its_range_in_the_results_unit),
		cmocka_unit_test(samples_have_the_textbooks_ranges),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
