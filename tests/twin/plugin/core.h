/* SPDX-License-Identifier: GPL-2.0-only */
/* A core's PMU. Only that core's own thread touches it, so it needs no lock. */
#ifndef TWIN_CORE_H
#define TWIN_CORE_H

#include "pebs.h"

/* These return false for a register that is not the PMU's. */
bool core_read(int cpu, uint32_t msr, uint64_t *value);
bool core_write(int cpu, uint32_t msr, uint64_t value);
bool core_rdpmc(int cpu, uint32_t index, uint64_t *value);
void core_cpuid(uint32_t leaf, uint32_t regs[4]);

/* Looks for counters that have overflowed, and interrupts. Called every few thousand instructions. */
void core_poll(int cpu, uint64_t ip);

/* The events of load and store latency are counted one access at a time. */
bool core_counts_accesses(int cpu);
void core_access(int cpu, const struct retired *retired);

/* How often the event of a select register has happened. */
uint64_t core_event(int cpu, uint64_t select, const uint64_t offcore[2]);

enum {
	SELECT_USER = 1 << 16,
	SELECT_KERNEL = 1 << 17,
	SELECT_INTERRUPT = 1 << 20,
	SELECT_ENABLE = 1 << 22
};

enum {
	EVENT_LOAD_LATENCY = 0x01cd,
	EVENT_STORE_SAMPLE = 0x02cd,
	EVENT_LOADS_AUXILIARY = 0x8203
};

#endif
