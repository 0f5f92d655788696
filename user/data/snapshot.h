/* SPDX-License-Identifier: GPL-2.0 */
/* Raw counts over a span of a run: one snapshot, or the sum of many. */
#ifndef PFNL_DATA_SNAPSHOT_H
#define PFNL_DATA_SNAPSHOT_H

#include <glib.h>

#include "data/range/scatter.h"
#include "data/tiering/movers.h"
#include "data/run.h"
#include "data/task.h"

/* Recordings store these as numbers. */
enum fault {
	FAULT_NONE,
	FAULT_BUSY,
	FAULT_OVERWRITTEN,
	FAULT_UNREADABLE,
	FAULT_JUMPED,
	FAULT_NO_READER,
	FAULT_STANDS_STILL,
	FAULT_FROZEN,
	FAULTS
};

/* Nanoseconds since the run began. A span that is all 0 is absent. */
struct span {
	uint64_t start_ns, end_ns;
	uint64_t covered_ns; /* end - start, less any gaps */
};

struct cost {
	uint64_t busy_ns, longest_ns, ticks, missed_ticks;
};

struct residency {
	int pid, node;
	uint64_t bytes;
	uint64_t margin; /* half the 95% range of an estimate; 0 if every page was counted */
};

/* The kernel's account of where pages are. It is read less often than the counters. */
struct tiering {
	struct span span; /* of the two counts; absent if they were not read */
	uint64_t promoted_pages, demoted_pages;
	struct span movers_span; /* likewise */
	struct movers movers;
	struct residency *residency; /* of the watched processes; in a sum, the latest */
	size_t nr_residency;
};

struct snapshot {
	uint64_t number; /* from 0; a skipped number is a lost snapshot */
	struct span span;
	uint64_t *words; /* layout.nr_words; all 0 for a box with a fault */
	uint8_t *faults; /* an enum fault for each of topology.boxes; in a sum, the latest */

	/* Core counts need a whole rotation of their groups, so short snapshots often have none. */
	struct span core_span;
	struct task *tasks;
	uint64_t *task_words; /* see snapshot_task_words() */
	size_t nr_tasks, task_capacity;
	uint32_t *task_index; /* a sum's hash table: task numbers from 1 */
	size_t task_index_size;
	size_t tasks_kept; /* by a sum's last folding */
	GStringChunk *texts; /* see snapshot_keep_text() */
	struct scatters scatters; /* of its busiest processes: see data/range/turns.h */
	struct drift *drifts; /* in a sum, one for each event, or NULL: see data/range/drift.h */

	struct cost cost;
	struct tiering tiering;
	struct samples samples;
};

void snapshot_init(struct snapshot *snapshot, const struct run *run);
void snapshot_free(struct snapshot *snapshot);

/* Empties it for reuse, keeping its memory. */
void snapshot_clear(struct snapshot *snapshot, const struct run *run);

/* Like snapshot_clear(), but leaves the words for the caller to overwrite. */
void snapshot_reuse(struct snapshot *snapshot, const struct run *run);

/* Gives the snapshot's one copy of a text, which lasts until it is cleared or reused; or NULL. */
const char *snapshot_keep_text(struct snapshot *snapshot, const char *text);

/* Copies the job's texts too. Gives the task's words, all 0. They move when another is added. */
uint64_t *snapshot_add_task(struct snapshot *snapshot, const struct run *run,
			    const struct task *task);

static inline uint64_t *snapshot_task_words(const struct snapshot *snapshot, const struct run *run,
					    size_t task)
{
	return snapshot->task_words + task * run->layout.rotations[UNIT_CORE].nr_words;
}

/* Copies the job's texts too. */
void snapshot_add_mover(struct snapshot *snapshot, const struct mover *mover);

/* False for a snapshot of release 0.1.0 or of another tool. */
bool snapshot_knows_jobs(const struct snapshot *snapshot);

/* A row has no birth. Gives the youngest watched task with its pid, or NULL. */
const struct task *residency_owner(const struct snapshot *snapshot, const struct residency *row);

/* Marks a box and discards its words. */
void snapshot_set_fault(struct snapshot *snapshot, const struct run *run, size_t box,
			enum fault fault);

/* Marks the boxes whose clock did not move. */
void snapshot_check_clocks(struct snapshot *snapshot, const struct run *run);

/* The time for which a box counted, over all its groups. */
double snapshot_box_ns(const struct snapshot *snapshot, const struct run *run, size_t box);

bool snapshot_has_faults(const struct snapshot *snapshot, const struct run *run);

/* No box has a fault, and no core counts were discarded. */
bool snapshot_is_valid(const struct snapshot *snapshot, const struct run *run);

/*
 * Adds a later snapshot to a sum, which starts out empty. Memory is bounded: past
 * SUM_TASKS_MAX tasks the least busy processes are folded into pools, one for each job and CPU,
 * and past SUM_POOLS_MAX of those the least busy pools are folded too. See task_folded().
 */
enum {
	SUM_TASKS_MAX = 16384,
	SUM_POOLS_MAX = 32768
};
void snapshot_add(struct snapshot *sum, const struct snapshot *snapshot, const struct run *run);

/* An unused port's or channel's clock stands still, which is normal. A CHA's must run. */
static inline bool fault_is_mishap(enum fault fault, enum unit unit)
{
	return fault && (fault != FAULT_STANDS_STILL || unit == UNIT_CHA);
}

const char *fault_reason(enum fault fault);

#endif
