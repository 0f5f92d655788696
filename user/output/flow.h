/* SPDX-License-Identifier: GPL-2.0 */
/* The path map of the leading subjects, gathered from build's figures to be drawn. */
#ifndef PFNL_OUTPUT_FLOW_H
#define PFNL_OUTPUT_FLOW_H

#include "data/figure.h"

enum {
	FLOW_PATHS = 4,
	FLOW_CORE_PLACES = 4,
	FLOW_PLACES = 12,
	FLOWS_MAX = 4
};

/* From the core outwards. */
extern const char *const flow_paths[FLOW_PATHS], *const flow_places[FLOW_PLACES];

struct served {
	bool present;
	enum status status;
	double requests; /* 0 unless known */
};

struct flow {
	char *subject; /* printable */
	double seconds;
	struct served served[FLOW_PATHS][FLOW_PLACES];
};

struct flows {
	struct flow list[FLOWS_MAX];
	size_t nr;
};

/* Ignores any figure that is not on the map. */
void flows_add(struct flows *flows, const struct figure *figure);
void flows_clear(struct flows *flows);
bool flows_agree(const struct flow *a, const struct flow *b);

/* FLOW_PLACES if it is none. */
size_t flow_place_named(const char *name);

#endif
