// SPDX-License-Identifier: GPL-2.0
/* perf stat -j: one object a line. */
#include <ctype.h>
#include <glib.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "import/line.h"

/* perf's JSON is often invalid: it has the locale's decimal commas, and nan for a metric. */
static void mend(char *object)
{
	char *metric = strstr(object, ", \"metric-value\"");
	bool quoted = false;

	if (metric && !strstr(metric, "\"pcnt-running\""))
		memcpy(metric, "}", 2);
	for (char *c = object + 1; *c; c++) {
		quoted ^= *c == '"';
		if (!quoted && *c == ',' && isdigit((unsigned char)c[-1]) &&
		    isdigit((unsigned char)c[1]))
			*c = '.';
	}
}

/* Versions of perf differ in which numbers they quote. Empty if the key is missing. */
static const char *text_of(const json_t *object, const char *key, char text[PERF_COUNT_MAX])
{
	const json_t *value = json_object_get(object, key);

	if (json_is_string(value))
		return json_string_value(value);
	*text = '\0';
	if (json_is_integer(value))
		snprintf(text, PERF_COUNT_MAX, "%lld", json_integer_value(value));
	else if (json_is_real(value))
		snprintf(text, PERF_COUNT_MAX, strcmp(key, "interval") ? "%.6f" : "%.9f",
			 json_real_value(value));
	return text;
}

static const char *read_place(struct perf_line *line, const json_t *object)
{
	static const char *const keys[] = { "cpu", "core", "die", "socket", "node" };
	char text[PERF_COUNT_MAX], place[PERF_COUNT_MAX];

	g_strlcpy(line->cgroup, text_of(object, "cgroup", text), sizeof(line->cgroup));
	if (json_object_get(object, "cache") || json_object_get(object, "cluster"))
		return "its count is for one cache or cluster";
	if (json_object_get(object, "thread") &&
	    !perf_take_thread(line, text_of(object, "thread", text)))
		return "it names no thread as perf does";
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		if (!json_object_get(object, keys[i]))
			continue;
		snprintf(place, sizeof(place), "%s%s", i ? "" : "CPU",
			 text_of(object, keys[i], text));
		if (!*place || perf_take_place(line, place) != strlen(place))
			return "it names no CPU, core, die, socket or node as perf does";
	}
	return NULL;
}

/* Gives NULL, or why this is no count. */
static const char *read_count(struct perf_line *line, const json_t *object)
{
	char buffer[PERF_COUNT_MAX], unit[PERF_COUNT_MAX];
	const char *text = text_of(object, "interval", buffer);
	unsigned int marks = 0;

	if (json_object_get(object, "interval") &&
	    (!*text || perf_decimal_read(text, &line->time_ns, &marks) != strlen(text)))
		return "its interval is not a number";
	text = text_of(object, "pcnt-running", buffer);
	if (!*text || perf_take_share(line, text) != strlen(text))
		return "it lacks pcnt-running";
	/* Unquoted numbers were rewritten with a point, so they do not show the locale. */
	line->marks = 0;
	line->ran_ns = strtoull(text_of(object, "event-runtime", buffer), NULL, 10);
	line->spread = json_number_value(json_object_get(object, "variance")) / 100;
	line->closed = true;
	text = text_of(object, "counter-value", buffer);
	if (!*text || perf_take_count(line, text) != strlen(text))
		return "its counter-value is not a number";
	if (!perf_take_event(line, text_of(object, "unit", unit), text_of(object, "event", buffer)))
		return "it lacks a unit and an event";
	return read_place(line, object);
}

void perf_json_read(struct perf_line *line, char *text)
{
	char *start = strchr(text, '{');
	const char *why = "it is not one whole JSON object";
	json_t *object = NULL;

	if (!strstr(text, "\"counter-value\"") && !strstr(text, "\"pcnt-running\"")) {
		if (strstr(text, "\"metric-value\""))
			line->kind = PERF_REMARK;
		return;
	}
	if (start) {
		mend(start);
		object = json_loads(start, JSON_REJECT_DUPLICATES, NULL);
	}
	if (object && !json_object_get(object, "counter-value") &&
	    !json_object_get(object, "event"))
		line->kind = PERF_REMARK;
	else if (object && !(why = read_count(line, object)))
		line->kind = PERF_COUNT;
	else
		perf_line_refuse(line, PERF_DAMAGED, why);
	json_decref(object);
}
