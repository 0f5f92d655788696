// SPDX-License-Identifier: GPL-2.0
#include "output/human.h"

#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "data/gist.h"

struct notation {
	const char *unit;
	const char *between, *after; /* around the SI prefix */
	double prefixed_from;
};

/* Any other unit is a count, which the table's title names. */
static const struct notation notations[] = {
	{ "bytes/s", " ", "B/s", 999.5 }, { "bytes", " ", "B", 999.5 },
	{ "Hz", " ", "Hz", 999.5 },	  { "ns", "", " ns", 99999.5 },
	{ "cycles", "", " cyc", 9999.5 }, { "seconds", "", " s", 999999.5 },
	{ "s", "", " s", 999999.5 },	  { "MiB", "", " MiB", 99999.5 },
	{ "Joules", " ", "J", 999.5 },	  { "msec", "", " ms", 99999.5 },
};

static struct notation notation_of(const char *unit)
{
	const char *slash = strrchr(unit, '/');

	for (size_t i = 0; i < ARRAY_SIZE(notations); i++)
		if (!strcmp(unit, notations[i].unit))
			return notations[i];
	return (struct notation){ unit, "", slash && !strcmp(slash, "/s") ? "/s" : "", 9999.5 };
}

static int decimals_of(double size)
{
	if (size >= 99.95)
		return 0;
	if (size >= 9.995)
		return 1;
	return size >= 0.09995 ? 2 : 3;
}

static void percentage(char text[HUMAN_MAX], double percent)
{
	double size = fabs(percent);

	if (size > 0 && size < 0.05)
		snprintf(text, HUMAN_MAX, percent > 0 ? "<0.1%%" : ">-0.1%%");
	else if (percent >= 99.95 && percent < 100 - 1e-9)
		snprintf(text, HUMAN_MAX, ">99.9%%");
	else if (size >= 1e6)
		snprintf(text, HUMAN_MAX, "%.2g%%", percent);
	else
		snprintf(text, HUMAN_MAX, "%.*f%%", size > 0 && size < 99.95, percent + 0.0);
}

static const char *three_digits(char text[HUMAN_MAX], double number, const char *unit)
{
	static const char *const prefixes[] = { "", "k", "M", "G", "T", "P", "E" };
	struct notation notation = notation_of(unit ? unit : "");
	double size = fabs(number);
	size_t step = 0;

	if (!strcmp(notation.unit, "fraction")) {
		percentage(text, 100 * number);
		return text;
	}
	if (!strcmp(notation.unit, "ns") && size >= notation.prefixed_from) {
		bool seconds = size >= 999.5e6;

		notation = notation_of(seconds ? "s" : "msec");
		number /= seconds ? 1e9 : 1e6;
		size = fabs(number);
	}
	if (size >= 999.5e18 || (size > 0 && size < 0.001)) {
		snprintf(text, HUMAN_MAX, "%.2g%s%s", number, notation.between, notation.after);
		return text;
	}
	if (size >= notation.prefixed_from)
		for (; size >= 999.5 && step + 1 < ARRAY_SIZE(prefixes); step++)
			size /= 1000;
	snprintf(text, HUMAN_MAX, "%s%.*f%s%s%s", number < 0 ? "-" : "",
		 !step && size == rint(size) ? 0 : decimals_of(size), size, notation.between,
		 prefixes[step], notation.after);
	return text;
}

const char *human_number(char text[HUMAN_MAX], double number, const char *unit)
{
	char least[HUMAN_MAX];

	if (number <= 0 || number >= 0.001 || (unit && !strcmp(unit, "fraction")))
		return three_digits(text, number, unit);
	snprintf(text, HUMAN_MAX, "<%.32s", three_digits(least, 0.001, unit));
	return text;
}

const char *human_round(char text[HUMAN_MAX], double number, const char *unit)
{
	char *point = strchr(three_digits(text, number, unit), '.'), *end, *kept;

	if (!point)
		return text;
	end = point + 1 + strspn(point + 1, "0123456789");
	for (kept = end; kept[-1] == '0';)
		kept--;
	memmove(kept - (kept == point + 1), end, strlen(end) + 1);
	return text;
}

