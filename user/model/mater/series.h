/* SPDX-License-Identifier: GPL-2.0 */
/* Which rates and gauges are followed over time, for a subject or a site. */
#ifndef PFNL_MODEL_MATER_SERIES_H
#define PFNL_MODEL_MATER_SERIES_H

#include "model/places.h"
#include "model/subjects.h"

struct scene;

/* A figure of a subject that can change while all its rates hold still. */
struct gauge {
	const char *name, *unit;
	enum metric metric; /* of its mean in a window */
	double negligible;
	struct value (*of)(const struct scene *scene, const struct subject *subject);
};

enum {
	GAUGES = 2
};

/* Which count a series follows. */
struct series_key {
	char name[EVENT_NAME_MAX]; /* "DRd at CXL", or a raw event's */
	enum unit unit;
	enum path path; /* or PATH_NONE */
	enum place place; /* or PLACE_NONE */
	unsigned int paths; /* of a process's sum over paths; else 0 */
	int event; /* of a raw count; else NO_EVENT */
	const struct gauge *gauge; /* followed instead of a count; or NULL */
};

struct series_keys {
	struct series_key *list;
	size_t nr;
};

/*
 * The chosen rows of the path map that the run has the events for, or else its raw counts. A
 * process gets only its LLC misses and its reads from CXL. Free the list.
 */
struct series_keys series_keys_choose(const struct analysis *analysis, enum unit unit,
				      unsigned int stages, bool process);

void series_keys_add_gauges(struct series_keys *keys);

struct value series_key_count(const struct series_key *key, const struct counts *counts);

/* In terms of events. Free the result. */
char *series_key_formula(const struct series_key *key, const struct run *run);

#endif
