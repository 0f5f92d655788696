/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which processes are the application's, as the module tells it. Any thread may ask, and every
 * answer is up to date. Times are by module_clock_ns().
 */
#ifndef PFNL_COLLECT_MEMBERS_H
#define PFNL_COLLECT_MEMBERS_H

#include <glib.h>

#include "base/memory.h"
#include "collect/module.h"

struct members;

struct members *members_new(void) NEVER_NULL;
void members_free(struct members *members); /* takes NULL */

/* From here on they follow this process's session. Call it before other threads ask. */
int members_connect(struct members *members, struct error *err);

/* Takes one change, as the module would tell it. Only for members that are not connected. */
void members_change(struct members *members, struct pf_change change);

/* Whether the process that had this pid at that time, not long past, was a member. */
bool members_has(struct members *members, int pid, uint64_t time_ns);

/* A new array of the pids of those that live, in order. */
GArray *members_list(struct members *members);

/*
 * Call a few times a second, once samples are judged. Forgets a process a second or more after
 * its end. Fails if the module has ever failed to answer.
 */
int members_tidy(struct members *members, uint64_t now_ns, struct error *err);

#endif
