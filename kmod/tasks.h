/* SPDX-License-Identifier: GPL-2.0 */
/* A table of what each process counted on one CPU in one core span. Its user does the locking. */
#ifndef PF_TASKS_H
#define PF_TASKS_H

#include <linux/types.h>
#include <uapi/pathfinder.h>

#include "job.h"

/* Once a table is full, processes are pooled by job, in up to this many further rows. */
#define PF_POOLS 32

/* The rows that every table has, before those of processes. */
enum pf_fixed_row {
	PF_ROW_IDLE,
	PF_ROW_OTHER,
	PF_ROW_OTHER_WATCHED,
	PF_FIXED_ROWS
};

struct pf_row {
	struct pf_row *next;	/* in its bucket: the table's, or that of a pf_names */
	u64 comm[PF_COMM_LEN / sizeof(u64)];	/* the kernel's bytes, to notice a new name */
	u64 named_ns;		/* when task.name was first seen */
	struct pf_job job;	/* held by the table's user; the fixed rows have none */
	s32 tgid;		/* in the initial namespace; a pool's is a negative hash */
	bool used;
	u16 turn;		/* the turn log's number at the last booking */
	/* From here on, a row is the payload of a PF_A_TASK. */
	struct pf_task task;
	u64 counts[];
};

struct pf_tasks {
	void *rows;
	struct pf_row **buckets;
	size_t row_size;
	unsigned int bucket_mask;
	unsigned int row_limit;	/* without the pools */
	unsigned int row_count;
	unsigned int cpu;
};

#define PF_NAME_BUCKETS 1024

/* The latest name of each process, over the tables of all CPUs. */
struct pf_names {
	struct pf_row *buckets[PF_NAME_BUCKETS];
};

size_t pf_tasks_bytes(unsigned int slots, unsigned int events);
int pf_tasks_init(struct pf_tasks *tasks, unsigned int cpu, unsigned int slots,
		  unsigned int events);
void pf_tasks_uninit(struct pf_tasks *tasks);
void pf_tasks_clear(struct pf_tasks *tasks);
struct pf_row *pf_tasks_add(struct pf_tasks *tasks, s32 tgid, u64 born_ns);
struct pf_row *pf_tasks_recall(struct pf_tasks *tasks, s32 tgid, u64 born_ns, struct pf_job job);
struct pf_row *pf_tasks_pool(struct pf_tasks *tasks, struct pf_job job, u32 flags);
struct pf_row *pf_tasks_fixed(struct pf_tasks *tasks, enum pf_fixed_row which);

/* These overwrite each row's next pointer, so they are only for tables that have closed. */
void pf_names_gather(struct pf_names *names, struct pf_tasks *tasks);
void pf_names_apply(struct pf_names *names, struct pf_tasks *tasks);

static inline struct pf_row *pf_tasks_row(const struct pf_tasks *tasks, unsigned int index)
{
	return tasks->rows + index * tasks->row_size;
}

/* The newest row that has this id, or NULL. */
static inline struct pf_row *pf_tasks_find(const struct pf_tasks *tasks, s32 tgid)
{
	struct pf_row *row = tasks->buckets[tgid & tasks->bucket_mask];

	while (row && row->tgid != tgid)
		row = row->next;
	return row;
}

#endif
