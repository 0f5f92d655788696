/* SPDX-License-Identifier: GPL-2.0 */
/* The running processes, as /proc shows them. */
#ifndef PFNL_COLLECT_PROC_H
#define PFNL_COLLECT_PROC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NAMER_PROCESS "pfnl-names"

struct proc {
	int pid, parent;
	char name[16];
	bool chosen; /* for the caller */
};

struct procs {
	struct proc *list; /* by pid */
	size_t nr;
};

/* Once its first thread has ended, only another's folder in /proc shows a process's memory. */
struct proc_memory {
	int thread;
	uint64_t pages; /* resident; 0 if the process has ended */
};

struct proc_memory proc_memory(int pid);

void procs_scan(struct procs *procs);
struct proc *procs_find(const struct procs *procs, int pid); /* or NULL */

/* Chooses all that descend from a chosen process, but never a pfnl. */
void procs_choose_descendants(struct procs *procs);

bool proc_is_pfnl(const struct proc *proc);

/* The user's name, or else the number. It lasts for good. Only one thread may call this. */
const char *user_name(uint32_t uid);

#endif
