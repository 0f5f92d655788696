// SPDX-License-Identifier: GPL-2.0
#include "cmd/runs.h"

#include <glib.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "base/worker.h"
#include "cmd/server.h"
#include "store/chain.h"
#include "store/service_files.h"

enum {
	PROGRESS_DELAY_NS = 1000000000,
	PROGRESS_INTERVAL_NS = 200000000,
	FOLLOW_AGAIN_US = 250000
};

static struct {
	uint64_t next_ns;
	bool shown;
} progress;

static bool following;
static volatile sig_atomic_t interrupted;

int runs_read(struct catalogue *catalogue, const struct options *options, struct error *err)
{
	struct influx *influx;

	return server_open_if_asked(&influx, options, err) ?:
							     catalogue_read(catalogue, influx, err);
}

bool runs_are_named(const struct options *options)
{
	return options->apps.nr || options->app_exists.nr || options->arguments.nr;
}

int runs_choose(struct catalogue *catalogue, const struct options *options, struct error *err)
{
	const struct words *lists[] = { &options->apps, &options->app_exists, &options->arguments };

	if (!runs_are_named(options))
		return fail_usage(err, "say which run, with --app RUN; 'pfnl list' shows them");
	for (size_t l = 0; l < ARRAY_SIZE(lists); l++)
		for (size_t i = 0; i < lists[l]->nr; i++)
			if (catalogue_choose(catalogue, lists[l]->list[i], err))
				return -1;
	return 0;
}

/*
 * A run knows only the name that import was given, perhaps in another folder. A file of that name
 * that has not changed since is taken for the same.
 */
static bool was_imported_from(const struct source *source, const char *path)
{
	const char *fact = run_fact(&source->run, "imported from") ?: "";
	const char *end = g_strrstr(fact, ", from line ");
	g_autofree char *typed = g_strndup(fact, end ? (size_t)(end - fact) : strlen(fact));
	g_autofree char *input = realpath(typed, NULL), *output = realpath(path, NULL);
	struct stat status;

	if (!output || stat(output, &status) || !S_ISREG(status.st_mode))
		return false;
	return !g_strcmp0(input, output) ||
	       (!strcmp(basename(typed), basename(output)) &&
		status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec <=
			source->identity.created_ns);
}

int runs_prepare(struct source *source, const struct options *options, struct error *err)
{
	const struct config *config = options->config ? options_settings(options, err) : NULL;

	if (options->file && was_imported_from(source, options->file))
		return fail_usage(err, "run %s was imported from that file; choose another --file",
				  source->run.name);
	if (config)
		config_apply_latencies(config, &source->run.topology);
	return options->config && !config ? -1 : 0;
}

static void interrupt(int number)
{
	interrupted = number;
}

int runs_follow(struct catalogue *catalogue, struct error *err)
{
	static const int numbers[] = { SIGINT, SIGTERM };
	struct sigaction once = { .sa_handler = interrupt, .sa_flags = SA_RESETHAND | SA_RESTART };

	if (catalogue->influx)
		return fail_usage(err, "--follow reads a recording's file; leave --influx out");
	if (catalogue->nr_chosen > 1)
		return fail_usage(err, "--follow takes one run, and %zu were named",
				  catalogue->nr_chosen);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		sigaction(numbers[i], &once, NULL);
	catalogue->follows = following = true;
	progress.next_ns = FOREVER;
	return 0;
}

int runs_next(struct source *source, const struct snapshot **snapshot, struct error *err)
{
	int ret = 0, grows = following;

	while (!interrupted && !(ret = source_next(source, snapshot, err)) && grows) {
		g_usleep(FOLLOW_AGAIN_US);
		grows = chain_renew(source, err);
		if (grows < 0)
			return -1;
	}
	return ret;
}

static const char *why_abandoned(const struct source *source)
{
	return run_fact(&source->run, FACT_ABANDONED);
}

void runs_note_state(const struct source *source)
{
	const char *name = source->run.name;
	double seconds = (double)source->tally.end_ns / 1e9;
	const char *hint = source->lacks_log ?
				   "; if this is a copy, the rest is in the original's -wal file" :
				   "";

	if (source->newer)
		note("run %s is from a newer pfnl; reading the parts that this one knows", name);
	if (source->remote && run_fact(&source->run, FACT_SERVICE_FILE))
		note("only the newest of the service's files can be read back from InfluxDB");
	if (why_abandoned(source))
		note("run %s was cut off after %.1f s: %s", name, seconds, why_abandoned(source));
	if (source->ending.closed || source->end_unknown || (source->live && chain_file(source, 0)))
		return;
	if (source->live)
		note("run %s is still being recorded; reading its first %.1f s", name, seconds);
	else if (source->elsewhere)
		note("run %s is still being recorded on %s, or was cut off; reading its first %.1f s%s",
		     name, source->run.host, seconds, hint);
	else if (source->remote)
		note("run %s is still being recorded, was cut off, or was not all sent; reading its first %.1f s",
		     name, seconds);
	else
		note("run %s was cut off after %.1f s%s", name, seconds, hint);
}

const char *runs_state(const struct source *source)
{
	if (source->end_unknown || source->nr_damaged)
		return "damaged";
	if (source->ending.closed)
		return why_abandoned(source) ? STATE_CUT_OFF : "ended";
	if (source->live)
		return "recording";
	return source->remote || source->elsewhere ? "unfinished" : STATE_CUT_OFF;
}

int runs_check_damage(struct source *source, struct error *err)
{
	if (!source->nr_damaged)
		return 0;
	if (source_verify(source, err))
		return -1;
	return fail(
		err,
		"%s is cut short or damaged: %s; what can be read was used, and %s may have the rest",
		source->origin, source->damage.text,
		source->remote ? "the recording" : "another copy");
}

void progress_show(const struct source *source, uint64_t time_ns)
{
	uint64_t now = clock_ns(CLOCK_MONOTONIC_COARSE);
	g_autofree char *name = NULL;

	if (!progress.next_ns)
		progress.next_ns = isatty(STDERR_FILENO) ? now + PROGRESS_DELAY_NS : FOREVER;
	if (now < progress.next_ns || !source->tally.end_ns)
		return;
	progress.next_ns = now + PROGRESS_INTERVAL_NS;
	progress.shown = true;
	name = text_printable(source->run.name);
	fprintf(stderr, "\r%s: %.0f%%\033[K", name,
		100 * (double)time_ns / (double)source->tally.end_ns);
}

void progress_clear(void)
{
	if (progress.shown)
		fputs("\r\033[K", stderr);
	progress.shown = false;
}
