/* SPDX-License-Identifier: GPL-2.0 */
/*
 * MSR access that survives a fault. The kernel's own helpers cost several
 * times the instructions, in paravirtual calls that bare metal does not need.
 */
#ifndef PF_MSR_H
#define PF_MSR_H

#include <linux/kernel.h>
#include <asm/asm.h>

/* What a read yields when it fails, as it does from a device that has gone. */
#define PF_UNREADABLE U64_MAX

static __always_inline u64 pf_msr_read(u32 msr)
{
	u64 low = PF_UNREADABLE, high;

	asm volatile("1: rdmsr\n2:\n" _ASM_EXTABLE(1b, 2b) : "+a" (low), "=d" (high) : "c" (msr));
	return low | high << 32;
}

static __always_inline bool pf_msr_write(u32 msr, u64 value)
{
	bool written = false;

	asm volatile("1: wrmsr\nmovb $1, %0\n2:\n" _ASM_EXTABLE(1b, 2b)
		     : "+&q" (written)
		     : "c" (msr), "a" (lower_32_bits(value)), "d" (upper_32_bits(value)));
	return written;
}

#endif
