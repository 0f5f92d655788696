/* SPDX-License-Identifier: GPL-2.0 */
/* Names for events that pfnl's own table lacks: perf's, the kernel's, and those in Intel's lists. */
#ifndef PFNL_MACHINE_EVENT_NAMES_H
#define PFNL_MACHINE_EVENT_NAMES_H

#include "machine/processor.h"

#define INTEL_LISTS_URL "https://github.com/intel/perfmon"
#define PERF_PMUS "/sys/bus/event_source/devices"

enum {
	CASCADE_LAKE_STEPPING = 5 /* the first; earlier ones of its model are Skylake */
};

struct event_name {
	const char *name;
	enum unit unit;
	const char *terms; /* as perf takes them between slashes; NULL if pfnl cannot count it */
	const char *refusal; /* why not */
	unsigned int processors, counters; /* the latter as in struct event */
};

/* Start with all 0. */
struct event_names {
	struct event_name *list; /* owns each name and terms */
	size_t nr;
};

/* Adds Intel's lists for the machine's processor, from one file or from a folder. */
int event_names_add_intels(struct event_names *names, const char *path,
			   const struct topology *topology, struct error *err);

/* Adds the kernel's aliases, from a folder such as PERF_PMUS. */
void event_names_add_kernels(struct event_names *names, const char *pmus,
			     const struct processor *processor);

/* perf's generic names come first, then those added, which may be NULL. NULL past the last. */
const struct event_name *event_name_at(const struct event_names *names, size_t index);

void event_names_free(struct event_names *names);

#endif
