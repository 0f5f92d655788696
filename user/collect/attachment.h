/* SPDX-License-Identifier: GPL-2.0 */
/* Follows running processes that pfnl did not start, to learn when the last has ended. */
#ifndef PFNL_COLLECT_ATTACHMENT_H
#define PFNL_COLLECT_ATTACHMENT_H

#include "collect/module.h"
#include "collect/proc.h"
#include "data/snapshot.h"

struct attachment {
	struct procs members; /* some may have ended */
	size_t prune_at; /* the number of members at which those are dropped */
	int fd; /* readable once one living member ends; -1 if none lives */
};

/* Has the module watch the chosen processes and their descendants. */
int attachment_begin(struct attachment *attachment, const struct module *module,
		     const struct procs *chosen, struct error *err);

/* Takes note of the children that a snapshot shows, which may outlive their parents. */
void attachment_learn(struct attachment *attachment, const struct snapshot *snapshot);

/* Call when fd is readable. Moves it to another member, or gives false if none lives. */
bool attachment_follow(struct attachment *attachment);

void attachment_free(struct attachment *attachment);

#endif
