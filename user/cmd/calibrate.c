// SPDX-License-Identifier: GPL-2.0
#include <glib.h>

#include "base/caller.h"
#include "base/memory.h"
#include "cmd/commands.h"
#include "cmd/prober.h"
#include "cmd/show.h"
#include "collect/facts.h"
#include "output/output.h"

static int save(const struct topology *topology, const char *settings, struct error *err)
{
	g_autofree char *folder = caller_config_folder(), *path = config_calibration_path();
	struct config config;

	if (folder_create(folder, err) || config_save(NULL, topology, path, err))
		return -1;
	note("saved in %s, for later runs", path);
	return config_load(&config, settings, err); /* names settings that override it */
}

static int calibrate(struct prober *prober, const struct options *options, struct output *output,
		     struct error *err)
{
	struct run *run = &prober->setup.run;
	int ret;

	if (prober_connect(prober, options, err))
		return -1;
	note("moving known traffic to each node; other programs' traffic would spoil this");
	if (prober_run_all(prober, err))
		return -1;

	run->name = xstrdup("calibration");
	facts_collect(run);
	ret = prober_learn(prober, err);
	output_begin_run(output, run);
	show_calibration(run, prober->probes, prober->nr_probes, !ret, output_sink(output));
	if (output_end_span(output, err))
		return -1;
	return ret ? ret : save(&run->topology, options->config, err);
}

static int calibrate_run(const struct options *options, struct error *err)
{
	struct prober prober = { .policy = options->force ? PF_BUSY_FORCE : PF_BUSY_REFUSE };
	struct output *output = output_open(options->format, options->file, err);
	int ret;

	if (!output)
		return -1;
	ret = calibrate(&prober, options, output, err);
	prober_free(&prober);
	return output_close(output, err) ?: ret;
}

const struct command command_calibrate = {
	.name = "calibrate",
	.summary =
		"Learn from known traffic how each CXL device is counted, its port and its speed",
	.options = "force file format config",
	.example = "sudo pfnl calibrate --file calibration.json",
	.run = calibrate_run,
};
