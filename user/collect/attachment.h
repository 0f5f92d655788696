/* SPDX-License-Identifier: GPL-2.0 */
/* Follows running processes that pfnl did not start, to learn when the last has ended. */
#ifndef PFNL_COLLECT_ATTACHMENT_H
#define PFNL_COLLECT_ATTACHMENT_H

#include "collect/members.h"
#include "collect/module.h"
#include "collect/proc.h"

struct attachment {
	struct members *members; /* NULL until it begins */
	int fd; /* readable once one living member ends; -1 if none lives */
};

/* Has the module watch the chosen processes and their descendants. */
int attachment_begin(struct attachment *attachment, struct members *members,
		     const struct module *module, const struct procs *chosen, struct error *err);

/* Call when fd is readable. Moves it to another member, or gives false if none lives. */
bool attachment_follow(struct attachment *attachment);

void attachment_close(struct attachment *attachment);

#endif
