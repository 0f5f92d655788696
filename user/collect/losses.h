/* SPDX-License-Identifier: GPL-2.0 */
/* Samples that were dropped, kept until the snapshots in whose time that happened are taken. */
#ifndef PFNL_COLLECT_LOSSES_H
#define PFNL_COLLECT_LOSSES_H

#include <glib.h>
#include <stdint.h>

struct loss {
	uint64_t since_ns, until_ns;
	uint64_t samples;
};

/*
 * Removes from an array of struct loss what fell up to a time, and gives its sum. A loss is taken
 * to be even over its time.
 */
uint64_t losses_take(GArray *losses, uint64_t end_ns);

#endif
