/* SPDX-License-Identifier: GPL-2.0 */
/* Writes a run into the store. docs/recordings.md describes the file. */
#ifndef PFNL_STORE_RECORDER_H
#define PFNL_STORE_RECORDER_H

#include "data/snapshot.h"

enum {
	NO_EXIT_STATUS = -1
};

enum recorder_mode {
	/* Others can read and mark the run as it grows, and adding to it never waits for the disk. */
	RECORDER_LIVE,
	/* The run appears, or replaces another, only when it is closed. For imports. */
	RECORDER_WHOLE,
	/* Live, and the group pfnl may read it. Its snapshots are long, so each is a chunk. */
	RECORDER_SERVICE,
};

struct recorder;

/*
 * Reserves a name and sets run->name to it: the name asked for, NAME~2 if that is taken and
 * may not be overwritten, or one made up if name is NULL. Says so in the last two cases.
 * A live run overwrites another only once it has ended well. Until then its file is a repeat's.
 * The run must outlive the recorder.
 */
struct recorder *recorder_open(struct run *run, const char *name, bool overwrite,
			       enum recorder_mode mode, struct error *err);

/* Before the start. The function runs at each mark, in another thread, while its sender waits. */
void recorder_on_mark(struct recorder *recorder, void (*function)(void));

/* Stores the run, whose topology and finished layout may not change from here on. */
int recorder_start(struct recorder *recorder, struct error *err);

/* Snapshots come in time order. Fails once an earlier one could not be written. */
int recorder_add(struct recorder *recorder, const struct snapshot *snapshot, struct error *err);

/* Fails likewise. Call it often, so that a full disk ends a run whose snapshots are long. */
int recorder_check(struct recorder *recorder, struct error *err);

/* Something went wrong that the recorder cannot see, so the run must not replace another. */
void recorder_distrust(struct recorder *recorder);

const char *recorder_path(const struct recorder *recorder); /* where the run first appears */

/* Stores the run's facts again, and its marks. Frees the recorder, even on failure. */
int recorder_close(struct recorder *recorder, int exit_status, struct error *err);

/* Frees the recorder. Unless it is live and has started, the store is as it was before. */
void recorder_discard(struct recorder *recorder);

#endif
