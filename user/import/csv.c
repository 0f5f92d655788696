// SPDX-License-Identifier: GPL-2.0
/* perf stat -x: [TIME] [PLACE [CPUS]] COUNT UNIT EVENT [CGROUP] [SPREAD%] RAN SHARE [METRIC UNIT] */
#include <ctype.h>
#include <glib.h>
#include <stdio.h>
#include <string.h>

#include "import/line.h"

enum {
	FIELDS_MAX = 32,
	LOOKAHEAD = 8,
	RAN_DIGITS_USUAL = 6
};

/* perf quotes nothing, so a separator in a field splits it, and we join it again. */
struct row {
	char *fields[FIELDS_MAX + 2 * LOOKAHEAD]; /* empty past the last */
	size_t nr, at;
	char separator;
};

/* Spreadsheets add quotes, and perf pads the time. */
static char *cut_field(char **text, char separator)
{
	char *field = *text + strspn(*text, separator == ' ' ? "" : " ");
	char *quote = *field == '"' ? strchr(field + 1, '"') : NULL;
	char *end = strchrnul(quote ? quote : field, separator);

	*text = *end ? end + 1 : NULL;
	if (quote) {
		field += 1 + strspn(field + 1, " ");
		end = quote;
	}
	while (end > field && end[-1] == ' ')
		end--;
	*end = '\0';
	return field;
}

static void split(struct row *row, char *text)
{
	char *end = text + strlen(text);

	while (text && row->nr < FIELDS_MAX)
		row->fields[row->nr++] = cut_field(&text, row->separator);
	for (size_t i = row->nr; i < FIELDS_MAX + 2 * LOOKAHEAD; i++)
		row->fields[i] = end;
}

static char *peek(const struct row *row, size_t ahead)
{
	return row->fields[row->at + ahead];
}

static bool is_whole(const char *field)
{
	return *field && !field[strspn(field, "0123456789")];
}

static bool is_number(const char *field)
{
	return *field && !field[perf_number_length(field)];
}

static bool take_place(struct perf_line *line, const char *field)
{
	return *field && (perf_take_place(line, field) == strlen(field) ||
			  perf_take_thread(line, field) == strlen(field));
}

static bool starts_a_count(const char *field)
{
	return isdigit((unsigned char)*field) || *field == '<';
}

/* Takes a number, with the decimals that a decimal comma put in the next field. */
static const char *take_number(struct row *row, char text[PERF_COUNT_MAX])
{
	const char *whole = peek(row, 0), *decimals = peek(row, 1);
	size_t nr_decimals = strspn(decimals, "0123456789");
	bool parted = row->separator == ',' && is_whole(whole) &&
		      (nr_decimals == 2 || nr_decimals == 6) &&
		      (!decimals[nr_decimals] || decimals[nr_decimals] == '%');

	row->at += 1 + parted;
	if (snprintf(text, PERF_COUNT_MAX, "%s%s%s", whole, parted ? "," : "",
		     parted ? decimals : "") >= PERF_COUNT_MAX)
		*text = '\0';
	return text;
}

/* A time is followed by a place or a count; a count is followed by a unit. */
static void take_time(struct row *row, struct perf_line *line)
{
	const char *first = peek(row, 0), *second = peek(row, 1);
	unsigned int ignored = 0;

	if (!starts_a_count(second) && !take_place(line, second))
		return;
	if (row->separator == ',' && is_whole(first) && is_whole(second))
		return;
	if (*first && perf_decimal_read(first, &line->time_ns, &ignored) == strlen(first))
		row->at++;
	else
		line->time_ns = 0;
}

/* In pmu/a=1,b=2/ the commas belong to the name. */
static void take_event(struct row *row, char name[2 * EVENT_NAME_MAX])
{
	size_t length = 0, slashes = 0;

	do {
		const char *field = row->fields[row->at++];

		if (length && length + 1 < 2 * EVENT_NAME_MAX)
			name[length++] = row->separator;
		for (; *field && length + 1 < 2 * EVENT_NAME_MAX; field++) {
			slashes += *field == '/';
			name[length++] = *field;
		}
	} while (row->at < row->nr &&
		 (slashes % 2 || (row->separator == ':' && isalpha((unsigned char)*peek(row, 0)))));
	name[length] = '\0';
}

