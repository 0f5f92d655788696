// SPDX-License-Identifier: GPL-2.0
/*
 * Stands in for monitor where there is no module: takes monitor's options, and passes seeded,
 * noisy snapshots of the real plan to the real recording code. Its arguments are
 *
 *   cores=N chas=N   in each socket              paced=1     in real time
 *   process=NAME     of the watched process      log=FILE    gets each one's number, ms and words
 *   exit=STATUS      of the launched program     lose=N      loses every Nth snapshot
 *   fsync=SECONDS    that every fsync takes      fault=N     spoils every Nth
 *   host=NAME        of the machine              raw=1       counts four CHA events only
 *   gate=FILE        must exist before the run ends
 *   until=FILE       ends the run once it exists
 *   network=TYPE     of the file system that the run says it is on
 *   start=SECONDS    since the epoch, at which it says that it began
 *   machine=1        watches no application, as with --service
 *   brief=N          new processes in each snapshot, of 0.1 ms each; a thousand to a cgroup
 *   balancing=MODE   of NUMA balancing, which the run says that it found
 *   foreign=1        the service's first file has another machine's id
 *   jobs=N           busy processes that share the CPUs out, each in a cgroup of its own
 *
 * With --format it prints the build model's figures as it goes.
 */
#include <fcntl.h>
#include <glib.h>
#include <inttypes.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../wait.h"
#include "support/fixture.h"

#include "base/caller.h"
#include "base/clock.h"
#include "cmd/record.h"
#include "data/tiering/settings.h"
#include "output/output.h"
#include "store/files.h"

static const struct command command = {
	.name = "monitor",
	.arguments = "[KEY=VALUE]...",
	.options = "app path pmu time count savename overwrite influx config format with-arguments "
		   "service split max-size max-age by",
};

static struct options options;
static struct error err;

static const char *setting(const char *key, const char *otherwise)
{
	for (size_t i = 0; i < options.arguments.nr; i++) {
		const char *word = options.arguments.list[i];

		if (!strncmp(word, key, strlen(key)) && word[strlen(key)] == '=')
			return word + strlen(key) + 1;
	}
	return otherwise;
}

static int number(const char *key, const char *otherwise)
{
	return (int)strtol(setting(key, otherwise), NULL, 10);
}

/* SQLite finds this before the C library's. */
int fdatasync(int fildes)
{
	let_time_pass(number("fsync", "0"), "a slow disk");
	return (int)syscall(SYS_fdatasync, fildes);
}

static void must(bool succeeded)
{
	if (succeeded)
		return;
	note("%s", err.text);
	exit(err.usage ? 2 : 1);
}

/* Each event has a rate of its own, and each count is within 10% of it. */
static void add_noise(uint64_t *words, const struct rotation *rotation, uint64_t *seed)
{
	for (const struct group *g = rotation->groups; g < rotation->groups + rotation->nr_groups;
	     words += 1 + g->size, g++)
		for (unsigned int i = 0; i < g->size; i++)
			if (g->events[i] != NO_EVENT)
				words[1 + i] = (words[0] >> (4 + g->events[i] % 9)) *
					       (900 + fixture_random(seed) % 200) / 1000;
}

static void give_job(struct snapshot *snapshot, size_t task, int job)
{
	g_autofree char *cgroup = xasprintf("/system.slice/slurmstepd.scope/job_%d/step_0", job);

	snapshot->tasks[task].job = (struct job){ snapshot_keep_text(snapshot, cgroup), "alice" };
}

static void add_task(struct snapshot *snapshot, const struct run *run, int cpu, int pid,
		     const char *name, uint64_t *seed)
{
	double cycles = (double)(snapshot->span.covered_ns + fixture_random(seed) % 100000);
	size_t task = fixture_task(snapshot, run, cpu, pid, name,
				   pid == 412 && run->application ? TASK_WATCHED : 0, cycles);

	add_noise(snapshot_task_words(snapshot, run, task), &run->layout.rotations[UNIT_CORE],
		  seed);
}

static void make_snapshot(struct snapshot *snapshot, const struct run *run, uint64_t n)
{
	const struct layout *layout = &run->layout;
	uint64_t seed = n, fault = (uint64_t)number("fault", "0");
	size_t jobs = (size_t)number("jobs", "0");

	fixture_snapshot(snapshot, run, n);
	snapshot->cost = (struct cost){ 4000 + n % 7, 900, layout->ticks_per_snapshot, 0 };
	for (size_t b = 0; b < run->topology.nr_boxes; b++)
		if (layout->seats[b].counted)
			add_noise(snapshot->words + layout->seats[b].offset,
				  &layout->rotations[run->topology.boxes[b].unit], &seed);
	for (size_t i = 0; i < layout->nr_cpus; i++) {
		int job = (int)(i * jobs / layout->nr_cpus);

		add_task(snapshot, run, layout->cpus[i], 412 + 100 * job,
			 setting("process", "gups"), &seed);
		if (jobs)
			give_job(snapshot, snapshot->nr_tasks - 1, job);
		if (i % 4 == 0)
			add_task(snapshot, run, layout->cpus[i], 500, "neighbour", &seed);
	}
	for (int i = 0, brief = number("brief", "0"); i < brief && layout->nr_cpus; i++) {
		int cpu = layout->cpus[(size_t)i % layout->nr_cpus], born = (int)n * brief + i;

		give_job(snapshot, fixture_task(snapshot, run, cpu, 100000 + born, "brief", 0, 2e5),
			 1000 + born / 1000);
	}
	if (fault && (n + 1) % fault == 0)
		snapshot_set_fault(snapshot, run, 0, FAULT_OVERWRITTEN);
	if (snapshot->span.end_ns % 1000000000 >= snapshot->span.covered_ns)
		return;
	snapshot->tiering.span = snapshot->span;
	snapshot->tiering.promoted_pages = 100;
	snapshot->tiering.demoted_pages = 7;
	*APPEND(snapshot->tiering.residency, snapshot->tiering.nr_residency) =
		(struct residency){ 412, 0, .bytes = (n + 1) << 20 };
}

