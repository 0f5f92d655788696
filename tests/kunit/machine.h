/* SPDX-License-Identifier: GPL-2.0 */
/* A Sapphire Rapids with one CHA that counts, and a clock. Each test starts with a new one. */
#ifndef KUNIT_MACHINE_H
#define KUNIT_MACHINE_H

#include <kunit/test.h>

#include "kmod/unit.h"

#define CHA_MSR(id) (0x2000 + 0x10 * (id))
#define CHA_COUNTERS 4
#define CHA_COUNT_MASK GENMASK_ULL(47, 0)

/* The types of the discovery table. */
enum {
	TYPE_CHA = 0,
	TYPE_IMC = 6,
	TYPE_M2M = 7
};

/* An entry of the discovery table. */
struct entry {
	u8 access, counters, bits, control_offset, count_offset;
	u64 address;
	u16 type, id;
};

#define CHA_ENTRY(number) \
	((struct entry){ PF_ACCESS_MSR, CHA_COUNTERS, 48, 2, 8, CHA_MSR(number), TYPE_CHA, number })
/* As a real machine's table has it. */
#define IMC_ENTRY ((struct entry){ PF_ACCESS_MMIO, 4, 48, 64, 8, 0xc8aa2800, TYPE_IMC, 0 })

/* Each nanosecond, a counter of CHA 0 moves by its event code. */
struct machine {
	u64 now_ns;
	u64 controls[CHA_COUNTERS];
	u64 counts[CHA_COUNTERS];
	u64 cha_count;
	u64 stall_ns; /* passes during the next access */
	/* So many readings of the first count take that long. */
	unsigned int slow_readings;
	u64 slow_reading_ns;
	bool faulting;
	u64 box_control; /* bit 0 freezes the CHA */
	unsigned int reads;
	unsigned int writes;
	unsigned int switches_without_stop;
};

extern struct machine machine;

int machine_reset(struct kunit *test);
void machine_run(u64 ns);
const struct pf_processor *machine_processor(void);
void entry_encode(struct entry entry, u64 words[PF_UNIT_WORDS]);
enum pf_unit_verdict entry_decode(struct entry entry, struct pf_box *box);

#endif
