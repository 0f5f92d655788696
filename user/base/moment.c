// SPDX-License-Identifier: GPL-2.0
#include "base/moment.h"

#include <glib.h>
#include <math.h>

#include "base/clock.h"
#include "base/memory.h"

#define SPACES " \t"
#define CLOCK_PATTERN                                                         \
	"(?:(?<=\\d)[t_]|(?<![\\d:]))(\\d\\d?)(?=:\\d|\\s*[ap]\\.?m)"         \
	"(?::(\\d\\d)(?::(\\d\\d(?:\\.\\d+)?))?)?(?:\\s*([ap])\\.?m\\b\\.?)?" \
	"(?:\\s*(z\\b|utc|gmt))?(?:\\s*([+-])(\\d\\d?)(?::?(\\d\\d))?)?(?:\\s*(%s|%s)\\b)?(?!\\d)"

enum {
	HOUR = 3600,
	DAY = 24 * HOUR,
	OPEN = -1 /* a part of the date that was left out */
};

/* The groups of CLOCK_PATTERN. */
enum {
	HOURS = 1,
	MINUTES,
	SECONDS,
	HALF_OF_DAY,
	UNIVERSAL,
	ZONE_SIGN,
	ZONE_HOURS,
	ZONE_MINUTES,
	ZONE_NAME,
	GROUPS
};

struct moment {
	struct tm date; /* the year, month, day and weekday; each may be OPEN */
	bool has_clock, has_offset;
	bool is_bare; /* only digits and colons, as a stopwatch shows them too */
	double clock; /* seconds since midnight */
	long offset; /* seconds east of UTC */
	char zone[8]; /* one of the local zone's two names, or empty */
};

static double unit_seconds(const char *word, size_t length)
{
	static const struct {
		const char *name;
		double seconds;
	} units[] = { { "s", 1 },	{ "sec", 1 },	    { "second", 1 },  { "ms", 1e-3 },
		      { "m", 60 },	{ "min", 60 },	    { "minute", 60 }, { "h", HOUR },
		      { "hr", HOUR },	{ "hour", HOUR },   { "d", DAY },     { "day", DAY },
		      { "w", 7 * DAY }, { "week", 7 * DAY } };
	bool plural = length > 2 && g_ascii_tolower(word[length - 1]) == 's';

	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (strlen(units[i].name) == length - plural &&
		    !strncasecmp(word, units[i].name, length - plural))
			return units[i].seconds;
	return 0;
}

bool seconds_parse(const char *text, double *ns)
{
	const char *at = text;

	*ns = 0;
	do {
		char *end;
		double number = strtod(at, &end), unit;
		const char *word = end + strspn(end, SPACES);
		size_t length = strspn(word, G_CSET_a_2_z G_CSET_A_2_Z);

		unit = at == text && !*word ? 1 : unit_seconds(word, length);
		if (end == at || unit == 0 || (at != text && !g_ascii_isdigit(*at)))
			return false;
		*ns += round(number * unit * 1e9);
		at = word + length + strspn(word + length, SPACES);
	} while (*at);
	return true;
}

static struct tm local_time(time_t time)
{
	struct tm tm = { .tm_zone = "" };

	tzset();
	localtime_r(&time, &tm);
	return tm;
}

const char *moment_text(char text[MOMENT_TEXT_MAX], int64_t ns)
{
	struct tm tm = local_time(llround((double)ns / 1e9));

	strftime(text, MOMENT_TEXT_MAX, "%F %T %Z", &tm);
	return text;
}

/* Counted from the epoch, on the local calendar. */
static long day_of(int64_t ns)
{
	time_t time = ns / (int64_t)NS_PER_SECOND;

	return (time + local_time(time).tm_gmtoff) / DAY;
}

static struct tm date_of(long day)
{
	struct tm date = { 0 };

	gmtime_r(&(time_t){ day * DAY }, &date);
	return date;
}

