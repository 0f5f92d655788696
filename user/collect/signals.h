/* SPDX-License-Identifier: GPL-2.0 */
/* The signals that end a run, taken from a descriptor so that none cuts a write short. */
#ifndef PFNL_COLLECT_SIGNALS_H
#define PFNL_COLLECT_SIGNALS_H

#include <signal.h>

#include "base/error.h"

struct signals {
	int fd; /* readable when one has come, or a child has ended */
	sigset_t original; /* the mask that a launched command should have */
};

struct caught {
	int signal; /* 0 if none that ends a run */
	bool from_terminal; /* so the whole process group has had it */
};

/* Call before any thread starts. */
int signals_open(struct signals *signals, struct error *err);

/* Waits up to this long, or for ever if it is negative. */
struct caught signals_wait(const struct signals *signals, int timeout_ms);

#endif
