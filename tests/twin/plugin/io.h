/* SPDX-License-Identifier: GPL-2.0-only */
/* A device that reads and writes memory through the CHAs, at the rate that the guest asks for. */
#ifndef TWIN_IO_H
#define TWIN_IO_H

#include <stdio.h>

#include "box.h"

/* Takes "SOCKET REQUESTS_PER_SECOND [CHA PERCENT]". Prints only what is wrong with it. */
void io_command(FILE *out, const char *words);

/* False for a control word that does not count a device's requests. */
bool io_event(const struct box *cha, uint64_t control, uint64_t *count);

void io_print_ledger(FILE *out, uint64_t from_ns, uint64_t to_ns);

#endif
