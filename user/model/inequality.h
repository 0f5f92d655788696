/* SPDX-License-Identifier: GPL-2.0 */
/* Whether one sum of counts exceeds another by more than multiplexing and chance allow. */
#ifndef PFNL_MODEL_INEQUALITY_H
#define PFNL_MODEL_INEQUALITY_H

#include "data/binding.h"

enum {
	SIDE_QUANTITIES_MAX = 3
};

struct side {
	const struct counts *counts;
	int events[SIDE_QUANTITIES_MAX * TERMS_MAX]; /* those that are known */
	size_t nr;
	bool whole; /* no term is missing */
	double sum, raw; /* after and before scaling */
	double below, above; /* how far the ranges of its terms reach, together */
};

struct side side_of_sum(const struct counts *counts, const struct event_sum *sum);

/* The events of some quantities' best recipes, which must not subtract any. */
#define SIDE_OF(counts, ...) \
	side_of_quantities(counts, (const enum quantity[]){ __VA_ARGS__, QUANTITIES })
struct side side_of_quantities(const struct counts *counts, const enum quantity *quantities);

/* Gives a reason to each of a side's events that has none yet. */
void side_blame(const struct side *side, const char **failed, const char *reason);

/* False if the smaller side lacks a term. */
bool side_exceeds(const struct side *larger, const struct side *smaller, struct leeway leeway);

#endif
