// SPDX-License-Identifier: GPL-2.0
#include <kunit/test.h>

#include "kmod/tasks.h"

#define CPUS 2
#define SLOTS 7
#define EVENTS 3
#define SAME_BUCKET 4096

static int open_tables(struct kunit *test)
{
	struct pf_tasks *tables = kunit_kcalloc(test, CPUS, sizeof(*tables), GFP_KERNEL);

	test->priv = tables;
	return pf_tasks_init(&tables[0], 0, SLOTS, EVENTS) ?:
		       pf_tasks_init(&tables[1], 0, SLOTS, EVENTS);
}

static void close_tables(struct kunit *test)
{
	struct pf_tasks *tables = test->priv;

	for (int cpu = 0; cpu < CPUS; cpu++)
		pf_tasks_uninit(&tables[cpu]);
}

static void fill(struct kunit *test, struct pf_tasks *tasks)
{
	for (int i = 1; i <= SLOTS; i++) {
		struct pf_row *row = pf_tasks_add(tasks, i * SAME_BUCKET, i);

		KUNIT_ASSERT_NOT_NULL(test, row);
		KUNIT_EXPECT_NULL(test, memchr_inv(row->counts, 0, EVENTS * sizeof(u64)));
		memset64(row->counts, i, EVENTS);
	}
}

static void tells_colliding_ids_apart(struct kunit *test)
{
	fill(test, test->priv);
	for (int i = 1; i <= SLOTS; i++) {
		struct pf_row *row = pf_tasks_find(test->priv, i * SAME_BUCKET);

		KUNIT_ASSERT_NOT_NULL(test, row);
		KUNIT_EXPECT_EQ(test, row->task.born_ns, i);
		KUNIT_EXPECT_EQ(test, row->counts[EVENTS - 1], i);
	}
	KUNIT_EXPECT_NULL(test, pf_tasks_find(test->priv, (SLOTS + 1) * SAME_BUCKET));
}

static void a_full_table_still_has_its_other_rows(struct kunit *test)
{
	struct pf_tasks *tasks = test->priv;

	fill(test, tasks);
	KUNIT_EXPECT_NULL(test, pf_tasks_add(tasks, 5, 0));
	KUNIT_EXPECT_EQ(test, pf_tasks_fixed(tasks, PF_ROW_OTHER)->task.flags, PF_TASK_OTHER);
	KUNIT_EXPECT_EQ(test, pf_tasks_fixed(tasks, PF_ROW_OTHER_WATCHED)->task.flags,
			PF_TASK_OTHER | PF_TASK_WATCHED);
	KUNIT_EXPECT_EQ(test, pf_tasks_fixed(tasks, PF_ROW_IDLE)->counts[0], 0);
}

/* The small kernel has only one user. A table tells cgroups apart by their addresses alone. */
static struct pf_row *pool(struct pf_tasks *tasks, unsigned int cgroup, u32 flags)
{
	static long cgroups[PF_POOLS + 1];
	struct pf_job job = { .cgroup = (struct cgroup *)&cgroups[cgroup] };
	struct pf_row *row = pf_tasks_pool(tasks, job, flags);

	if (row) {
		row->job = job;
		row->task.flags = flags;
	}
	return row;
}

static void a_full_table_pools_by_job(struct kunit *test)
{
	struct pf_tasks *tasks = test->priv;
	struct pf_row *first;

	fill(test, tasks);
	first = pool(tasks, 0, PF_TASK_OTHER);
	KUNIT_EXPECT_PTR_NE(test, pool(tasks, 0, PF_TASK_OTHER | PF_TASK_WATCHED), first);
	for (unsigned int cgroup = 2; cgroup < PF_POOLS; cgroup++)
		KUNIT_EXPECT_NOT_NULL(test, pool(tasks, cgroup, PF_TASK_OTHER));
	KUNIT_EXPECT_NULL(test, pool(tasks, PF_POOLS, PF_TASK_OTHER));
	KUNIT_EXPECT_NULL(test, pf_tasks_add(tasks, 5, 0));
	KUNIT_EXPECT_PTR_EQ(test, pool(tasks, 0, PF_TASK_OTHER), first);
}

