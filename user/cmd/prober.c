// SPDX-License-Identifier: GPL-2.0
#include "cmd/prober.h"

#include <poll.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "collect/session.h"
#include "collect/stream.h"
#include "collect/traffic.h"

#define PROBE_SNAPSHOT_NS (100 * NS_PER_MS)

enum {
	PROBE_LINES = 500000,
	SNAPSHOT_WAIT_MS = 10000,
	/* A buffer is this many times the cache that it is to miss. */
	CACHES_IN_BUFFER = 4,
};

int prober_plan(struct prober *prober, const struct selection *everything, struct error *err)
{
	const struct topology *topology = &prober->setup.run.topology;
	struct raw_events raw = { 0 };
	int ret = raw_events_parse(&raw, calibration_events,
				   processor_by_model(topology->family, topology->model), err);

	if (!ret)
		ret = setup_plan(&prober->setup,
				 (struct plan_request){ everything, .raw = &raw,
							.snapshot_ns = PROBE_SNAPSHOT_NS },
				 err);
	free(raw.list);
	return ret;
}

static int sum_to_the_end(struct stream *stream, struct snapshot *sum, struct error *err)
{
	struct pollfd fd = { .fd = stream_fd(stream), .events = POLLIN };

	while (!stream->assembly.final) {
		int ret = stream_next(stream, err);

		if (ret < 0)
			return -1;
		if (ret)
			snapshot_add(sum, &stream->assembly.snapshot, stream->assembly.run);
		else if (poll(&fd, 1, SNAPSHOT_WAIT_MS) <= 0)
			return fail(err, "the module did not send the last snapshot; see dmesg");
	}
	return 0;
}

static void move_lines(const struct probe *probe, struct traffic *traffic, uint64_t lines)
{
	(probe->kind == PROBE_WRITE ? traffic_write : traffic_read)(traffic, lines);
}

static int count_traffic(struct prober *prober, struct probe *probe, struct traffic *traffic,
			 uint64_t warm_up, struct error *err)
{
	const struct module *module = &prober->setup.module;
	const struct run *run = &prober->setup.run;
	struct pf_start_time started;
	struct stream *stream;
	struct snapshot sum;
	int self = getpid(), ret;

	if (session_open(module, run, prober->policy, err) || session_watch(module, &self, 1, err))
		return -1;
	stream = stream_open(module, run, err);
	if (!stream)
		return -1;
	snapshot_init(&sum, run);
	move_lines(probe, traffic, warm_up);
	ret = session_start(module, &started, err);
	if (!ret) {
		move_lines(probe, traffic, probe->lines);
		ret = session_stop(module, err) || sum_to_the_end(stream, &sum, err) ? -1 : 0;
	}
	if (!ret)
		probe_take_counts(probe, run, &sum);
	snapshot_free(&sum);
	stream_close(stream);
	return ret;
}

int prober_run(struct prober *prober, enum probe_kind kind, const struct node *node,
	       const struct cpu *cpu, struct error *err)
{
	struct probe probe = { kind, node->id, node->slow, cpu, .lines = PROBE_LINES };
	size_t cache = cache_bytes(cpu->id, kind == PROBE_LLC ? 2 : 3);
	struct traffic traffic;
	int ret;

	if (!cache)
		return fail(err, "sysfs does not give the size of CPU %d's caches", cpu->id);
	if (traffic_open(&traffic, cpu->id, node->id, cache * CACHES_IN_BUFFER, err))
		return -1;
	/* The warm-up fills the cache with lines that will not be wanted for longest. */
	ret = count_traffic(prober, &probe, &traffic,
			    kind == PROBE_LLC ? 2 * traffic.lines : cache / LINE_BYTES, err);
	traffic_close(&traffic);
	if (ret)
		return -1;
	*APPEND(prober->probes, prober->nr_probes) = probe;

	/* A session ends with its socket. */
	module_disconnect(&prober->setup.module);
	return module_connect(&prober->setup.module, err);
}

/* A CXL filter beats a stand-in, and the nearer socket the farther. */
static bool sees_better(const struct probe *a, const struct probe *b)
{
	enum cxl_filter filter = probe_filter(a);

	if (filter != probe_filter(b) || filter == CXL_FILTERS)
		return filter < probe_filter(b);
	return probe_latency(a, filter).number < probe_latency(b, filter).number;
}

/* The first that the cpuset allows, together with the memory beside it. NULL if there is none. */
static const struct cpu *usable_cpu(const struct topology *topology, int socket)
{
	for (const struct cpu *cpu = topology->cpus; cpu < topology->cpus + topology->nr_cpus;
	     cpu++) {
		bool usable = cpu->socket == socket && traffic_may_run_on(cpu->id);

		for (size_t n = 0; usable && n < topology->nr_nodes; n++)
			if (topology->nodes[n].id == cpu->node && topology->nodes[n].bytes)
				usable = traffic_may_use(cpu->node);
		if (usable)
			return cpu;
	}
	return NULL;
}

/* Reads a slow node from each socket, and keeps only the probe that saw it best. */
static int choose_cpu(struct prober *prober, const struct node *slow, struct error *err)
{
	const struct topology *topology = &prober->setup.run.topology;

	for (int socket = 0; socket < (int)topology->nr_sockets; socket++) {
		const struct cpu *cpu = usable_cpu(topology, socket);

		if (!cpu) {
			note("no CPU of socket %d can be used from here, so latencies are as seen from another",
			     socket);
			continue;
		}
		if (prober_run(prober, PROBE_READ, slow, cpu, err))
			return -1;
		if (sees_better(&prober->probes[prober->nr_probes - 1], &prober->probes[0]))
			prober->probes[0] = prober->probes[prober->nr_probes - 1];
		prober->nr_probes = 1;
	}
	if (!prober->nr_probes)
		return fail(
			err,
			"the cpuset has no CPU together with its own node; add one to cpuset.mems");
	return 0;
}

int prober_run_all(struct prober *prober, struct error *err)
{
	const struct topology *topology = &prober->setup.run.topology;
	const struct node *slow = topology->nodes, *end = slow + topology->nr_nodes;
	const struct cpu *cpu;

	while (slow < end && !slow->slow)
		slow++;
	if (slow == end)
		return fail(
			err,
			"the machine has no node without CPUs. To let another socket's DRAM "
			"stand in, name its nodes in the settings that pfnl topo --write saves");
	if (choose_cpu(prober, slow, err))
		return -1;
	cpu = prober->probes[0].cpu;
	for (const struct node *node = topology->nodes; node < end; node++) {
		if (!node->bytes)
			continue;
		/* A verdict on only some of the slow nodes could name too few ports. */
		if (!node->slow && !traffic_may_use(node->id)) {
			note("node %d is outside the cpuset, and is left out", node->id);
			continue;
		}
		if ((node != slow && prober_run(prober, PROBE_READ, node, cpu, err)) ||
		    (node->slow && prober_run(prober, PROBE_WRITE, node, cpu, err)) ||
		    (node->id == cpu->node && prober_run(prober, PROBE_LLC, node, cpu, err)))
			return -1;
	}
	return 0;
}
