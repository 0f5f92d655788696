// SPDX-License-Identifier: GPL-2.0-only
/* Everything beyond a core's L2: the CHAs with their LLC, the DRAM channels and the CXL device. */
#include "memory.h"

enum {
	LINES_PER_MB = 1 << 14
};
enum {
	READ_QUEUE_NS = 25,
	WRITE_QUEUE_NS = 60,
	PORT_NS = 10,
	SNOOP_NS = 25
};
/* The device serves a few reads at once; each one more delays all. 16 give about 840 ns. */
enum {
	CXL_FREE_DEPTH = 4,
	CXL_SERVICE_NS = 40
};

/* DRAM, REMOTE_DRAM and CXL are the PathFinder paper's; the others are plausible neighbours. */
static const unsigned int idle_ns[PLACES] = {
	[LLC] = 33,	  [SNC_LLC] = 45,      [REMOTE_LLC] = 150, [DRAM] = 103,
	[SNC_DRAM] = 115, [REMOTE_DRAM] = 164, [CXL] = 355,	   [REMOTE_CXL] = 415,
};

struct traffic traffic[MAX_CPUS];

/* The vCPU threads share these two, a word at a time. An LLC slot is line << 1 | dirty. */
static uint64_t llc[SOCKETS][1 << LLC_BITS];
static unsigned int cxl_depth[MAX_CPUS];

static int line_node(uint64_t line)
{
	return (int)(line / LINES_PER_MB / machine.node_mb);
}

/* Picks one of count, evenly whatever the stride. */
static unsigned int spread(uint64_t line, unsigned int count)
{
	uint64_t mixed = scatter(line);

	return (scatter(mixed ^ mixed >> 29) >> 32) * count >> 32;
}

static enum place home_of(int cpu, int node)
{
	if (node == FAR_NODE && machine.cxl_bit)
		return cpu_socket(cpu) == CXL_SOCKET ? CXL : REMOTE_CXL;
	if (node / CLUSTERS != cpu_socket(cpu))
		return REMOTE_DRAM;
	return node == cpu_node(cpu) ? DRAM : SNC_DRAM;
}

static unsigned int cha_of(int cpu, uint64_t line)
{
	unsigned int node = line_node(line), in_cluster = machine.chas / CLUSTERS;

	if ((int)node / CLUSTERS != cpu_socket(cpu))
		return spread(line, machine.chas);
	return node % CLUSTERS * in_cluster + spread(line, in_cluster);
}

static struct device *channel_of(int cpu, uint64_t line)
{
	unsigned int node = line_node(line), in_cluster = machine.channels / CLUSTERS;

	if (node == FAR_NODE)
		node = !cpu_socket(cpu) * CLUSTERS;
	return &traffic[cpu].dram[node / CLUSTERS][node % CLUSTERS * in_cluster +
						   spread(line >> 1, in_cluster)][line & 1];
}

/* Returns the time that the transfer waited behind others. */
static unsigned int transfer(int cpu, uint64_t line, bool write)
{
	struct device *device = &traffic[cpu].cxl;
	unsigned int depth = 0, wait, backlog;

	if (home_of(cpu, line_node(line)) < CXL) {
		device = channel_of(cpu, line);
		flow_add(write ? &device->writes : &device->reads,
			 write ? WRITE_QUEUE_NS : READ_QUEUE_NS);
		return 0;
	}
	for (int other = 0; other < machine_cpus(); other++)
		depth += __atomic_load_n(&cxl_depth[other], __ATOMIC_RELAXED);
	wait = depth > CXL_FREE_DEPTH ? (depth - CXL_FREE_DEPTH) * CXL_SERVICE_NS : 0;
	/* Small enough that the port is never busy for more cycles than it has. */
	backlog = wait ? wait / depth / 4 : 0;
	flow_add(write ? &device->writes : &device->reads, PORT_NS + backlog);
	if (!write)
		flow_add(&traffic[cpu].cxl_backlog, backlog);
	return wait;
}

static uint64_t *llc_slot(int socket, uint64_t line)
{
	return &llc[socket][scatter(line) >> (64 - LLC_BITS)];
}

static bool llc_holds(int socket, uint64_t line)
{
	return __atomic_load_n(llc_slot(socket, line), __ATOMIC_RELAXED) >> 1 == line;
}

static void llc_fill(int cpu, uint64_t line, bool dirty)
{
	uint64_t old = __atomic_exchange_n(llc_slot(cpu_socket(cpu), line), line << 1 | dirty,
					   __ATOMIC_RELAXED);

	if (old & 1 && old >> 1 != line)
		transfer(cpu, old >> 1, true);
}

static struct reply complete(int cpu, enum request request, uint64_t line, struct reply reply)
{
	reply.ns += idle_ns[reply.place];
	flow_add(&traffic[cpu].tally.served[request][reply.place], reply.ns - MESH_NS);
	flow_add(&traffic[cpu].cha[cha_of(cpu, line)][request][reply.place], reply.ns - MESH_NS);
	return reply;
}

struct reply memory_forward(int cpu, enum request request, uint64_t line, int owner)
{
	enum place place = home_of(cpu, line_node(line)) == SNC_DRAM ? SNC_LLC : LLC;

	if (cpu_socket(owner) != cpu_socket(cpu))
		place = REMOTE_LLC;
	llc_fill(cpu, line, true);
	return complete(cpu, request, line, (struct reply){ place, SNOOP_NS });
}

struct reply memory_request(int cpu, enum request request, uint64_t line)
{
	struct reply reply = { .place = home_of(cpu, line_node(line)) };
	int socket = cpu_socket(cpu);

	if (request == STREAMING_STORE) {
		reply.ns = transfer(cpu, line, true);
	} else if (request == WRITEBACK || request == WRITEBACK_KEEP) {
		reply.place = LLC;
		llc_fill(cpu, line, true);
	} else if (llc_holds(socket, line)) {
		reply.place = reply.place == SNC_DRAM ? SNC_LLC : LLC;
	} else {
		if (llc_holds(!socket, line))
			reply.place = REMOTE_LLC;
		else
			reply.ns = transfer(cpu, line, false);
		llc_fill(cpu, line, false);
	}
	return complete(cpu, request, line, reply);
}

void memory_forget(uint64_t line, uint64_t count)
{
	for (; count--; line++)
		for (int socket = 0; socket < SOCKETS; socket++)
			if (llc_holds(socket, line))
				__atomic_store_n(llc_slot(socket, line), 0, __ATOMIC_RELAXED);
}

void memory_set_cxl_depth(int cpu, unsigned int depth)
{
	__atomic_store_n(&cxl_depth[cpu], depth, __ATOMIC_RELAXED);
}
