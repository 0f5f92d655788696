// SPDX-License-Identifier: GPL-2.0
#include "plan/raw_event.h"

#include <ctype.h>
#include <errno.h>
#include <glib.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/suggest.h"

#define EXAMPLE "write it like uncore_cha/event=0x35,umask=0xc80ffe01,name=x/"

enum {
	BOX_ID_MAX = 65535,
	ON_CORE = 1,
	ON_BOX = 2,
	ON_CHA = 4,
	/* Linux sets these in a core's control word, whatever a raw code says. */
	CORE_LINUX_BITS = CORE_USER | CORE_KERNEL | 1 << 20 | 1 << 22,
	COUNTER0_OCCUPANCY = 0x1f,
	FIXED_CLOCK = 0xff,
	LOAD_LATENCY = 0x1cd,
	TOPDOWN_METRIC = 0x8000
};

/* One event on its way from text. */
struct parser {
	const struct processor *processor;
	const struct event_names *names;
	struct event *event; /* its unit is UNITS until something tells it */
	struct event named; /* what a name in the text stands for, before other terms change it */
	struct error *err;
};

/* A term fills the set bits of its mask, from the lowest up. */
static const struct term {
	const char *name;
	unsigned int where;
	bool in_config1;
	uint64_t mask;
} terms[] = {
	{ "event", ON_CORE | ON_BOX, false, 0xff },
	{ "umask", ON_CORE, false, 0xff00 },
	{ "umask", ON_BOX, false, 0xffffffff0000ff00 },
	{ "edge", ON_CORE | ON_BOX, false, 1 << 18 },
	{ "any", ON_CORE, false, 1 << 21 },
	{ "inv", ON_CORE | ON_BOX, false, 1 << 23 },
	{ "cmask", ON_CORE, false, 0xff000000 },
	{ "thresh", ON_BOX, false, 0xff000000 },
	{ "config", ON_CORE | ON_BOX, false, UINT64_MAX },
	{ "offcore_rsp", ON_CORE, true, UINT64_MAX },
	{ "frontend", ON_CORE, true, 0xffffff },
	{ "ldlat", ON_CORE, true, 0xffff },
	/* Skylake's. */
	{ "filter_state", ON_CHA, true, 0x3ffULL << 17 },
	{ "filter_rem", ON_CHA, true, 1ULL << 32 },
	{ "filter_loc", ON_CHA, true, 1ULL << 33 },
	{ "filter_all_op", ON_CHA, true, 1ULL << 35 },
	{ "filter_nm", ON_CHA, true, 1ULL << 36 },
	{ "filter_not_nm", ON_CHA, true, 1ULL << 37 },
	{ "filter_opc0", ON_CHA, true, 0x3ffULL << 41 },
	{ "filter_opc1", ON_CHA, true, 0x3ffULL << 51 },
	{ "filter_nc", ON_CHA, true, 1ULL << 62 },
	{ "filter_isoc", ON_CHA, true, 1ULL << 63 },
	{ "config1", ON_CORE | ON_CHA, true, UINT64_MAX },
};

static unsigned int where(const struct event *event)
{
	if (event->unit == UNIT_CORE)
		return ON_CORE;
	return event->unit == UNIT_CHA ? ON_BOX | ON_CHA : ON_BOX;
}

/* False if the value has more bits than the mask. */
static bool deposit(uint64_t *word, uint64_t mask, uint64_t value)
{
	for (; mask; mask &= mask - 1, value >>= 1)
		if (value & 1)
			*word |= mask & -mask;
	return !value;
}

static uint64_t extract(uint64_t word, uint64_t mask)
{
	uint64_t value = 0;

	for (uint64_t bit = 1; mask; mask &= mask - 1, bit <<= 1)
		if (word & mask & -mask)
			value |= bit;
	return value;
}

/* As in perf, a leading 0 does not mean octal. */
static bool parse_number(const char *text, int base, uint64_t *number)
{
	char *end;

	errno = 0;
	*number = strtoull(text, &end, strncasecmp(text, "0x", 2) ? base : 16);
	return isxdigit((unsigned char)*text) && !*end && !errno;
}

static char *trim(char *text)
{
	char *end = text + strlen(text);

	while (end > text && strchr(" \t'\"", end[-1]))
		*--end = '\0';
	return text + strspn(text, " \t'\"");
}

static int set_name(struct event *event, const char *name, struct error *err)
{
	if (!*name || strlen(name) >= sizeof(event->name))
		return fail_usage(err, "an event's name takes 1 to %d bytes; give one with name=",
				  EVENT_NAME_MAX - 1);
	snprintf(event->name, sizeof(event->name), "%s", name);
	return 0;
}

static int parse_terms(struct parser *p, const char *text);

