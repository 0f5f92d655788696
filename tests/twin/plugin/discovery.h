/* SPDX-License-Identifier: GPL-2.0-only */
/* Which boxes a socket has, where they are, and the table that tells the guest. */
#ifndef TWIN_DISCOVERY_H
#define TWIN_DISCOVERY_H

#include "box.h"

enum {
	MSR_GLOBAL_FREEZE = 0x2ff0,
	MSR_GNR_GLOBAL_FREEZE = 0x3ff0, /* made up: only the table tells */
	TABLE_SIZE = 0x10000 /* at the start of the BAR */
};

struct socket {
	int count;
	bool frozen;
	struct box boxes[MAX_CHAS + 40];
};

extern struct socket sockets[SOCKETS];

void discovery_init(void);
uint64_t discovery_read(int socket, unsigned int bus, uint64_t bar, uint64_t offset);

/* A Granite Rapids socket has a second table, for its second cluster's CHAs and channels. */
uint64_t discovery_read_second(int socket, uint64_t bar, uint64_t offset);

/* The registers in PCI configuration space that tell where boxes are, and how many. */
bool discovery_config_read(int socket, unsigned int devfn, uint64_t bar, uint32_t offset,
			   uint32_t *dword);

/* The MSR whose bit 0 freezes a socket; 0 before Sapphire Rapids. */
uint32_t discovery_freeze_msr(void);

#endif
