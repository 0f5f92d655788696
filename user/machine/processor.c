// SPDX-License-Identifier: GPL-2.0
#include "machine/processor.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"

/* Bits of a CHA's control word, in the extended mask of its TOR events. */
#define TOR_DDR (1ULL << 34)
#define TOR_LOCAL_HOME (1ULL << 39)
#define TOR_CXL_ACC (1ULL << 60)
#define TOR_CXL_EXP (1ULL << 61)

static const struct processor *const processors[] = { &processor_spr };

const struct processor *processor_by_model(unsigned int family, unsigned int model)
{
	for (size_t i = 0; family == 6 && i < ARRAY_SIZE(processors); i++)
		if (processors[i]->model == model)
			return processors[i];
	return NULL;
}

static struct event as_listed(enum unit unit, const struct known_event *known)
{
	struct event event = { .unit = unit,
			       .config = known->config,
			       .config1 = known->config1,
			       .derived = known->flags & EVENT_DERIVED,
			       .clock = known->flags & EVENT_CLOCK };

	snprintf(event.name, sizeof(event.name), "%s", known->name);
	return event;
}

/* Matches by name if there is one, else by encoding. */
static bool find_event(const struct processor *processor, const char *name,
		       const struct event *code, struct event *event)
{
	for (size_t b = 0; b < processor->nr_bundles; b++) {
		const struct bundle *bundle = &processor->bundles[b];

		for (const struct known_event *known = bundle->events;
		     known < bundle->events + BUNDLE_SIZE_MAX && known->name; known++) {
			if (name ? !strcasecmp(name, known->name) :
				   bundle->unit == code->unit && known->config == code->config &&
					    known->config1 == code->config1) {
				*event = as_listed(bundle->unit, known);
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
	struct event event = as_listed(unit, known);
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

	return event->unit == UNIT_CORE && (code == 0x2a || code == 0x2b);
}
