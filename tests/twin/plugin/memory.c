// SPDX-License-Identifier: GPL-2.0-only
/* Everything beyond a core's L2: the CHAs with their LLC, the DRAM channels and the devices. */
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
enum {
	LLC_NS = 33,
	SNC_NS = 12, /* more, for the other cluster */
	REMOTE_LLC_NS = 150
};

struct traffic traffic[MAX_CPUS];

/* The vCPU threads share these two, a word at a time. An LLC slot is line << 1 | dirty. */
static uint64_t llc[SOCKETS][1 << LLC_BITS];
static unsigned int depths[MAX_CPUS][MAX_DEVICES];

static int line_node(uint64_t line)
{
	return (int)(line / LINES_PER_MB / machine.node_mb);
}

unsigned int memory_idle_ns(enum place place)
{
	const struct device *device;

	switch (place) {
	case LLC:
	case SNC_LLC:
		return LLC_NS + (place == SNC_LLC) * SNC_NS;
	case REMOTE_LLC:
		return REMOTE_LLC_NS;
	case DRAM:
	case SNC_DRAM:
		return machine.dram_ns + (place == SNC_DRAM) * SNC_NS;
	case REMOTE_DRAM:
		return machine.remote_ns;
	default:
		device = &machine.devices[place_device(place)];
		return is_remote(place) ? device->far_ns : device->near_ns;
	}
}

static bool is_own_dram(int cpu, int node)
{
	return (unsigned int)node - cpu_socket(cpu) * machine.clusters < machine.clusters;
}

static enum place home_of(int cpu, int node)
{
	int device = node - dram_nodes();

	if (device >= 0 && machine.cxl)
		return device_place(device, (int)machine.devices[device].socket != cpu_socket(cpu));
	if (!is_own_dram(cpu, node))
		return REMOTE_DRAM;
	return node == cpu_node(cpu) ? DRAM : SNC_DRAM;
}

static unsigned int cha_of(int cpu, uint64_t line)
{
	unsigned int node = line_node(line), in_cluster = machine.chas / machine.clusters;

	if (!is_own_dram(cpu, (int)node))
		return spread(line, machine.chas);
	return node % machine.clusters * in_cluster + spread(line, in_cluster);
}

static struct transfers *channel_of(int cpu, uint64_t line)
{
	unsigned int node = line_node(line), in_cluster = machine.channels / machine.clusters;
	unsigned int channel = spread(line >> 1, in_cluster);

	if ((int)node >= dram_nodes())
		node = !cpu_socket(cpu) * machine.clusters;
	channel += node % machine.clusters * in_cluster;
	return &traffic[cpu].dram[node / machine.clusters][channel][line & 1];
}

/* Returns the time that the transfer waited behind others. */
static unsigned int device_transfer(int cpu, unsigned int index, bool write)
{
	struct transfers *port = &traffic[cpu].tally.devices[index];
	const struct device *device = &machine.devices[index];
	unsigned int depth = 0, wait, backlog;

	for (int other = 0; other < machine_cpus(); other++)
		depth += __atomic_load_n(&depths[other][index], __ATOMIC_RELAXED);
	wait = depth > device->free_depth ? (depth - device->free_depth) * device->service_ns : 0;
	/* Small enough that the port is never busy for more cycles than it has. */
	backlog = wait ? wait / depth / 4 : 0;
	flow_add(write ? &port->writes : &port->reads, PORT_NS + backlog);
	if (!write)
		flow_add(&traffic[cpu].backlog[index], backlog);
	return wait;
}

static unsigned int transfer(int cpu, uint64_t line, bool write)
{
	enum place home = home_of(cpu, line_node(line));
	struct transfers *channel;

	if (home >= CXL)
		return device_transfer(cpu, place_device(home), write);
	channel = channel_of(cpu, line);
	flow_add(write ? &channel->writes : &channel->reads,
		 write ? WRITE_QUEUE_NS : READ_QUEUE_NS);
	return 0;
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
	reply.ns += memory_idle_ns(reply.place);
	traffic[cpu].asked |= is_remote(reply.place) ? (1U << SOCKETS) - 1 : 1U << cpu_socket(cpu);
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
		else if (request < WRITEBACK)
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

void memory_flush(int cpu, uint64_t line, bool modified)
{
	for (int socket = 0; socket < SOCKETS; socket++)
		if (llc_holds(socket, line))
			modified |=
				__atomic_exchange_n(llc_slot(socket, line), 0, __ATOMIC_RELAXED) &
				1;
	if (modified)
		transfer(cpu, line, true);
}

void memory_set_depth(int cpu, unsigned int device, unsigned int depth)
{
	__atomic_store_n(&depths[cpu][device], depth, __ATOMIC_RELAXED);
}
