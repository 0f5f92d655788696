// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <inttypes.h>
#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/moment.h"
#include "base/text.h"
#include "cmd/commands.h"
#include "cmd/runs.h"
#include "cmd/show.h"
#include "store/service_files.h"
#include "store/store.h"

#define ROW "  %-16s  %9s  %9s  %6s  %-10s  %4s  %s\n"

enum {
	CELL_MAX = 32,
	QUICK_MIB = 64 /* a larger file is read through only if it is named */
};

/* An imported file may give no time. */
static bool is_timed(const struct source *source)
{
	return source->tally.end_ns || !source->run.layout.prescaled;
}

static void print_padded(const char *bytes, size_t width)
{
	g_autofree char *text = text_printable(bytes);

	printf("%s%*s", text, (int)(width - MIN(width, text_width(text))), "");
}

static void print_row(const struct source *source, size_t width)
{
	g_autofree char *watched = text_printable(source->run.application		    ?:
							  run_fact(&source->run, FACT_CPUS) ?:
							  "(the whole machine)");
	char started[CELL_MAX] = "-", seconds[CELL_MAX] = "-", snapshots[CELL_MAX] = "-";
	char valid[CELL_MAX] = "-", status[CELL_MAX] = "-";
	const struct tally *tally = &source->tally;
	time_t when = source->run.started_ns / 1000000000;

	if (when)
		strftime(started, CELL_MAX, "%F %R", localtime(&when));
	if (!source->end_unknown) {
		if (is_timed(source))
			snprintf(seconds, CELL_MAX, "%.1f", (double)tally->end_ns / 1e9);
		snprintf(snapshots, CELL_MAX, "%" PRIu64, tally->snapshots);
	}
	/* Rounded down, so that 100% means all. */
	if (tally->snapshots)
		snprintf(valid, CELL_MAX, "%.1f%%",
			 floor(1000 * (double)tally->valid /
			       (double)(tally->snapshots + tally->lost)) /
				 10);
	if (source->ending.exit_status >= 0)
		snprintf(status, CELL_MAX, "%d", source->ending.exit_status);
	print_padded(source->run.name, width);
	printf(ROW, started, seconds, snapshots, valid, runs_state(source), status, watched);
}

static void print_detail(const char *key, const char *bytes)
{
	g_autofree char *line = xasprintf("    %s: %s", key, bytes);

	print_padded(line, 0);
	putchar('\n');
}

static void print_calibration(const struct topology *topology)
{
	json_t *sections = calibration_json(topology), *settings, *value;
	const char *section, *name;

	json_object_foreach(sections, section, settings) {
		json_object_foreach(settings, name, value) {
			g_autofree char *key = xasprintf("%s %s", section, name);

			print_detail(key, json_string_value(value));
		}
	}
	json_decref(sections);
}

static void print_details(const struct source *source)
{
	const struct run *run = &source->run;
	char key[CELL_MAX * 2];

	if (!source->remote)
		print_detail("file", source->origin);
	if (run->host)
		print_detail("host", run->host);
	if (*run->topology.brand)
		print_detail("processor", run->topology.brand);
	for (size_t i = 0; i < run->nr_facts; i++)
		print_detail(run->facts[i].key, run->facts[i].text);
	print_calibration(&run->topology);
	for (size_t i = 0; i < run->nr_marks; i++) {
		uint64_t time_ns = run->marks[i].time_ns;
		char clock[MOMENT_TEXT_MAX];

		if (run_fact(run, FACT_SERVICE_FILE))
			snprintf(
				key, sizeof(key), "mark at %s",
				moment_text(clock, (int64_t)((uint64_t)run->started_ns + time_ns)));
		else
			snprintf(key, sizeof(key), "mark at %.3f s", (double)time_ns / 1e9);
		print_detail(key, run->marks[i].text);
	}
}

/* NULL for NULL, which leaves its key out. */
static json_t *json_text(const char *bytes)
{
	g_autofree char *text = bytes ? text_utf8(bytes) : NULL;

	return json_string(text);
}

static json_t *json_number_if(bool known, uint64_t number)
{
	return known ? json_integer((json_int_t)number) : NULL;
}

