// SPDX-License-Identifier: GPL-2.0-only
/* The registers of a core's PMU. A counter that overflows interrupts, or takes a precise sample. */
#include <stddef.h>

#include "core.h"
#include "counter.h"
#include "switches.h"

enum {
	GENERAL = 8,
	FIXED = 4,
	FIRST_FIXED_BIT = 32
};

enum {
	MSR_COUNT = 0xc1,
	MSR_PLATFORM_INFO = 0xce,
	MSR_SELECT = 0x186,
	MSR_MISC_ENABLE = 0x1a0,
	MSR_OFFCORE = 0x1a6,
	MSR_FIXED_COUNT = 0x309,
	MSR_CAPABILITIES = 0x345,
	MSR_FIXED_CONTROL = 0x38d,
	MSR_GLOBAL_STATUS = 0x38e,
	MSR_GLOBAL_CONTROL = 0x38f,
	MSR_STATUS_RESET = 0x390,
	MSR_PEBS_ENABLE = 0x3f1,
	MSR_PEBS_GROUPS = 0x3f2,
	MSR_LOAD_THRESHOLD = 0x3f6,
	MSR_WIDE_COUNT = 0x4c1,
	MSR_DEBUG_STORE = 0x600,
};

#define BIT(n) (1ULL << (n))
#define SELECT_ADAPTIVE BIT(34)
#define STATUS_BUFFER_FULL BIT(62)
#define FAR_FROM_OVERFLOW BIT(40)
#define for_each_bit(bit, mask)                                                     \
	for (uint64_t left = (mask), bit; left && (bit = __builtin_ctzll(left), 1); \
	     left &= left - 1)

static struct pmu {
	uint64_t global, fixed_control, offcore[2];
	struct counter general[GENERAL], fixed[FIXED];
	uint64_t pebs_enable, pebs_groups, load_threshold, debug_store;
	uint64_t slow_loads; /* seeds the choice of those that count */

	/* These have a bit for each counter, as the global registers do. */
	uint64_t status;
	uint64_t interrupting; /* the part of status that asks for an interrupt */
	uint64_t unrecorded; /* overflowed, and still owes a precise sample */
	uint64_t close; /* running, and near enough to overflow to be worth polling */
	uint64_t by_access; /* running, with an event that core_access() counts */
} __attribute__((aligned(64))) pmus[MAX_CPUS];

static bool fits(unsigned int index, unsigned int event)
{
	bool low_only = (event < 0x90 && event != 0x2e && event != 0x3c) || event >> 4 == 0xd;

	/* Any of Ice Lake's counters takes its divider's event. */
	return index < 4 || !low_only || (machine.generation == ICX && event == 0x14);
}

static struct counter *counter_at(struct pmu *pmu, unsigned int bit)
{
	return bit < GENERAL ? &pmu->general[bit] : &pmu->fixed[bit - FIRST_FIXED_BIT];
}

/* A fixed counter's settings, too, are given as a select register would hold them. */
static uint64_t select_of(const struct pmu *pmu, unsigned int bit)
{
	static const uint64_t fixed_events[FIXED] = { 0x00c0, 0x003c, 0x013c, 0x01a4 };
	uint64_t bits;

	if (bit < GENERAL)
		return fits(bit, pmu->general[bit].control & 0xff) ? pmu->general[bit].control : 0;
	bits = pmu->fixed_control >> 4 * (bit - FIRST_FIXED_BIT);
	return fixed_events[bit - FIRST_FIXED_BIT] | (bits & 3 ? SELECT_ENABLE : 0) |
	       (bits & 1 ? SELECT_KERNEL : 0) | (bits & 2 ? SELECT_USER : 0) |
	       (bits & 8 ? SELECT_INTERRUPT : 0) | (bits & BIT(32) ? SELECT_ADAPTIVE : 0);
}

static void overflow(struct pmu *pmu, unsigned int bit)
{
	if (machine.pebs && pmu->pebs_enable & BIT(bit)) {
		pmu->unrecorded |= BIT(bit);
		return;
	}
	pmu->status |= BIT(bit);
	if (select_of(pmu, bit) & SELECT_INTERRUPT)
		pmu->interrupting |= BIT(bit);
}

static void follow(int cpu, unsigned int bit, bool counting)
{
	struct pmu *pmu = &pmus[cpu];
	struct counter *counter = counter_at(pmu, bit);
	uint64_t select = select_of(pmu, bit), before = counter->value;
	uint16_t event = select;

	if (!(select & SELECT_ENABLE) || !(pmu->global & BIT(bit)))
		return;
	counter_follow(counter, core_event(cpu, select, pmu->offcore), counting);
	if (counter->value < before)
		overflow(pmu, bit);
	if (COUNTER_MASK - counter->value < FAR_FROM_OVERFLOW)
		pmu->close |= BIT(bit);
	if (select & SELECT_USER && (event == EVENT_LOAD_LATENCY || event == EVENT_STORE_SAMPLE))
		pmu->by_access |= BIT(bit);
}

