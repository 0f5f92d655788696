/* SPDX-License-Identifier: GPL-2.0 */
/* What monitor shows while it runs: on standard output, and in --file. */
#ifndef PFNL_CMD_LIVE_H
#define PFNL_CMD_LIVE_H

#include "cmd/setup.h"
#include "output/output.h"

struct channel {
	struct output *output; /* NULL if it is not in use */
	struct models models;
	struct analysis analysis;
	void **states; /* of the models that take a series; NULL until the run begins */
};

struct live {
	struct channel screen, file;
	bool for_programs; /* a launched command's output must keep out of the way */

	uint64_t next_number, lost;
	unsigned int faults_told; /* a bit for each enum fault */
	bool doubt_told;
};

/* Always pair with live_close(). */
int live_open(struct live *live, const struct options *options, const struct run *run,
	      struct error *err);
void live_begin(struct live *live);

/* A channel that fails is closed; the other goes on. */
int live_show(struct live *live, const struct snapshot *snapshot, struct error *err);
int live_close(struct live *live, struct error *err);

#endif
