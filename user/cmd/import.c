// SPDX-License-Identifier: GPL-2.0
#include <glib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text_file.h"
#include "cmd/commands.h"
#include "import/import.h"
#include "store/files.h"
#include "store/recorder.h"
#include "store/store.h"

enum {
	COPY_MIB_MAX = 256
};

struct target {
	struct recorder *recorder;
	size_t nr_snapshots;
	bool timed;
};

/* The reader goes through a file more than once, so a pipe, or UTF-16, is copied to one. */
static FILE *open_seekable(const char *path, struct error *err)
{
	FILE *in = strcmp(path, "-") ? fopen(path, "re") : stdin, *copy;
	g_autofree char *name = NULL;
	char start[2] = "";
	struct stat status;

	if (!in)
		return fail_null(err, "cannot open %s: %m", path);
	if (!fstat(fileno(in), &status) && S_ISREG(status.st_mode) &&
	    pread(fileno(in), start, sizeof(start), 0) >= 0 && !text_file_encoding(start))
		return in;
	copy = fdopen(g_file_open_tmp("pfnl-XXXXXX", &name, NULL), "w+");
	if (name)
		unlink(name);
	if (!copy) {
		error_set(err, false,
			  "cannot keep a copy of %s in %s; set TMPDIR to another folder", path,
			  g_get_tmp_dir());
	} else if (text_file_copy(in, copy, path, COPY_MIB_MAX, err)) {
		g_strlcat(err->text,
			  "; give a plain file in UTF-8, which is not copied and has no limit",
			  sizeof(err->text));
		fclose(copy);
		copy = NULL;
	} else {
		rewind(copy);
	}
	fclose(in);
	return copy;
}

static int record_snapshot(const struct snapshot *snapshot, void *context, struct error *err)
{
	struct target *target = context;

	target->nr_snapshots++;
	target->timed = snapshot->span.end_ns;
	return recorder_add(target->recorder, snapshot, err);
}

static void report(const struct run *run, const struct target *target)
{
	static const char *const facts[] = { FACT_RANK, FACT_CPUS, FACT_PART, FACT_COUNTS,
					     FACT_TIMES };
	size_t nr_events = 0;

	for (size_t e = 0; e < run->layout.nr_events; e++)
		nr_events += !run->layout.events[e].derived;
	note("imported run %s: %zu event%s, %zu snapshot%s, processor %s%s", run->name, nr_events,
	     nr_events == 1 ? "" : "s", target->nr_snapshots, target->nr_snapshots == 1 ? "" : "s",
	     *run->topology.processor ? run->topology.processor : "unknown (see --processor)",
	     target->timed ? "" : "; the file gives no elapsed time, so there will be no rates");
	for (size_t i = 0; i < ARRAY_SIZE(facts); i++)
		if (run_fact(run, facts[i]))
			note("run %s: %s: %s", run->name, facts[i], run_fact(run, facts[i]));
}

static int import_run(struct perf_file *file, size_t index, const char *name,
		      const struct options *options, struct error *err)
{
	struct run *run = &file->runs[index].run;
	struct target target = { 0 };

	target.recorder =
		recorder_open(run, name, options->overwrite && !index, RECORDER_WHOLE, err);
	if (!target.recorder)
		return -1;
	run_set_fact(run, "command line", "%s", options->command_line);
	if (recorder_start(target.recorder, err) ||
	    perf_file_read(file, index, record_snapshot, &target, err)) {
		recorder_discard(target.recorder);
		return -1;
	}
	if (recorder_close(target.recorder, NO_EXIT_STATUS, err))
		return -1;
	report(run, &target);
	return 0;
}

/* Copies the command that imported a stored run; NULL if none did, or it cannot be read. */
static char *imported_by(const char *name)
{
	struct error ignored;
	struct source *source = store_open(name, &ignored);
	char *command = source && !run_was_planned(&source->run) ?
				g_strdup(run_fact(&source->run, "command line")) :
				NULL;

	source_close(source);
	return command;
}

/* Removes NAME-2, NAME-3... if they came from the command that the old NAME came from. */
static int remove_later_runs(const char *name, const char *command, struct error *err)
{
	g_autofree char *folder = store_folder(), *stem = xasprintf("%s-", name);
	g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);

	for (const char *file; files && (file = g_dir_read_name(files));) {
		g_autofree char *later = NULL, *its = NULL;

		if (!g_str_has_prefix(file, stem) || !g_str_has_suffix(file, RECORDING_ENDING))
			continue;
		later = file_stem(file);
		its = imported_by(later);
		if (!g_strcmp0(its, command) && store_remove(later, err))
			return -1;
	}
	return 0;
}

static int import_runs(struct perf_file *file, const struct options *options, struct error *err)
{
	size_t first = file->scanner.first_foreign, nr_foreign = file->scanner.nr_foreign;
	g_autofree char *old =
		options->overwrite && options->savename ? imported_by(options->savename) : NULL;
	int ret = import_run(file, 0, options->savename, options, err);

	if (!ret && old)
		ret = remove_later_runs(options->savename, old, err);
	for (size_t i = 1; !ret && i < file->nr_runs; i++) {
		g_autofree char *name = xasprintf("%s-%zu", file->runs[0].run.name, i + 1);

		ret = import_run(file, i, name, options, err);
	}
	if (!ret && nr_foreign)
		note("passed over %zu line%s with no count of perf's, from line %zu on", nr_foreign,
		     nr_foreign == 1 ? "" : "s", first);
	if (!ret && file->scanner.cut_line)
		note("passed over line %zu, where the file is cut short", file->scanner.cut_line);
	return ret;
}

static int import_main(const struct options *options, struct error *err)
{
	g_autoptr(GString) events = g_string_new("");
	struct perf_file *file;
	FILE *stream;
	int ret = -1;

	if (options->arguments.nr != 1)
		return fail_usage(err, "import takes one file, as in: %s",
				  options->command->example);
	if (options->events.nr && !options->processor)
		return fail_usage(err,
				  "--event needs --processor, since each has its own encodings");
	for (size_t i = 0; i < options->events.nr; i++)
		g_string_append_printf(events, "%s,", options->events.list[i]);
	stream = open_seekable(options->arguments.list[0], err);
	if (!stream)
		return -1;
	file = perf_file_open(stream, options->arguments.list[0], options->processor,
			      events->len ? events->str : NULL, err);
	if (file) {
		ret = import_runs(file, options, err);
		perf_file_close(file);
	}
	fclose(stream);
	return ret;
}

const struct command command_import = {
	.name = "import",
	.summary = "Make a run of perf stat's output",
	.arguments = "FILE",
	.options = "savename overwrite processor event",
	.example = "pfnl import perf.txt --savename old",
	.run = import_main,
};
