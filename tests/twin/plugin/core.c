// SPDX-License-Identifier: GPL-2.0-only
/* The registers of a core's PMU. Counters wrap silently: there is no overflow interrupt. */
#include <stddef.h>

#include "core.h"
#include "counter.h"

enum {
	GENERAL = 8,
	FIXED = 4,
	FIRST_FIXED_BIT = 32
};

enum {
	MSR_COUNT = 0xc1,
	MSR_PLATFORM_INFO = 0xce,
	MSR_SELECT = 0x186,
	MSR_OFFCORE = 0x1a6,
	MSR_FIXED_COUNT = 0x309,
	MSR_CAPABILITIES = 0x345,
	MSR_FIXED_CONTROL = 0x38d,
	MSR_GLOBAL_CONTROL = 0x38f,
	MSR_WIDE_COUNT = 0x4c1,
};

static struct pmu {
	uint64_t global, fixed_control, offcore[2];
	struct counter general[GENERAL], fixed[FIXED];
} pmus[MAX_CPUS];

static bool fits(unsigned int index, unsigned int event)
{
	bool low_only = (event < 0x90 && event != 0x2e && event != 0x3c) || event >> 4 == 0xd;

	return index < 4 || !low_only;
}

static void follow(int cpu, unsigned int bit, bool counting)
{
	static const uint64_t fixed_events[FIXED] = { 0x00c0, 0x003c, 0x013c, 0x01a4 };
	struct pmu *pmu = &pmus[cpu];
	struct counter *counter;
	uint64_t select;

	if (bit < GENERAL) {
		counter = &pmu->general[bit];
		select = counter->control;
		if (!(select & SELECT_ENABLE) || !fits(bit, select & 0xff))
			return;
	} else {
		unsigned int index = bit - FIRST_FIXED_BIT, rings = pmu->fixed_control >> 4 * index;

		counter = &pmu->fixed[index];
		select = fixed_events[index] | (rings & 1 ? SELECT_KERNEL : 0) |
			 (rings & 2 ? SELECT_USER : 0);
	}
	if (pmu->global >> bit & 1)
		counter_follow(counter, core_event(cpu, select, pmu->offcore), counting);
}

static void follow_all(int cpu, bool counting)
{
	for (int i = 0; i < GENERAL; i++)
		follow(cpu, i, counting);
	for (int i = 0; i < FIXED; i++)
		follow(cpu, FIRST_FIXED_BIT + i, counting);
}

/* Finds a register; a count is first brought up to date. */
static uint64_t *find(int cpu, uint32_t msr)
{
	struct pmu *pmu = &pmus[cpu];

	if (msr - MSR_WIDE_COUNT < GENERAL)
		msr -= MSR_WIDE_COUNT - MSR_COUNT;
	if (msr - MSR_COUNT < GENERAL) {
		follow(cpu, msr - MSR_COUNT, true);
		return &pmu->general[msr - MSR_COUNT].value;
	}
	if (msr - MSR_FIXED_COUNT < FIXED) {
		follow(cpu, FIRST_FIXED_BIT + msr - MSR_FIXED_COUNT, true);
		return &pmu->fixed[msr - MSR_FIXED_COUNT].value;
	}
	if (msr - MSR_SELECT < GENERAL)
		return &pmu->general[msr - MSR_SELECT].control;
	if (msr - MSR_OFFCORE < 2)
		return &pmu->offcore[msr - MSR_OFFCORE];
	if (msr == MSR_FIXED_CONTROL)
		return &pmu->fixed_control;
	return msr == MSR_GLOBAL_CONTROL ? &pmu->global : NULL;
}

bool core_read(int cpu, uint32_t msr, uint64_t *value)
{
	const uint64_t *reg = find(cpu, msr);

	if (reg)
		*value = *reg;
	else if (msr == MSR_PLATFORM_INFO)
		*value = (machine.tsc_mhz + 50) / 100 << 8;
	else if (msr == MSR_CAPABILITIES)
		*value = 1 << 13; /* full-width writes */
	else
		return false;
	return true;
}

bool core_write(int cpu, uint32_t msr, uint64_t value)
{
	uint64_t *reg = find(cpu, msr);

	if (!reg)
		return false;
	follow_all(cpu, true);
	*reg = value & COUNTER_MASK;
	follow_all(cpu, false);
	return true;
}

bool core_rdpmc(int cpu, uint32_t index, uint64_t *value)
{
	return core_read(cpu, (index >> 30 & 1 ? MSR_FIXED_COUNT : MSR_COUNT) + (index & 7), value);
}

void core_cpuid(uint32_t leaf, uint32_t regs[4])
{
	if (leaf == 1) {
		regs[2] |= 1 << 15; /* MSR_CAPABILITIES exists */
	} else if (leaf == 4 && (regs[0] >> 5 & 7) > 1) {
		/* The modelled sizes, in sets of QEMU's 16 ways, for programs that size buffers. */
		regs[2] = (1 << ((regs[0] >> 5 & 7) == 2 ? L2_BITS : LLC_BITS)) / 16 - 1;
	} else if (leaf == 0xa && machine.generation == SKX) {
		/* As with SMT: four general counters, and three fixed ones. */
		regs[0] = 4 | 4 << 8 | COUNTER_WIDTH << 16 | 7 << 24;
		regs[1] = regs[2] = 0;
		regs[3] = 3 | COUNTER_WIDTH << 5;
	} else if (leaf == 0xa) {
		regs[0] = 5 | GENERAL << 8 | COUNTER_WIDTH << 16 | 8 << 24;
		regs[1] = 0;
		regs[2] = (1 << FIXED) - 1;
		regs[3] = FIXED | COUNTER_WIDTH << 5 | 1 << 15;
	} else if (leaf == 0x15) {
		/* The TSC against QEMU's 1 GHz APIC clock: calibration fails on a busy host. */
		regs[0] = 1000;
		regs[1] = machine.tsc_mhz;
		regs[2] = 1000000000;
	}
}
