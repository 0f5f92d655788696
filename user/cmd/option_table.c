// SPDX-License-Identifier: GPL-2.0
#include "cmd/option_table.h"

#include <glib.h>
#include <string.h>

#include "base/memory.h"
#include "machine/processor.h"

#define AT(field) offsetof(struct options, field)

const struct option_spec option_specs[] = {
	{ "app", "RUN", WORDS, AT(apps),
	  "a run's name, glob, path or monitored command; may repeat" },
	{ "app-exist", "RUN", WORDS, AT(app_exists), "the same as --app" },
	{ "pid", "PID", WORDS, AT(pids), "make a process and its descendants the application" },
	{ "cgroup", "PATH", WORDS, AT(cgroups),
	  "make all that runs in or below a cgroup the application" },
	{ "wait", NULL, FLAG, AT(wait), "wait until --app-exist matches, or --cgroup exists" },
	{ "path", "LIST", LIST, AT(path),
	  "kinds of request: DRd, RFO, HWPF, DWr, LD, ST (default: all)" },
	{ "pmu", "LIST", LIST, AT(pmu), "components: L2, core32-SB, MC, socket1-CHA0-31, default" },
	{ "by", "WHAT", TEXT, AT(by), "split the core's rows by process, cgroup, user or core" },
	{ "event", "EVENT", WORDS, AT(events),
	  "count an event, as perf's -e takes it; may repeat" },
	{ "event-list", "PATH", TEXT, AT(event_list),
	  "Intel's perfmon JSON, a file or a folder, for --event's names" },
	{ "time", "SECONDS", SECONDS, AT(time_ns), "a snapshot's length, from 0.001 (default: 5)" },
	{ "count", "N", COUNT, AT(count), "stop after this many snapshots" },
	{ "duration", "SECONDS", SECONDS, AT(duration_ns), "stop after this long" },
	{ "online", "LIST", LIST, AT(online), "models to show as it runs (default: build)" },
	{ "view", "LIST", LIST, AT(view),
	  "views to record and show: latency, c2c, advise, tiering, ddio, dir, bound" },
	{ "cpus", "LIST", LIST, AT(cpus), "count core events only on these CPUs, as in 0-3,8" },
	{ "reader-cpu", "LIST", LIST, AT(reader_cpus),
	  "the CPUs that pay for sampling, one for each socket" },
	{ "no-samples", NULL, FLAG, AT(no_samples), "take no PEBS samples of load latency" },
	{ "sample-period", "N", COUNT, AT(sample_period),
	  "sample one slow load in N (default: aim at a rate)" },
	{ "savename", "RUN", TEXT, AT(savename), "the run's name" },
	{ "overwrite", NULL, FLAG, AT(overwrite), "replace a run of that name" },
	{ "service", NULL, FLAG, AT(service),
	  "record the machine for weeks, as pfnl.service does" },
	{ "split", "TIME", SECONDS, AT(split_ns),
	  "the length of the service's files (default: 1h)" },
	{ "max-size", "SIZE", BYTES, AT(max_bytes),
	  "the most that they take in all (default: 4G)" },
	{ "max-age", "TIME", SECONDS, AT(max_age_ns), "how long they are kept (default: 30d)" },
	{ "quiet", NULL, FLAG, AT(quiet), "only record" },
	{ "skip-busy", NULL, FLAG, AT(skip_busy), "leave alone, and mark, boxes that others use" },
	{ "force", NULL, FLAG, AT(force), "take boxes that others use" },
	{ "series", NULL, FLAG, AT(series), "figures for each snapshot, not for the whole run" },
	{ "every", "SECONDS", SECONDS, AT(every_ns), "a series of spans of this length" },
	{ "from", "TIME|MARK", TEXT, AT(from),
	  "start at seconds into the run, a time or date, or a mark" },
	{ "to", "TIME|MARK", TEXT, AT(to), "end at such a time or mark" },
	{ "last", "TIME", SECONDS, AT(last_ns), "only this much of the run's end, such as 10m" },
	{ "follow", NULL, FLAG, AT(follow), "keep reading a live run, until it ends or Ctrl-C" },
	{ "per", "total|instruction", TEXT, AT(per),
	  "the basis (default: total, if the runs did the same work)" },
	{ "option", "cluster|trend", TEXT, AT(model.option), "find phases, or trend and season" },
	{ "placement", "cxl|dram", TEXT, AT(model.placement), "where all the run's memory was" },
	{ "latency-ratio", "R", NUMBER, AT(model.latency_ratio),
	  "the slow tier's latency over DRAM's, such as 2.25" },
	{ "top", "N", COUNT, AT(model.top),
	  "rows in each ranking (default: 10; under a line of c2c, 32)" },
	{ "cutoff", "PERCENT", TEXT, AT(cutoff),
	  "list lines with this share of the HITMs (default: 0.15)" },
	{ "coalesce", "LIST", LIST, AT(coalesce),
	  "split offsets by pid, tid, ip, symbol (default: pid,tid,ip)" },
	{ "explain", NULL, FLAG, AT(model.explain), "show each figure's formula and raw counts" },
	{ "influx", "URL", TEXT, AT(influx), "read the runs from this InfluxDB server" },
	{ "file", "FILE", TEXT, AT(file), "write here; the ending chooses the format" },
	{ "format", "FORMAT", TEXT, AT(format),
	  "table, json, csv, influx, xlsx, html or svg; json is an object a line" },
	{ "with-arguments", NULL, FLAG, AT(with_arguments),
	  "put the program's arguments in pages, workbooks and InfluxDB" },
	{ "perf", NULL, FLAG, AT(perf), "print the perf stat command for these events" },
	{ "processor", "NAME", TEXT, AT(processor), "plan for another machine: " PROCESSOR_NAMES },
	{ "config", "FILE", TEXT, AT(config), "settings, as topo --write saves them" },
	{ "write", "FILE", TEXT, AT(write), "save the settings as an editable file" },
	{ "bundle", NULL, FLAG, AT(bundle),
	  "write a report to send us, to FILE (default: pfnl-bundle.json)" },
	{ "help", NULL, FLAG, AT(help), "show this" },
	{ 0 },
};

