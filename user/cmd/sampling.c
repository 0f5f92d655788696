// SPDX-License-Identifier: GPL-2.0
#include "cmd/sampling.h"

#include <glib.h>

#include "collect/pebs.h"

enum {
	THRESHOLD_CYCLES = 30, /* as perf mem has it: above a hit in the L2 */
	/* Samples a second on a busy CPU. Each costs it an interrupt. */
	USUAL_RATE = 500,
	SHARING_RATE = 1000,
	/* The stores' period is longer: all stores count, but only slow loads. */
	STORES_PER_LOAD = 23,
	TICKLESS_PERIOD =
		10007, /* gives about the usual rate on a program that is bound by memory */
	PERIOD_MIN = 10,
	PERIOD_MAX = 100000000
};

static bool shows(const struct models *models, const char *name)
{
	for (size_t i = 0; i < models->nr; i++)
		if (!strcmp(model_name(models->list[i]->id), name))
			return true;
	return false;
}

/* While any event aims at a rate, Linux keeps the tick of every nohz_full CPU running. */
static struct sampling wanted(const struct setup *setup, const struct options *options,
			      bool sharing)
{
	uint64_t period = options->sample_period ?: setup->spares_tickless ? TICKLESS_PERIOD : 0;

	if (!period)
		return (struct sampling){ .periods = { 1, 1 },
					  .rate = sharing ? SHARING_RATE : USUAL_RATE,
					  .threshold = THRESHOLD_CYCLES,
					  .thins_store_hits = !sharing };
	/* An even period could meet the same store of every line that a loop writes. */
	return (struct sampling){ .periods = { period, period * STORES_PER_LOAD | 1 },
				  .threshold = THRESHOLD_CYCLES,
				  .thins_store_hits = !sharing };
}

/* Why the command line rules samples out, or NULL. */
static const char *forbidden(const struct options *options, const struct layout *layout, bool rows)
{
	if (options->no_samples)
		return "--no-samples turns samples off; leave it out";
	if (!rows)
		return "--event, and a view with events of its own, run alone; add --path DRd";
	return layout->nr_cpus ? NULL :
				 "samples need the cores; name some in --pmu, and DRd in --path";
}

int sampling_choose(struct setup *setup, const struct options *options, const struct models *models,
		    bool rows, struct error *err)
{
	struct run *run = &setup->run;
	bool sharing = shows(models, "c2c");
	bool asked = sharing || shows(models, "latency") || shows(models, "advise") ||
		     options->sample_period;
	const char *missing = forbidden(options, &run->layout, rows);
	struct error why;

	if (options->sample_period &&
	    (options->sample_period < PERIOD_MIN || options->sample_period > PERIOD_MAX))
		return fail_usage(err, "--sample-period takes from %d to %d loads", PERIOD_MIN,
				  PERIOD_MAX);
	if (missing && asked)
		return fail_usage(err, "latency, c2c and --sample-period need samples, but %s",
				  missing);
	if (options->service && !asked)
		missing = "the service takes samples only if it is given --view latency";
	run->sampling = wanted(setup, options, sharing);
	if (!missing && setup->module.socket && pebs_check(run, &why))
		missing = why.text;
	if (missing && asked)
		note("no latency samples: %s", missing);
	if (missing) {
		run->sampling = (struct sampling){ 0 };
		g_strlcpy(run->sampling.missing, missing, sizeof(run->sampling.missing));
	}
	return 0;
}
