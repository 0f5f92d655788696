// SPDX-License-Identifier: GPL-2.0
#include <linux/migrate.h>
#include <linux/sched/signal.h>
#include <trace/events/migrate.h>

#include "movers.h"

/* Rows are left over for each job's pool, and then for the two pools that have no job. */
#define PROCESS_ROWS (PF_MOVERS_KEPT / 2)
#define JOB_ROWS (PF_MOVERS_KEPT - 2)

/* Kernels differ in which reasons they have and in their numbers, but not in their names. */
static const struct {
	int number;
	const char *name;
} reasons[] = { MIGRATE_REASON };

static const char *const cause_names[PF_CAUSES] = {
	[PF_CAUSE_BALANCING] = "numa_misplaced",
	[PF_CAUSE_DEMOTION] = "demotion",
	[PF_CAUSE_SYSCALL] = "syscall_or_cpuset",
	[PF_CAUSE_MBIND] = "mempolicy_mbind",
	[PF_CAUSE_DAMON] = "damon",
	[PF_CAUSE_OTHER] = "",
	[PF_CAUSE_COMPACTION] = "compaction",
};

static enum pf_cause cause_of(int reason)
{
	int cause = -1;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(reasons); i++)
		if (reasons[i].number == reason)
			cause = match_string(cause_names, PF_CAUSES, reasons[i].name);
	return cause < 0 ? PF_CAUSE_OTHER : cause;
}

void pf_movers_init(struct pf_movers *movers, const struct pf_watch *watch)
{
	movers->watch = watch;
	raw_spin_lock_init(&movers->lock);
}

void pf_movers_uninit(struct pf_movers *movers)
{
	struct pf_mover_row row;

	while (pf_movers_next(movers, &row))
		pf_job_drop(row.job);
}

/* Finds or adds the row of a process or, with no leader, a pool. NULL if limit rows are in use. */
static struct pf_mover_row *row_of(struct pf_movers *movers, struct task_struct *leader,
				   struct pf_job job, u32 flags, unsigned int limit)
{
	u64 born_ns = leader ? leader->start_time : 0;
	s32 tgid = leader ? leader->tgid : 0;
	unsigned long key = tgid + (unsigned long)job.cgroup;
	struct pf_mover_row *row;

	lockdep_assert_held(&movers->lock);
	flags |= leader ? 0 : PF_TASK_OTHER;
	hash_for_each_possible(movers->index, row, link, key)
		if (row->tgid == tgid && row->mover.task.born_ns == born_ns &&
		    row->mover.task.flags == flags && pf_job_equal(row->job, job))
			return row;
	if (movers->count >= limit)
		return NULL;

	row = &movers->rows[(movers->first + movers->count++) % PF_MOVERS_KEPT];
	*row = (struct pf_mover_row) {
		.job = pf_job_hold(job),
		.tgid = tgid,
		.mover.task = { .born_ns = born_ns, .flags = flags },
	};
	if (leader) {
		row->mover.task.pid = task_tgid_nr_ns(leader, movers->watch->namespace);
		strscpy(row->mover.task.name, leader->comm, PF_COMM_LEN);
	}
	hash_add(movers->index, &row->link, key);
	return row;
}

void pf_movers_count(struct pf_movers *movers, int reason, u64 moved, u64 failed)
{
	u32 flags = pf_watch_has(movers->watch, current) ? PF_TASK_WATCHED : 0;
	enum pf_cause cause = cause_of(reason);
	struct task_struct *leader;
	struct pf_mover_row *row;
	struct pf_job job;

	if (!moved && !failed)
		return;
	raw_spin_lock(&movers->lock);
	leader = pid_alive(current) ? current->group_leader : NULL;
	job = pf_job_of(current, leader);
	row = row_of(movers, leader, job, flags, PROCESS_ROWS) ?:
	      row_of(movers, NULL, job, flags, JOB_ROWS) ?:
	      row_of(movers, NULL, (struct pf_job) { .uid = INVALID_UID }, flags, PF_MOVERS_KEPT);
	row->mover.moved[cause] += moved;
	if (cause != PF_CAUSE_COMPACTION)
		row->mover.failed += failed;
	raw_spin_unlock(&movers->lock);
}

bool pf_movers_next(struct pf_movers *movers, struct pf_mover_row *row)
{
	bool found;

	raw_spin_lock(&movers->lock);
	found = movers->count;
	if (found) {
		hash_del(&movers->rows[movers->first].link);
		*row = movers->rows[movers->first];
		movers->first = (movers->first + 1) % PF_MOVERS_KEPT;
		row->mover.left = --movers->count;
	}
	raw_spin_unlock(&movers->lock);
	return found;
}
