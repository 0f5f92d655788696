// SPDX-License-Identifier: GPL-2.0
#include <glib.h>
#include <inttypes.h>
#include <string.h>

#include "cmd/commands.h"
#include "cmd/jobs/summary.h"
#include "cmd/offline.h"
#include "cmd/runs.h"
#include "cmd/server.h"
#include "store/chain.h"
#include "store/files.h"
#include "store/recording.h"

struct sender {
	struct influx *influx;
	bool with_arguments;
	bool stopped; /* the server would take no other file either */
	size_t nr_sent, nr_failed;
	struct error failure; /* the last one */
};

static int send_run(struct sender *sender, struct source *source, const char *name,
		    struct error *err)
{
	struct upload upload = { .influx = sender->influx,
				 .name = name,
				 .summarise = summary_write,
				 .with_arguments = sender->with_arguments,
				 .retries = INFLUX_RETRIES,
				 .progress = progress_show };
	enum delivery delivery;

	runs_note_state(source);
	delivery = upload_send(&upload, source, err);
	progress_clear();
	sender->stopped = delivery != DELIVERED && influx_is_closed(sender->influx);
	if (delivery == DELIVERY_POSTPONED)
		return fail(err, "%s; export again when it is back, which duplicates nothing",
			    err->text);
	if (delivery != DELIVERED)
		return sender->stopped ? -1 : fail(err, "run %s: %s", name, err->text);
	if (upload.partial)
		return fail(err, "run %s: %s; the other points were sent", name,
			    upload.why_partial.text);
	note("sent run %s to %s, as %" PRIu64 " points", name, influx_name(sender->influx),
	     upload.points);
	return runs_check_damage(source, err);
}

/* A file that is damaged, or too old for the server, keeps no other from being sent. */
static void count_failure(struct sender *sender, const struct error *err)
{
	if (sender->nr_failed++)
		note("%s", sender->failure.text);
	sender->failure = *err;
}

static void send_file(struct sender *sender, const char *path, const char *name)
{
	struct source *source;
	struct error err;

	if (sender->stopped) {
		sender->nr_failed++;
		return;
	}
	source = recording_open(path, &err);
	if (!source || send_run(sender, source, name ?: source->run.name, &err))
		count_failure(sender, &err);
	else
		sender->nr_sent++;
	source_close(source);
}

/* Its files go one by one, just as the service itself sends them. */
static void send_service(struct sender *sender, struct catalogue *catalogue, size_t choice)
{
	struct error err;
	struct source *chain = catalogue_open(catalogue, choice, &err);

	if (!chain)
		count_failure(sender, &err);
	for (size_t i = 0; chain && chain_file(chain, i); i++)
		send_file(sender, chain_file(chain, i), NULL);
	source_close(chain);
}

static int send_chosen(struct sender *sender, struct catalogue *catalogue, struct error *err)
{
	for (size_t i = 0; i < catalogue->nr_chosen; i++) {
		const struct entry *entry = &catalogue->entries[catalogue->chosen[i]];
		g_autofree char *name =
			catalogue_has_namesake(catalogue, i) ? file_stem(entry->path) : NULL;

		if (entry->is_service)
			send_service(sender, catalogue, i);
		else
			send_file(sender, entry->path, name ?: entry->name);
	}
	if (!sender->nr_failed)
		return 0;
	if (sender->nr_sent + sender->nr_failed == 1)
		return fail(err, "%s", sender->failure.text);
	return fail(err, "%s" NOTE_NEXT_LINE "%zu of %zu files were not sent whole",
		    sender->failure.text, sender->nr_failed, sender->nr_sent + sender->nr_failed);
}

static int send_runs(const struct options *options, struct error *err)
{
	struct catalogue catalogue FREED_BY(catalogue_free) = { 0 };
	struct sender sender = { .with_arguments = options->with_arguments };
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
	ret = server_open_if_asked(&sender.influx, options, err) ||
	      catalogue_read(&catalogue, NULL, err) || runs_choose(&catalogue, options, err) ||
	      send_chosen(&sender, &catalogue, err);
	influx_close(sender.influx);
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
