/* SPDX-License-Identifier: GPL-2.0-only */
/* A 48-bit counter that follows an ever-growing source, and is brought up to date when touched. */
#ifndef TWIN_COUNTER_H
#define TWIN_COUNTER_H

#include "machine.h"

#define COUNTER_WIDTH 48
#define COUNTER_MASK ((1ULL << COUNTER_WIDTH) - 1)

struct counter {
	uint64_t control, value, source;
};

static inline void counter_follow(struct counter *counter, uint64_t source, bool counting)
{
	if (counting)
		counter->value = (counter->value + source - counter->source) & COUNTER_MASK;
	counter->source = source;
}

static inline uint64_t ticks(uint64_t ns, unsigned int mhz)
{
	return ns * mhz / 1000;
}

extern uint64_t last_fingerprinted;

/* The source of an event outside the model: two tools agree on it only if their bits agree. */
static inline uint64_t fingerprint(uint64_t control)
{
	__atomic_store_n(&last_fingerprinted, control, __ATOMIC_RELAXED);
	return ticks(guest_ns(), 1 + (scatter(control) >> 54));
}

/* Stands in for traffic where cost is measured: its 10 ms counts have a deviation of 5%. */
static inline uint64_t noise(uint64_t seed)
{
	const uint64_t slot_ns = 10000000, swing_ns = 1225000;
	uint64_t now = guest_ns(), slot = now / slot_ns, into = now % slot_ns, lead[2];

	for (unsigned int i = 0; i < 2; i++) {
		uint64_t mixed = scatter(seed + slot + i);

		lead[i] = (scatter(mixed ^ mixed >> 32) >> 32) % swing_ns;
	}
	return ticks(now + (lead[0] * (slot_ns - into) + lead[1] * into) / slot_ns,
		     1 + (scatter(seed) >> 54));
}

#endif
