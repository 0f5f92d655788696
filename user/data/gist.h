/* SPDX-License-Identifier: GPL-2.0 */
/* What a finding is about and what it rests on, for the writers to rank and qualify it. */
#ifndef PFNL_DATA_GIST_H
#define PFNL_DATA_GIST_H

#include "data/place.h"
#include "data/value.h"

/* The question that a finding answers. Outputs lead with the answers, in this order. */
enum topic {
	TOPIC_DETAIL, /* none: it stays with its model's tables */
	TOPIC_DOUBT, /* can the rest be trusted? */
	TOPIC_COST,
	TOPIC_DISTURBANCE,
	TOPIC_ADVICE,
	TOPICS
};

/* Any field may be left out. */
struct gist {
	enum topic topic;
	double cost; /* ranks it in its topic: the slowdown, or else the share, that it tells of */
	enum place place; /* that the sentence names, and whose caveats it gets */
	const struct value *value; /* the main number that it quotes, for its status and range */
	const char *unit; /* of that value; NULL if the sentence gives the range itself */
};

#endif
