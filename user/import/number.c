// SPDX-License-Identifier: GPL-2.0
#include "import/number.h"

#include <ctype.h>
#include <string.h>

#include "base/memory.h"

#define DIGITS "0123456789"
#define TOO_LARGE "its count does not fit in 64 bits"
#define PLAIN "; LC_ALL=C makes perf write plain numbers"

enum {
	PARTS_MAX = 16
};

/* Runs of digits, and what stands between them. */
struct spelling {
	struct part {
		const char *digits;
		size_t length;
		char before; /* '.', ',', or ' ' for any separator that can only group */
	} parts[PARTS_MAX];
	size_t nr, length;
	unsigned int exponent; /* of a spreadsheet's 1.5E+09; else 0 */
};

enum shape {
	SHAPE_NONE,
	SHAPE_WHOLE,
	SHAPE_FRACTION,
	SHAPE_EITHER
};

static size_t separator_length(const char *text)
{
	/* With the narrow and thin spaces, and the Swiss apostrophe. */
	static const char *const separators[] = { ".", ",", "'", "\u202f", "\u2009", "\u2019" };

	/* A plain space also parts columns, so it must be followed by one whole group. */
	if (*text == ' ')
		return strspn(text + 1, DIGITS) == 3;
	for (size_t i = 0; i < ARRAY_SIZE(separators); i++) {
		size_t length = strlen(separators[i]);

		if (!strncmp(text, separators[i], length) && isdigit((unsigned char)text[length]))
			return length;
	}
	return 0;
}

static void spell(struct spelling *s, const char *text)
{
	const char *at = text;
	char before = '\0';

	s->nr = s->length = s->exponent = 0;
	while (s->nr < PARTS_MAX && isdigit((unsigned char)*at)) {
		size_t length = strspn(at, DIGITS);

		s->parts[s->nr++] = (struct part){ at, length, before };
		at += length;
		s->length = (size_t)(at - text);
		before = (char)(*at == '.' || *at == ',' ? *at : ' ');
		at += separator_length(at);
	}
	if (s->nr && !strncasecmp(at, "E+", 2) && strspn(at + 2, DIGITS) == 2) {
		s->exponent = (unsigned int)strtoul(at + 2, NULL, 10);
		s->length += strlen("E+09");
	}
}

/* Whether the first nr parts are a whole number: 12,345,678, or 1,23,45,678 as in India. */
static bool is_grouped(const struct spelling *s, size_t nr)
{
	if (nr == 1)
		return true;
	if (*s->parts[0].digits == '0' || s->parts[nr - 1].length != 3)
		return false;
	for (size_t i = 1; i + 1 < nr; i++)
		if (s->parts[i].before != s->parts[nr - 1].before ||
		    s->parts[i].length != s->parts[1].length)
			return false;
	return s->parts[0].length <= s->parts[1].length &&
	       (s->parts[1].length == 2 || s->parts[1].length == 3);
}

static unsigned int mark_of(char separator)
{
	return separator == '.' ? MARK_POINT : separator == ',' ? MARK_COMMA : 0;
}

static enum shape shape_of(const struct spelling *s, const char *text)
{
	bool fraction;
	char last;

	if (!s->nr || text[s->length])
		return SHAPE_NONE;
	last = s->parts[s->nr - 1].before;
	fraction = mark_of(last) && s->parts[s->nr - 2].before != last && is_grouped(s, s->nr - 1);
	if (is_grouped(s, s->nr) && !(s->exponent && fraction))
		return fraction ? SHAPE_EITHER : SHAPE_WHOLE;
	return fraction ? SHAPE_FRACTION : SHAPE_NONE;
}

size_t perf_number_length(const char *text)
{
	struct spelling s;

	spell(&s, text);
	return s.length;
}

unsigned int perf_count_marks(const char *text)
{
	struct spelling s;
	unsigned int last;
	enum shape shape;

	spell(&s, text);
	shape = shape_of(&s, text);
	if (shape != SHAPE_WHOLE && shape != SHAPE_FRACTION)
		return 0;
	last = mark_of(s.parts[s.nr - 1].before);
	return shape == SHAPE_WHOLE && last ? last ^ (MARK_POINT | MARK_COMMA) : last;
}

bool perf_shift(uint64_t *digits, unsigned int power)
{
	while (power--)
		if (__builtin_mul_overflow(*digits, 10, digits))
			return false;
	return true;
}

static bool append_digits(uint64_t *number, const char *digits, size_t length)
{
	for (size_t i = 0; i < length; i++)
		if (!perf_shift(number, 1) ||
		    __builtin_add_overflow(*number, (uint64_t)(digits[i] - '0'), number))
			return false;
	return true;
}

const char *perf_count_read(struct perf_number *number, const char *text, unsigned int marks,
			    bool has_unit)
{
	struct spelling s;
	struct part *last;
	enum shape shape;

	spell(&s, text);
	shape = shape_of(&s, text);
	if (shape == SHAPE_NONE)
		return "its count is not a number as perf writes one";
	last = &s.parts[s.nr - 1];
	if ((shape == SHAPE_EITHER || (shape == SHAPE_FRACTION && !has_unit)) &&
	    marks == (MARK_POINT | MARK_COMMA))
		return "its count is ambiguous, as the file has both decimal points and decimal commas" PLAIN;
	if (shape == SHAPE_EITHER && marks == mark_of(last->before) && !has_unit)
		return "its count is ambiguous, as it looks grouped by what is elsewhere the decimal mark" PLAIN;

	/* With nothing to go by, 1.234 is whole: perf prints 0, 2 or 6 decimals, never 3. */
	*number = (struct perf_number){ .rounded = s.exponent };
	if (shape == SHAPE_FRACTION || (shape == SHAPE_EITHER && marks == mark_of(last->before))) {
		while (last->length && last->digits[last->length - 1] == '0')
			last->length--;
		if (last->length > PERF_DECIMALS_MAX + s.exponent)
			return "its count has more than 9 decimals";
		number->decimals = (unsigned int)last->length;
	}
	for (size_t i = 0; i < s.nr; i++)
		if (!append_digits(&number->digits, s.parts[i].digits, s.parts[i].length))
			return TOO_LARGE;
	for (; s.exponent && number->decimals; s.exponent--)
		number->decimals--;
	return perf_shift(&number->digits, s.exponent) ? NULL : TOO_LARGE;
}

size_t perf_decimal_read(const char *text, uint64_t *billionths, unsigned int *marks)
{
	size_t whole = strspn(text, DIGITS), decimals = 0, kept;

	*billionths = 0;
	if (!whole || whole > PERF_DECIMALS_MAX)
		return 0;
	if (mark_of(text[whole]))
		decimals = strspn(text + whole + 1, DIGITS);
	kept = decimals < PERF_DECIMALS_MAX ? decimals : PERF_DECIMALS_MAX;
	append_digits(billionths, text, whole);
	append_digits(billionths, text + whole + 1, kept);
	perf_shift(billionths, (unsigned int)(PERF_DECIMALS_MAX - kept));
	if (!decimals)
		return whole;
	*marks |= mark_of(text[whole]);
	return whole + 1 + decimals;
}