static bool may_be_on(const struct parser *p, enum unit unit)
{
	return p->event->unit == UNITS || p->event->unit == unit;
}

static bool is_offered(const struct parser *p, const struct event_name *alias)
{
	return alias->processors & p->processor->bit && may_be_on(p, alias->unit);
}

/* Gives 1 if the word is an event's name or a raw code, and takes it; else 0, or -1. */
/* NOLINTNEXTLINE(misc-no-recursion): a generic name may stand for one of the table's */
static int take_name(struct parser *p, const char *word)
{
	struct event *event = p->event;
	const struct event_name *alias;
	struct event known = { .unit = UNIT_CORE };

	if ((processor_event_by_name(p->processor, word, &known) ||
	     (*word == 'r' && parse_number(word + 1, 16, &known.config))) &&
	    may_be_on(p, known.unit)) {
		p->named = known;
		event->unit = known.unit;
		event->config |= known.config;
		event->config1 |= known.config1;
		return 1;
	}
	for (size_t i = 0; (alias = event_name_at(p->names, i)); i++)
		if (!strcasecmp(word, alias->name) && is_offered(p, alias))
			break;
	if (!alias)
		return 0;
	if (!alias->terms)
		return fail_usage(p->err, "cannot count %s: %s", alias->name, alias->refusal);
	event->unit = alias->unit;
	event->counters = (uint8_t)alias->counters;
	known = *event;
	if (parse_terms(p, alias->terms))
		return -1;
	if (!*p->named.name && !known.config && !known.config1) {
		p->named = *event;
		g_strlcpy(p->named.name, alias->name, sizeof(p->named.name));
	}
	return 1;
}

