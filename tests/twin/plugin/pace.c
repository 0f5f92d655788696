// SPDX-License-Identifier: GPL-2.0-only
/* Ties modelled time to the guest's clock, and a core's load to the devices' queues and the uncore's clock. */
#include <time.h>

#include "memory.h"
#include "mesh.h"
#include "pace.h"

enum {
	SLACK_NS = 300000, /* shorter sleeps are mostly overhead */
	DEPTH_READS = 64 /* a page's lines, since prefetches come in bursts */
};

static struct pace {
	uint64_t cycles; /* at the end of the last slice */
	struct {
		uint64_t cycles, reads, read_ns[MAX_DEVICES];
	} weighed; /* when the core's depths in the devices' queues were last set */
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

static uint64_t device_reads(const struct tally *tally)
{
	uint64_t reads = 0;

	for (unsigned int device = 0; device < machine.nr_devices; device++)
		reads += tally->devices[device].reads.count;
	return reads;
}

static uint64_t ns_since(int cpu, uint64_t cycles)
{
	return (user_cycles(cpu) - cycles) * 1000 / CORE_MHZ + 1;
}

static void set_depths(int cpu)
{
	struct pace *pace = &paces[cpu];
	uint64_t ns = ns_since(cpu, pace->weighed.cycles);

	for (unsigned int device = 0; device < machine.nr_devices; device++) {
		uint64_t read_ns = device_read_ns(&traffic[cpu].tally, device);

		memory_set_depth(cpu, device, (read_ns - pace->weighed.read_ns[device]) / ns);
		pace->weighed.read_ns[device] = read_ns;
	}
	pace->weighed.cycles = user_cycles(cpu);
	pace->weighed.reads = device_reads(&traffic[cpu].tally);
}

void pace_miss(int cpu)
{
	if (device_reads(&traffic[cpu].tally) >= paces[cpu].weighed.reads + DEPTH_READS)
		set_depths(cpu);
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
	uint64_t slice_ns = ns_since(cpu, pace->cycles), now = guest_ns();

	if (pace->weighed.cycles <= pace->cycles)
		set_depths(cpu);
	pace->cycles = user_cycles(cpu);
	mesh_slice(cpu, traffic[cpu].asked);
	traffic[cpu].asked = 0;

	/* A core that is behind the clock earns no credit; one that is ahead waits. */
	pace->due_ns += slice_ns;
	if (pace->due_ns < now)
		pace->due_ns = now;
	if (pace->due_ns > now + SLACK_NS)
		nanosleep(&(struct timespec){ .tv_nsec = (long)(pace->due_ns - now) }, NULL);
}
