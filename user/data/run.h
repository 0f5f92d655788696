/* SPDX-License-Identifier: GPL-2.0 */
/* All that is known about a run but its snapshots. It owns its strings and arrays. */
#ifndef PFNL_DATA_RUN_H
#define PFNL_DATA_RUN_H

#include "base/error.h"
#include "data/layout.h"
#include "data/samples/samples.h"

/* Provenance, such as the kernel's release. */
struct fact {
	char *key, *text;
};

#define FACT_OFF_THE_CLOCK "cut out of the middle" /* so later times are early by the clock */
#define FACT_STATE "state" /* set when a run is opened to be shown, and never stored */
#define STATE_CUT_OFF "cut off"
#define FACT_ABANDONED "abandoned" /* why pfnl stopped before the run was over */

/* Those of an imported run that compare reads. The spreads are in percent, from perf stat -r. */
#define FACT_PART "counted"
#define FACT_CPUS "CPUs counted" /* as in "CPU(s) 0-3"; only if they were not all */
#define FACT_CYCLES_SPREAD "spread of cycles"
#define FACT_INSTRUCTIONS_SPREAD "spread of instructions"

/* A moment that the user labelled. */
struct mark {
	uint64_t time_ns; /* since the run began */
	char *text; /* any bytes */
};

struct run {
	char *name;
	char *host;
	char *application; /* the command, name or pid that was watched; NULL: the machine */
	bool with_arguments; /* outputs may show them, see disclosure.h; not stored */
	bool has_strangers; /* the application was chosen later, with some that were not watched */
	int64_t started_ns; /* since the epoch; 0 if not known */
	struct topology topology;
	struct layout layout;
	struct bindings *bindings; /* see run_bind() */
	struct sampling sampling;
	struct fact *facts;
	size_t nr_facts;
	struct mark *marks; /* in time order; only a run that was read back has them */
	size_t nr_marks;
};

/* Adds a fact, or replaces the one with this key. */
void run_set_fact(struct run *run, const char *key, const char *format, ...) PRINTF_LIKE(3, 4);
const char *run_fact(const struct run *run, const char *key); /* or NULL */

/* What its core counts are confined to, such as "only in user mode"; NULL if they are whole. */
const char *run_counted_part(const struct run *run);

/* What a run with no application watched: "the whole machine", or the CPUs that perf was given. */
const char *run_extent(const struct run *run);

/* For a sentence: "SPR", or "" if it is not known. An unknown one differs from none. */
const char *run_processor(const struct run *run);
bool runs_differ_in_processor(const struct run *a, const struct run *b);

/* False if its tasks are only CPUs or sockets, and nothing is known of other programs. */
bool run_knows_processes(const struct run *run);

/* False if another tool chose its events, which may then be any, and kept nothing but counts. */
bool run_was_planned(const struct run *run);

bool run_is_emulated(const struct run *run);

/* An imported run holds some counts a second time, under the name that the recipes know. */
bool run_event_is_alias(const struct run *run, size_t event);

void run_unbind(struct run *run);
void run_free(struct run *run);

#endif
