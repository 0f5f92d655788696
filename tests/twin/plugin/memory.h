/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TWIN_MEMORY_H
#define TWIN_MEMORY_H

#include "traffic.h"

struct reply {
	enum place place;
	uint64_t ns; /* as the core sees it */
};

/* Serves a request that leaves the core. Lines number the nodes' memory, one after another. */
struct reply memory_request(int cpu, enum request request, uint64_t line);

/* The same for a line that another core has modified. */
struct reply memory_forward(int cpu, enum request request, uint64_t line, int owner);

/* The kernel has written these lines, which the model does not see: no LLC's copy is good. */
void memory_forget(uint64_t line, uint64_t count);

/* Takes a line out of the LLCs, and writes it to memory if they or a core had modified it. */
void memory_flush(int cpu, uint64_t line, bool modified);

/* Says how many reads this CPU keeps waiting on a device, on average. */
void memory_set_depth(int cpu, unsigned int device, unsigned int depth);

/* What a core waits for a place when nothing else does. */
unsigned int memory_idle_ns(enum place place);

#endif
