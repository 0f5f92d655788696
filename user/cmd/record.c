// SPDX-License-Identifier: GPL-2.0
#include "cmd/record.h"

#include <fcntl.h>
#include <glib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "cmd/jobs/summary.h"
#include "cmd/server.h"
#include "data/pooling.h"

#define USUAL_SPLIT_NS (3600 * NS_PER_SECOND)
#define USUAL_AGE_NS (NS_PER_SECOND * 3600 * 24 * 30)
#define USUAL_BYTES 4000000000

struct retention record_retention(const struct options *options)
{
	return (struct retention){ options->max_bytes ?: USUAL_BYTES,
				   options->max_age_ns ?: USUAL_AGE_NS };
}

static int open_file(struct record *record, struct error *err)
{
	const struct options *options = record->options;
	const struct config *config = record->config;

	record->file = -1;
	record->feed = NULL;
	if (options->influx || *config->influx.address) {
		record->influx = server_open(options->influx, config, err);
		if (!record->influx)
			return -1;
	}
	record->recorder = options->service ? keeper_open_file(&record->keeper, err) :
					      recorder_open(record->run, options->savename,
							    options->overwrite, RECORDER_LIVE, err);
	if (record->recorder)
		return 0;
	influx_close(record->influx);
	return -1;
}

int record_open(struct record *record, struct run *run, const struct options *options,
		const struct config *config, struct error *err)
{
	*record = (struct record){ run, options, config,
				   .keeper = { run, record_retention(options),
					       .split_ns = options->split_ns ?: USUAL_SPLIT_NS } };
	run->with_arguments = options->with_arguments;
	/* Samples, views and raw events may be about single CPUs or CHAs. */
	if (options->service && !run->sampling.periods[SAMPLE_LOAD] && !options->view &&
	    !options->online && !options->events.nr && !options->selection.by_core)
		run_set_fact(run, FACT_POOLED, "each cluster's CPUs and CHAs");
	return open_file(record, err);
}

int record_start(struct record *record, struct error *err)
{
	struct upload upload = { .influx = record->influx,
				 .summarise = summary_write,
				 .with_arguments = record->run->with_arguments };
	g_autofree char *link = NULL;

	recorder_on_mark(record->recorder, record->on_mark);
	if (recorder_start(record->recorder, err))
		return -1;
	if (!record->influx)
		return 0;
	/* This link leads to the recording whatever it is renamed to. */
	record->file = open(recorder_path(record->recorder), O_PATH | O_CLOEXEC);
	link = xasprintf("/proc/self/fd/%d", record->file);
	record->feed = feed_start(upload, link, err);
	return record->feed ? 0 : -1;
}

static int close_file(struct record *record, int exit_status, const char *why, struct error *err)
{
	int ret;

	if (record->options->service)
		run_set_fact(record->run, FACT_SERVICE_END, "%s", why);
	if (record->feed)
		feed_pause(record->feed);
	ret = recorder_close(g_steal_pointer(&record->recorder), exit_status, err);
	if (record->feed)
		feed_finish(record->feed, record->run->name);
	if (record->file >= 0)
		close(record->file);
	influx_close(record->influx);
	return ret;
}

/* Meanwhile the session goes on, and its snapshots wait in the module. */
static int next_file(struct record *record, struct error *err)
{
	if (close_file(record, NO_EXIT_STATUS, SERVICE_WENT_ON, err))
		return -1;
	if (record->renew_facts)
		record->renew_facts(record->run);
	return open_file(record, err) ?: record_start(record, err);
}

int record_add(struct record *record, struct snapshot *snapshot, struct error *err)
{
	if (!record->options->service)
		return recorder_add(record->recorder, snapshot, err);
	if (keeper_file_is_full(&record->keeper) && next_file(record, err))
		return -1;
	return keeper_add(&record->keeper, record->recorder, snapshot, err);
}

int record_close(struct record *record, int exit_status, struct error *err)
{
	const char *why = record->why_ended ?: "the service was stopped";
	int ret = record->recorder ? close_file(record, exit_status, why, err) : 0;

	keeper_end(&record->keeper);
	return ret;
}