/* Takes the time of day, and its zone, out of the text. False if no clock shows it. */
static bool take_clock(GString *text, struct moment *moment)
{
	g_autofree char *winter = g_regex_escape_string(tzname[0], -1);
	g_autofree char *summer = g_regex_escape_string(tzname[1], -1);
	g_autofree char *pattern = xasprintf(CLOCK_PATTERN, winter, summer);
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	char words[GROUPS][sizeof(moment->zone)];
	double numbers[GROUPS];
	int start, end;

	if (!g_regex_match(regex, text->str, 0, &match))
		return true;
	for (int i = 0; i < GROUPS; i++) {
		g_autofree char *word = g_match_info_fetch(match, i);

		g_strlcpy(words[i], word ?: "", sizeof(words[i]));
		numbers[i] = strtod(word ?: "", NULL);
	}
	moment->is_bare = strspn(text->str, "0123456789:.") == text->len;
	g_match_info_fetch_pos(match, 0, &start, &end);
	memset(text->str + start, ' ', (size_t)(end - start));
	if (*words[HALF_OF_DAY] && (numbers[HOURS] < 1 || numbers[HOURS] > 12))
		return false;
	if (*words[HALF_OF_DAY])
		numbers[HOURS] = fmod(numbers[HOURS], 12) + (*words[HALF_OF_DAY] == 'p' ? 12 : 0);
	moment->has_clock = true;
	moment->clock = numbers[HOURS] * HOUR + numbers[MINUTES] * 60 + numbers[SECONDS];
	moment->has_offset = *words[UNIVERSAL] || *words[ZONE_SIGN];
	moment->offset = lround(numbers[ZONE_HOURS] * HOUR + numbers[ZONE_MINUTES] * 60) *
			 (*words[ZONE_SIGN] == '-' ? -1 : 1);
	strcpy(moment->zone, words[ZONE_NAME]);
	return moment->clock <= DAY && numbers[MINUTES] < 60 && numbers[SECONDS] < 60;
}

/* Gives how many different dates the words can be read as: 0, 1, or more. */
static int read_date(const char *words, struct tm *date, int64_t now_ns)
{
	static const char *const formats[] = { "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y",
					       "%d.%m.",   "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y",
					       "%m-%d-%Y", "%d/%m",    "%m/%d",	   "%b %d",
					       "%d %b",	   "%b %d %Y", "%d %b %Y", "%d-%b-%Y" };
	static const char *const days[] = { "yesterday", "today", "tomorrow" };
	struct tm named = { .tm_wday = OPEN };
	int nr = 0;

	for (long i = 0; i < (long)ARRAY_SIZE(days); i++) {
		*date = date_of(day_of(now_ns) + i - 1);
		if (!strcmp(words, days[i]))
			return 1;
	}
	words = strptime(words, "%a ", &named) ?: words;
	*date = (struct tm){ .tm_year = OPEN, .tm_mon = OPEN, .tm_mday = OPEN };
	for (size_t i = 0; *words && i < ARRAY_SIZE(formats); i++) {
		struct tm read = { .tm_year = OPEN };
		const char *rest = strptime(words, formats[i], &read);

		/* "Dec 2026" is not the 20th of December in the year 26. */
		if (!rest || *rest || (read.tm_year != OPEN && read.tm_year < 70))
			continue;
		nr += read.tm_mon != date->tm_mon;
		*date = read;
	}
	date->tm_wday = named.tm_wday;
	return *words ? nr : 1;
}

static bool falls_on(const struct tm *wanted, long day)
{
	struct tm date = date_of(day);

	return (wanted->tm_year == OPEN || wanted->tm_year == date.tm_year) &&
	       (wanted->tm_wday == OPEN || wanted->tm_wday == date.tm_wday) &&
	       (wanted->tm_mon == OPEN ||
		(wanted->tm_mon == date.tm_mon && wanted->tm_mday == date.tm_mday));
}

/* Gives how often the clocks show it on that day: twice or never, when they are changed. */
static int time_on(const struct moment *moment, long day, time_t *time)
{
	time_t shown = day * DAY + (time_t)moment->clock;
	long offsets[] = { local_time(shown - DAY).tm_gmtoff, local_time(shown + DAY).tm_gmtoff };
	int nr = 0;

	*time = shown - (moment->has_offset ? moment->offset : offsets[0]);
	if (moment->has_offset)
		return 1;
	for (int i = offsets[0] != offsets[1]; i >= 0; i--) {
		struct tm then = local_time(shown - offsets[i]);

		if (then.tm_gmtoff == offsets[i] &&
		    (!*moment->zone || !strcasecmp(moment->zone, then.tm_zone))) {
			*time = shown - offsets[i];
			nr++;
		}
	}
	return nr;
}

