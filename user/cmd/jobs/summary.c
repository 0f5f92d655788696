// SPDX-License-Identifier: GPL-2.0
#include "cmd/jobs/summary.h"

#include "model/model.h"
#include "output/writer.h"

enum {
	SUMMARY_JOBS_MAX = 32
};

/* docs/influxdb.md lists these. */
static const struct choice {
	enum model_id model;
	enum metric metric;
	enum component_kind component;
	enum place place;
} choices[] = {
	{ MODEL_ESTI, METRIC_SLOWDOWN, COMPONENT_CORE, PLACE_NONE },
	{ MODEL_ESTI, METRIC_CXL_STALL, COMPONENT_CORE, PLACE_NONE },
	{ MODEL_ESTI, METRIC_CXL_SHARE, COMPONENT_CORE, PLACE_NONE },
	{ MODEL_BUILD, METRIC_REQUESTS, COMPONENT_CORE_LLC, PLACE_CXL },
	{ MODEL_ESTI, METRIC_LATENCY, COMPONENT_CHA, PLACE_DRAM },
	{ MODEL_ESTI, METRIC_LATENCY, COMPONENT_CHA, PLACE_CXL },
	{ MODEL_BUILD, METRIC_BANDWIDTH, COMPONENT_CXL, PLACE_CXL },
};

struct summary {
	struct sink sink;
	void *writer;
	unsigned int scopes; /* those that are wanted of the pass under way */
	size_t lines;
};

/* Of several methods only one is sent, and of the boxes only their sum over the machine. */
static bool is_chosen(const struct figure *figure)
{
	if ((figure->metric == METRIC_SLOWDOWN && !figure->headline) ||
	    (figure->metric == METRIC_LATENCY && figure->path != PATH_DRD) || figure->node != ANY ||
	    (figure->component.range.socket != ANY && figure->run->topology.nr_sockets > 1))
		return false;
	for (const struct choice *c = choices; c < choices + ARRAY_SIZE(choices); c++)
		if (c->model == figure->model && c->metric == figure->metric &&
		    c->component == figure->component.kind && c->place == figure->place)
			return true;
	return false;
}

static void take_figure(struct sink *sink, const struct figure *figure)
{
	struct summary *summary = container_of(sink, struct summary, sink);
	struct figure copy = *figure;

	if (!(summary->scopes & BIT(figure->scope)) || !value_known(figure->value) ||
	    !is_chosen(figure))
		return;
	copy.model = MODEL_SUMMARY;
	writer_influx.figure(summary->writer, &copy);
	summary->lines++;
}

static void ignore_finding(struct sink *sink, const struct finding *finding)
{
	(void)sink, (void)finding;
}

static void run_models(struct summary *summary, const struct run *run, const struct snapshot *sum,
		       enum by_job by, unsigned int scopes)
{
	struct selection selection FREED_BY(selection_free);
	struct analysis analysis = { run, &selection, .sink = &summary->sink };
	struct error ignored;

	selection_parse(&selection, NULL, scopes & BIT(SCOPE_NONE) ? NULL : "core", &ignored);
	selection.by_job = by;
	selection.jobs_max = SUMMARY_JOBS_MAX;
	summary->scopes = scopes;
	model_esti.analyse(&analysis, sum);
	model_build.analyse(&analysis, sum);
}

size_t summary_write(const struct source *source, const struct snapshot *sum, FILE *out)
{
	struct summary summary = { { take_figure, ignore_finding },
				   .writer = writer_influx.start(out, NULL) };
	struct run run = source->run;

	run.started_ns = source_epoch_ns(source);
	if (run.application)
		run_models(&summary, &run, sum, BY_USER, BIT(SCOPE_APPLICATION));
	/* Hosts and jobs are ranked by all that they ran, whatever was watched. */
	if (run_knows_processes(&run))
		run.application = NULL;
	run_models(&summary, &run, sum, BY_CGROUP,
		   BIT(SCOPE_NONE) | BIT(SCOPE_MACHINE) |
			   (snapshot_knows_jobs(sum) ? BIT(SCOPE_PROCESS) : 0));
	if (snapshot_knows_jobs(sum))
		run_models(&summary, &run, sum, BY_USER, BIT(SCOPE_PROCESS));
	writer_influx.finish(summary.writer);
	free(summary.writer);
	return summary.lines;
}
