/* SPDX-License-Identifier: GPL-2.0 */
/* Takes the place of kmod/msr.h: the registers are those of machine.c. */
#ifndef PF_MSR_H
#define PF_MSR_H

#include <linux/kernel.h>

#define PF_UNREADABLE U64_MAX

u64 pf_msr_read(u32 msr);
bool pf_msr_write(u32 msr, u64 value);

#endif