/* Gives the seconds by which the best day misses the occasion; INFINITY if no day fits. */
static double find_day(const struct moment *moment, const struct occasion *occasion, long *best)
{
	struct tm date = moment->date;
	long reach = date.tm_mon != OPEN ? 366 : date.tm_wday != OPEN ? 7 : 1;
	long first = day_of(occasion->first_ns) - reach, last = day_of(occasion->last_ns) + reach;
	double least = INFINITY;

	if (date.tm_year != OPEN)
		first = last = timegm(&date) / DAY;
	for (long day = first; day <= last; day++) {
		time_t start, end;
		double miss;

		if (!falls_on(&moment->date, day))
			continue;
		time_on(moment, day, &start);
		time_on(moment, day + !moment->has_clock, &end);
		miss = fmax(0, fmax((double)start - (double)occasion->last_ns / 1e9,
				    (double)occasion->first_ns / 1e9 - (double)end));
		if (miss < least || (miss == least && !occasion->earliest)) {
			least = miss;
			*best = day;
		}
	}
	return least;
}

static int place(const struct moment *moment, const struct occasion *occasion, int64_t *ns,
		 struct error *err)
{
	long day = 0;
	double miss = find_day(moment, occasion, &day);
	time_t time;
	int nr = time_on(moment, day + (!moment->has_clock && occasion->ending), &time);

	if (isinf(miss) || labs(time) > INT64_MAX / (int64_t)NS_PER_SECOND / 2)
		return fail_usage(err, "is no day of the calendar; write it like 2026-03-31");
	if (moment->has_clock && nr != 1)
		return fail_usage(
			err,
			"comes %s on that day, as the clocks change; add its zone, such as +01:00",
			nr ? "twice" : "never");
	if (moment->is_bare && miss > HOUR &&
	    moment->clock / 60 * 1e9 < (double)(occasion->last_ns - occasion->first_ns))
		return fail_usage(
			err,
			"could be a time of day outside the run, or a time since it began; write the first like 'today 1:30', and the second like 1m30s");
	*ns = time * (int64_t)NS_PER_SECOND + llround(fmod(moment->clock, 1) * 1e9);
	return 1;
}

/* "10m ago", "now", or seconds since the epoch after an @. */
static bool read_instant(const char *words, int64_t now_ns, int64_t *ns)
{
	bool ago = g_str_has_suffix(words, "ago");
	g_autofree char *length = g_strndup(words, strlen(words) - (ago ? strlen("ago") : 0));
	double value = 0;

	if (strcmp(words, "now") != 0 &&
	    !((ago || *words == '@') && seconds_parse(length + !ago, &value) && value >= 0 &&
	      value < (double)INT64_MAX / 2))
		return false;
	*ns = *words == '@' ? (int64_t)value : now_ns - (int64_t)value;
	return true;
}

int moment_parse(const char *text, const struct occasion *occasion, int64_t *ns, struct error *err)
{
	/* Text that is pasted from a page has no-break spaces, which this makes plain. */
	g_autofree char *plain = g_utf8_normalize(text, -1, G_NORMALIZE_NFKC);
	g_autoptr(GRegex) filler =
		g_regex_new(",|\\bat\\b|(?<=\\d)(st|nd|rd|th)\\b", G_REGEX_CASELESS, 0, NULL);
	g_autofree char *bare = g_regex_replace_literal(filler, plain ?: "", -1, 0, " ", 0, NULL);
	g_autoptr(GString) words = g_string_ascii_down(g_string_new(g_strstrip(bare)));
	struct moment moment = { 0 };
	int nr_dates;

	tzset();
	if (read_instant(words->str, occasion->now_ns, ns))
		return 1;
	if (!words->len || !take_clock(words, &moment))
		return 0;
	nr_dates = read_date(g_strstrip(words->str), &moment.date, occasion->now_ns);
	if (nr_dates > 1)
		return fail_usage(
			err,
			"could have the day first or the month; write it like 2026-03-01, or 1 Mar");
	return nr_dates ? place(&moment, occasion, ns, err) : 0;
}
