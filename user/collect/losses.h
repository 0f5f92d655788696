/* SPDX-License-Identifier: GPL-2.0 */
/* What sampling missed, kept until the snapshots in whose time that happened are taken. */
#ifndef PFNL_COLLECT_LOSSES_H
#define PFNL_COLLECT_LOSSES_H

#include <glib.h>

#include "data/samples/samples.h"

struct losses {
	GArray *samples, *throttles;
	uint64_t taken_ns; /* the end of the last snapshot */
	uint64_t untold_ns; /* snapshots that begin before this cannot say how many they lost */
};

void losses_init(struct losses *losses);
void losses_free(struct losses *losses);

/* A loss is taken to be even over its time. */
void losses_add(struct losses *losses, uint64_t since_ns, uint64_t until_ns, uint64_t samples);
void losses_add_throttle(struct losses *losses, uint64_t time_ns);

/* From the next snapshot on, up to a time, an unknown number of samples may have been lost. */
void losses_add_untold(struct losses *losses, uint64_t until_ns);

/* Gives the next snapshot what fell in its time. */
void losses_take(struct losses *losses, uint64_t end_ns, struct samples *samples);

#endif
