/* SPDX-License-Identifier: GPL-2.0 */
/* The command that monitor runs. Nothing ties its life to pfnl's. */
#ifndef PFNL_COLLECT_LAUNCH_H
#define PFNL_COLLECT_LAUNCH_H

#include <signal.h>

#include "base/error.h"

struct launch {
	int pid; /* 0 before it is prepared, and once it is reaped */
	int gate; /* the process waits on this until it is released; then -1 */
	int status; /* once it is reaped: as a shell would give it */
};

/*
 * Forks a process that will run the command through sh -c, with this signal mask, as the user
 * who ran sudo. A command that begins with sudo keeps root.
 */
int launch_prepare(struct launch *launch, const char *command, const sigset_t *mask,
		   bool output_to_stderr, struct error *err);

void launch_release(struct launch *launch);

/* Ends a process that was never released. Its command does not run. */
void launch_cancel(struct launch *launch);

/* Never waits. True once the command has ended. */
bool launch_reap(struct launch *launch);

/* Signals the command and its descendants. */
void launch_signal(const struct launch *launch, int signal);

#endif
