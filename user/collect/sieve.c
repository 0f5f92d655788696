// SPDX-License-Identifier: GPL-2.0
#include "collect/sieve.h"

#include <glib.h>
#include <math.h>

#include "base/clock.h"

/* Several rotations of the core's groups, as samples come only in their group's turn. */
#define WINDOW_NS (500 * NS_PER_MS)

bool sieve_passes(struct sieve *sieve, struct sample *sample, uint64_t time_ns, unsigned int rate)
{
	if (time_ns >= sieve->since_ns + WINDOW_NS) {
		double room = rate * (double)(time_ns - sieve->since_ns) / NS_PER_SECOND;

		*sieve =
			(struct sieve){ time_ns, 0, (uint32_t)ceil((double)sieve->offered / room) };
	}
	sieve->offered++;
	if (sieve->one_in < 2)
		return true;
	sample->period = (uint32_t)MIN((uint64_t)sample->period * sieve->one_in, UINT32_MAX);
	return !g_random_int_range(0, (gint32)sieve->one_in);
}
