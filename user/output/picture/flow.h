/* SPDX-License-Identifier: GPL-2.0 */
/* The path map of the leading subjects, gathered from build's figures to be drawn. */
#ifndef PFNL_OUTPUT_PICTURE_FLOW_H
#define PFNL_OUTPUT_PICTURE_FLOW_H

#include "data/figure.h"

enum {
	FLOW_PATHS = PATH_DWR + 1,
	FLOW_CORE_PLACES = PLACE_LLC,
	FLOWS_MAX = 4
};

struct served {
	bool present;
	enum status status;
	double requests; /* 0 unless known */
};

struct flow {
	char *subject; /* printable */
	uint64_t start_ns, end_ns;
	bool matters; /* a table has some count of it */
	unsigned int caveats; /* of all its numbers */
	struct served served[FLOW_PATHS][PLACES];
};

struct flows {
	struct flow list[FLOWS_MAX];
	size_t nr;
};

/* Ignores any figure that is not on the map. */
void flows_add(struct flows *flows, const struct figure *figure);
void flows_clear(struct flows *flows);
bool flows_agree(const struct flow *a, const struct flow *b);

#endif