static int refuse_word(const struct parser *p, struct suggestion suggestion)
{
	const struct event_name *alias;

	for (size_t i = 0; (alias = event_name_at(p->names, i)); i++)
		if (is_offered(p, alias))
			suggestion_offer(&suggestion, "", alias->name);
	for_each_event_set(set, p->processor)
		for (size_t i = 0; i < SET_SIZE_MAX && set->events[i].name; i++)
			if (may_be_on(p, set->unit))
				suggestion_offer(&suggestion, "", set->events[i].name);
	return fail_usage(
		p->err,
		"unknown event '%s'%s; pfnl counts hardware events only: for all of Intel's "
		"names, give --event-list the lists from %s, or %s",
		suggestion.typed, suggestion.hint, INTEL_LISTS_URL, EXAMPLE);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static int parse_term(struct parser *p, char *text)
{
	const char *name = trim(strsep(&text, "=")), *value = text ? trim(text) : "1";
	struct suggestion suggestion = { .typed = name };
	struct event *event = p->event;
	uint64_t number;
	int taken;

	if (!strcasecmp(name, "name"))
		return set_name(event, text ? value : "", p->err);
	/* These say how often perf takes a sample, which does not change a count. */
	if (!strcasecmp(name, "period") || !strcasecmp(name, "freq"))
		return 0;
	for (const struct term *term = terms; term < terms + ARRAY_SIZE(terms); term++) {
		if (!(term->where & where(event)))
			continue;
		suggestion_offer(&suggestion, "", term->name);
		if (strcasecmp(name, term->name) != 0)
			continue;
		if (!parse_number(value, 10, &number))
			return fail_usage(p->err, "%s=%s is not a number; " EXAMPLE, name, value);
		if (!deposit(term->in_config1 ? &event->config1 : &event->config, term->mask,
			     number))
			return fail_usage(p->err, "%s=%s is wider than the field's %d bits", name,
					  value, __builtin_popcountll(term->mask));
		return 0;
	}
	if (text)
		return fail_usage(p->err, "%s events have no term '%s'%s; " EXAMPLE,
				  unit_name(event->unit), name, suggestion.hint);
	taken = take_name(p, name);
	return taken ? MIN(taken, 0) : refuse_word(p, suggestion);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static int parse_terms(struct parser *p, const char *text)
{
	g_autofree char *copy = xstrdup(text);

	for (char *rest = copy, *term; (term = strsep(&rest, ","));)
		if (*trim(term) && parse_term(p, term))
			return -1;
	return 0;
}

static int parse_pmu(struct raw_event *raw, const char *pmu, const struct processor *processor,
		     struct error *err)
{
	const char *name = strncasecmp(pmu, "uncore_", 7) ? pmu : pmu + 7;

	raw->event.unit = UNIT_CORE;
	if (!strcasecmp(pmu, "cpu"))
		return 0;
	for (enum unit unit = 0; unit < UNIT_CORE; unit++) {
		const char *known = processor_pmu(processor, unit);
		size_t length = strlen(known);
		uint64_t id;

		if (strncasecmp(name, known, length) != 0)
			continue;
		raw->event.unit = unit;
		if (!name[length])
			return 0;
		if (name[length] == '_' && parse_number(name + length + 1, 10, &id) &&
		    id <= BOX_ID_MAX) {
			raw->box = (int)id;
			return 0;
		}
	}
	return fail_usage(err,
			  "unknown PMU '%s'; choose among cpu, uncore_cha, uncore_imc, uncore_%s, "
			  "uncore_%s, uncore_cxlcm and uncore_cxldp",
			  pmu, processor_pmu(processor, UNIT_M2M),
			  processor_pmu(processor, UNIT_M2PCIE));
}

/* Takes NAME, NAME/TERMS/ or PMU/TERMS/, and gives the modifiers that follow; NULL if it fails. */
static const char *parse_body(struct parser *p, struct raw_event *raw, char *text)
{
	bool has_terms = strchr(text, '/');
	const char *head = strsep(&text, has_terms ? "/" : ":");
	const char *list = has_terms ? strsep(&text, "/") : "";
	int taken = take_name(p, head);

	if (!taken && has_terms)
		taken = parse_pmu(raw, head, p->processor, p->err) ?: 1;
	if (!taken)
		taken = refuse_word(p, (struct suggestion){ .typed = head });
	if (taken > 0 && has_terms && !text)
		taken = fail_usage(p->err, "'%s/%s' lacks its second slash; " EXAMPLE, head, list);
	return taken < 0 || parse_terms(p, list) ? NULL : text ?: "";
}

/* Precision, pinning and the like change no count, so only u and k do anything. */
static int take_modifiers(struct event *event, const char *modifiers, struct error *err)
{
	const char *odd = modifiers + strspn(modifiers, ":ukpPSDWeb");
	bool user = strchr(modifiers, 'u'), kernel = strchr(modifiers, 'k');

	if (*odd)
		return fail_usage(err, "cannot count with the modifier '%s'; u and k are possible",
				  odd);
	if (user == kernel)
		return 0;
	if (event->unit != UNIT_CORE)
		return fail_usage(err, "only a core tells user from kernel; leave u and k out");
	event->config |= user ? CORE_USER : CORE_KERNEL;
	return 0;
}

static int check_encoding(const struct event *event, const char *text,
			  const struct processor *processor, struct error *err)
{
	bool on_core = event->unit == UNIT_CORE;

	/* Where a box has an enable bit, event 0 is its clock. */
	if (!(event->config & (on_core ? 0xffff : 0xff)) && (on_core || !processor->enable_bit))
		return fail_usage(err, "'%s' has no event code; " EXAMPLE, text);
	if (!on_core && event->config == FIXED_CLOCK)
		return fail_usage(
			err,
			"'%s' is perf's name for a box's fixed counter, which pfnl does not use; count the box's CLOCKTICKS event",
			text);
	if (on_core && (event->config & 0xffff) == LOAD_LATENCY)
		return fail_usage(err, "'%s' counts only while it is sampled; use --view latency",
				  text);
	if (on_core && (event->config & (TOPDOWN_METRIC | 0xff)) == TOPDOWN_METRIC)
		return fail_usage(err, "'%s' is a share of slots, not a count; use --view bound",
				  text);
	if (!on_core && event->config1 && !processor->cha_filter)
		return fail_usage(err,
				  "'%s' sets a filter that only Skylake's CHAs have; on %s, "
				  "the opcode is a part of the umask",
				  text, processor->full_name);
	if (event_is_filtered(processor, event) && !event->config1)
		return fail_usage(err,
				  "'%s' counts nothing without a filter; add one, such as "
				  "config1=0x4043300000000 for demand reads",
				  text);
	return 0;
}

static int parse_event(struct parser *p, struct raw_event *raw, const char *text,
		       const char *group_modifiers)
{
	g_autofree char *copy = xstrdup(text), *modifiers = NULL, *name = NULL;
	const char *own = parse_body(p, raw, copy);
	struct event *event = &raw->event;
	int length;

	if (!own)
		return -1;
	if (event->unit == UNIT_CORE)
		event->config &= ~(uint64_t)CORE_LINUX_BITS;
	if (event->config != p->named.config || event->config1 != p->named.config1)
		p->named = (struct event){ 0 };
	event->derived = p->named.derived;
	event->clock = p->named.clock;
	/* A core has one register for the front end's filter, so a group has room for one such. */
	if (event->unit == UNIT_CORE && event->config1 && !event_is_offcore(event))
		event->counters = BIT(0);
	if (check_encoding(event, text, p->processor, p->err))
		return -1;
	modifiers = xasprintf("%s%s", own, group_modifiers);
	if (take_modifiers(event, modifiers, p->err))
		return -1;
	/* The ending keeps models from taking a part of a count for the whole. */
	length = (int)(strchr(text, '/') ? strlen(text) - strlen(own) : strcspn(text, ":"));
	name = xasprintf("%.*s%s%s", *p->named.name ? EVENT_NAME_MAX : length,
			 *p->named.name ? p->named.name : text, *event_modifier(event) ? ":" : "",
			 event_modifier(event));
	return *event->name ? 0 : set_name(event, name, p->err);
}

/* Moves the last event, which counts what is on counter 0, behind the occupancy before it. */
static int join_occupancy(struct raw_events *events, const struct processor *processor,
			  struct error *err)
{
	struct raw_event *last = &events->list[events->nr - 1], moved = *last, *leader = NULL;

	for (struct raw_event *raw = events->list; raw < last; raw++) {
		if (!strcasecmp(raw->event.name, moved.event.name))
			return fail_usage(err, "two events are named %s; give each a name=",
					  moved.event.name);
		if (raw->event.unit == UNIT_CHA &&
		    processor_counters(processor, &raw->event) == BIT(0))
			leader = raw;
	}
	if (!leader)
		return fail_usage(err, "%s counts what is on counter 0; put an occupancy before it",
				  moved.event.name);
	last[-1].joins_next = false;
	moved.joins_next = leader->joins_next;
	leader->joins_next = true;
	memmove(leader + 2, leader + 1, (size_t)(last - leader - 1) * sizeof(*last));
	leader[1] = moved;
	return 0;
}

/* Commas between slashes belong to the event. */
static size_t event_length(const char *text)
{
	bool in_terms = false;
	size_t length = 0;

	for (; text[length] && (in_terms || !strchr(",{}", text[length])); length++)
		in_terms ^= text[length] == '/';
	return length;
}

int raw_events_parse(struct raw_events *events, const char *text, const struct processor *processor,
		     struct error *err)
{
	g_autofree char *group_modifiers = xstrdup("");
	bool in_braces = false, after_event = false;

	while (*text) {
		size_t length = event_length(text);
		struct raw_event raw = { .event.unit = UNITS, .box = ANY };
		struct parser parser = { processor, events->names, &raw.event, .err = err };
		g_autofree char *word = g_strndup(text, length);

		if (*text == '{' || *text == '}') {
			const char *after = text + strcspn(text, "}");

			after += !!*after;
			length = *after == ':' ? event_length(after) : 0;
			in_braces = *text == '{';
			after_event = false;
			free(group_modifiers);
			group_modifiers = g_strndup(after, in_braces ? length : 0);
			text = in_braces ? text + 1 : after + length;
			continue;
		}
		if (!length || isspace((unsigned char)*text)) {
			text++;
			continue;
		}
		if (events->nr == RAW_EVENTS_MAX)
			return fail_usage(err, "more than %d events; choose fewer", RAW_EVENTS_MAX);
		if (parse_event(&parser, &raw, trim(word), group_modifiers))
			return -1;
		if (in_braces && after_event)
			events->list[events->nr - 1].joins_next =
				events->list[events->nr - 1].event.unit == raw.event.unit;
		*APPEND(events->list, events->nr) = raw;
		if (event_reads_counter0(&raw.event) && join_occupancy(events, processor, err))
			return -1;
		after_event = true;
		text += length;
	}
	return 0;
}

bool event_reads_counter0(const struct event *event)
{
	return event->unit == UNIT_CHA && (uint8_t)event->config == COUNTER0_OCCUPANCY;
}

const char *event_modifier(const struct event *event)
{
	if (event->unit != UNIT_CORE)
		return "";
	return event->config & CORE_USER ? "u" : event->config & CORE_KERNEL ? "k" : "";
}

const char *event_perf_terms(const struct processor *processor, const struct event *event,
			     char text[PERF_SYNTAX_MAX])
{
	uint64_t left[2] = { event->config, event->config1 };
	int at = event->unit == UNIT_CORE ? snprintf(text, PERF_SYNTAX_MAX, "cpu/") :
					    snprintf(text, PERF_SYNTAX_MAX, "uncore_%s/",
						     processor_pmu(processor, event->unit));

	if (*event_modifier(event))
		left[0] &= ~(uint64_t)CORE_LINUX_BITS;
	for (const struct term *term = terms; term < terms + ARRAY_SIZE(terms); term++) {
		uint64_t value = extract(left[term->in_config1], term->mask);

		if (!(term->where & where(event)) || (!value && term != terms))
			continue;
		left[term->in_config1] &= ~term->mask;
		at += snprintf(text + at, PERF_SYNTAX_MAX - (size_t)at, "%s%s=0x%" PRIx64,
			       term == terms ? "" : ",", term->name, value);
	}
	return text;
}
