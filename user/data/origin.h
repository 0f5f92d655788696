/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where a value came from. Under --explain each count has an origin, and value.h's arithmetic
 * gives its result one too, so the formula that is shown is the one that was computed.
 */
#ifndef PFNL_DATA_ORIGIN_H
#define PFNL_DATA_ORIGIN_H

#include "base/error.h"
#include "data/value.h"

/* Owns origins. Start it empty. */
struct origins {
	struct origin *newest;
};

enum origin_kind {
	ORIGIN_COUNT,
	ORIGIN_NAME,
	ORIGIN_OPERATION,
	ORIGIN_TEXT
};

/* One without an origin is a constant. */
struct operand {
	const struct origin *origin;
	double number;
};

struct origin {
	enum origin_kind kind;
	const char *text; /* the event, the name or the operator */
	double number;
	struct operand a, b; /* a name stands for a */

	const char *counted_for; /* of a count: "socket0-CHA" or "gups (pid 412)" */
	double raw, coverage; /* before scaling */

	struct origins *owner;
	struct origin *older;
	char storage[];
};

void origins_free(struct origins *origins);

/* The event's name must outlive the origin. */
const struct origin *origin_of_count(struct origins *origins, const char *event,
				     const char *counted_for, double raw, struct value value);

/* For a result of many snapshots, whose formula is given in words. */
const struct origin *origin_of_text(struct origins *origins, const char *text);

/* The operator is one of + - * /, or a function's name. NULL if neither has an origin. */
const struct origin *origin_of_operation(const char *operator, double result, const struct value *a,
					 const struct value *b);

/* Makes a step of the formula out of a value. Does nothing unless it has an origin. */
struct value value_named(struct value value, const char *format, ...) PRINTF_LIKE(2, 3);

/* The same, for a value that is explained elsewhere: the formula stops at its name. */
struct value value_cited(struct value value, const char *format, ...) PRINTF_LIKE(2, 3);

/* A name or a count in a formula. A second one of the same name is called "name#2". */
struct term {
	const struct origin *origin;
	char *name;
	char *formula; /* NULL for a count */
};

struct explanation {
	char *formula;
	struct term *terms; /* all that the formula leads to, once each */
	size_t nr_terms;
};

void explanation_init(struct explanation *explanation, const struct origin *origin);
void explanation_free(struct explanation *explanation);

#endif
