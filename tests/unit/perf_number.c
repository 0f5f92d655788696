// SPDX-License-Identifier: GPL-2.0
#include "import/number.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "support/fixture.h"

struct locale {
	const char *separator;
	char mark;
	bool indian;
};

static void spell(char *text, uint64_t whole, int hundredths, const struct locale *locale)
{
	char digits[32];
	int length = snprintf(digits, sizeof(digits), "%" PRIu64, whole);

	for (int i = 0; i < length; i++) {
		int left = length - i;

		if (i && (locale->indian ? left >= 3 && left % 2 : left % 3 == 0))
			text = stpcpy(text, locale->separator);
		*text++ = digits[i];
	}
	*text = '\0';
	if (hundredths >= 0)
		snprintf(text, 8, "%c%02d", locale->mark, hundredths % 100);
}

static void every_locale_reads_back(void **state)
{
	static const struct locale locales[] = {
		{ "", '.', false },	  { "", ',', false },	    { ",", '.', false },
		{ ",", '.', true },	  { ".", ',', false },	    { " ", ',', false },
		{ "\u202f", ',', false }, { "\u2019", '.', false }, { "'", '.', false },
	};
	uint64_t seed = 1;

	(void)state;
	for (int i = 0; i < 20000; i++) {
		const struct locale *locale = &locales[i % ARRAY_SIZE(locales)];
		unsigned int mark = locale->mark == '.' ? MARK_POINT : MARK_COMMA;
		uint64_t whole = fixture_random(&seed) >> (8 + fixture_random(&seed) % 56);
		int hundredths =
			fixture_random(&seed) % 2 ? (int)(fixture_random(&seed) % 100) : -1;
		struct perf_number number, alone;
		char text[64];

		spell(text, whole, hundredths, locale);
		assert_int_equal(perf_number_length(text), strlen(text));
		assert_int_equal(perf_count_marks(text) & ~mark, 0);
		assert_null(perf_count_read(&number, text, mark, hundredths >= 0));
		/* With nothing else to go by, it is refused or it is the same. */
		if (!perf_count_read(&alone, text, 0, hundredths >= 0))
			assert_true(alone.digits == number.digits &&
				    alone.decimals == number.decimals);
		assert_true(perf_shift(&number.digits, 2 - number.decimals));
		assert_int_equal(number.digits,
				 whole * 100 + (uint64_t)(hundredths < 0 ? 0 : hundredths));
	}
}

static void doubtful_spellings_are_refused(void **state)
{
	static const struct {
		const char *text;
		unsigned int marks;
		const char *why;
	} cases[] = {
		{ "1.234", MARK_POINT, "ambiguous" },
		{ "1,234", MARK_POINT | MARK_COMMA, "ambiguous" },
		{ "1,2345", MARK_POINT | MARK_COMMA, "ambiguous" },
		{ "1,234,56", MARK_POINT, "not a number" },
		{ "12,34,567,890", MARK_POINT, "not a number" },
		{ "1234,567,890", MARK_POINT, "not a number" },
		{ "1.5E+21", MARK_POINT, "64 bits" },
		{ "-5", MARK_POINT, "not a number" },
		{ "18446744073709551616", MARK_POINT, "64 bits" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct perf_number number;
		const char *why = perf_count_read(&number, cases[i].text, cases[i].marks, false);

		if (!why || !strstr(why, cases[i].why))
			fail_msg("%s: %s", cases[i].text, why ? why : "was read");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_locale_reads_back),
		cmocka_unit_test(doubtful_spellings_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
