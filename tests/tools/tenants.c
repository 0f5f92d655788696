// SPDX-License-Identifier: GPL-2.0
/*
 * usage: tenants [OPTION]... HOST LOAD [CGROUP [USER]]
 *
 * Stands in for monitor on a shared machine, with three jobs whose counts are known. The run
 * ended a moment ago. In each second, the demand reads from CXL are LOAD times
 *
 *   1,000,000   of redis (pid 400), in a systemd unit
 *     400,000   of solver (501), a child of job.sh (500), in a Slurm job
 *      20,000   of helper (502), solver's child, likewise
 *     100,000   of that job's short processes, which the module has pooled
 *     200,000   of guest (600), in CGROUP
 *
 * In the last snapshot, solver's pid has gone to a process of redis's. A process has a sample
 * for every 10,000 of those reads, and those of redis and guest also sample a HITM.
 */
#include <err.h>

#include "support/sampled.h"
#include "support/traffic.h"

#include "base/clock.h"
#include "cmd/jobs/focus.h"
#include "cmd/record.h"

#define REDIS "/system.slice/redis.service"
#define SLURM "/system.slice/slurmstepd.scope/job_812/step_0/user/task_0"
#define CORE_HZ 3e9

static const struct command command = {
	.name = "monitor",
	.arguments = "HOST LOAD [CGROUP [USER]]",
	.options = "savename overwrite count influx cgroup",
};

static struct tenant {
	const char *name;
	int cpu, pid, parent;
	struct job job;
	double cpus, cxl, dram, stall; /* the last is in cycles for each read */
} tenants[] = {
	{ "redis", 0, 400, 1, { REDIS, "redis" }, 1, 1e6, 1e5, 600 },
	{ "job.sh", 1, 500, 1, { SLURM, "alice" }, 0.02, 0, 1e3, 100 },
	{ "solver", 1, 501, 500, { SLURM, "alice" }, 0.5, 4e5, 0, 700 },
	{ "helper", 1, 502, 501, { SLURM, "alice" }, 0.3, 2e4, 5e6, 40 },
	{ "", 1, 0, 0, { SLURM, "alice" }, 0.15, 1e5, 0, 500 },
	{ "guest", 2, 600, 1, { "/guest", "alice" }, 1, 2e5, 2e6, 200 },
};

static struct run run;
static struct snapshot snapshot;
static struct error why;

static void must(bool succeeded)
{
	if (!succeeded)
		errx(1, "%s", why.text);
}

static void add_samples(const struct tenant *tenant)
{
	struct sample sample = { .pid = tenant->pid ?: 900,
				 .cpu = (int16_t)tenant->cpu,
				 .address = 0x10000ULL * (uint64_t)(tenant->cpu + 1),
				 .latency = 900 + 300 * (uint32_t)tenant->cpu,
				 .period = 2500,
				 .level = LEVEL_MEMORY,
				 .node = (int16_t)sampled_slow_node(&run) };

	sampled_add(&snapshot, (size_t)(tenant->cxl / 1e4), sample);
	sample.level = LEVEL_LLC;
	sample.snoop = SNOOP_HITM;
	sample.address = sample.physical = 0x5000;
	sampled_add(&snapshot, tenant->cpu == 1 ? 0 : 5, sample);
}

static void make_snapshot(uint64_t number, double load)
{
	struct program programs[ARRAY_SIZE(tenants) + 1] = { 0 };

	fixture_snapshot(&snapshot, &run, number);
	for (size_t i = 0; i < ARRAY_SIZE(tenants); i++) {
		const struct tenant *t = &tenants[i];
		struct lines reads = { .dram = t->dram, .cxl = load * t->cxl };

		programs[i] = (struct program){ t->name,
						t->cpu,
						t->pid,
						.neighbour = true,
						.cycles = t->cpus * CORE_HZ,
						.reads = reads,
						.instructions = t->cpus * CORE_HZ / 2,
						.on_memory = t->stall * (reads.dram + reads.cxl) };
		add_samples(t);
	}
	traffic_fill(&snapshot, &run, paper_timing, programs);
	for (size_t i = 0; i < ARRAY_SIZE(tenants); i++) {
		struct task *task = &snapshot.tasks[i];

		task->parent = tenants[i].parent;
		task->born_ns = (uint64_t)task->pid + (task->parent == 400 ? NS_PER_SECOND : 0);
		task->flags = task->pid ? 0 : TASK_OTHER;
		task->job = (struct job){ snapshot_keep_text(&snapshot, tenants[i].job.cgroup),
					  snapshot_keep_text(&snapshot, tenants[i].job.user) };
	}
	for (size_t i = 0; i < snapshot.samples.nr; i++)
		snapshot.samples.list[i].flags &= ~SAMPLE_WATCHED;
	sampled_expose(&snapshot, &run);
}

int main(int argc, char **argv)
{
	struct focus focus FREED_BY(focus_free) = { 0 };
	struct options options;
	struct record record;
	struct config config;
	const char **words;

	must(!options_parse(&options, &command, argc, argv, &why) &&
	     !config_load(&config, NULL, &why));
	words = options.arguments.list;
	if (options.arguments.nr < 2)
		errx(2, "usage: tenants [OPTION]... %s", command.arguments);
	if (options.arguments.nr > 2)
		tenants[5].job =
			(struct job){ words[2], options.arguments.nr > 3 ? words[3] : "alice" };
	fixture_run(&run, (struct fixture){ .chas = 4, .seconds = 1, .whole_machine = true });
	sampled_run(&run, false);
	free(run.host);
	run.host = xstrdup(words[0]);
	must(!focus_init(&focus, &run, &options, true, &why) &&
	     !record_open(&record, &run, &options, &config, &why));
	run.started_ns = (int64_t)(clock_ns(CLOCK_REALTIME) - (options.count + 1) * NS_PER_SECOND);
	must(!record_start(&record, &why));
	snapshot_init(&snapshot, &run);
	for (uint64_t n = 0; n < options.count; n++) {
		if (n + 1 == options.count) {
			tenants[2] = (struct tenant){ "save", 0, 501, 400, tenants[0].job,
						      0.1,    0, 1e4, 100 };
			tenants[3].parent = 1;
		}
		make_snapshot(n, strtod(words[1], NULL));
		must(!focus_apply(&focus, &snapshot, true, &why) &&
		     !record_add(&record, &snapshot, &why));
	}
	must(!record_close(&record, -1, &why));
	snapshot_free(&snapshot);
	run_free(&run);
	options_free(&options);
	return 0;
}
