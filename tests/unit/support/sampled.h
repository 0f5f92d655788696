/* SPDX-License-Identifier: GPL-2.0 */
/* Made-up samples, on the fixture's machine. */
#ifndef PFNL_TESTS_SAMPLED_H
#define PFNL_TESTS_SAMPLED_H

#include "support/fixture.h"

enum {
	SAMPLED_PERIOD = 1009,
	SAMPLED_THRESHOLD = 30
};

/* Makes the run one that samples loads, and perhaps stores. */
void sampled_run(struct run *run, bool stores);

/* Gives each kind that the run samples a quarter of the snapshot's time. */
void sampled_expose(struct snapshot *snapshot, const struct run *run);

/* Appends nr copies, as the application's. A period or tid of 0 gets a usual value. */
void sampled_add(struct snapshot *snapshot, size_t nr, struct sample sample);

int sampled_slow_node(const struct run *run);

#endif
