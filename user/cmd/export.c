// SPDX-License-Identifier: GPL-2.0
#include <glib.h>
#include <inttypes.h>

#include "cmd/commands.h"
#include "cmd/jobs/summary.h"
#include "cmd/offline.h"
#include "cmd/runs.h"
#include "cmd/server.h"
#include "store/chain.h"
#include "store/recording.h"

static int send_run(struct source *source, struct influx *influx, bool with_arguments,
		    struct error *err)
{
	struct upload upload = { .influx = influx,
				 .summarise = summary_write,
				 .with_arguments = with_arguments,
				 .retries = INFLUX_RETRIES,
				 .progress = progress_show };
	enum delivery delivery;

	runs_note_state(source);
	delivery = upload_send(&upload, source, err);
	progress_clear();
	if (delivery == DELIVERY_POSTPONED)
		return fail(err, "%s; export again when it is back, which duplicates nothing",
			    err->text);
	if (delivery != DELIVERED)
		return -1;
	if (upload.partial)
		return fail(err, "%s; the other points were sent", upload.why_partial.text);
	note("sent run %s to %s, as %" PRIu64 " points", source->run.name, influx_name(influx),
	     upload.points);
	return runs_check_damage(source, err);
}

/* The service's files go one by one, just as the service itself sends them. */
static int send_files(struct source *chain, struct influx *influx, bool with_arguments,
		      struct error *err)
{
	int ret = 0;

	for (size_t i = 0; !ret && chain_file(chain, i); i++) {
		struct source *source = recording_open(chain_file(chain, i), err);

		ret = !source || send_run(source, influx, with_arguments, err);
		source_close(source);
	}
	return ret;
}

static int send_runs(const struct options *options, struct error *err)
{
	struct catalogue catalogue FREED_BY(catalogue_free) = { 0 };
	struct influx *influx;
	int ret;

	if (options->from || options->to || options->every_ns || options->path || options->pmu ||
	    options->by || options->cgroups.nr || options->pids.nr)
		return fail_usage(
			err,
			"export --influx sends whole runs; for a part of one, leave it out and give --format influx");
	if (options->last_ns || options->follow)
		return fail_usage(
			err,
			"export --influx sends whole runs, once; monitor --influx sends a live one");
	ret = server_open_if_asked(&influx, options, err) ||
	      catalogue_read(&catalogue, NULL, err) || runs_choose(&catalogue, options, err);
	for (size_t i = 0; !ret && i < catalogue.nr_chosen; i++) {
		struct source *source = catalogue_open(&catalogue, i, err);

		ret = !source || (chain_file(source, 0) ? send_files : send_run)(
					 source, influx, options->with_arguments, err);
		source_close(source);
	}
	influx_close(influx);
	return ret ? -1 : 0;
}

static int write_runs(const struct options *options, struct error *err)
{
	static const struct model *const raw[] = { &model_counter, &model_tiering, &model_sampler,
						   &model_marks, NULL };
	const struct model *all[MODELS_MAX + 1] = { 0 };

	for (size_t i = 0, nr = 0; model_at(i); i++)
		if (model_suits_series(model_at(i)))
			all[nr++] = model_at(i);
	return offline_run(
		options,
		&(struct offline_job){ .series = options_want_workbook(options) ? all : raw }, err);
}

static int run_export(const struct options *options, struct error *err)
{
	/* With somewhere else to write, --influx is where to read, as for the other commands. */
	if (!options->influx || options->file || options->format)
		return write_runs(options, err);
	return send_runs(options, err);
}

const struct command command_export = {
	.name = "export",
	.summary = "Write a run's counts to a file or a workbook, or send them to InfluxDB",
	.arguments = "[RUN]...",
	.options = OFFLINE_OPTIONS " series",
	.example = "pfnl export --app gups --every 60 --file gups.xlsx",
	.run = run_export,
};