static void a_reused_id_gets_a_new_row(struct kunit *test)
{
	struct pf_row *first = pf_tasks_add(test->priv, 42, 100);
	struct pf_row *second = pf_tasks_add(test->priv, 42, 200);

	KUNIT_EXPECT_PTR_EQ(test, pf_tasks_find(test->priv, 42), second);
	KUNIT_EXPECT_EQ(test, first->task.born_ns, 100);
}

static void a_process_returns_to_the_row_of_its_job(struct kunit *test)
{
	static long cgroups[3];
	struct pf_job jobs[3];
	struct pf_row *rows[2];

	for (int i = 0; i < ARRAY_SIZE(jobs); i++)
		jobs[i] = (struct pf_job){ .cgroup = (struct cgroup *)&cgroups[i] };
	for (int i = 0; i < ARRAY_SIZE(rows); i++) {
		rows[i] = pf_tasks_add(test->priv, 42, 100);
		rows[i]->job = jobs[i];
	}
	for (int i = 0; i < 2 * SLOTS; i++) {
		KUNIT_EXPECT_PTR_EQ(test, pf_tasks_recall(test->priv, 42, 100, jobs[i % 2]),
				    rows[i % 2]);
		KUNIT_EXPECT_PTR_EQ(test, pf_tasks_find(test->priv, 42), rows[i % 2]);
	}
	KUNIT_EXPECT_NULL(test, pf_tasks_recall(test->priv, 42, 100, jobs[2]));
	KUNIT_EXPECT_NULL(test, pf_tasks_recall(test->priv, 42, 200, jobs[0]));
}

static void clearing_leaves_nothing(struct kunit *test)
{
	struct pf_tasks *tasks = test->priv;

	fill(test, tasks);
	pf_tasks_fixed(tasks, PF_ROW_IDLE)->counts[0] = 9;
	pf_tasks_clear(tasks);
	KUNIT_EXPECT_NULL(test, pf_tasks_find(tasks, SAME_BUCKET));
	KUNIT_EXPECT_FALSE(test, pf_tasks_row(tasks, PF_ROW_IDLE)->used);
	KUNIT_EXPECT_EQ(test, pf_tasks_fixed(tasks, PF_ROW_IDLE)->counts[0], 0);
	fill(test, tasks);
}

static struct pf_row *add_named(struct pf_tasks *tasks, u64 born_ns, const char *name, u64 named_ns)
{
	struct pf_row *row = pf_tasks_add(tasks, 42, born_ns);

	strscpy(row->task.name, name, PF_COMM_LEN);
	row->named_ns = named_ns;
	return row;
}

static void the_latest_name_holds_on_every_cpu(struct kunit *test)
{
	struct pf_names *names = kunit_kzalloc(test, sizeof(*names), GFP_KERNEL);
	struct pf_tasks *tables = test->priv;
	struct pf_row *before_exec = add_named(&tables[0], 100, "bash", 110);
	struct pf_row *after_exec = add_named(&tables[1], 100, "gups", 120);
	struct pf_row *namesake = add_named(&tables[1], 200, "cron", 210);

	after_exec->task.flags = PF_TASK_WATCHED;
	for (int cpu = 0; cpu < CPUS; cpu++)
		pf_names_gather(names, &tables[cpu]);
	for (int cpu = 0; cpu < CPUS; cpu++)
		pf_names_apply(names, &tables[cpu]);

	KUNIT_EXPECT_STREQ(test, &before_exec->task.name[0], "gups");
	KUNIT_EXPECT_EQ(test, before_exec->task.flags, PF_TASK_WATCHED);
	KUNIT_EXPECT_STREQ(test, &namesake->task.name[0], "cron");
	KUNIT_EXPECT_EQ(test, namesake->task.flags, 0);
}

static struct kunit_case cases[] = {
	KUNIT_CASE(tells_colliding_ids_apart),
	KUNIT_CASE(a_full_table_still_has_its_other_rows),
	KUNIT_CASE(a_full_table_pools_by_job),
	KUNIT_CASE(a_reused_id_gets_a_new_row),
	KUNIT_CASE(a_process_returns_to_the_row_of_its_job),
	KUNIT_CASE(clearing_leaves_nothing),
	KUNIT_CASE(the_latest_name_holds_on_every_cpu),
	{},
};

static struct kunit_suite tasks_suite = {
	.name = "tasks", .init = open_tables, .exit = close_tables, .test_cases = cases
};

kunit_test_suite(tasks_suite);
