/* SPDX-License-Identifier: GPL-2.0-only */
/* Which boxes a socket has, where they are, and the table that tells the guest. */
#ifndef TWIN_DISCOVERY_H
#define TWIN_DISCOVERY_H

#include "box.h"

enum {
	MSR_GLOBAL_FREEZE = 0x2ff0,
	TABLE_SIZE = 0x10000 /* at the start of the BAR */
};

struct socket {
	int count;
	bool frozen;
	struct box boxes[MAX_CHAS + 32];
};

extern struct socket sockets[SOCKETS];

void discovery_init(void);
uint64_t discovery_read(int socket, unsigned int bus, uint64_t bar, uint64_t offset);

#endif
