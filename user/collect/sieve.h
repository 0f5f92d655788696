/* SPDX-License-Identifier: GPL-2.0 */
/* Holds the samples of many CPUs to one rate, so that a recording does not grow with the machine. */
#ifndef PFNL_COLLECT_SIEVE_H
#define PFNL_COLLECT_SIEVE_H

#include "data/samples/samples.h"

/* Start it all 0. */
struct sieve {
	uint64_t since_ns, offered; /* of this window */
	uint32_t one_in; /* as the last window called for */
};

/*
 * Lets about so many samples a second pass, at random. One that passes takes on the weight of
 * those that do not.
 */
bool sieve_passes(struct sieve *sieve, struct sample *sample, uint64_t time_ns, unsigned int rate);

#endif
