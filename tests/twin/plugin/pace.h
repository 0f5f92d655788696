/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TWIN_PACE_H
#define TWIN_PACE_H

#include <stdbool.h>

/* Ends a slice of a program's work. Call it every few thousand instructions. */
void pace_slice(int cpu);

/* The CPU goes to another task, or idles. */
void pace_switch(int cpu, bool idle);

#endif