static void follow_all(int cpu, bool counting)
{
	pmus[cpu].close = pmus[cpu].by_access = 0;
	for (int i = 0; i < GENERAL; i++)
		follow(cpu, i, counting);
	for (int i = 0; i < FIXED; i++)
		follow(cpu, FIRST_FIXED_BIT + i, counting);
}

/* The request stands until it is acknowledged, so one that found the APIC masked is not lost. */
static void signal_overflows(struct pmu *pmu, const struct retired *retired)
{
	for_each_bit(bit, pmu->unrecorded & pmu->pebs_enable) {
		struct pebs_request request = {
			.area = pmu->debug_store,
			.groups = select_of(pmu, bit) & SELECT_ADAPTIVE ? pmu->pebs_groups : 0,
			.bit = bit,
			.reset_slot = bit < GENERAL ? bit : bit - FIRST_FIXED_BIT + GENERAL,
		};

		if (pebs_record(&request, retired, &counter_at(pmu, bit)->value)) {
			pmu->status |= STATUS_BUFFER_FULL;
			pmu->interrupting |= STATUS_BUFFER_FULL;
		}
	}
	pmu->unrecorded = 0;
	if (pmu->interrupting)
		guest_interrupt();
}

void core_poll(int cpu, uint64_t ip)
{
	struct pmu *pmu = &pmus[cpu];

	if (!pmu->global)
		return;
	for_each_bit(bit, pmu->close)
		follow(cpu, bit, true);
	signal_overflows(pmu, &(struct retired){ .ip = ip });
}

bool core_counts_accesses(int cpu)
{
	return pmus[cpu].by_access;
}

/* A core times only some of its loads, at random, and counts those of them that prove slow. */
static bool picks_load(int cpu, const struct retired *load)
{
	struct pmu *pmu = &pmus[cpu];

	return load->service.cycles > pmu->load_threshold &&
	       !spread(++pmu->slow_loads * MAX_CPUS + cpu, switches.loads_per_count);
}

void core_access(int cpu, const struct retired *retired)
{
	struct pmu *pmu = &pmus[cpu];

	if (!retired->store && !picks_load(cpu, retired))
		return;
	for_each_bit(bit, pmu->by_access) {
		struct counter *counter = &pmu->general[bit];

		if (((uint16_t)counter->control == EVENT_STORE_SAMPLE) != retired->store)
			continue;
		counter->value = (counter->value + 1) & COUNTER_MASK;
		if (counter->value)
			continue;
		overflow(pmu, bit);
		signal_overflows(pmu, retired);
	}
}

static uint64_t *find_sampling(struct pmu *pmu, uint32_t msr)
{
	switch (msr) {
	case MSR_PEBS_ENABLE:
		return &pmu->pebs_enable;
	case MSR_PEBS_GROUPS:
		return &pmu->pebs_groups;
	case MSR_LOAD_THRESHOLD:
		return &pmu->load_threshold;
	case MSR_DEBUG_STORE:
		return &pmu->debug_store;
	default:
		return NULL;
	}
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
	enum {
		FULL_WIDTH_WRITES = 1 << 13,
		ADAPTIVE_PEBS = 3 << 6 | 4 << 8 | 1 << 14,
		USUAL_FEATURES = 1 | 1 << 18, /* QEMU's: fast strings and MWAIT */
		NO_BRANCH_TRACE = 1 << 11
	};
	const uint64_t *reg = find(cpu, msr) ?: find_sampling(&pmus[cpu], msr);

	if (reg)
		*value = *reg;
	else if (msr == MSR_PLATFORM_INFO)
		*value = (machine.tsc_mhz + 50) / 100 << 8;
	else if (msr == MSR_CAPABILITIES)
		*value = FULL_WIDTH_WRITES | (machine.pebs ? ADAPTIVE_PEBS : 0);
	else if (msr == MSR_MISC_ENABLE)
		*value = USUAL_FEATURES | NO_BRANCH_TRACE;
	else if (msr == MSR_GLOBAL_STATUS)
		*value = pmus[cpu].status;
	else
		return false;
	return true;
}

bool core_write(int cpu, uint32_t msr, uint64_t value)
{
	struct pmu *pmu = &pmus[cpu];
	uint64_t *reg = find_sampling(pmu, msr);

	if (reg) {
		*reg = value;
		return true;
	}
	if (msr == MSR_STATUS_RESET) {
		pmu->status &= ~value;
		pmu->interrupting &= ~value;
		return true;
	}
	reg = find(cpu, msr);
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
		regs[2] |= machine.pebs << 2; /* the debug store, with 64-bit fields */
		regs[3] |= machine.pebs << 21;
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
