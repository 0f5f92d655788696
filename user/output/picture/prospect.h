/* SPDX-License-Identifier: GPL-2.0 */
/* What the pictures of advise need: a process's curve of savings, and its cost by address and time. */
#ifndef PFNL_OUTPUT_PICTURE_PROSPECT_H
#define PFNL_OUTPUT_PICTURE_PROSPECT_H

#include "data/figure.h"

enum {
	PROSPECTS_MAX = 4
};

struct saving {
	uint64_t dram_bytes;
	struct value share; /* of the cost */
};

struct heat {
	uint64_t start_ns, end_ns;
	double share;
};

/* Some addresses of an area. All bands of an area are as high as its first, but for the last. */
struct band {
	char *area; /* printable */
	uint64_t start, end;
	struct heat *cells;
	size_t nr_cells;
};

struct prospect {
	char *subject;
	uint64_t start_ns, end_ns;
	unsigned int caveats;
	struct saving *savings; /* by size */
	struct band *bands; /* by address; one with no cost is left out */
	size_t nr_savings, nr_bands;
};

/* It starts out all 0, and keeps the first processes, which are the busiest. */
struct prospects {
	struct prospect list[PROSPECTS_MAX];
	size_t nr;
};

/* Ignores a figure that is not drawn so. */
void prospects_add(struct prospects *prospects, const struct figure *figure);
void prospects_clear(struct prospects *prospects);

#endif