/*
 * What an option means to the commands that take it in a sense of their own. With no help,
 * they accept it but it plays no part, so it is not shown.
 */
static const struct meaning {
	const char *commands, *option, *argument, *help;
} meanings[] = {
	{ "monitor", "app", "COMMAND", "launch this command; the same as -- COMMAND" },
	{ "monitor", "app-exist", "NAME", "watch running programs by name, as in parsec_gups" },
	{ "monitor", "influx", "URL", "send the run to this InfluxDB server too" },
	{ "export", "influx", "URL",
	  "send the runs to this server; with --file or --format, read them from it" },
	{ "mark", "app", "RUN", "the run to mark, if several are being recorded" },
	{ "compare", "by", "WHAT", "split the rows by process, cgroup or user" },
	{ "import", "event", "EVENTS", "what perf's -e got, to tell what a name= stands for" },
	{ "import", "processor", "NAME", "where perf ran: " PROCESSOR_NAMES },
	{ "list topo plan doctor", "format", "FORMAT", "table or json" },
	{ "report", "format", "FORMAT", "html, table or svg; svg needs --file FOLDER/" },
	{ "report", "file", "FILE", "write here; a page ends in .html" },
	{ "export", "file", "FILE",
	  "write here; .xlsx gets the models too, others only raw counts" },
	{ "latency", "top", "N", "rows in each ranking (default: 10)" },
	{ "advise", "top", "N", "areas in the table (default: 10)" },
	{ "c2c", "top", "N", "rows under each line (default: 32)" },
	{ "latency c2c advise ddio dir bound", "path", NULL, NULL },
	{ "report", "series", NULL, NULL },
};

static bool has_word(const char *words, const char *word)
{
	g_auto(GStrv) list = g_strsplit(words, " ", 0);

	return g_strv_contains((const char *const *)list, word);
}

bool command_takes(const struct command *command, const struct option_spec *spec)
{
	return !strcmp(spec->name, "help") || has_word(command->options, spec->name);
}

static struct meaning meaning_of(const struct command *command, const struct option_spec *spec)
{
	for (size_t i = 0; i < ARRAY_SIZE(meanings); i++)
		if (!strcmp(meanings[i].option, spec->name) &&
		    has_word(meanings[i].commands, command->name))
			return meanings[i];
	return (struct meaning){ .argument = spec->argument, .help = spec->help };
}

void command_print_help(const struct command *command, FILE *out)
{
	fprintf(out, "usage: pfnl %s [OPTION]...%s%s\n%s.\n\n", command->name,
		command->arguments ? " " : "", command->arguments ? command->arguments : "",
		command->summary);
	for_each_spec(spec) {
		struct meaning meaning = meaning_of(command, spec);
		char synopsis[64];

		snprintf(synopsis, sizeof(synopsis), "--%s %s", spec->name,
			 meaning.argument ? meaning.argument : "");
		if (command_takes(command, spec) && meaning.help)
			fprintf(out, "  %-24s %s\n", synopsis, meaning.help);
	}
	fprintf(out, "\nExample:\n  %s\n", command->example);
}
