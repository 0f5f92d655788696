/* SPDX-License-Identifier: GPL-2.0 */
/* The frames that open and close a recording: all of a run but its snapshots and marks. */
#ifndef PFNL_STORE_DESCRIPTION_H
#define PFNL_STORE_DESCRIPTION_H

#include "data/run.h"
#include "store/frame.h"

struct identity {
	char *asked_name; /* NAME, for a run that became NAME~2 */
	int64_t created_ns; /* since the epoch; rises among runs of one name, whatever the clock does */
	uint64_t monotonic_ns; /* CLOCK_MONOTONIC when the run began, to time marks by */
};

struct ending {
	bool closed; /* else the run goes on, or was cut off */
	int exit_status; /* of a launched program; else negative */
	uint64_t chunks;
	uint64_t snapshots, marks; /* 0 from release 0.1.0 */
};

void opening_encode(struct bytes *content, const struct run *run, const struct identity *identity);
void closing_encode(struct bytes *content, const struct run *run, const struct ending *ending);

/* False if it makes no sense. Either way, the caller frees the run and the name. */
bool opening_decode(struct cursor content, struct run *run, struct identity *identity);
bool closing_decode(struct cursor content, struct run *run, struct ending *ending);

#endif
