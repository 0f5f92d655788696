/* SPDX-License-Identifier: GPL-2.0 */
/* The command line. A new option is a field here and a row in option_table.c. */
#ifndef PFNL_CMD_OPTIONS_H
#define PFNL_CMD_OPTIONS_H

#include <stdint.h>
#include <stdio.h>

#include "machine/config.h"
#include "model/model.h"

struct words {
	const char **list;
	size_t nr;
};

/* What was not given is NULL, 0 or false. */
struct options {
	const struct command *command;
	struct words apps, app_exists, pids, cgroups, events;
	struct words arguments; /* what is not an option */
	bool dashes; /* there was a "--" */
	const char *path, *pmu, *by;
	const char *online, *view;
	const char *savename, *influx, *file, *format;
	const char *cpus, *reader_cpus;
	const char *config, *write;
	const char *from, *to, *per;
	const char *processor, *event_list;
	const char *cutoff, *coalesce;
	uint64_t time_ns, duration_ns, every_ns, count, sample_period;
	bool wait, quiet, skip_busy, force, overwrite, no_samples, series, perf, bundle, help;
	uint64_t last_ns, split_ns, max_age_ns, max_bytes;
	bool with_arguments, follow, service;
	struct model_options model;

	struct selection selection; /* from path, pmu and by */
	int64_t typed_ns; /* since the epoch; read before anything that could be slow */
	char *command_line; /* as typed, quoted for a shell */
};

struct command {
	const char *name;
	const char *alias; /* or NULL */
	const char *summary;
	const char *arguments; /* for the usage line; NULL if it takes none */
	const char *options; /* the names of those it takes, with spaces between */
	const char *example;
	/* Gives the exit status, or -1 with an error. */
	int (*run)(const struct options *options, struct error *err);
};

/* argv[0] is the command's name. */
int options_parse(struct options *options, const struct command *command, int argc, char **argv,
		  struct error *err);
void options_free(struct options *options);

/* The settings of --config, or else the caller's own. They are read once, as it may be a pipe. */
const struct config *options_settings(const struct options *options, struct error *err);

/* By --format, or else by the ending of --file. */
bool options_want_workbook(const struct options *options);

#endif