const char *human_range(char text[HUMAN_RANGE_MAX], const struct value *value, const char *unit)
{
	char low[HUMAN_MAX], high[HUMAN_MAX];

	snprintf(text, HUMAN_RANGE_MAX, "%s to %s", human_number(low, value->low, unit),
		 human_number(high, value->high, unit));
	return text;
}

bool human_range_matters(const struct value *value, const char *unit)
{
	return value_range_matters(*value) &&
	       (g_strcmp0(unit, "fraction") || value->high - value->low > 0.01);
}

const char *human_reading(char text[HUMAN_READING_MAX], const struct value *value, const char *unit)
{
	char number[HUMAN_MAX], range[HUMAN_RANGE_MAX];

	if (!human_range_matters(value, unit))
		return human_number(text, value->number, unit);
	snprintf(text, HUMAN_READING_MAX, "%s (%s)", human_number(number, value->number, unit),
		 human_range(range, value, unit));
	return text;
}

const char *human_span(char text[HUMAN_MAX], uint64_t start_ns, uint64_t end_ns)
{
	double steps = 1; /* in a second */

	if (!end_ns)
		return "of unknown length";
	for (uint64_t length = end_ns - start_ns; length && length < 50000000000; length *= 10)
		steps *= 10;
	snprintf(text, HUMAN_MAX, "%.13g to %.13g s", rint((double)start_ns / 1e9 * steps) / steps,
		 rint((double)end_ns / 1e9 * steps) / steps);
	return text;
}

char *subject_name(const struct figure *figure)
{
	static const char *const totals[] = {
		[SCOPE_NONE] = "all programs",		[SCOPE_APPLICATION] = "the application",
		[SCOPE_PROCESS] = "other processes",	[SCOPE_REST] = "the rest",
		[SCOPE_NEIGHBOUR] = "other neighbours", [SCOPE_MACHINE] = "the machine",
	};
	bool total = figure->scope != SCOPE_PROCESS && figure->scope != SCOPE_NEIGHBOUR;
	g_autoptr(GString) name =
		g_string_new(total || !figure->process ? totals[figure->scope] : figure->process);
	const struct component_id *component = &figure->component;
	char cpus[COMPONENT_NAME_MAX], label[JOB_LABEL_MAX];

	if (job_kind(&figure->job) && !figure->pid)
		g_string_printf(name, "%s%s", job_label(&figure->job, label),
				figure->scope == SCOPE_NEIGHBOUR ? " (neighbour)" : "");
	if (!total && figure->pid)
		g_string_append_printf(name, " (%s %d)",
				       figure->scope == SCOPE_NEIGHBOUR ? "neighbour, pid" : "pid",
				       figure->pid);
	if (component->on_cpus && component->range.first != ANY)
		g_string_append_printf(name, " on %s",
				       range_name(UNIT_CORE, &component->range, cpus));
	return text_printable(name->str);
}

char *finding_text(const struct finding *finding)
{
	g_autoptr(GString) text = g_string_new(finding->sentence);
	char caveats[CAVEATS_TEXT_MAX];

	if (caveats_text(finding->caveats, caveats))
		g_string_append_printf(text, " Here %s.", caveats);
	return text_printable(text->str);
}

char *finding_grounds(const struct finding *finding)
{
	const struct value *value = finding->gist ? finding->gist->value : NULL;
	bool ranged = value && value->ranged && finding->gist->unit;
	char range[HUMAN_RANGE_MAX];

	if (!value || !value_known(*value))
		return NULL;
	return xasprintf("%s%s%s%s", status_name(value->status),
			 value->caveats & ~finding->caveats ? ", with caveats" : "",
			 ranged ? "; 95% range " : "",
			 ranged ? human_range(range, value, finding->gist->unit) : "");
}

char *finding_line(const char *text, const char *grounds)
{
	return grounds ? xasprintf("%s [%s]", text, grounds) : xstrdup(text);
}
