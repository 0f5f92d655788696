/* SPDX-License-Identifier: GPL-2.0 */
/* The processors, and the events that pfnl plans on them. */
#ifndef PFNL_MACHINE_PROCESSOR_H
#define PFNL_MACHINE_PROCESSOR_H

#include "data/layout.h"
#include "data/selection.h"

/* One bit for each row of the models. */
#define ROW(stage, path) (1ULL << (STAGE_##stage * PATHS + PATH_##path))

enum {
	SET_SIZE_MAX = 6
};

/* Sets of processors. */
enum {
	ON_SKX = 1,
	ON_ICX = 2,
	ON_SPR = 4,
	ON_EMR = 8,
	ON_GNR = 16,
	ON_UNKNOWN = 128, /* of an imported run; it is taken to be like the newer ones */
	BEFORE_SPR = ON_SKX | ON_ICX,
	FROM_SPR_ON = ON_SPR | ON_EMR | ON_GNR,
	FROM_ICX_ON = ON_ICX | FROM_SPR_ON,
	ON_ALL = ON_SKX | FROM_ICX_ON,
	ON_ANY = ON_ALL | ON_UNKNOWN,
};

/* As an event's flag: Intel's lists for these processors do not have it. */
#define DERIVED_ON(processors) ((processors) << 8)

enum event_flag {
	EVENT_DERIVED = DERIVED_ON(ON_ALL),
	EVENT_CLOCK = 2,
	EVENT_CXL = 4, /* spelled for CXL_ACC; follows the machine's CXL filter */
};

/*
 * config is the control word without its enable bit. config1 is as in perf: a core's offcore
 * response filter, or a Skylake CHA's filter registers, the second in the upper half.
 */
struct known_event {
	const char *name;
	uint64_t config, config1;
	unsigned int flags;
};

/* How one processor counts an event that the shared rows spell for Sapphire Rapids. */
struct spelling {
	struct known_event event;
	const char *listed_as; /* Intel's name for it there, if that is another */
};

enum set_flag {
	SET_PINNED = 1, /* the core's first group, which never rotates */
	SET_RESIDENT = 2, /* is part of every group of its unit */
	SET_SNC = 4, /* only with sub-NUMA clusters */
	SET_SOCKETS = 8, /* only with several sockets */
	SET_PORT_SPLITS = 16, /* only once a calibration has confirmed the encodings */
	SET_RETIRED_READS =
		32, /* only where the retired loads tell CXL, and offcore events do not */
};

/* Events that must be counted at the same time, because they are divided or subtracted. */
struct event_set {
	enum unit unit;
	uint64_t rows; /* that need it */
	unsigned int flags;
	struct known_event events[SET_SIZE_MAX]; /* up to the first with no name */
	unsigned int processors; /* that count it */
	const char *view; /* that needs it, in place of rows; else NULL */
};

/* Event codes from first to last count only on some counters. The first match holds. */
struct counter_limit {
	enum unit unit;
	uint8_t first, last;
	uint8_t counters; /* a bit for each */
};

struct processor {
	const char *name, *full_name;
	unsigned int model, second_model; /* of family 6; the latter may be 0 */
	unsigned int bit; /* in sets of processors */
	const struct spelling *spellings;
	size_t nr_spellings;
	const struct counter_limit *limits;
	size_t nr_limits;
	unsigned int core_counters; /* that a rotating group may use beside its leader */
	uint8_t offcore_code; /* the event code of offcore response */
	uint64_t enable_bit; /* of a box's control word; 0 if any event code starts a counter */
	bool cha_filter; /* the TOR's opcodes are in registers that a CHA's counters share */
	bool flat_memory; /* it has Flat Memory Mode, and no other kind of memory-side cache */
	unsigned int
		remote_ns; /* of an idle read of remote DRAM, where Intel's usual figure is far off */
	const char *pmus[UNITS]; /* perf's names for its boxes, where not unit_name() */
};

#define PROCESSOR_NAMES "SKX, CLX, ICX, SPR, EMR or GNR"

extern const struct processor processor_skx, processor_icx, processor_spr, processor_emr,
	processor_gnr;

/* These give NULL if there is none. */
const struct processor *processor_at(size_t index);
const struct processor *processor_by_model(unsigned int family, unsigned int model);
const struct processor *processor_by_name(const char *name);
const struct processor *processor_find(const char *typed, struct error *err); /* of --processor */
const struct processor *topology_processor(const struct topology *topology);

/* What to assume of an idle read of the other socket's DRAM. It takes NULL. */
double processor_typical_remote_ns(const struct processor *processor);

bool processor_has_cxl(const struct processor *processor); /* true of NULL, which may have it */

/* False on a processor without CXL, unless remote DRAM stands in. */
bool topology_has_slow_tier(const struct topology *topology);

/* A processor's sets, the most important first, starting after NULL and ending with it. */
const struct event_set *event_set_next(const struct processor *processor,
				       const struct event_set *previous);

#define for_each_event_set(each, processor)                                        \
	for (const struct event_set *each = event_set_next(processor, NULL); each; \
	     each = event_set_next(processor, each))

/* The name under which Intel's list for the processor has an event of ours. */
const char *processor_listed_name(const struct processor *processor, const char *name);

const char *processor_pmu(const struct processor *processor, enum unit unit); /* "b2cmi" */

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

/* Its count depends on its CHA's filter registers, even if it leaves them 0. */
bool event_is_filtered(const struct processor *processor, const struct event *event);

#endif
