// SPDX-License-Identifier: GPL-2.0
/* What the service keeps of a snapshot. */
#include "support/fixture.h"

#include "data/pooling.h"

static void add(struct snapshot *snapshot, const struct run *run, int cpu, int pid,
		unsigned int flags, const char *cgroup, double cycles)
{
	size_t task = fixture_task(snapshot, run, cpu, pid, "p", flags, cycles);

	snapshot->tasks[task].job = (struct job){ snapshot_keep_text(snapshot, cgroup), "alice" };
}

static double cycles_of(const struct snapshot *snapshot, const struct run *run, const char *cgroup)
{
	double cycles = 0;

	for (size_t t = 0; t < snapshot->nr_tasks; t++)
		if (!g_strcmp0(snapshot->tasks[t].job.cgroup, cgroup))
			cycles += (double)*snapshot_task_words(snapshot, run, t);
	return cycles;
}

static void each_job_keeps_all_its_cycles(void **state)
{
	struct snapshot snapshot, scratch, pooled;
	struct run run;

	(void)state;
	fixture_run(&run, (struct fixture){ .cores = 8, .whole_machine = true });
	snapshot_init(&snapshot, &run);
	snapshot_init(&scratch, &run);
	snapshot_init(&pooled, &run);
	fixture_snapshot(&snapshot, &run, 0);
	add(&snapshot, &run, 0, 10, 0, "/busy", 1e9);
	add(&snapshot, &run, 1, 10, 0, "/busy", 1e9);
	add(&snapshot, &run, 0, 11, 0, "/brief", 1e5);
	add(&snapshot, &run, 1, 12, 0, "/brief", 1e5);
	add(&snapshot, &run, 1, 0, TASK_OTHER, "/pooled by the module", 1e5);

	pooling_sum(&pooled, &scratch, &snapshot, &run);
	assert_int_equal(pooled.nr_tasks, 3);
	assert_near(cycles_of(&pooled, &run, "/busy"), 2e9, 0);
	assert_near(cycles_of(&pooled, &run, "/brief"), 2e5, 0);
	assert_near(cycles_of(&pooled, &run, "/pooled by the module"), 1e5, 0);
	snapshot_free(&snapshot);
	snapshot_free(&scratch);
	snapshot_free(&pooled);
	run_free(&run);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(each_job_keeps_all_its_cycles) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
