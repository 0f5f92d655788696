// SPDX-License-Identifier: GPL-2.0
#include "cmd/commands.h"
#include "machine/config.h"
#include "machine/detect.h"

static int topo_run(const struct command *command, const struct options *options, struct error *err)
{
	struct topology topology = { 0 };
	int ret = detect_nodes(&topology, "/sys", err);

	(void)command;
	(void)options;
	detect_processor(&topology);
	if (!ret)
		config_print(NULL, &topology, stdout);
	topology_free(&topology);
	return ret;
}

const struct command command_topo = {
	.name = "topo",
	.summary = "Show the machine's settings",
	.options = "",
	.example = "pfnl topo",
	.run = topo_run,
};
