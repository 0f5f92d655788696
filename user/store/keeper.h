/* SPDX-License-Identifier: GPL-2.0 */
/* Deals one session's snapshots out to the service's files, and keeps those within their limits. */
#ifndef PFNL_STORE_KEEPER_H
#define PFNL_STORE_KEEPER_H

#include "store/recorder.h"
#include "store/service_files.h"

/* Set the first three, and leave the rest 0. A file's times and numbers start at 0, as any run's. */
struct keeper {
	struct run *run;
	struct retention retention;
	uint64_t split_ns; /* the length of a file */

	uint64_t number; /* of the open file */
	uint64_t open_bytes, closed_bytes;
	uint64_t prune_ns; /* when ages are next looked at, on CLOCK_MONOTONIC */
	uint64_t clock_offset_ns; /* of CLOCK_REALTIME, when the run was last dated */

	/* By the session's count: where the open file begins, and where it ends so far. */
	uint64_t first_number, first_ns;
	uint64_t next_number, end_ns;

	struct snapshot pooled, scratch;
};

/* Opens the next file, once the last is closed. From the second on, it sets run->started_ns. */
struct recorder *keeper_open_file(struct keeper *keeper, struct error *err);

bool keeper_file_is_full(const struct keeper *keeper);

/* If the run is pooled, it leaves the snapshot's tasks on their clusters' first CPUs. */
int keeper_add(struct keeper *keeper, struct recorder *recorder, struct snapshot *snapshot,
	       struct error *err);

/* Once the last file is closed. */
void keeper_end(struct keeper *keeper);

#endif
