/* SPDX-License-Identifier: GPL-2.0 */
/* What the name of an event in perf's output tells. */
#ifndef PFNL_IMPORT_EVENT_H
#define PFNL_IMPORT_EVENT_H

#include "machine/processor.h"

/* What modifiers can confine a count to. */
enum {
	MODE_HOST_USER = 1,
	MODE_HOST_KERNEL = 2,
	MODE_GUEST_USER = 4,
	MODE_GUEST_KERNEL = 8,
	MODES_USER = MODE_HOST_USER | MODE_GUEST_USER,
	MODES_HOST = MODE_HOST_USER | MODE_HOST_KERNEL,
	ALL_MODES = 15
};

/* What the user says that a file does not. Either may be NULL. */
struct perf_hints {
	const struct processor *processor; /* without it, raw encodings get no alias */
	const char *events; /* as perf's -e got them, with name= */
};

struct perf_event {
	enum unit unit; /* the core, for all that no box of ours counts */
	int box; /* or ANY */
	unsigned int modes;
	bool software;
	bool small_core; /* of a hybrid processor */
	char alias[EVENT_NAME_MAX]; /* without PMU and modifiers, as recipes spell it; or empty */
};

void perf_event_explain(struct perf_event *event, const char *name, const char *pmu,
			const struct perf_hints *hints);

/* The processor that alone has this event, or NULL. */
const char *perf_event_processor(const struct perf_event *event);

#endif
