// SPDX-License-Identifier: GPL-2.0
#include "cmd/bundle/trials.h"

#include <glib.h>
#include <unistd.h>

#include "base/caller.h"
#include "base/clock.h"
#include "base/memory.h"
#include "cmd/prober.h"
#include "cmd/show.h"
#include "collect/traffic.h"
#include "model/model.h"

enum {
	COST_SNAPSHOT_MS = 10,
	COST_MS = 300,
	/* Long enough for each box to take its turn at every group. */
	TRAFFIC_SNAPSHOT_MS = 100,
	TRAFFIC_MS = 300,
	LINES_AT_A_TIME = 10000,
};

json_t *debugfs_lines(const char *name)
{
	g_autofree char *path = xasprintf("/sys/kernel/debug/" PF_FAMILY_NAME "/%s", name);
	g_autofree char *text = NULL;
	uid_t caller = caller_borrow_root();
	json_t *lines = g_file_get_contents(path, &text, NULL, NULL) ? json_array() : NULL;

	caller_return_root(caller);
	for (char *rest = text, *line; (line = strsep(&rest, "\n")) && *line;)
		json_array_append_new(lines, json_string(line));
	return lines;
}

/* A value that was not measured gives NULL, so that its key is left out. */
static json_t *json_value(struct value value)
{
	return value_known(value) ? json_real(value.number) : NULL;
}

/* Times the module's reading of one counter, and of its control, in each box of a unit. */
static int try_cost(struct prober *prober, enum unit unit, json_t *costs, struct error *err)
{
	const struct run *run = &prober->setup.run;
	const struct topology *topology = &run->topology;
	char *event = xasprintf("uncore_%s/event=0x1,name=any/",
				processor_pmu(processor_by_name(topology->processor), unit));
	size_t boxes = 0;
	struct snapshot sum;
	int ret = prober_plan_events(
		prober, event, (struct plan_request){ .snapshot_ns = COST_SNAPSHOT_MS * NS_PER_MS },
		err);

	free(event);
	if (ret || prober_open(prober, err) || prober_start(prober, err))
		return -1;
	usleep(COST_MS * 1000);
	if (prober_finish(prober, &sum, err))
		return -1;
	for (size_t b = 0; b < topology->nr_boxes; b++)
		boxes += run->layout.seats[b].counted;
	/* cost.ticks is a sum over the sockets, and a tick reads only its own socket's boxes. */
	if (sum.cost.ticks)
		json_object_set_new(costs, unit_name(unit),
				    json_pack("{si sf}", "boxes", (int)boxes, "ns_per_box",
					      (double)sum.cost.busy_ns * topology->nr_sockets /
						      (double)(sum.cost.ticks * boxes)));
	snapshot_free(&sum);
	return 0;
}

static int try_costs(struct prober *prober, json_t *bundle, struct error *err)
{
	const struct topology *topology = &prober->setup.run.topology;
	json_t *costs = json_object();
	unsigned int units = 0;

	json_object_set_new(bundle, "read_cost", costs);
	for (size_t b = 0; b < topology->nr_boxes; b++)
		units |= BIT(topology->boxes[b].unit);
	for (enum unit unit = 0; unit < UNIT_CORE; unit++)
		if (units & BIT(unit) && try_cost(prober, unit, costs, err))
			return -1;
	return 0;
}

/* The counts of each box that was counted, and its fault if it has one. */
static json_t *describe_boxes(const struct run *run, const struct snapshot *sum)
{
	json_t *boxes = json_object();
	struct counts counts;

	counts_init(&counts, run);
	for (size_t b = 0; b < run->topology.nr_boxes; b++) {
		const struct box *box = &run->topology.boxes[b];
		struct range range = { box->socket, box->id, box->id };
		char name[COMPONENT_NAME_MAX];
		json_t *events;

		if (!run->layout.seats[b].counted)
			continue;
		events = json_object();
		counts_of_boxes(&counts, sum, box->unit, &range);
		for (size_t e = 0; e < run->layout.nr_events; e++)
			if (run->layout.events[e].unit == box->unit)
				json_object_set_new(events, run->layout.events[e].name,
						    json_value(counts.values[e]));
		if (sum->faults[b])
			json_object_set_new(events, "fault",
					    json_string(fault_reason(sum->faults[b])));
		json_object_set_new(boxes, range_name(box->unit, &range, name), events);
	}
	counts_free(&counts);
	return boxes;
}

