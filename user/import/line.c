// SPDX-License-Identifier: GPL-2.0
#include "import/line.h"

#include <ctype.h>
#include <glib.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

#define DIGITS "0123456789"

enum {
	ID_DIGITS_MAX = 4,
	TID_DIGITS_MAX = 7
};

void perf_line_refuse(struct perf_line *line, enum perf_kind kind, const char *why)
{
	line->kind = kind;
	line->text = why;
}

static bool copy(char *to, size_t size, const char *from, size_t length)
{
	if (length >= size)
		return false;
	memcpy(to, from, length);
	to[length] = '\0';
	return true;
}

static size_t labelled_id(const char *text, const char *label)
{
	size_t length = strlen(label), digits;

	if (strncasecmp(text, label, length) != 0)
		return 0;
	digits = strspn(text + length, DIGITS);
	return digits && digits <= ID_DIGITS_MAX ? length + digits : 0;
}

size_t perf_take_place(struct perf_line *line, const char *text)
{
	size_t length = labelled_id(text, "S");

	if (length) {
		length += labelled_id(text + length, "-D");
		length += labelled_id(text + length, "-C");
	} else {
		length = labelled_id(text, "CPU") + labelled_id(text, "N");
	}
	if (!length || (text[length] && !isblank((unsigned char)text[length])) ||
	    !copy(line->place, sizeof(line->place), text, length))
		return 0;
	for (char *c = line->place; *c; c++)
		*c = (char)toupper((unsigned char)*c);
	return length;
}

/* The thread's name may hold anything, so this looks for its id: "GC Thread#0-4242". */
size_t perf_take_thread(struct perf_line *line, const char *text)
{
	const char *column = strstr(text, "  ");
	size_t length = 0;

	/* Digits begin a count, unless a letter follows them, as in "7z". */
	if (!*text || (strchr(DIGITS "<#-", *text) &&
		       !isalpha((unsigned char)text[strspn(text, DIGITS ".")])))
		return 0;
	for (const char *id = text; (id = strchr(id, '-')) && (!column || id < column);) {
		size_t digits = strspn(++id, DIGITS);

		if (digits && digits <= TID_DIGITS_MAX && strchr(" \t", id[digits])) {
			snprintf(line->place, sizeof(line->place), "T%.*s", (int)digits, id);
			length = (size_t)(id - text) + digits;
		}
	}
	return length;
}

size_t perf_take_count(struct perf_line *line, const char *text)
{
	static const char *const absences[] = {
		[PERF_NOT_COUNTED] = "<not counted>", [PERF_NOT_SUPPORTED] = "<not supported>"
	};
	size_t length = perf_number_length(text);

	for (enum perf_state state = PERF_NOT_COUNTED; state <= PERF_NOT_SUPPORTED; state++) {
		if (!strncasecmp(text, absences[state], strlen(absences[state]))) {
			line->state = state;
			return strlen(absences[state]);
		}
	}
	if (!copy(line->count, sizeof(line->count), text, length))
		return 0;
	line->marks |= perf_count_marks(line->count);
	return length;
}

size_t perf_take_share(struct perf_line *line, const char *text)
{
	uint64_t billionths;
	size_t length = perf_decimal_read(text, &billionths, &line->marks);

	if (length)
		line->share = (double)billionths / 100e9;
	return length;
}

static bool is_one_word(const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++)
		if (!isgraph((unsigned char)text[i]))
			return false;
	return true;
}

bool perf_take_event(struct perf_line *line, const char *unit, const char *event)
{
	const char *pmu = strstr(event, " [");
	size_t length = pmu ? (size_t)(pmu - event) : strlen(event);

	return length && is_one_word(event, length) && perf_number_length(event) != length &&
	       is_one_word(unit, strlen(unit)) && !isdigit((unsigned char)*unit) &&
	       copy(line->measure, sizeof(line->measure), unit, strlen(unit)) &&
	       copy(line->event, sizeof(line->event), event, length) &&
	       (!pmu || copy(line->pmu, sizeof(line->pmu), pmu + 2, strcspn(pmu + 2, "]")));
}

void perf_assume_unit(struct perf_line *line)
{
	const char *mark = strpbrk(line->count, ".,");

	if (!*line->measure && strcasestr(line->event, "-clock") && mark &&
	    strspn(mark + 1, DIGITS) == 6 && !mark[1 + 6])
		g_strlcpy(line->measure, "msec", sizeof(line->measure));
}

char *perf_find_time(char *text)
{
	for (char *point = text; (point = strchr(point, '.')); point++) {
		char *start = point;

		if (strspn(point + 1, DIGITS) != PERF_DECIMALS_MAX)
			continue;
		while (start > text && isdigit((unsigned char)start[-1]))
			start--;
		if (start < point && (start == text || isblank((unsigned char)start[-1])))
			return start;
	}
	return NULL;
}

bool perf_looks_like_event(const char *word)
{
	static const char *const plain[] = { "cycles",	   "instructions", "branches", "faults",
					     "migrations", "cs",	   "slots" };
	size_t length = strcspn(word, ": \t");

	if (!isalpha((unsigned char)*word))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(plain); i++)
		if (length == strlen(plain[i]) && !strncasecmp(word, plain[i], length))
			return true;
	if (*word == 'r' && length > 2 && strspn(word + 1, DIGITS "abcdefABCDEF") == length - 1)
		return true;
	return strcspn(word, "._-/") + 1 < length ||
	       (word[length] == ':' && isalpha((unsigned char)word[length + 1]));
}
