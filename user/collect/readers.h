/* SPDX-License-Identifier: GPL-2.0 */
/* Which CPUs pay for reading the boxes: those asked for, else not those of the watched programs. */
#ifndef PFNL_COLLECT_READERS_H
#define PFNL_COLLECT_READERS_H

#include "collect/module.h"
#include "data/cpu_list.h"
#include "data/run.h"

/* Starts out all 0, but for the CPUs that the user asked for. */
struct readers {
	struct cpu_list wanted;
	int *roots; /* the watched processes; their descendants count too */
	size_t nr_roots;
	char *chosen; /* by the module, as text */
	uint64_t began_ns, due_ns; /* by the monotonic clock */
};

void readers_spare(struct readers *readers, int pid);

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
