// SPDX-License-Identifier: GPL-2.0
#include <strings.h>

#include "base/memory.h"
#include "cmd/commands.h"
#include "cmd/perf_command.h"
#include "cmd/setup.h"
#include "cmd/show.h"
#include "machine/detect.h"

enum {
	EXAMPLE_CORES = 32,
	SKX_CORES_MAX = 28
};

static void make_example(struct topology *topology, const struct processor *processor)
{
	unsigned int cores = processor == &processor_skx ? SKX_CORES_MAX : EXAMPLE_CORES;

	topology_example_of(topology, processor, cores, cores);
}

/* Without the module, each socket gets the boxes that perf has, or else as many as are usual. */
static void assume_boxes(struct topology *topology, const struct processor *processor)
{
	struct topology usual FREED_BY(topology_free);

	make_example(&usual, processor);
	topology->nr_boxes = 0;
	for (int socket = 0; socket < (int)topology->nr_sockets; socket++) {
		for (size_t b = 0, end = 0; b < usual.nr_boxes && !usual.boxes[b].socket; b = end) {
			struct box box = usual.boxes[b];
			size_t nr = perf_boxes(processor, box.unit);

			while (end < usual.nr_boxes && usual.boxes[end].unit == box.unit)
				end++;
			for (box.socket = socket; box.id < (int)(nr ?: end - b); box.id++)
				*APPEND(topology->boxes, topology->nr_boxes) = box;
		}
	}
	detect_clusters(topology);
}

/* A plan is worth seeing where nothing can be counted, too. */
static int choose_machine(struct setup *setup, const struct options *options, struct error *err)
{
	struct topology *topology = &setup->run.topology;
	const struct processor *own = topology_processor(topology);
	const char *name = options->processor;
	const struct processor *processor = name ? processor_find(name, err) :
					    own	 ?:
						   &processor_spr;
	/* No counter can be reached from a virtual machine, so only perf has a use for its shape. */
	bool here = processor == own && (!detect_hypervisor() || (options->perf && !name));
	struct error why;

	if (!processor)
		return -1;
	if (!name && !own && options->perf)
		return fail(err,
			    "pfnl has no events for this processor (%s); for a command to run on "
			    "another machine, give --processor " PROCESSOR_NAMES,
			    topology->brand);
	if ((!name || here) && setup_connect(setup, &why)) {
		note("%s%s", why.text, here ? NOTE_NEXT_LINE "so this plan assumes the boxes" : "");
		module_disconnect(&setup->module);
		if (here)
			assume_boxes(topology, own);
	}
	if (here)
		return config_apply(&setup->config, topology, err);

	topology_free(topology);
	make_example(topology, processor);
	topology->stepping = name && !strcasecmp(name, "CLX") ? CASCADE_LAKE_STEPPING : 0;
	setup->example = true;
	note("this plan is for an example instead: two %s sockets of %zu cores, with SNC",
	     processor->full_name, topology->nr_cpus / topology->nr_sockets);
	/* This machine's own settings say nothing about another, unless they are asked for. */
	if (name && !options->config)
		return 0;
	if (name && config_load_own(&setup->config, options->config, err))
		return -1;
	/* Any node that the settings name may be CXL on the real machine, unless the filter says not. */
	for (size_t n = 0; n < topology->nr_nodes; n++)
		topology->nodes[n].mixed = setup->config.slow_nodes[topology->nodes[n].id];
	return config_apply(&setup->config, topology, err);
}

static int plan_run(const struct options *options, struct error *err)
{
	struct setup setup FREED_BY(setup_free);
	bool json;

	if (setup_detect(&setup, options, err) || show_format(options->format, &json, err))
		return -1;
	if (json && options->perf)
		return fail_usage(err, "--perf prints a command line, so it takes no --format");
	if (choose_machine(&setup, options, err) || setup_plan_options(&setup, options, err))
		return -1;
	if (options->perf)
		perf_command_print(&setup, options, stdout);
	else
		show_plan(&setup.run, json, stdout);
	return 0;
}

const struct command command_plan = {
	.name = "plan",
	.summary = "Show which events monitor would count where, and for how much of the time",
	.options =
		"path pmu cpus event event-list time online view no-samples sample-period processor perf format config",
	.example = "sudo pfnl plan --path DRd --pmu core32-L2,socket1-CHA0-31",
	.run = plan_run,
};
