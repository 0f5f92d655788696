/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TWIN_CACHES_H
#define TWIN_CACHES_H

#include "traffic.h"

enum access {
	ACCESS_LOAD,
	ACCESS_STORE,
	ACCESS_STRING_STORE,
	ACCESS_STREAM
};

/* How an access was served. */
struct service {
	enum place place;
	unsigned int cycles;
	bool hitm; /* by another core, which had modified the line */
};

/* Lines are addresses / 64. Finding a physical one is slow, so the L1D is tried without it. */
bool caches_try_l1(int cpu, enum access access, uint64_t virtual_line, struct service *service);
struct service caches_miss_l1(int cpu, enum access access, uint64_t virtual_line, uint64_t line);

/* Follows each plain store, with the bytes that it wrote. */
void caches_stored(int cpu, uint64_t virtual_address, unsigned int size);

/* Takes a line out of every cache of the machine. */
void caches_flush(int cpu, uint64_t line);
void caches_switch(int cpu, uint32_t pid);

#endif
