// SPDX-License-Identifier: GPL-2.0
#include "cmd/commands.h"
#include "cmd/perf_command.h"
#include "cmd/setup.h"
#include "machine/detect.h"
#include "cmd/show.h"

enum {
	EXAMPLE_CORES = 32,
	EXAMPLE_CHAS = 32
};

/* A plan is worth seeing where nothing can be counted, too. */
static void choose_machine(struct setup *setup)
{
	struct error why;

	if (!setup_connect(setup, &why))
		return;
	note("%s", why.text);
	note("this plan is for an example instead: two Sapphire Rapids sockets of %d cores, with SNC",
	     EXAMPLE_CORES);
	module_disconnect(&setup->module);
	topology_free(&setup->run.topology);
	topology_example(&setup->run.topology, EXAMPLE_CORES, EXAMPLE_CHAS);
}

static int plan_run(const struct command *command, const struct options *options, struct error *err)
{
	struct setup setup;
	bool json;
	int ret = setup_detect(&setup, options, err);

	(void)command;
	if (!ret)
		ret = show_format(options->format, &json, err);
	if (!ret && json && options->perf)
		ret = fail_usage(err, "--perf prints a command line, so it takes no --format");
	if (!ret) {
		choose_machine(&setup);
		ret = config_apply(&setup.config, &setup.run.topology, err);
	}
	if (!ret)
		ret = setup_plan_options(&setup, options, err);
	if (!ret && options->perf)
		perf_command_print(&setup.run, options, stdout);
	else if (!ret)
		show_plan(&setup.run, json, stdout);
	setup_free(&setup);
	return ret;
}

const struct command command_plan = {
	.name = "plan",
	.summary = "Show which events monitor would count where, and for how much of the time",
	.options = "path pmu cpus event time online view perf format config",
	.example = "sudo pfnl plan --path DRd --pmu core32-L2,socket1-CHA0-31",
	.run = plan_run,
};
