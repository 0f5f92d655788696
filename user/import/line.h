/* SPDX-License-Identifier: GPL-2.0 */
/* One line of perf stat's output, in any of its three forms. */
#ifndef PFNL_IMPORT_LINE_H
#define PFNL_IMPORT_LINE_H

#include "data/snapshot.h"
#include "import/number.h"

enum {
	PERF_LINE_MAX = 8192,
	PERF_COUNT_MAX = 64,
	PERF_MEASURE_MAX = 16,
	PERF_CGROUP_MAX = 256
};

enum perf_kind {
	PERF_FOREIGN, /* not perf's: the program's output, or someone's notes */
	PERF_SUSPECT, /* foreign, unless it stands where only counts can */
	PERF_DAMAGED, /* perf's, but unreadable */
	PERF_REMARK, /* perf's, and of no use to us */
	PERF_COUNT,
	PERF_METRIC, /* a further metric of the count before, and perhaps that count's share */
	PERF_STARTED,
	PERF_HEADER,
	PERF_ELAPSED,
	PERF_SWITCH, /* --control or --delay has turned the counters off or on */
};

enum perf_state {
	PERF_COUNTED,
	PERF_NOT_COUNTED,
	PERF_NOT_SUPPORTED
};

struct perf_line {
	enum perf_kind kind;
	const char *text; /* why it is unreadable; or what follows the words of a start or header */
	unsigned int marks; /* the decimal marks that it shows */
	uint64_t time_ns; /* an interval's end, or the elapsed time; else 0 */

	char place[TASK_NAME_MAX]; /* "CPU3", "S0-D0-C1", "N0", or "T412" for a thread; or empty */
	enum perf_state state;
	char count[PERF_COUNT_MAX]; /* as it is spelled */
	char measure[PERF_MEASURE_MAX]; /* the count's unit, such as msec */
	char event[EVENT_NAME_MAX]; /* in its own letter case, which tells :H from :h */
	char cgroup[PERF_CGROUP_MAX];
	char pmu[32]; /* what --no-merge adds in brackets */
	double share; /* of its time that the event was on a counter */
	uint64_t ran_ns; /* summed over threads, CPUs or boxes; 0 if not given */
	double spread; /* what -r adds, as a share of the count */
	bool bare; /* it stops after the event, as an old perf's -x does, and a line cut short */
	bool closed; /* its end is one that a line cut short could not have */
	bool paused; /* the counters are turned off */
	bool switched; /* they were turned off or on during its interval */
};

/* Each takes a line of the kind PERF_FOREIGN, and fills it in. It may change the text. */
void perf_text_read(struct perf_line *line, char *text);
void perf_csv_read(struct perf_line *line, char *text, char separator);
void perf_json_read(struct perf_line *line, char *text);

/* For the three readers. */
void perf_line_refuse(struct perf_line *line, enum perf_kind kind, const char *why);

/* Each gives how many bytes at the start of the text it took, or 0. */
size_t perf_take_place(struct perf_line *line, const char *text);
size_t perf_take_thread(struct perf_line *line, const char *text);
size_t perf_take_count(struct perf_line *line, const char *text);
size_t perf_take_share(struct perf_line *line, const char *text);

/* False if the unit or the event cannot be what perf wrote. */
bool perf_take_event(struct perf_line *line, const char *unit, const char *event);

/* Older versions of perf give a clock in milliseconds, with six decimals and no unit. */
void perf_assume_unit(struct perf_line *line);

/* The first interval time that starts a word, or NULL. perf writes it alike in every locale. */
char *perf_find_time(char *text);

/* Tells an event's name from a word of prose. */
bool perf_looks_like_event(const char *word);

#endif
