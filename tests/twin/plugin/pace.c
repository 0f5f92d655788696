// SPDX-License-Identifier: GPL-2.0-only
/* Ties modelled time to the guest's clock, and a core's load to the CXL device's queue. */
#include <time.h>

#include "memory.h"
#include "pace.h"

enum {
	SLACK_NS = 300000
}; /* shorter sleeps are mostly overhead */

static struct pace {
	uint64_t cycles, cxl_ns; /* at the end of the last slice */
	uint64_t due_ns; /* when the work so far would have ended on silicon */
} paces[MAX_CPUS];

/* Stores are posted: only reads hold a place in the queue. */
static uint64_t cxl_read_ns(const struct tally *tally)
{
	uint64_t ns = 0;

	for (int request = LOAD; request < WRITEBACK; request++)
		ns += tally->served[request][CXL].ns + tally->served[request][REMOTE_CXL].ns;
	return ns;
}

void pace_slice(int cpu)
{
	struct pace *pace = &paces[cpu];
	uint64_t cycles = user_cycles(cpu), cxl_ns = cxl_read_ns(&traffic[cpu].tally);
	uint64_t slice_ns = (cycles - pace->cycles) * 1000 / CORE_MHZ + 1, now = guest_ns();

	memory_set_cxl_depth(cpu, (cxl_ns - pace->cxl_ns) / slice_ns);
	pace->cycles = cycles;
	pace->cxl_ns = cxl_ns;

	/* A core that is behind the clock earns no credit; one that is ahead waits. */
	pace->due_ns += slice_ns;
	if (pace->due_ns < now)
		pace->due_ns = now;
	if (pace->due_ns > now + SLACK_NS)
		nanosleep(&(struct timespec){ .tv_nsec = (long)(pace->due_ns - now) }, NULL);
}
