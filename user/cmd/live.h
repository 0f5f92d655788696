/* SPDX-License-Identifier: GPL-2.0 */
/* What monitor shows while it runs: on standard output, and in --file. */
#ifndef PFNL_CMD_LIVE_H
#define PFNL_CMD_LIVE_H

#include "cmd/setup.h"
#include "collect/signals.h"
#include "output/output.h"

struct channel {
	struct output *output; /* NULL if it is not in use */
	struct models models;
	struct analysis analysis;
	void **states; /* of the models that take a series; NULL until the run begins */

	/* The snapshots that have just been left out, because the reader is behind. */
	uint64_t skipped;
	struct span skipped_span;
};

struct live {
	struct channel screen, file;
	bool for_programs; /* a launched command's output must keep out of the way */
	struct spools spools;
	FILE *own_stderr; /* while stderr is a spool's stream; else NULL */

	uint64_t next_number, lost;
	unsigned int faults_told; /* a bit for each enum fault */
	bool doubt_told;
};

/* Always pair with live_close(), and then live_drain(). */
int live_open(struct live *live, const struct options *options, const struct run *run,
	      struct error *err);

/* From now on neither figures nor notes wait for a reader. Call it after any fork(). */
int live_spool(struct live *live, struct error *err);
void live_begin(struct live *live);

/* A channel that fails is closed; the other goes on. */
int live_show(struct live *live, const struct snapshot *snapshot, struct error *err);
int live_close(struct live *live, struct error *err);

/* Waits for the readers to take the rest; after a signal, only for as long as they keep reading. */
int live_drain(struct live *live, const struct signals *signals, bool signalled, struct error *err);

#endif
