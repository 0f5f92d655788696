// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "kmod/stopwatch.h"
#include "machine.h"

#define CONTROL_MSR (CHA_MSR(0) + 2)
#define COUNT_MSR (CHA_MSR(0) + 8)
#define CHA_COUNT_MSR 0x2ffe

struct machine machine;

int machine_reset(struct kunit *test)
{
	machine = (struct machine){};
	return 0;
}

void machine_run(u64 ns)
{
	machine.now_ns += ns;
	for (int i = 0; i < CHA_COUNTERS && !(machine.box_control & 1); i++) {
		machine.counts[i] += ns * (machine.controls[i] & PF_CONTROL_EVENT);
		machine.counts[i] &= CHA_COUNT_MASK;
	}
}

u64 pf_stopwatch_read(const struct pf_stopwatch *stopwatch)
{
	return machine.now_ns;
}

static u64 *reach(u32 msr)
{
	machine_run(machine.stall_ns);
	machine.stall_ns = 0;
	if (msr == COUNT_MSR && machine.slow_readings) {
		machine.slow_readings--;
		machine_run(machine.slow_reading_ns);
	}
	if (machine.faulting)
		return NULL;
	if (msr == CHA_MSR(0))
		return &machine.box_control;
	if (msr - CONTROL_MSR < CHA_COUNTERS)
		return &machine.controls[msr - CONTROL_MSR];
	if (msr - COUNT_MSR < CHA_COUNTERS)
		return &machine.counts[msr - COUNT_MSR];
	return msr == CHA_COUNT_MSR ? &machine.cha_count : NULL;
}

u64 pf_msr_read(u32 msr)
{
	const u64 *value = reach(msr);

	machine.reads++;
	return value ? *value : PF_UNREADABLE;
}

bool pf_msr_write(u32 msr, u64 value)
{
	u64 *place = reach(msr);

	if (!place)
		return false;
	machine.writes++;
	machine.switches_without_stop += *place && value;
	*place = value;
	return true;
}

const struct pf_processor *machine_processor(void)
{
	return pf_processor_find(6, 0x8f);
}

void entry_encode(struct entry entry, u64 words[PF_UNIT_WORDS])
{
	words[0] = entry.counters | entry.control_offset << 8 | entry.bits << 16 |
		   (u64)entry.count_offset << 24 | (u64)entry.access << 62;
	words[1] = entry.address;
	words[2] = entry.type | (u64)entry.id << 16;
}

enum pf_unit_verdict entry_decode(struct entry entry, struct pf_box *box)
{
	u64 words[PF_UNIT_WORDS];

	entry_encode(entry, words);
	return pf_unit_decode(machine_processor(), words, box);
}

MODULE_DESCRIPTION("KUnit suites for the parts of pathfinder.ko");
MODULE_LICENSE("GPL");
