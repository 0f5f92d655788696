/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The words of an imported run, whose counts another tool has scaled already.
 *
 * Each event has a group of its own, with the event in the first place. The core's first
 * group is empty. An event marked as derived is a copy, under the name that models know.
 */
#ifndef PFNL_DATA_PRESCALED_H
#define PFNL_DATA_PRESCALED_H

#include "data/counts.h"

/* A group's words. All but the count are nanoseconds; all are 0 where the file has no line. */
enum prescaled_word {
	PRESCALED_RAN, /* the part of PRESCALED_COUNTED for which the event was on a counter */
	PRESCALED_COUNT,
	PRESCALED_COUNTED, /* the intervals that have a count */
	PRESCALED_MISSED, /* those in which the event got no counter */
	PRESCALED_IDLE, /* those in which there was nothing to count: the program slept */
	PRESCALED_ENABLED, /* PRESCALED_COUNTED, summed over merged boxes; 0 if not known */
	PRESCALED_WORDS
};

/* PRESCALED_ENABLED of an idle interval, if others counted the event. Its count is then 0. */
#define PRESCALED_ASLEEP 1

/* What the words take for the length of a run whose file gives no time. Its spans are absent. */
#define PRESCALED_UNTIMED_NS 1000000000ULL

/* What counts_of_boxes() and counts_of_processes() do for such a run. */
void prescaled_of_boxes(struct counts *counts, const struct snapshot *snapshot, enum unit unit,
			const struct range *range);
void prescaled_of_processes(struct counts *counts, const struct processes *processes, size_t first,
			    size_t nr);

/* Notes, in a sum, how each event of the next interval differs from the last: that gives its range. */
void prescaled_follow(struct snapshot *sum, const struct snapshot *interval, const struct run *run);

/* False for the value of an event that the file does not list for those boxes or CPUs. */
bool prescaled_is_listed(const struct value *value);

#endif