static void show(struct output *output, const struct run *run, const struct snapshot *snapshot)
{
	const struct analysis analysis = { .run = run,
					   .selection = &options.selection,
					   .sink = output_sink(output) };

	model_build.analyse(&analysis, snapshot);
	must(!output_end_span(output, &err));
}

static void sample(struct record *record, const struct run *run, struct output *output)
{
	int log = open(setting("log", "/dev/null"), O_WRONLY | O_CREAT | O_TRUNC, 0666);
	uint64_t lose = (uint64_t)number("lose", "0");
	int64_t started_ns = run->started_ns; /* the service moves that on with each file */
	struct snapshot snapshot;

	snapshot_init(&snapshot, run);
	for (uint64_t n = 0; !options.count || n < options.count; n++) {
		int64_t due_ns;

		make_snapshot(&snapshot, run, n);
		due_ns = started_ns + (int64_t)snapshot.span.end_ns;
		if (number("paced", "0"))
			let_time_pass((double)(due_ns - (int64_t)clock_ns(CLOCK_REALTIME)) / 1e9,
				      "the span of the snapshot");
		if (!access(setting("until", ""), F_OK))
			break;
		if (lose && (n + 1) % lose == 0)
			continue;
		if (record_add(record, &snapshot, &err) || recorder_check(record->recorder, &err))
			break;
		dprintf(log, "%" PRIu64 " %" PRId64 " %zu\n", n,
			((int64_t)clock_ns(CLOCK_REALTIME) - started_ns) / 1000000,
			run->layout.nr_words +
				snapshot.nr_tasks * run->layout.rotations[UNIT_CORE].nr_words);
		if (output)
			show(output, run, &snapshot);
	}
	snapshot_free(&snapshot);
	close(log);
}

/* As monitor --event would plan it: the first group alone, on every CHA. */
static void keep_one_group(struct run *run)
{
	struct layout *layout = &run->layout;

	for (size_t unit = 0; unit < UNITS; unit++)
		layout->rotations[unit].nr_groups = unit == UNIT_CHA;
	for (size_t b = 0; b < run->topology.nr_boxes; b++)
		layout->seats[b].counted = run->topology.boxes[b].unit == UNIT_CHA;
	layout->nr_cpus = 0;
	layout_finish(layout, &run->topology);
}

int main(int argc, char **argv)
{
	struct output *output = NULL;
	struct record record;
	struct config config;
	struct run run;

	must(!options_parse(&options, &command, argc, argv, &err) && !caller_adopt_files(&err) &&
	     !config_load(&config, options.config, &err));
	fixture_run(&run,
		    (struct fixture){ .path = options.path,
				      .pmu = options.pmu,
				      .whole_machine = options.service || number("machine", "0"),
				      .cores = (unsigned int)number("cores", "1"),
				      .chas = (unsigned int)number("chas", "4"),
				      .seconds = (double)options.time_ns / 1e9 });
	if (number("raw", "0"))
		keep_one_group(&run);
	free(run.host);
	run.host = xstrdup(setting("host", g_get_host_name()));
	if (setting("network", NULL))
		run_set_fact(&run, FACT_FILE_SYSTEM, "%s", setting("network", NULL));
	if (setting("balancing", NULL))
		run_set_fact(&run, FACT_BALANCING, "%s", setting("balancing", NULL));
	if (options.apps.nr) {
		free(run.application);
		run.application = xstrdup(options.apps.list[0]);
	}
	must(!record_open(&record, &run, &options, &config, &err));
	if (number("foreign", "0"))
		run_set_fact(&run, "machine", "another");
	if (options.format) {
		must((output = output_open(options.format, NULL, &err)));
		output_begin_run(output, &run);
	}
	run.started_ns = strtoll(setting("start", "0"), NULL, 10) * (int64_t)NS_PER_SECOND ?:
				 (int64_t)clock_ns(CLOCK_REALTIME);
	must(!record_start(&record, &err));
	sample(&record, &run, output);
	EVENTUALLY(!access(setting("gate", "/"), F_OK));
	run_set_fact(&run, "learnt last", "yes");
	must(!record_close(&record, number("exit", "-1"), &err));
	must(!output || !output_close(output, &err));
	run_free(&run);
	options_free(&options);
	return 0;
}
