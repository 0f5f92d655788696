// SPDX-License-Identifier: GPL-2.0
#include "cmd/prober.h"

#include <glib.h>
#include <poll.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "collect/pebs.h"
#include "collect/precedence.h"
#include "collect/session.h"
#include "collect/stream.h"
#include "collect/traffic.h"

#define PROBE_SNAPSHOT_NS (100 * NS_PER_MS)

enum {
	BUFFER_BYTES = 32 << 20,
	PROBE_LINES = 250000, /* one pass over the buffer's even lines */
	LLC_BUFFER_L2S = 8, /* of which half is visited */
	SMALL_LLC_BUFFER_L2S = 4,
	SNAPSHOT_WAIT_MS = 10000,

	/* Linux does not throttle this, even if every load counts. */
	SAMPLE_PERIOD = 101,
	SAMPLE_THRESHOLD_CYCLES = 30,
	SAMPLED_LINES = 500000,
	LINES_BETWEEN_DRAINS = 10000,

	PEAK_CPUS_MAX = 32,
	PEAK_BYTES_EACH = 8 << 20,
};

int prober_connect(struct prober *prober, const struct options *options, struct error *err)
{
	struct setup *setup = &prober->setup;

	prober->everything = &options->selection;
	/* The saved calibration is not loaded, as it may be of another device. */
	if (setup_detect_machine(setup, err) ||
	    config_load_own(&setup->config, options->config, err) || setup_connect(setup, err))
		return -1;
	precedence_take();
	return config_apply(&setup->config, &setup->run.topology, err);
}

void prober_free(struct prober *prober)
{
	stream_close(prober->stream);
	free(prober->probes);
	setup_free(&prober->setup);
}

int prober_plan_events(struct prober *prober, const char *events, struct plan_request request,
		       struct error *err)
{
	const struct topology *topology = &prober->setup.run.topology;
	struct raw_events raw = { 0 };
	int ret = raw_events_parse(&raw, events,
				   processor_by_model(topology->family, topology->model), err);

	request.selection = prober->everything;
	request.raw = &raw;
	if (!ret)
		ret = setup_plan(&prober->setup, request, err);
	free(raw.list);
	return ret;
}

/* Ends the session by closing its socket, and connects again. Gives result, or -1. */
static int end_session(struct prober *prober, int result, struct error *err)
{
	stream_close(prober->stream);
	prober->stream = NULL;
	module_disconnect(&prober->setup.module);
	return module_connect(&prober->setup.module, err) ? -1 : result;
}

int prober_open(struct prober *prober, struct error *err)
{
	const struct module *module = &prober->setup.module;
	const struct run *run = &prober->setup.run;
	int self = getpid();

	if (!session_open(module, run, prober->policy, err) &&
	    !session_watch(module, &self, 1, err))
		prober->stream = stream_open(module, run, err);
	return prober->stream ? 0 : end_session(prober, -1, err);
}