/* The fields after the event. Gives NULL, or what is wrong with them. */
static const char *read_running(struct row *row, struct perf_line *line)
{
	char number[PERF_COUNT_MAX];
	struct perf_number ran;
	uint64_t billionths;

	line->bare = !*peek(row, 0) && !*peek(row, 1) && !*peek(row, 2);
	if (!starts_a_count(peek(row, 0)) && starts_a_count(peek(row, 1)) &&
	    perf_looks_like_event(line->event))
		g_strlcpy(line->cgroup, row->fields[row->at++], sizeof(line->cgroup));
	if (strchr(peek(row, 0), '%') || (row->separator == ',' && strchr(peek(row, 1), '%'))) {
		perf_decimal_read(take_number(row, number), &billionths, &line->marks);
		line->spread = (double)billionths / 100e9;
	}
	if (!is_number(peek(row, 0)))
		return "its event is not followed by the time that it ran";
	if (!perf_count_read(&ran, row->fields[row->at++], 0, true) && !ran.decimals)
		line->ran_ns = ran.digits;
	take_number(row, number);
	if (!*number || perf_take_share(line, number) != strlen(number))
		return "it lacks the percentage of the time that its event ran";
	line->closed = row->at < row->nr || strpbrk(number, ".,") || line->share == 1;
	return NULL;
}

/* Gives NULL, or why this is no count. */
static const char *read_count(struct row *row, struct perf_line *line)
{
	char number[PERF_COUNT_MAX], event[2 * EVENT_NAME_MAX];
	const char *unit;

	take_time(row, line);
	if (take_place(line, peek(row, 0)))
		row->at += strchr("SN", *line->place) && starts_a_count(peek(row, 2)) ? 2 : 1;
	take_number(row, number);
	if (!*number || perf_take_count(line, number) != strlen(number))
		return "it has no count where perf puts one";
	unit = row->fields[row->at++];
	take_event(row, event);
	if (!perf_take_event(line, unit, event))
		return "the fields after its count are not a unit and an event";
	perf_assume_unit(line);
	return read_running(row, line);
}

/* An event after a count's place, with an empty unit, or with a time and a share behind it. */
static bool has_counts_shape(const struct row *row)
{
	for (char *const *f = row->fields + 2; f < row->fields + row->nr; f++) {
		char *const *ran = f + 1 + !!strchr(f[1], '%');

		if (perf_looks_like_event(*f) &&
		    (!*f[-1] || !strcmp(f[-1], "msec") ||
		     (is_whole(ran[0]) && strlen(ran[0]) >= RAN_DIGITS_USUAL && is_number(ran[1]))))
			return true;
	}
	return false;
}

/* A second metric stands on a line with no count, unit or event. */
static bool is_metric(const struct row *row)
{
	for (size_t i = 0; i < 4 && i + 3 < row->nr; i++)
		if (!*row->fields[i] && !*row->fields[i + 1] && !*row->fields[i + 2])
			return true;
	return false;
}

void perf_csv_read(struct perf_line *line, char *text, char separator)
{
	struct row row = { .separator = separator };
	char *time = perf_find_time(text);
	const char *why;

	if (!strncmp(text, "# ", 2) || !strchr(text, separator))
		return;
	/* A program's unfinished line may stand before the time. */
	if (time && *text != '"')
		text = time;
	split(&row, text);
	if (!strcmp(row.fields[0], "summary") || is_metric(&row)) {
		line->kind = PERF_REMARK;
		return;
	}
	why = read_count(&row, line);
	if (!why)
		line->kind = PERF_COUNT;
	else if (has_counts_shape(&row) || (text == time && row.nr > 1 && line->time_ns))
		perf_line_refuse(line, PERF_DAMAGED, why);
}
