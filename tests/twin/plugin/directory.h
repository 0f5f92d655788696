/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The coherence directory in a socket's DRAM. Lines have no state here: the events are fixed
 * parts of the reads by the socket's own cores and by the other's.
 */
#ifndef TWIN_DIRECTORY_H
#define TWIN_DIRECTORY_H

#include <stdio.h>

#include "box.h"
#include "traffic.h"

/* For a CHA or an M2M. False for a control word that is not about the directory. */
bool directory_event(const struct box *box, uint64_t control, uint64_t *count);

/* Takes what each socket's cores did. */
void directory_print_ledger(FILE *out, const struct tally cores[SOCKETS]);

#endif
