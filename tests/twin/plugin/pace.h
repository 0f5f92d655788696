/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TWIN_PACE_H
#define TWIN_PACE_H

#include <stdbool.h>

/* Ends a slice of a program's work. Call it every few thousand instructions. */
void pace_slice(int cpu);

/* Call after a miss in the L1D, so that a queue does not outlast the loop that filled it. */
void pace_miss(int cpu);

/* The CPU goes to another task, or idles. */
void pace_switch(int cpu, bool idle);

#endif
