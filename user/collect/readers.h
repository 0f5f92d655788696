/* SPDX-License-Identifier: GPL-2.0 */
/* Chooses the CPUs that read the boxes: those asked for, or else ones the application is not on. */
#ifndef PFNL_COLLECT_READERS_H
#define PFNL_COLLECT_READERS_H

#include "collect/members.h"
#include "collect/module.h"
#include "data/cpu_list.h"
#include "data/run.h"

/* Starts out all 0, but for the first two fields. */
struct readers {
	struct cpu_list wanted;
	struct members *members; /* or NULL */
	char *chosen; /* by the module, as text */
	uint64_t began_ns, due_ns; /* by the monotonic clock */
};

/*
 * Has the module choose, and keeps its choice among the run's facts. Call it before the session
 * starts and then often: a program may pin itself at any time, so it looks again, ever more rarely.
 */
int readers_place(struct readers *readers, const struct module *module, struct run *run,
		  struct error *err);

/* Moves the calling thread, and those that it starts, to the CPUs that were asked for. */
void readers_join(const struct readers *readers);

void readers_free(struct readers *readers);

#endif
