// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "base/caller.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/suggest.h"
#include "cmd/commands.h"
#include "cmd/option_table.h"
#include "store/recording.h"

enum {
	EXIT_USAGE = 2
};

/* In the order of the help. The views follow, under the last heading. */
static const struct {
	const struct command *command;
	const char *heading; /* of the group that it begins; or NULL */
} commands[] = {
	{ &command_doctor, "What most people need, in this order" },
	{ &command_calibrate, NULL },
	{ &command_monitor, NULL },
	{ &command_report, NULL },
	{ &command_compare, NULL },
	{ &command_list, "Keeping runs" },
	{ &command_mark, NULL },
	{ &command_import, NULL },
	{ &command_export, NULL },
	{ &command_topo, "About this machine" },
	{ &command_plan, NULL },
	{ &command_build, "One side of a run, in full" },
	{ &command_esti, NULL },
	{ &command_analy, NULL },
	{ &command_mater, NULL },
};

/* NULL past the last. */
static const struct command *command_at(size_t index)
{
	return index < ARRAY_SIZE(commands) ? commands[index].command :
					      view_command_at(index - ARRAY_SIZE(commands));
}

static void print_overview(FILE *out)
{
	fputs("pfnl: a profiler for CXL memory on Intel Xeons\n\n"
	      "usage: pfnl COMMAND [OPTION]...\n",
	      out);
	for (size_t i = 0; command_at(i); i++) {
		if (i < ARRAY_SIZE(commands) && commands[i].heading)
			fprintf(out, "\n%s:\n", commands[i].heading);
		fprintf(out, "  %-10s %s\n", command_at(i)->name, command_at(i)->summary);
	}
	fputs("\npfnl COMMAND --help shows a command's options and an example.\n", out);
}

static const struct command *find_command(const char *name, struct error *err)
{
	struct suggestion suggestion = { .typed = name };

	for (size_t i = 0; command_at(i); i++) {
		const struct command *command = command_at(i);

		if (!strcmp(name, command->name) ||
		    (command->alias && !strcmp(name, command->alias)))
			return command;
		suggestion_offer(&suggestion, "", command->name);
	}
	error_set(err, true, "unknown command '%s'%s; see pfnl --help", name, suggestion.hint);
	return NULL;
}

static int protect_recording(const char *option, const char *path, struct error *err)
{
	if (!path || !recording_is_at(path))
		return 0;
	return fail_usage(err, "--%s would overwrite a recording; choose another name", option);
}

static int run_command(const struct options *options, struct error *err)
{
	const char *bundle =
		options->bundle && options->arguments.nr ? *options->arguments.list : NULL;

	if (caller_adopt_files(err) || protect_recording("file", options->file, err) ||
	    protect_recording("write", options->write, err) ||
	    protect_recording("bundle", bundle, err))
		return -1;
	return options->command->run(options, err);
}

static int dispatch(int argc, char **argv, struct error *err)
{
	int64_t typed_ns = (int64_t)clock_ns(CLOCK_REALTIME);
	bool help =
		!strcmp(argv[0], "help") || !strcmp(argv[0], "--help") || !strcmp(argv[0], "-h");
	const struct command *command;
	struct options options FREED_BY(options_free) = { 0 };

	if (!strcmp(argv[0], "--version")) {
		puts("pfnl " PFNL_VERSION);
		return 0;
	}
	if (!strcmp(argv[0], "--values"))
		return values_print(argc == 2 ? argv[1] : "", err);
	if (help && argc == 1) {
		print_overview(stdout);
		return 0;
	}
	command = find_command(argv[help], err);
	if (!command)
		return -1;
	if (options_parse(&options, command, argc - help, argv + help, err))
		return -1;
	options.typed_ns = typed_ns;
	if (!help && !options.help)
		return run_command(&options, err);
	command_print_help(command, stdout);
	return 0;
}

int main(int argc, char **argv)
{
	struct error err = { 0 };
	int status;

	if (argc < 2) {
		print_overview(stderr);
		return EXIT_USAGE;
	}
	status = dispatch(argc - 1, argv + 1, &err);
	if (!status && fflush(stdout))
		status = fail(&err, "cannot write to standard output: %m");
	if (status >= 0)
		return status;
	note("%s", err.text);
	return err.usage ? EXIT_USAGE : EXIT_FAILURE;
}
