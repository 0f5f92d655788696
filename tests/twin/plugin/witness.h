/* SPDX-License-Identifier: GPL-2.0-only */
/* The plugin's end of the MSRs in witness/wire.h. */
#ifndef TWIN_WITNESS_H
#define TWIN_WITNESS_H

#include "machine.h"

bool witness_read(uint32_t msr, uint64_t *value);
bool witness_write(int cpu, uint32_t msr, uint64_t value);

#endif
