/* SPDX-License-Identifier: GPL-2.0-only */
/* The truth about the latency of every load that misses the L1D. */
#ifndef TWIN_LATENCIES_H
#define TWIN_LATENCIES_H

#include <stdio.h>

#include "caches.h"

void latencies_add(int cpu, const struct service *service);

/* Prints each CPU's medians as lines of JSON, and starts afresh. */
void latencies_print(FILE *out);

#endif
