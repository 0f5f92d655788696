/* SPDX-License-Identifier: GPL-2.0 */
/* Events in perf's syntax: uncore_cha/event=0x35,umask=0xc80ffe01,name=x/. */
#ifndef PFNL_PLAN_RAW_EVENT_H
#define PFNL_PLAN_RAW_EVENT_H

#include "machine/processor.h"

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
};

/*
 * Appends the events of a list, as perf's -e takes it: PMU/TERMS/, rHEX, or a name from the
 * processor's table, with commas between and braces around those that must run together.
 */
int raw_events_parse(struct raw_events *events, const char *text, const struct processor *processor,
		     struct error *err);

/* With no name and no closing slash, so that terms can be added. */
const char *event_perf_terms(const struct processor *processor, const struct event *event,
			     char text[PERF_SYNTAX_MAX]);

#endif
