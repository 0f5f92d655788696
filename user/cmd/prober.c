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
