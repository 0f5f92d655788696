// SPDX-License-Identifier: GPL-2.0
#include "import/event.h"

#include <glib.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "machine/recipes.h"
#include "plan/raw_event.h"

#define MODIFIERS "ukhIGHpPSDWebRXUK"
#define DIGITS "0123456789"
#define CXL_FILTER "_ACC"

enum {
	BOX_DIGITS_MAX = 4
};

static const struct {
	const char *prefix;
	enum unit unit;
} unit_prefixes[] = {
	{ "unc_cha_", UNIT_CHA },	 { "unc_m2p_", UNIT_M2PCIE },  { "unc_m_", UNIT_IMC },
	{ "llc_misses.mem_", UNIT_IMC }, { "unc_m2m_", UNIT_M2M },     { "unc_b2cmi_", UNIT_M2M },
	{ "unc_cxlcm_", UNIT_CXLCM },	 { "unc_cxldp_", UNIT_CXLDP },
};

static const char *const software_endings[] = { "clock", "faults", "switches", "migrations",
						"_time" };

/* False for a PMU that is neither the core's nor a box of ours. */
static bool take_pmu(struct perf_event *event, const char *pmu)
{
	if (!strcmp(pmu, "cpu") || !strcmp(pmu, "cpu_core"))
		return true;
	event->small_core = g_str_has_prefix(pmu, "cpu_");
	if (g_str_has_prefix(pmu, "uncore_"))
		pmu += strlen("uncore_");
	for (enum unit unit = 0; unit < UNIT_CORE; unit++) {
		size_t length = strlen(unit_name(unit)), digits;

		if (strncmp(pmu, unit_name(unit), length) != 0)
			continue;
		digits = pmu[length] == '_' ? strspn(pmu + length + 1, DIGITS) : 0;
		if (pmu[length + (digits ? 1 + digits : 0)] || digits > BOX_DIGITS_MAX)
			continue;
		event->unit = unit;
		event->box = digits ? (int)strtol(pmu + length + 1, NULL, 10) : ANY;
		return true;
	}
	return false;
}

/* What a pair of letters leaves of the modes. With neither, or both, that is all. */
static unsigned int modes_of(bool first, bool second, unsigned int of_first)
{
	return first == second ? ALL_MODES : first ? of_first : ALL_MODES & ~of_first;
}

/* Cuts the modifiers off cycles:u, cpu/cycles/u or cpu_core/cycles:u/. */
static void cut_modifiers(struct perf_event *event, char *name, char before)
{
	char *at = strrchr(name, before);

	if (!at || at[1 + strspn(at + 1, MODIFIERS)])
		return;
	event->modes &= modes_of(strpbrk(at, "uU"), strpbrk(at, "kK"), MODES_USER) &
			modes_of(strchr(at, 'H'), strchr(at, 'G'), MODES_HOST);
	if (strchr(at, 'h') && !strpbrk(at, "uUkK"))
		event->modes = 0; /* only the hypervisor */
	at[before == '/'] = '\0';
}

static void name_encoding(struct perf_event *event, const char *text,
			  const struct processor *processor)
{
	struct raw_events raw = { 0 };
	struct event known;
	struct error ignored;

	if (processor && !raw_events_parse(&raw, text, processor, &ignored) && raw.nr == 1 &&
	    processor_event_by_code(processor, raw.list->event.unit, raw.list->event.config,
				    raw.list->event.config1, &known))
		memcpy(event->alias, known.name, sizeof(event->alias));
	free(raw.list);
}

/* ocperf and others write "_" for ".". Of a CXL event, recipes name one filter for all. */
static void respell(char *name, const char *term)
{
	size_t length = strlen(term);
	bool stem = g_str_has_suffix(term, "_CXL" CXL_FILTER);

	length -= stem ? strlen(CXL_FILTER) : 0;
	for (size_t i = 0; i < length; i++)
		if (name[i] != g_ascii_tolower(term[i]) && (name[i] != '_' || term[i] != '.'))
			return;
	for (size_t i = 0; (stem || !name[length]) && i < length; i++)
		name[i] = g_ascii_tolower(term[i]);
}

static void name_plainly(struct perf_event *event, char *name, const struct processor *processor)
{
	char *dot = strrchr(name, '.');
	struct event known;

	for (size_t i = 0; event->unit == UNIT_CORE && i < ARRAY_SIZE(unit_prefixes); i++)
		if (g_str_has_prefix(name, unit_prefixes[i].prefix))
			event->unit = unit_prefixes[i].unit;
	for (size_t i = 0; i < ARRAY_SIZE(software_endings); i++)
		event->software |= g_str_has_suffix(name, software_endings[i]);
	/* PerfSpect and plan --perf add the box's number. */
	if (event->unit != UNIT_CORE && event->box == ANY && dot && dot[1] &&
	    strlen(dot + 1) <= BOX_DIGITS_MAX && !dot[1 + strspn(dot + 1, DIGITS)]) {
		event->box = (int)strtol(dot + 1, NULL, 10);
		*dot = '\0';
	}
	for (const struct recipe *row = recipe_table.rows;
	     row < recipe_table.rows + recipe_table.nr; row++)
		for (const char *const *term = row->terms; *term; term++)
			respell(name, *term + (**term == '-'));
	/* Intel lists some events under another name for each processor. */
	if (processor && processor_event_by_name(processor, name, &known) &&
	    strcasecmp(name, known.name) != 0)
		name = known.name;
	g_strlcpy(event->alias, name, sizeof(event->alias));
}

/* The event in a list that name= gives this name; else a copy of the name. */
static char *unrename(const char *name, const char *list)
{
	g_autofree char *quoted = g_regex_escape_string(name, (int)strcspn(name, ":"));
	g_autofree char *pattern =
		xasprintf("\\w+/([^/]*,)? *name=['\"\\\\]*%s['\"\\\\]*(,[^/]*)?/\\w*", quoted);
	g_autoptr(GRegex) regex =
		list ? g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL) : NULL;
	g_autoptr(GMatchInfo) match = NULL;

	return regex && g_regex_match(regex, list, 0, &match) ? g_match_info_fetch(match, 0) :
								g_strdup(name);
}

void perf_event_explain(struct perf_event *event, const char *name, const char *pmu,
			const struct perf_hints *hints)
{
	g_autofree char *whole = unrename(name, hints->events), *parts = NULL;
	char *rest, *inner;
	bool ours;

	*event = (struct perf_event){ .unit = UNIT_CORE, .box = ANY, .modes = ALL_MODES };
	ours = !*pmu || take_pmu(event, pmu);
	cut_modifiers(event, whole, ':');
	cut_modifiers(event, whole, '/');
	/* The modifiers may also stand between the slashes. */
	if (g_str_has_suffix(whole, "/")) {
		whole[strlen(whole) - 1] = '\0';
		cut_modifiers(event, whole, ':');
		memcpy(whole + strlen(whole), "/", 2);
	}
	rest = inner = parts = g_ascii_strdown(whole, -1);
	if (strchr(parts, '/')) {
		ours = take_pmu(event, strsep(&rest, "/"));
		inner = strsep(&rest, "/");
	}
	event->software = !ours;
	if (!ours)
		return;
	if (strchr(inner, '=') || (*inner == 'r' && !inner[1 + strspn(inner + 1, DIGITS "abcdef")]))
		name_encoding(event, whole, hints->processor);
	else
		name_plainly(event, inner, hints->processor);
}

const char *perf_event_processor(const struct perf_event *event)
{
	return strcmp(event->alias, "partial_rat_stalls.scoreboard") ? NULL : "SKX";
}
