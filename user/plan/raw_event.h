/* SPDX-License-Identifier: GPL-2.0 */
/* Events in perf's syntax: uncore_cha/event=0x35,umask=0xc80ffe01,name=x/. */
#ifndef PFNL_PLAN_RAW_EVENT_H
#define PFNL_PLAN_RAW_EVENT_H

#include "machine/event_names.h"

enum {
	RAW_EVENTS_MAX = 1024,
	PERF_SYNTAX_MAX = 320
};

struct raw_event {
	struct event event;
	int box; /* the id in uncore_cha_3, or ANY */
	bool joins_next; /* they stand in one pair of braces */
};

struct raw_events {
	struct raw_event *list;
	size_t nr;
	const struct event_names *names; /* to know beside perf's generic ones; may be NULL */
};

/*
 * Appends the events of a list, as perf's -e takes it: PMU/TERMS/, rHEX or a name, each with any
 * modifiers, with commas between and braces around those that must run together.
 */
int raw_events_parse(struct raw_events *events, const char *text, const struct processor *processor,
		     struct error *err);

/* A CHA's event 0x1f. It stands behind its occupancy in the list, and is joined to it. */
bool event_reads_counter0(const struct event *event);

const char *event_modifier(const struct event *event); /* "u", "k" or "" */

/* With no name and no closing slash, so that terms can be added. */
const char *event_perf_terms(const struct processor *processor, const struct event *event,
			     char text[PERF_SYNTAX_MAX]);

#endif
