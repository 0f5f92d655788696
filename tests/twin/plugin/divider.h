/* SPDX-License-Identifier: GPL-2.0-only */
/* The core's divider: each division or square root stalls the core for a fixed time. */
#ifndef TWIN_DIVIDER_H
#define TWIN_DIVIDER_H

#include <stddef.h>

#include "traffic.h"

bool divider_takes(const uint8_t *instruction, size_t size);

/* Runs on the CPU's own thread. */
void divider_run(int cpu);

#endif
