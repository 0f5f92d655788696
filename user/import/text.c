// SPDX-License-Identifier: GPL-2.0
/* perf stat's own form: [TIME] [PLACE [CPUS]] COUNT [UNIT] EVENT [CGROUP] [# METRIC] [(SHARE%)] */
#include <ctype.h>
#include <glib.h>
#include <string.h>

#include "import/line.h"

#define BLANKS " \t"
#define HEADER "Performance counter stats for"
#define NO_COUNT "it has no count followed by an event"

static char *skip_blanks(char *text)
{
	return text + strspn(text, BLANKS);
}

static char *next_word(char *text)
{
	return skip_blanks(text + strcspn(text, BLANKS));
}

/* Takes a share from the line's end: "(37.49%)"; once "[37.49%]" or "(scaled from 37.49%)". */
static bool cut_share(struct perf_line *line, char *text)
{
	size_t length = strlen(text);
	char *number, *scaled = strstr(text, "(scaled from");

	if (length < 4 || text[length - 2] != '%' || !strchr(")]", text[length - 1]))
		return false;
	if (scaled)
		memset(scaled + 1, ' ', strlen("scaled from"));
	number = text + length - 2;
	while (number > text && strchr("0123456789., ", number[-1]))
		number--;
	if (number == text || !strpbrk(number, ".,") || !strchr("([", number[-1]) ||
	    !perf_take_share(line, skip_blanks(number)))
		return false;
	number[-1] = '\0';
	return true;
}

/* Cuts off the metric, which only tells us the decimal mark, and the spread of repeats. */
static bool cut_remarks(struct perf_line *line, char *text)
{
	char *remark = strpbrk(text, "#("), *spread = remark ? strstr(remark, "+-") : NULL;
	uint64_t billionths;

	if (!remark)
		return false;
	if (spread && perf_decimal_read(skip_blanks(spread + 2), &billionths, &line->marks))
		line->spread = (double)billionths / 100e9;
	*remark++ = '\0';
	perf_decimal_read(skip_blanks(remark), &billionths, &line->marks);
	return true;
}

static bool names_an_event(char *text)
{
	for (; *text; text = next_word(text))
		if (perf_looks_like_event(text))
			return true;
	return false;
}

/* "12.29 +- 0.07 seconds time elapsed", and the lines on user and system time. */
static bool read_seconds(struct perf_line *line, char *text)
{
	const char *words = strcasestr(text, "seconds ");
	size_t length;

	if (!words || !isdigit((unsigned char)*text))
		return false;
	words += strlen("seconds ");
	if (!strcasecmp(words, "user") || !strcasecmp(words, "sys")) {
		line->kind = PERF_REMARK;
	} else if (!strncasecmp(words, "time elapsed", strlen("time elapsed"))) {
		length = perf_decimal_read(text, &line->time_ns, &line->marks);
		line->kind = PERF_ELAPSED;
		if (!isblank((unsigned char)text[length]) ||
		    isdigit((unsigned char)text[length + 1]))
			perf_line_refuse(line, PERF_SUSPECT, "its time is not a number");
	}
	return line->kind != PERF_FOREIGN;
}

/* The words between the count and the remarks. */
static bool read_event(struct perf_line *line, char *text)
{
	char *second = next_word(g_strchomp(text)), *event = text, *after;
	const char *unit = "", *slash = memchr(text, '/', (size_t)(second - text));

	/* A unit such as MB/sec looks like an event, but has only one slash. */
	if (*second && *second != '[' &&
	    (!perf_looks_like_event(text) ||
	     (slash && slash == memrchr(text, '/', (size_t)(second - text))))) {
		text[strcspn(text, BLANKS)] = '\0';
		unit = text;
		event = second;
	}
	/* perf pads an event before its cgroup. One close behind it may be somebody's note. */
	after = next_word(event);
	if (*after && *after != '[' && !*next_word(after) && perf_looks_like_event(event) &&
	    (isblank((unsigned char)after[-2]) || strpbrk(after, "/."))) {
		g_strlcpy(line->cgroup, after, sizeof(line->cgroup));
		*after = '\0';
	}
	return perf_take_event(line, unit, g_strchomp(event));
}

/* Gives NULL, or why this is no count. */
static const char *read_count(struct perf_line *line, char *text)
{
	size_t length = perf_take_place(line, text);

	text = skip_blanks(text + length);
	/* The number of CPUs follows, except where -A shows a percore event. */
	if (length && *line->place != 'C' && !strstr(text, "percore") &&
	    strchr("0123456789<", *next_word(text)))
		text = skip_blanks(text + strspn(text, "0123456789"));
	if (length && !*text) {
		line->kind = PERF_METRIC;
		return NULL;
	}
	length = perf_take_count(line, text);
	if (!length || !isblank((unsigned char)text[length]))
		return NO_COUNT;
	if (!read_event(line, skip_blanks(text + length)))
		return "the words after its count are not a unit and an event";
	perf_assume_unit(line);
	line->kind = PERF_COUNT;
	return NULL;
}

/* What follows an interval's time, or the whole of a line that has none. */
static void read_row(struct perf_line *line, char *text)
{
	bool numeric = strchr("0123456789<-+", *text), tabled = *next_word(text) == '(';
	bool remarked = cut_share(line, text), has_event, terse;
	const char *why;

	remarked = cut_remarks(line, text) || remarked;
	line->closed = remarked;
	has_event = names_an_event(text);
	if (!*text) {
		line->kind = remarked ? PERF_METRIC : PERF_FOREIGN;
		return;
	}
	/* A group of metrics under a name of its own, or a row of --table. */
	if (remarked && !*next_word(text) && !has_event && (tabled || !numeric)) {
		line->kind = PERF_REMARK;
		return;
	}
	terse = !*next_word(next_word(next_word(text))) && !strchr("/-*=", *text) &&
		*next_word(text);
	why = read_count(line, text);
	if (why && line->time_ns)
		perf_line_refuse(line, has_event ? PERF_DAMAGED : PERF_FOREIGN, why);
	else if (why && (numeric || *line->place || (has_event && (remarked || terse))))
		perf_line_refuse(line, PERF_SUSPECT, why);
}

/* Passes over the thread that starts a row of --per-thread. */
static char *after_thread(struct perf_line *line, char *text)
{
	char *rest = skip_blanks(text + perf_take_thread(line, text));

	if (*rest && strchr("0123456789<#", *rest))
		return rest;
	*line->place = '\0';
	return text;
}

void perf_text_read(struct perf_line *line, char *text)
{
	char *header = strcasestr(text, HEADER), *time = perf_find_time(text);
	bool padded = time && strstr(time, "   ");
	unsigned int ignored = 0;

	if (header) {
		line->kind = PERF_HEADER;
		line->text = skip_blanks(header + strlen(HEADER));
	} else if (!read_seconds(line, text)) {
		/* A program's unfinished line may stand before the time. */
		if (time && !strchr("(", *next_word(time)))
			text = skip_blanks(time +
					   perf_decimal_read(time, &line->time_ns, &ignored));
		read_row(line, after_thread(line, text));
		/* A program's log may have a time and a number too, but not perf's columns. */
		if (line->kind == PERF_COUNT && line->time_ns && !padded &&
		    !perf_looks_like_event(line->event))
			line->kind = PERF_FOREIGN;
	}
}