static int count_reads(struct prober *prober, struct traffic *traffic, json_t *entry,
		       json_t *bundle, struct error *err)
{
	struct snapshot sum;
	uint64_t lines = 0, end;

	if (prober_open(prober, err) || prober_start(prober, err))
		return -1;
	end = clock_ns(CLOCK_MONOTONIC) + TRAFFIC_MS * NS_PER_MS;
	for (; clock_ns(CLOCK_MONOTONIC) < end; lines += LINES_AT_A_TIME)
		traffic_read(traffic, LINES_AT_A_TIME);
	json_object_set_new(bundle, "read_back", debugfs_lines("readback"));
	if (prober_finish(prober, &sum, err))
		return -1;
	json_object_update_new(entry, json_pack("{sI sf so}", "lines", (json_int_t)lines, "seconds",
						span_seconds(&sum.span), "boxes",
						describe_boxes(&prober->setup.run, &sum)));
	snapshot_free(&sum);
	return 0;
}

/* Reads each node from its own socket, so that its CHAs, channels and ports show. */
static int try_boxes(struct prober *prober, json_t *bundle, struct error *err)
{
	const struct topology *topology = &prober->setup.run.topology;
	json_t *reads = json_array();

	json_object_set_new(bundle, "traffic", reads);
	if (setup_plan(&prober->setup,
		       (struct plan_request){ prober->everything, .rows = true, .whole_paths = true,
					      .snapshot_ns = TRAFFIC_SNAPSHOT_MS * NS_PER_MS },
		       err))
		return -1;
	for (const struct node *node = topology->nodes; node < topology->nodes + topology->nr_nodes;
	     node++) {
		const struct cpu *cpu =
			prober_cpu(topology, node->socket) ?: prober_cpu(topology, ANY);
		struct traffic traffic;
		json_t *entry;
		int ret;

		if (!cpu || !node->bytes || !traffic_may_use(node->id))
			continue;
		if (prober_traffic(&traffic, node->id, cpu, err))
			return -1;
		entry = json_pack("{si si}", "node", node->id, "cpu", cpu->id);
		json_array_append_new(reads, entry);
		ret = count_reads(prober, &traffic, entry, bundle, err);
		traffic_close(&traffic);
		if (ret)
			return -1;
	}
	return 0;
}

static json_t *describe_probe(const struct probe *probe)
{
	json_t *counted = json_object(), *latency = json_object();

	for (enum candidate candidate = 0; candidate < CANDIDATES; candidate++)
		json_object_set_new(counted, candidate_name(candidate),
				    json_value(probe->counted[candidate]));
	for (enum candidate candidate = 0; candidate < CANDIDATE_MISS; candidate++)
		json_object_set_new(latency, candidate_name(candidate),
				    json_value(probe->latency_ns[candidate]));
	return json_pack("{ss si si sI so so}", "kind", probe_kind_name(probe->kind), "node",
			 probe->node, "cpu", probe->cpu->id, "lines", (json_int_t)probe->lines,
			 "counted", counted, "latency_ns", latency);
}

/* The trials count on every port, even if the devices' own are known. */
static void forget_ports(struct topology *topology)
{
	for (size_t d = 0; d < topology->nr_devices; d++)
		topology->devices[d].ports[PORT_M2PCIE].nr = 0;
}

/* Learns the machine as calibrate does, for the later trials too. It saves nothing. */
static int try_calibration(struct prober *prober, json_t *bundle, struct error *err)
{
	struct topology *topology = &prober->setup.run.topology;
	json_t *probes = json_array();
	int ret = prober_run_all(prober, err);

	json_object_set_new(bundle, "probes", probes);
	for (size_t i = 0; i < prober->nr_probes; i++)
		json_array_append_new(probes, describe_probe(&prober->probes[i]));
	if (ret || prober_learn(prober, err))
		return -1;
	json_object_set_new(bundle, "filter", json_string(cxl_filter_names[topology->tier.filter]));
	json_object_set_new(bundle, "calibration", calibration_json(topology));
	forget_ports(topology);
	return 0;
}

void trials_add(json_t *bundle, const struct options *options)
{
	static int (*const parts[])(struct prober *, json_t *,
				    struct error *) = { try_costs, try_calibration, try_boxes };
	struct prober prober = { .policy = PF_BUSY_REFUSE };
	struct error err;

	if (prober_connect(&prober, options, &err)) {
		note("nothing was counted: %s", err.text);
	} else {
		forget_ports(&prober.setup.run.topology);
		for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
			if (parts[i](&prober, bundle, &err))
				note("a part of the bundle is missing: %s", err.text);
	}
	prober_free(&prober);
}
