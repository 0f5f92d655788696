// SPDX-License-Identifier: GPL-2.0
#include <linux/hash.h>
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/topology.h>
#include <linux/vmalloc.h>

#include "tasks.h"

static size_t row_size(unsigned int events)
{
	return sizeof(struct pf_row) + events * sizeof(u64);
}

static unsigned int bucket_count(unsigned int slots)
{
	return roundup_pow_of_two(slots + 1);
}

size_t pf_tasks_bytes(unsigned int slots, unsigned int events)
{
	return (PF_FIXED_ROWS + slots + PF_POOLS) * row_size(events) +
	       bucket_count(slots) * sizeof(struct pf_row *);
}

int pf_tasks_init(struct pf_tasks *tasks, unsigned int cpu, unsigned int slots, unsigned int events)
{
	*tasks = (struct pf_tasks) {
		.rows = vzalloc_node(pf_tasks_bytes(slots, events), cpu_to_node(cpu)),
		.row_size = row_size(events),
		.bucket_mask = bucket_count(slots) - 1,
		.row_limit = PF_FIXED_ROWS + slots,
		.row_count = PF_FIXED_ROWS,
		.cpu = cpu,
	};
	if (!tasks->rows)
		return -ENOMEM;
	tasks->buckets = tasks->rows + (tasks->row_limit + PF_POOLS) * tasks->row_size;
	return 0;
}

void pf_tasks_uninit(struct pf_tasks *tasks)
{
	vfree(tasks->rows);
}

/* Done here, so that a context switch need not clear the row that it takes. */
void pf_tasks_clear(struct pf_tasks *tasks)
{
	unsigned int i;

	for (i = 0; i < tasks->row_count; i++) {
		struct pf_row *row = pf_tasks_row(tasks, i);

		if (!row->used)
			continue;
		tasks->buckets[row->tgid & tasks->bucket_mask] = NULL;
		memset(row, 0, tasks->row_size);
	}
	tasks->row_count = PF_FIXED_ROWS;
}

static struct pf_row *append(struct pf_tasks *tasks, s32 tgid, u64 born_ns)
{
	struct pf_row **bucket = &tasks->buckets[tgid & tasks->bucket_mask];
	struct pf_row *row = pf_tasks_row(tasks, tasks->row_count++);

	row->used = true;
	row->tgid = tgid;
	row->task.born_ns = born_ns;
	row->task.cpu = tasks->cpu;
	row->next = *bucket;
	*bucket = row;
	return row;
}

/* Returns NULL if the table is full. */
struct pf_row *pf_tasks_add(struct pf_tasks *tasks, s32 tgid, u64 born_ns)
{
	return tasks->row_count < tasks->row_limit ? append(tasks, tgid, born_ns) : NULL;
}

/* Finds the row of a process that is back in an earlier job, and makes it the newest. */
struct pf_row *pf_tasks_recall(struct pf_tasks *tasks, s32 tgid, u64 born_ns, struct pf_job job)
{
	struct pf_row **bucket = &tasks->buckets[tgid & tasks->bucket_mask], **place, *row;

	for (place = bucket; (row = *place); place = &row->next) {
		if (row->tgid != tgid || row->task.born_ns != born_ns ||
		    !pf_job_equal(row->job, job))
			continue;
		*place = row->next;
		row->next = *bucket;
		*bucket = row;
		break;
	}
	return row;
}

/* Returns NULL if there is no room. A new pool is still all 0 in its job and flags. */
struct pf_row *pf_tasks_pool(struct pf_tasks *tasks, struct pf_job job, u32 flags)
{
	s32 hash = ~hash_64((unsigned long)job.cgroup + __kuid_val(job.uid), 16);
	struct pf_row *row;

	for (row = tasks->buckets[hash & tasks->bucket_mask]; row; row = row->next)
		if (row->task.flags == flags && pf_job_equal(row->job, job))
			return row;
	return tasks->row_count < tasks->row_limit + PF_POOLS ? append(tasks, hash, 0) : NULL;
}

struct pf_row *pf_tasks_fixed(struct pf_tasks *tasks, enum pf_fixed_row which)
{
	static const u32 flags[PF_FIXED_ROWS] = {
		[PF_ROW_IDLE] = PF_TASK_IDLE,
		[PF_ROW_OTHER] = PF_TASK_OTHER,
		[PF_ROW_OTHER_WATCHED] = PF_TASK_OTHER | PF_TASK_WATCHED,
	};
	struct pf_row *row = pf_tasks_row(tasks, which);

	row->used = true;
	row->task.cpu = tasks->cpu;
	row->task.flags = flags[which];
	return row;
}

static struct pf_row **find_namesake(struct pf_names *names, const struct pf_row *row)
{
	struct pf_row **place = &names->buckets[row->tgid & (PF_NAME_BUCKETS - 1)];

	while (*place &&
	       ((*place)->tgid != row->tgid || (*place)->task.born_ns != row->task.born_ns))
		place = &(*place)->next;
	return place;
}

/* A process that calls exec after moving would otherwise keep its old name on the first CPU. */
void pf_names_gather(struct pf_names *names, struct pf_tasks *tasks)
{
	unsigned int i;

	for (i = PF_FIXED_ROWS; i < tasks->row_count; i++) {
		struct pf_row *row = pf_tasks_row(tasks, i);
		struct pf_row **place = find_namesake(names, row), *first = *place;

		if (row->task.flags & PF_TASK_OTHER)
			continue;
		row->next = NULL;
		if (!first) {
			*place = row;
			continue;
		}
		first->task.flags |= row->task.flags;
		if (row->named_ns > first->named_ns) {
			first->named_ns = row->named_ns;
			memcpy(first->task.name, row->task.name, PF_COMM_LEN);
		}
	}
}

void pf_names_apply(struct pf_names *names, struct pf_tasks *tasks)
{
	unsigned int i;

	for (i = PF_FIXED_ROWS; i < tasks->row_count; i++) {
		struct pf_row *row = pf_tasks_row(tasks, i), *first = *find_namesake(names, row);

		if (!first || first == row)
			continue;
		row->task.flags = first->task.flags;
		memcpy(row->task.name, first->task.name, PF_COMM_LEN);
	}
}
