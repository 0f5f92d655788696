/* SPDX-License-Identifier: GPL-2.0 */
/* Puts snapshots together from the module's messages. */
#ifndef PFNL_COLLECT_ASSEMBLY_H
#define PFNL_COLLECT_ASSEMBLY_H

#include <linux/netlink.h>

#include "data/cpu_list.h"
#include "data/range/turns.h"

struct assembly {
	const struct run *run;
	struct snapshot snapshot;
	bool final; /* the snapshot is the session's last */
	int *lost_cpus; /* they went offline, and their events must be opened again */
	size_t nr_lost_cpus;
	int *uncounted_cpus; /* they ran without events for a part of the core span */
	size_t nr_uncounted_cpus;
	struct cpu_list shared; /* those that have rested for another program, in the whole run */

	uint32_t next_part; /* 0 between snapshots */
	size_t nr_words;
	struct job job; /* of the next task; its texts are in the message */
	struct turn *turns;
	size_t nr_turns;
	bool has_faults;
};

void assembly_init(struct assembly *assembly, const struct run *run);
void assembly_free(struct assembly *assembly);

/* Gives 1 when the message completes a snapshot, 0 while more must come, -1 if it is unsound. */
int assembly_add(struct assembly *assembly, const struct nlmsghdr *message);

#endif
