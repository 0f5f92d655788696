/* SPDX-License-Identifier: GPL-2.0 */
/* Whether one sum of counts exceeds another by more than multiplexing and chance allow. */
#ifndef PFNL_MODEL_INEQUALITY_H
#define PFNL_MODEL_INEQUALITY_H

#include "data/counts.h"

enum {
	TERMS_MAX = 8
};

struct side {
	const struct counts *counts;
	int events[TERMS_MAX]; /* those that are known */
	size_t nr;
	bool whole; /* no term is missing */
	double sum, raw; /* after and before scaling */
};

/* Names end in NULL. A CHA's CXL event is given as _CXL_ACC, and found under any spelling. */
struct side side_of(const struct counts *counts, const char *const *names);

/* Gives a reason to each of a side's events that has none yet. */
void side_blame(const struct side *side, const char **failed, const char *reason);

struct leeway {
	double share; /* of the smaller side; more is allowed unless both ran in one group */
	double least; /* a smaller difference never counts */
	double peak_rate; /* the most that one CPU or box counts in a second */
};

/* False if the smaller side lacks a term. */
bool side_exceeds(const struct side *larger, const struct side *smaller, struct leeway leeway);

#endif
