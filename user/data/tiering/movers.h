/* SPDX-License-Identifier: GPL-2.0 */
/* Pages that changed place: why, and through which process. */
#ifndef PFNL_DATA_TIERING_MOVERS_H
#define PFNL_DATA_TIERING_MOVERS_H

#include "data/task.h"

enum {
	SMALL_PAGE_BYTES = 4096, /* every count of pages is in these */
	SUM_MOVERS_MAX = 8192
};

/* Recordings store these as numbers, and the causes are the module's. */
enum move {
	MOVE_BALANCING,
	MOVE_DEMOTION,
	MOVE_SYSCALL,
	MOVE_MBIND,
	MOVE_DAMON,
	MOVE_OTHER,
	MOVE_COMPACTION, /* the one cause that keeps a page on its node */
	MOVE_FAILED,
	/* A cgroup's own pages, whoever moved them. Its row has no process and no user. */
	MOVE_OWN_PROMOTED,
	MOVE_OWN_DEMOTED,
	MOVES
};

/* The process, or pool of them, that was running when Linux moved the pages. Its CPU is 0. */
struct mover {
	struct task task;
	uint64_t pages[MOVES];
};

/* One process may have several rows. The snapshot owns the texts of their jobs. */
struct movers {
	struct mover *list;
	size_t nr;
};

/* The sum of a row's counts from first up to, but without, end. */
uint64_t mover_pages(const struct mover *mover, enum move first, enum move end);

/* Everyone's counts, in one row. */
struct mover movers_total(const struct movers *movers);

/* Adds up the rows that task_compare() takes for one, and puts those with most pages first. */
void movers_merge(struct movers *movers);

/* Folds each process that moved fewer pages into its job's pool. */
void movers_thin(struct movers *movers, uint64_t least_pages);

/* Keeps a sum's rows under SUM_MOVERS_MAX, by folding the least. Totals stay exact. */
void movers_limit(struct movers *movers);

#endif