static void print_json(const struct source *source)
{
	const struct run *run = &source->run;
	const struct tally *tally = &source->tally;
	json_t *facts = json_object(), *marks = json_array(), *all = json_object();
	bool tallied = !source->end_unknown;

	for (size_t i = 0; i < run->nr_facts; i++)
		json_object_set_new(facts, run->facts[i].key, json_text(run->facts[i].text));
	for (size_t i = 0; i < run->nr_marks; i++)
		json_array_append_new(marks, json_pack("{s:f,s:o}", "time",
						       (double)run->marks[i].time_ns / 1e9, "text",
						       json_text(run->marks[i].text)));
	json_object_set_new(all, "run", json_text(run->name));
	json_object_set_new(all, "file", json_text(source->remote ? NULL : source->origin));
	json_object_set_new(all, "host", json_text(run->host));
	json_object_set_new(all, "application", json_text(run->application));
	json_object_set_new(all, "started",
			    run->started_ns ? json_real((double)run->started_ns / 1e9) : NULL);
	json_object_set_new(all, "seconds",
			    tallied && is_timed(source) ? json_real((double)tally->end_ns / 1e9) :
							  NULL);
	json_object_set_new(all, "snapshots", json_number_if(tallied, tally->snapshots));
	json_object_set_new(all, "valid", json_number_if(tallied, tally->valid));
	json_object_set_new(all, "lost", json_number_if(tallied, tally->lost));
	json_object_set_new(all, "state", json_string(runs_state(source)));
	json_object_set_new(all, "damage",
			    json_text(source->nr_damaged ? source->damage.text : NULL));
	json_object_set_new(all, "exit_status",
			    json_number_if(source->ending.exit_status >= 0,
					   (uint64_t)source->ending.exit_status));
	json_object_set_new(all, "marks", marks);
	json_object_set_new(all, "facts", facts);
	json_object_set_new(all, "calibration", calibration_json(&run->topology));
	json_dumpf(all, stdout, JSON_COMPACT | JSON_REAL_PRECISION(15));
	putchar('\n');
	json_decref(all);
}

static size_t print_heading(const struct catalogue *catalogue)
{
	size_t width = strlen("run");

	for (size_t i = 0; i < catalogue->nr_chosen; i++) {
		const struct entry *entry = &catalogue->entries[catalogue->chosen[i]];
		g_autofree char *name = text_printable(entry->name ?: entry->path);

		width = MAX(width, text_width(name));
	}
	print_padded("run", width);
	printf(ROW, "started", "seconds", "snapshots", "valid", "state", "exit", "watched");
	return width;
}

/* In a store that several users share, the others' runs are usually private. */
static bool is_private(const struct entry *entry)
{
	return entry->path && faccessat(AT_FDCWD, entry->path, R_OK, AT_EACCESS) && errno == EACCES;
}

/* Renamed or deleted since the store was read. */
static bool is_gone(const struct entry *entry)
{
	return entry->path && entry->name && !store_has(entry->name);
}

static bool is_large(const struct entry *entry)
{
	struct stat status;

	return entry->path && !stat(entry->path, &status) && status.st_size > QUICK_MIB << 20;
}

static void print_run(const struct source *source, bool json, size_t width, bool details)
{
	if (json) {
		print_json(source);
		return;
	}
	print_row(source, width);
	if (source->nr_damaged)
		print_detail("damage", source->damage.text);
	if (details)
		print_details(source);
}

static int print_runs(struct catalogue *catalogue, bool json, bool named, struct error *err)
{
	size_t width = json ? 0 : print_heading(catalogue);
	size_t nr_unread = 0, nr_private = 0, nr_large = 0;
	bool details = named && catalogue->nr_chosen == 1;

	for (size_t i = 0; i < catalogue->nr_chosen; i++) {
		const struct entry *entry = &catalogue->entries[catalogue->chosen[i]];
		struct source *source = catalogue_open(catalogue, i, err);
		bool large = source && !named && is_large(entry);

		nr_large += large;
		/* The service's gigabytes are searched only where its files are listed. */
		if (source && (large || entry->is_service || !source_verify(source, err))) {
			print_run(source, json, width, details);
		} else if (!details && is_private(entry)) {
			nr_private++;
		} else if (named || !is_gone(entry)) {
			fflush(stdout);
			note("%s", err->text);
			nr_unread++;
		}
		source_close(source);
	}
	if (fflush(stdout))
		return fail(err, "cannot write to standard output: %m");
	if (nr_private)
		note("left out %zu run%s that you may not read; an owner can share one with chmod",
		     nr_private, nr_private == 1 ? "" : "s");
	if (nr_large)
		note("did not search %zu run%s of over %d MiB for damage; pfnl list '*' does",
		     nr_large, nr_large == 1 ? "" : "s", QUICK_MIB);
	return nr_unread ? 1 : 0;
}

static int run_list(const struct options *options, struct error *err)
{
	struct catalogue catalogue FREED_BY(catalogue_free) = { 0 };
	bool json, named = runs_are_named(options);

	if (show_format(options->format, &json, err) || runs_read(&catalogue, options, err) ||
	    (named && runs_choose(&catalogue, options, err)))
		return -1;
	if (!named)
		catalogue_choose_all(&catalogue);
	if (catalogue.nr_chosen)
		return print_runs(&catalogue, json, named, err);
	note("there are no runs in %s yet; 'pfnl monitor' and 'pfnl import' make them",
	     catalogue.place);
	return 0;
}

const struct command command_list = {
	.name = "list",
	.summary = "List the recorded runs, or show all that is known about one",
	.arguments = "[RUN]...",
	.options = "app app-exist format influx config",
	.example = "pfnl list 'gups-*'",
	.run = run_list,
};