int prober_start(struct prober *prober, struct error *err)
{
	struct pf_start_time started;

	return session_start(&prober->setup.module, &started, err) ? end_session(prober, -1, err) :
								     0;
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

int prober_finish(struct prober *prober, struct snapshot *sum, struct error *err)
{
	int ret = session_stop(&prober->setup.module, err);

	snapshot_init(sum, &prober->setup.run);
	ret = end_session(prober, ret ?: sum_to_the_end(prober->stream, sum, err), err);
	if (ret)
		snapshot_free(sum);
	return ret;
}

int prober_traffic(struct traffic *traffic, int node, const struct cpu *cpu, struct error *err)
{
	if (traffic_open(traffic, cpu->id, node, BUFFER_BYTES, err))
		return -1;
	traffic->flushing = true;
	return 0;
}

static int count_traffic(struct prober *prober, struct probe *probe, struct traffic *traffic,
			 struct error *err)
{
	static void (*const moves[PROBE_KINDS])(struct traffic *, uint64_t) = {
		[PROBE_READ] = traffic_read,
		[PROBE_STREAM] = traffic_stream,
		[PROBE_WRITE] = traffic_write,
		[PROBE_LLC] = traffic_read,
	};
	struct snapshot sum;

	if (prober_open(prober, err))
		return -1;
	/* A read that is timed has the way to itself: it visits no line twice, so flushes none. */
	traffic->flushing = probe->kind == PROBE_STREAM || probe->kind == PROBE_WRITE;
	if (probe->kind == PROBE_LLC)
		traffic_read(traffic, traffic->lines);
	if (prober_start(prober, err))
		return -1;
	moves[probe->kind](traffic, probe->lines);
	if (prober_finish(prober, &sum, err))
		return -1;
	probe_take_counts(probe, &prober->setup.run, &sum);
	snapshot_free(&sum);
	return 0;
}

/* Appends the probe, with its counts. */
static int run_probe(struct prober *prober, enum probe_kind kind, const struct node *node,
		     const struct cpu *cpu, size_t buffer_bytes, struct error *err)
{
	struct probe probe = { kind, node->id, node->slow, cpu, .lines = PROBE_LINES };
	g_autofree char *events = probe_events(&prober->setup.run.topology, kind);
	int id = cpu->id, ret;
	struct plan_request request = { .snapshot_ns = PROBE_SNAPSHOT_NS, .cpus = { &id, 1 } };
	struct traffic traffic;

	if (prober_plan_events(prober, events, request, err) ||
	    traffic_open(&traffic, id, node->id, buffer_bytes, err))
		return -1;
	ret = count_traffic(prober, &probe, &traffic, err);
	traffic_close(&traffic);
	if (!ret)
		*APPEND(prober->probes, prober->nr_probes) = probe;
	return ret;
}

static int probe_memory(struct prober *prober, enum probe_kind kind, const struct node *node,
			const struct cpu *cpu, struct error *err)
{
	return run_probe(prober, kind, node, cpu, BUFFER_BYTES, err);
}

static int probe_llc(struct prober *prober, const struct node *node, const struct cpu *cpu,
		     struct error *err)
{
	size_t l2 = cache_bytes(cpu->id, 2);

	if (!l2)
		return fail(err, "sysfs does not give the size of CPU %d's caches", cpu->id);
	if (run_probe(prober, PROBE_LLC, node, cpu, LLC_BUFFER_L2S * l2, err))
		return -1;
	if (value_known(prober->probes[prober->nr_probes - 1].latency_ns[CANDIDATE_HIT]))
		return 0;
	/* An LLC that is partitioned, or busy with others' lines, may still hold a smaller buffer. */
	prober->nr_probes--;
	return run_probe(prober, PROBE_LLC, node, cpu, SMALL_LLC_BUFFER_L2S * l2, err);
}

const struct cpu *prober_cpu(const struct topology *topology, int socket)
{
	for (const struct cpu *cpu = topology->cpus; cpu < topology->cpus + topology->nr_cpus;
	     cpu++) {
		const struct node *node = topology_node(topology, cpu->node);
		bool usable =
			(socket == ANY || cpu->socket == socket) && traffic_may_run_on(cpu->id);

		if (usable && node && node->bytes)
			usable = traffic_may_use(cpu->node);
		if (usable)
			return cpu;
	}
	return NULL;
}

static int probe_slow_nodes(struct prober *prober, const struct cpu *cpu, struct error *err)
{
	const struct topology *topology = &prober->setup.run.topology;
	enum probe_kind last =
		processor_has_cxl(topology_processor(topology)) ? PROBE_WRITE : PROBE_READ;

	for (const struct node *node = topology->nodes; node < topology->nodes + topology->nr_nodes;
	     node++)
		for (enum probe_kind kind = PROBE_READ; node->slow && node->bytes && kind <= last;
		     kind++)
			if (probe_memory(prober, kind, node, cpu, err))
				return -1;
	return 0;
}

static int probe_dram(struct prober *prober, const struct cpu *cpu, struct error *err)
{
	const struct topology *topology = &prober->setup.run.topology;

	for (const struct node *node = topology->nodes; node < topology->nodes + topology->nr_nodes;
	     node++) {
		/* Memory that is neither tier, such as HBM, must not pass for DRAM. */
		if (!node->bytes || node->slow || node->socket == ANY)
			continue;
		if (!traffic_may_use(node->id))
			note("node %d is outside the cpuset, and is left out", node->id);
		else if (probe_memory(prober, PROBE_READ, node, cpu, err) ||
			 (node->id == cpu->node && probe_llc(prober, node, cpu, err)))
			return -1;
	}
	return 0;
}

int prober_run_all(struct prober *prober, struct error *err)
{
	const struct topology *topology = &prober->setup.run.topology;
	const struct cpu *beside_dram = NULL;

	if (!prober_cpu(topology, ANY))
		return fail(
			err,
			"the cpuset has no CPU together with its own node; add one to cpuset.mems");
	for (int socket = 0; socket < (int)topology->nr_sockets; socket++) {
		const struct cpu *cpu = prober_cpu(topology, socket);

		if (!cpu)
			note("no CPU of socket %d can be used from here, so nothing is learnt of its counters",
			     socket);
		else if (probe_slow_nodes(prober, cpu, err))
			return -1;
		if (cpu && (!beside_dram || topology_device(topology, beside_dram->node)))
			beside_dram = cpu;
	}
	if (!prober->nr_probes || !beside_dram)
		return fail(
			err,
			"the machine has no slow tier. To let another socket's DRAM "
			"stand in, name its nodes in the settings that pfnl topo --write saves");
	return probe_dram(prober, beside_dram, err);
}

/* A machine that cannot sample teaches nothing here, and each run says why. */
static int try_samples(struct prober *prober, struct slow_device *device, int *cpu,
		       struct error *err)
{
	struct plan_request request = { .snapshot_ns = PROBE_SNAPSHOT_NS, .cpus = { cpu, 1 } };
	struct snapshot whole = { .core_span.end_ns = INT64_MAX };
	struct run *run = &prober->setup.run;
	struct traffic traffic;
	struct pebs *pebs;

	if (prober_plan_events(prober, "INST_RETIRED.ANY", request, err) ||
	    prober_traffic(&traffic, device->node, topology_cpu(&run->topology, *cpu), err))
		return -1;
	run->sampling = (struct sampling){ .periods = { SAMPLE_PERIOD },
					   .threshold = SAMPLE_THRESHOLD_CYCLES };
	pebs = pebs_check(run, &(struct error){ 0 }) ? NULL : pebs_open(run, NULL, NULL);
	pebs_start(pebs);
	for (int lines = 0; pebs && lines < SAMPLED_LINES; lines += LINES_BETWEEN_DRAINS) {
		traffic_read(&traffic, LINES_BETWEEN_DRAINS);
		pebs_drain(pebs, true);
	}
	pebs_fill(pebs, &whole);
	calibration_judge_samples(device, &whole.samples, getpid(), SAMPLED_LINES);
	samples_free(&whole.samples);
	pebs_free(pebs);
	run->sampling = (struct sampling){ 0 };
	traffic_close(&traffic);
	return 0;
}

/* From the CPUs that the device is meant for: its own socket's, but a stand-in's from the other. */
static int try_device(struct prober *prober, struct slow_device *device, struct error *err)
{
	const struct topology *topology = &prober->setup.run.topology;
	enum vantage vantage = topology->tier.filter == CXL_FILTER_REMOTE ? FROM_FAR : FROM_NEAR;
	int cpus[PEAK_CPUS_MAX];
	struct traffic traffic;
	size_t nr = 0;

	for (const struct cpu *cpu = topology->cpus;
	     cpu < topology->cpus + topology->nr_cpus && nr < PEAK_CPUS_MAX; cpu++)
		if (device_vantage(device, cpu->socket) == vantage && traffic_may_run_on(cpu->id))
			cpus[nr++] = cpu->id;
	if (!nr)
		return 0;
	if (try_samples(prober, device, cpus, err) ||
	    traffic_open(&traffic, *cpus, device->node, nr * PEAK_BYTES_EACH, err))
		return -1;
	device->peak_mb_s = traffic_peak(&traffic, cpus, nr) / 1e6;
	traffic_close(&traffic);
	return 0;
}

int prober_learn(struct prober *prober, struct error *err)
{
	struct topology *topology = &prober->setup.run.topology;

	if (calibration_judge(topology, prober->probes, prober->nr_probes, err))
		return -1;
	for (size_t d = 0; d < topology->nr_devices; d++) {
		const struct node *node = topology_node(topology, topology->devices[d].node);

		if (node && node->bytes && try_device(prober, &topology->devices[d], err))
			return -1;
	}
	return 0;
}
