// SPDX-License-Identifier: GPL-2.0
#include "base/caller.h"
#include "base/memory.h"
#include "cmd/commands.h"
#include "cmd/prober.h"
#include "cmd/show.h"
#include "collect/facts.h"
#include "output/output.h"

/* A CXL filter beats a stand-in, and the nearer socket the farther. */
static bool sees_better(const struct probe *a, const struct probe *b)
{
	enum cxl_filter filter = probe_filter(a);

	if (filter != probe_filter(b) || filter == CXL_FILTERS)
		return filter < probe_filter(b);
	return probe_latency(a, filter).number < probe_latency(b, filter).number;
}

/* Reads a slow node from each socket, and keeps only the probe that saw it best. */
static int choose_cpu(struct prober *prober, const struct node *slow, struct error *err)
{
	const struct topology *topology = &prober->setup.run.topology;

	for (int socket = 0; socket < (int)topology->nr_sockets; socket++) {
		const struct cpu *cpu = topology->cpus, *end = cpu + topology->nr_cpus;

		while (cpu < end && cpu->socket != socket)
			cpu++;
		if (cpu == end)
			continue;
		if (prober_run(prober, PROBE_READ, slow, cpu, err))
			return -1;
		if (sees_better(&prober->probes[prober->nr_probes - 1], &prober->probes[0]))
			prober->probes[0] = prober->probes[prober->nr_probes - 1];
		prober->nr_probes = 1;
	}
	return 0;
}

static int probe_every_node(struct prober *prober, struct error *err)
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
		if ((node != slow && prober_run(prober, PROBE_READ, node, cpu, err)) ||
		    (node->slow && prober_run(prober, PROBE_WRITE, node, cpu, err)) ||
		    (node->id == cpu->node && prober_run(prober, PROBE_LLC, node, cpu, err)))
			return -1;
	}
	return 0;
}

static int save(const struct topology *topology, const char *settings, struct error *err)
{
	char *folder = caller_config_folder(), *path = config_calibration_path();
	int ret = folder_create(folder, err) || config_save(NULL, topology, path, err) ? -1 : 0;
	struct config config;

	if (!ret) {
		note("saved in %s, for later runs", path);
		ret = config_load(&config, settings, err);
	}
	if (!ret && (config.tier.filter != topology->tier.filter ||
		     config.tier.port_socket != topology->tier.port_socket ||
		     config.tier.port_id != topology->tier.port_id))
		note("your own settings override the filter or the port; set them to auto there");
	free(path);
	free(folder);
	return ret;
}

static int calibrate(struct prober *prober, const struct options *options, struct output *output,
		     struct error *err)
{
	struct setup *setup = &prober->setup;
	struct run *run = &setup->run;
	int ret;

	/* An earlier calibration may be of another device. */
	if (setup_detect_machine(setup, err) ||
	    config_load_own(&setup->config, options->config, err) || setup_connect(setup, err) ||
	    config_apply(&setup->config, &run->topology, err) ||
	    prober_plan(prober, &options->selection, err))
		return -1;
	note("moving known traffic to each node; other programs' traffic would spoil this");
	if (probe_every_node(prober, err))
		return -1;

	run->name = xstrdup("calibration");
	facts_collect(run);
	ret = calibration_judge(&run->topology.tier, prober->probes, prober->nr_probes, err);
	output_begin_run(output, run);
	show_calibration(run, prober->probes, prober->nr_probes, !ret, output_sink(output));
	if (output_end_span(output, err))
		return -1;
	return ret ? ret : save(&run->topology, options->config, err);
}

static int calibrate_run(const struct command *command, const struct options *options,
			 struct error *err)
{
	struct prober prober = { .policy = options->force ? PF_BUSY_FORCE : PF_BUSY_REFUSE };
	struct output *output = output_open(options->format, options->file, err);
	int ret;

	(void)command;
	if (!output)
		return -1;
	ret = calibrate(&prober, options, output, err);
	if (output_close(output, err))
		ret = -1;
	free(prober.probes);
	setup_free(&prober.setup);
	return ret;
}

const struct command command_calibrate = {
	.name = "calibrate",
	.summary = "Check the counters on known traffic; find the CXL filter, port and latencies",
	.options = "force file format config",
	.example = "sudo pfnl calibrate --file calibration.json",
	.run = calibrate_run,
};
