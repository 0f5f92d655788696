/* SPDX-License-Identifier: GPL-2.0 */
/* What each count means: the table that gives every quantity in terms of events. */
#ifndef PFNL_MACHINE_RECIPES_H
#define PFNL_MACHINE_RECIPES_H

#include "data/binding.h"
#include "machine/conditions.h"
#include "machine/processor.h"

enum recipe_kind {
	RECIPE_SUM,
	RECIPE_CAVEAT, /* adds its caveats to the sums in later rows */
	/* The rest hide all later rows of their quantity. */
	RECIPE_ONLY_SUM,
	RECIPE_UNCOUNTABLE,
	RECIPE_NOWHERE
};

/*
 * A row holds on its processors, when all its conditions are met. Of a quantity's rows that hold,
 * the first whose events a run has wins.
 */
struct recipe {
	enum quantity quantity;
	enum recipe_kind kind;
	unsigned int processors, conditions;

	/*
	 * Events to add up. One that starts with "-" is subtracted from the one before it. One that
	 * ends in _CXL_ACC stands for the same event under each of the CHA's CXL filters.
	 */
	const char *terms[TERMS_MAX + 1];
	double factor; /* of the sum; 0 for 1 */
	bool per_insert; /* the factor is lines_per_insert() */
	const char *measure; /* the unit that perf printed, if the event is not a plain count */
	unsigned int caveats;
	sum_guard *guard;
	bool last_resort; /* not even tried in a run that has an earlier row's events */

	/* Why there is none: a sentence, or for a sum, what to say of an event on these processors. */
	unsigned int lacking;
	const char *reason;
};

struct recipe_table {
	const struct recipe *rows;
	size_t nr;
};

extern const struct recipe_table recipe_table;

#endif
