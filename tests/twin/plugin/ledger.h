/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TWIN_LEDGER_H
#define TWIN_LEDGER_H

#include <stdint.h>
#include <stdio.h>

enum {
	NAME_SIZE = 16
};

/* Both run on the CPU's own thread. */
void ledger_keep_up(int cpu);
void ledger_switch(int cpu, const char leaving[NAME_SIZE], uint32_t next_pid);

const char *ledger_place_name(int place);

/* Closes a line of JSON about a place, with its node if it is a device. */
void ledger_end_row(FILE *out, int place);

/* Prints what happened between two times of the guest's clock, as lines of JSON. */
void ledger_print(FILE *out, uint64_t from_ns, uint64_t to_ns);

#endif
