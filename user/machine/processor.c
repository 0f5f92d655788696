// SPDX-License-Identifier: GPL-2.0
#include "machine/processor.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/suggest.h"

/* Bits of a CHA's control word, in the extended mask of its TOR events. */
#define TOR_DDR (1ULL << 34)
#define TOR_LOCAL_HOME (1ULL << 39)
#define TOR_CXL_ACC (1ULL << 60)
#define TOR_CXL_EXP (1ULL << 61)

#define USUAL_REMOTE_NS 190 /* from the metrics that come with Intel's event lists */

enum {
	LLC_LOOKUP = 0x34,
	TOR_OCCUPANCY = 0x36
};

const struct processor *processor_by_model(unsigned int family, unsigned int model)
{
	for (size_t i = 0; family == 6 && processor_at(i); i++)
		if (model &&
		    (processor_at(i)->model == model || processor_at(i)->second_model == model))
			return processor_at(i);
	return NULL;
}

const struct processor *processor_by_name(const char *name)
{
	for (size_t i = 0; processor_at(i); i++)
		if (!strcasecmp(name, processor_at(i)->name))
			return processor_at(i);
	/* Cascade Lake has Skylake's model number and counters. */
	return strcasecmp(name, "CLX") ? NULL : &processor_skx;
}

const struct processor *processor_find(const char *typed, struct error *err)
{
	const struct processor *processor = processor_by_name(typed);
	struct suggestion suggestion = { .typed = typed };

	if (processor)
		return processor;
	for (size_t i = 0; processor_at(i); i++)
		suggestion_offer(&suggestion, "", processor_at(i)->name);
	suggestion_offer(&suggestion, "", "CLX");
	error_set(err, true, "--processor takes " PROCESSOR_NAMES ", not '%s'%s", typed,
		  suggestion.hint);
	return NULL;
}

const struct processor *topology_processor(const struct topology *topology)
{
	return processor_by_name(topology->processor);
}

double processor_typical_remote_ns(const struct processor *processor)
{
	return processor && processor->remote_ns ? processor->remote_ns : USUAL_REMOTE_NS;
}

bool processor_has_cxl(const struct processor *processor)
{
	return !processor || processor->bit & FROM_SPR_ON;
}

bool topology_has_slow_tier(const struct topology *topology)
{
	return topology->tier.filter == CXL_FILTER_REMOTE ||
	       processor_has_cxl(topology_processor(topology));
}

static const struct spelling *find_spelling(const struct processor *processor, const char *name)
{
	for (size_t i = 0; i < processor->nr_spellings; i++)
		if (!strcmp(name, processor->spellings[i].event.name))
			return &processor->spellings[i];
	return NULL;
}

const char *processor_listed_name(const struct processor *processor, const char *name)
{
	const struct spelling *spelling = find_spelling(processor, name);

	return spelling && spelling->listed_as ? spelling->listed_as : name;
}

const char *processor_pmu(const struct processor *processor, enum unit unit)
{
	return processor->pmus[unit] ? processor->pmus[unit] : unit_name(unit);
}

static struct event as_listed(const struct processor *processor, enum unit unit,
			      const struct known_event *shared)
{
	const struct spelling *spelling = find_spelling(processor, shared->name);
	const struct known_event *known = spelling ? &spelling->event : shared;
	struct event event = { .unit = unit,
			       .config = known->config,
			       .config1 = known->config1,
			       .derived = known->flags & DERIVED_ON(processor->bit),
			       .clock = shared->flags & EVENT_CLOCK };

	if (event_is_offcore(&event))
		event.config = (event.config & ~0xffULL) | processor->offcore_code;
	snprintf(event.name, sizeof(event.name), "%s", known->name);
	return event;
}

/* Matches by name if there is one, else by encoding. */
static bool matches(const struct processor *processor, const struct event *event, const char *name,
		    const struct event *code)
{
	if (name)
		return !strcasecmp(name, event->name) ||
		       !strcasecmp(name, processor_listed_name(processor, event->name));
	return event->unit == code->unit && event->config == code->config &&
	       event->config1 == code->config1;
}

static bool find_event(const struct processor *processor, const char *name,
		       const struct event *code, struct event *event)
{
	bool has_cxl = processor_has_cxl(processor);

	for_each_event_set(set, processor) {
		for (const struct known_event *known = set->events;
		     known < set->events + SET_SIZE_MAX && known->name; known++) {
			struct event listed = as_listed(processor, set->unit, known);

			if ((has_cxl || !(known->flags & EVENT_CXL)) &&
			    matches(processor, &listed, name, code)) {
				*event = listed;
				return true;
			}
		}
	}
	return false;
}

bool processor_event_by_name(const struct processor *processor, const char *name,
			     struct event *event)
{
	return find_event(processor, name, NULL, event);
}

bool processor_event_by_code(const struct processor *processor, enum unit unit, uint64_t config,
			     uint64_t config1, struct event *event)
{
	struct event code = { .unit = unit, .config = config, .config1 = config1 };

	return find_event(processor, NULL, &code, event);
}

struct event processor_event(const struct processor *processor, enum unit unit,
			     const struct known_event *known, enum cxl_filter filter)
{
	struct event event = as_listed(processor, unit, known);
	int stem = (int)(strlen(known->name) - strlen("CXL_ACC"));

	if (!(known->flags & EVENT_CXL) || filter == CXL_FILTER_ACC)
		return event;
	snprintf(event.name, sizeof(event.name), "%.*s%s", stem, known->name,
		 filter == CXL_FILTER_EXP ? "CXL_EXP" : "REMOTE_DDR");
	event.derived = true;
	event.config &= ~TOR_CXL_ACC;
	if (filter == CXL_FILTER_EXP)
		event.config |= TOR_CXL_EXP;
	else
		event.config = (event.config | TOR_DDR) & ~TOR_LOCAL_HOME;
	/* If the table has the new name too, one name must not get two encodings. */
	processor_event_by_name(processor, event.name, &event);
	return event;
}

unsigned int processor_counters(const struct processor *processor, const struct event *event)
{
	uint8_t code = (uint8_t)event->config;

	for (const struct counter_limit *limit = processor->limits;
	     limit < processor->limits + processor->nr_limits; limit++)
		if (limit->unit == event->unit && code >= limit->first && code <= limit->last)
			return limit->counters;
	return BIT(GROUP_SIZE_MAX) - 1;
}

bool event_is_offcore(const struct event *event)
{
	uint8_t code = (uint8_t)event->config;

	return event->unit == UNIT_CORE &&
	       (code == 0x2a || code == 0x2b || code == 0xb7 || code == 0xbb);
}

bool event_is_filtered(const struct processor *processor, const struct event *event)
{
	uint8_t code = (uint8_t)event->config;

	return processor->cha_filter && event->unit == UNIT_CHA &&
	       (event->config1 || (code >= LLC_LOOKUP && code <= TOR_OCCUPANCY));
}
