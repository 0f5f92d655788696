// SPDX-License-Identifier: GPL-2.0-only
/* Ties modelled time to the guest's clock, and a core's load to the devices' queues and the uncore's clock. */
#include <time.h>

#include "memory.h"
#include "mesh.h"
#include "pace.h"

enum {
	SLACK_NS = 300000
}; /* shorter sleeps are mostly overhead */

static struct pace {
	uint64_t cycles, read_ns[MAX_DEVICES]; /* at the end of the last slice */
	uint64_t due_ns; /* when the work so far would have ended on silicon */
} paces[MAX_CPUS];

/* Stores are posted: only reads hold a place in the queue. */
static uint64_t device_read_ns(const struct tally *tally, unsigned int device)
{
	uint64_t ns = 0;

	for (int request = LOAD; request < WRITEBACK; request++)
		ns += tally->served[request][device_place(device, false)].ns +
		      tally->served[request][device_place(device, true)].ns;
	return ns;
}

void pace_switch(int cpu, bool idle)
{
	for (unsigned int device = 0; device < machine.nr_devices; device++)
		memory_set_depth(cpu, device, 0);
	mesh_switch(cpu, idle);
}

void pace_slice(int cpu)
{
	struct pace *pace = &paces[cpu];
	uint64_t cycles = user_cycles(cpu), now = guest_ns();
	uint64_t slice_ns = (cycles - pace->cycles) * 1000 / CORE_MHZ + 1;

	for (unsigned int device = 0; device < machine.nr_devices; device++) {
		uint64_t read_ns = device_read_ns(&traffic[cpu].tally, device);

		memory_set_depth(cpu, device, (read_ns - pace->read_ns[device]) / slice_ns);
		pace->read_ns[device] = read_ns;
	}
	pace->cycles = cycles;
	mesh_slice(cpu, traffic[cpu].asked);
	traffic[cpu].asked = 0;

	/* A core that is behind the clock earns no credit; one that is ahead waits. */
	pace->due_ns += slice_ns;
	if (pace->due_ns < now)
		pace->due_ns = now;
	if (pace->due_ns > now + SLACK_NS)
		nanosleep(&(struct timespec){ .tv_nsec = (long)(pace->due_ns - now) }, NULL);
}
