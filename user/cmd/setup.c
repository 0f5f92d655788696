// SPDX-License-Identifier: GPL-2.0
#include "cmd/setup.h"

#include <glib.h>

#include "base/caller.h"
#include "base/clock.h"
#include "base/memory.h"
#include "cmd/sampling.h"
#include "collect/core_events.h"
#include "collect/examine.h"
#include "machine/bind.h"
#include "machine/detect.h"
#include "machine/views.h"

#define SNAPSHOT_USUAL_NS (5 * NS_PER_SECOND)

int setup_detect_machine(struct setup *setup, struct error *err)
{
	*setup = (struct setup){ 0 };
	detect_processor(&setup->run.topology);
	return detect_nodes(&setup->run.topology, "/sys", err);
}

int setup_detect(struct setup *setup, const struct options *options, struct error *err)
{
	return setup_detect_machine(setup, err) ? -1 :
						  config_load(&setup->config, options->config, err);
}

int setup_connect(struct setup *setup, struct error *err)
{
	struct topology *topology = &setup->run.topology;
	struct health health;

	examine_access(&health, topology, &setup->module);
	if (health_require(&health, 0, CHECK_BOXES, err))
		return -1;
	detect_clusters(topology);
	return 0;
}

static const struct processor *processor_of(const struct setup *setup)
{
	return processor_by_model(setup->run.topology.family, setup->run.topology.model);
}

int setup_plan(struct setup *setup, struct plan_request request, struct error *err)
{
	const struct processor *processor = processor_of(setup);
	struct layout *layout = &setup->run.layout;
	bool here = setup->module.socket;
	struct error trial = { 0 };

	request.core_turn_ns = core_events_turn_ns();
	request.core_group_max = here && !core_events_trusted() ? 0 : processor->core_counters;
	/* Shrinks the core groups until all run beside other users, such as the NMI watchdog. */
	for (;; request.core_group_max--) {
		layout_free(layout);
		/* If the groups have shrunk until they are too many, the cause is the trial's. */
		if (plan_make(layout, &request, processor, &setup->run.topology, err))
			return *trial.text ? fail(err, "%s", trial.text) : -1;
		/* A trial would fail beside another run, and take counters from it. */
		if (!here || !layout->nr_cpus || module_is_owned(&setup->module) ||
		    !core_events_try(layout, layout->cpus[0], &trial))
			break;
		if (request.core_group_max <= 1)
			return fail(err, "%s", trial.text);
	}
	if (layout->nr_cpus && !request.core_group_max)
		note("this kernel does not know the core's counters on this processor, so only "
		     "cycles and instructions are counted there; the uncore is not affected");
	run_bind(&setup->run);
	return 0;
}

/* Plans twice: a first plan gives the CPUs to try sampling on, and the second includes it. */
static int plan_with_samples(struct setup *setup, struct plan_request request,
			     const struct options *options, const struct models *models,
			     struct error *err)
{
	struct run *run = &setup->run;

	request.core_group_max = processor_of(setup)->core_counters;
	if (plan_make(&run->layout, &request, processor_of(setup), &run->topology, err))
		return -1;
	for (size_t i = 0; i < setup->tickless.nr; i++)
		setup->spares_tickless |= !layout_has_cpu(&run->layout, setup->tickless.ids[i]);
	if (sampling_choose(setup, options, models, request.rows, err))
		return -1;
	request.samples = run->sampling.periods[SAMPLE_LOAD] && !options->perf;
	return setup_plan(setup, request, err);
}

static int parse_events(struct setup *setup, const struct options *options, struct error *err)
{
	struct event_names names FREED_BY(event_names_free) = { 0 };
	g_autofree char *lists =
		caller_expand_home(options->event_list ?: setup->config.event_list);
	int ret = 0;

	if (!setup->example)
		event_names_add_kernels(&names, PERF_PMUS, processor_of(setup));
	if (*lists)
		ret = event_names_add_intels(&names, lists, &setup->run.topology, err);
	setup->typed.names = &names;
	for (size_t i = 0; !ret && i < options->events.nr; i++)
		ret = raw_events_parse(&setup->typed, options->events.list[i], processor_of(setup),
				       err);
	setup->typed.names = NULL;
	return ret;
}

/* An application may come to run on any CPU. Only a run of the whole machine can spare some. */
static void spare_tickless(struct setup *setup, const struct options *options,
			   struct plan_request *request)
{
	if (setup->example || options->perf)
		return;
	setup->tickless = core_events_tickless(&setup->run.topology);
	if (!setup->run.application && !options->cpus)
		request->spared = setup->tickless;
}

static void note_tickless(const struct setup *setup)
{
	const struct layout *layout = &setup->run.layout;
	g_autofree char *text = cpu_list_text(&setup->tickless);

	if (!setup->tickless.nr || !layout->nr_cpus)
		return;
	if (setup->spares_tickless)
		note("of the nohz_full CPUs (%s), pfnl counts only on those that --cpus or --pmu "
		     "names; with an application and neither, on all",
		     text);
	else
		note("counting interrupts the nohz_full CPUs (%s) while they are busy; --cpus can "
		     "leave them out",
		     text);
}

int setup_plan_options(struct setup *setup, const struct options *options, struct error *err)
{
	const char *views[MODELS_MAX] = { 0 };
	struct plan_request request = {
		.selection = &options->selection,
		.rows = options->path,
		.views = views,
		.for_perf = options->perf,
		.raw = options->events.nr ? &setup->typed : NULL,
		.snapshot_ns = options->time_ns ? options->time_ns : SNAPSHOT_USUAL_NS,
	};
	struct models models;
	int ret = online_models(&models, options, err);

	/* Raw events and a view's events run alone, unless the path map is asked for too. */
	for (size_t i = 0; i < models.nr; i++) {
		request.whole_paths |= models.list[i]->needs_whole_paths;
		if (view_has_events(model_name(models.list[i]->id)))
			views[request.nr_views++] = model_name(models.list[i]->id);
		else
			request.rows |= !options->events.nr;
	}
	if (!ret && request.snapshot_ns > PF_SNAPSHOT_MAX_NS)
		ret = fail_usage(err, "--time is at most a day; --duration sets the run's length");
	if (!ret && options->events.nr)
		ret = parse_events(setup, options, err);
	if (!ret)
		ret = cpu_list_parse(&request.cpus, "cpus", options->cpus, &setup->run.topology,
				     err);
	spare_tickless(setup, options, &request);
	if (!ret)
		ret = plan_with_samples(setup, request, options, &models, err);
	if (!ret)
		note_tickless(setup);
	free(request.cpus.ids);
	return ret;
}

void setup_free(struct setup *setup)
{
	module_disconnect(&setup->module);
	run_free(&setup->run);
	free(setup->typed.list);
	free(setup->tickless.ids);
}

void models_add(struct models *models, const struct model *model)
{
	for (size_t i = 0; i < models->nr; i++)
		if (models->list[i] == model)
			return;
	models->list[models->nr++] = model;
}

int online_models(struct models *models, const struct options *options, struct error *err)
{
	g_autofree char *names = xasprintf("%s,%s", options->online ?: "", options->view ?: "");

	*models = (struct models){ 0 };
	if (!options->online && !options->view && (!options->events.nr || options->path))
		models_add(models, &model_build);
	for (char *rest = names, *name; (name = strtok_r(rest, ", ", &rest));) {
		const struct model *model = model_find(name, err);

		if (!model)
			return -1;
		models_add(models, model);
	}
	if (options->events.nr)
		models_add(models, &model_counter);
	return 0;
}
