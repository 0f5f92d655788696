/* SPDX-License-Identifier: GPL-2.0 */
/* What each processor can count. A new one is a table and a row in processor.c. */
#ifndef PFNL_MACHINE_PROCESSOR_H
#define PFNL_MACHINE_PROCESSOR_H

#include "data/layout.h"
#include "data/selection.h"

/* One bit for each row of the models. */
#define ROW(stage, path) (1ULL << (STAGE_##stage * PATHS + PATH_##path))

enum {
	BUNDLE_SIZE_MAX = 6
};

enum event_flag {
	EVENT_DERIVED = 1,
	EVENT_CLOCK = 2,
	EVENT_CXL = 4, /* spelled for CXL_ACC; follows the machine's CXL filter */
};

struct known_event {
	const char *name;
	uint64_t config, config1;
	unsigned int flags;
};

enum bundle_flag {
	BUNDLE_PINNED = 1, /* the core's first group, which never rotates */
	BUNDLE_RESIDENT = 2, /* is part of every group of its unit */
	BUNDLE_SNC = 4, /* only with sub-NUMA clusters */
	BUNDLE_SOCKETS = 8, /* only with several sockets */
	BUNDLE_PORT_SPLITS = 16, /* only once a calibration has confirmed the encodings */
};

/* Events that must be counted at the same time, because they are divided or subtracted. */
struct bundle {
	enum unit unit;
	uint64_t rows; /* that need it */
	unsigned int flags;
	struct known_event events[BUNDLE_SIZE_MAX]; /* up to the first with no name */
};

/* Event codes from first to last count only on some counters. The first match holds. */
struct counter_limit {
	enum unit unit;
	uint8_t first, last;
	uint8_t counters; /* a bit for each */
};

struct processor {
	const char *name, *full_name;
	unsigned int model; /* of family 6 */
	const struct bundle *bundles; /* the most important first */
	size_t nr_bundles;
	const struct counter_limit *limits;
	size_t nr_limits;
	unsigned int core_counters; /* that a rotating group may use beside its leader */
};

extern const struct processor processor_spr;

const struct processor *processor_by_model(unsigned int family, unsigned int model); /* or NULL */

/* By Intel's name, in any letter case, or by encoding. False if the table has none. */
bool processor_event_by_name(const struct processor *processor, const char *name,
			     struct event *event);
bool processor_event_by_code(const struct processor *processor, enum unit unit, uint64_t config,
			     uint64_t config1, struct event *event);

/* An event of the table, as it is counted under a CXL filter. */
struct event processor_event(const struct processor *processor, enum unit unit,
			     const struct known_event *known, enum cxl_filter filter);

/* A bit for each counter that can count the event. */
unsigned int processor_counters(const struct processor *processor, const struct event *event);

/* Needs one of the core's two offcore response registers. */
bool event_is_offcore(const struct event *event);

#endif
