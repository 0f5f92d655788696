/* SPDX-License-Identifier: GPL-2.0 */
/* What the sampled processes have mapped, to give names to their addresses. */
#ifndef PFNL_COLLECT_NAMES_SPACES_H
#define PFNL_COLLECT_NAMES_SPACES_H

#include "collect/names/objects.h"
#include "data/samples/samples.h"

struct spaces;

struct spaces *spaces_new(void) NEVER_NULL;
void spaces_free(struct spaces *spaces); /* and the names that it gave */

/* Takes perf's record of newly mapped code, which is of use even after the process has ended. */
void spaces_add_code(struct spaces *spaces, int pid, const struct mapping *mapping, uint64_t offset,
		     uint64_t inode);

void spaces_fork(struct spaces *spaces, int parent, int child);
void spaces_exit(struct spaces *spaces, int pid); /* its first thread has ended */
void spaces_forget(struct spaces *spaces, int pid); /* it runs another program */
void spaces_forget_all(struct spaces *spaces);

/*
 * Sets the sample's site and mapping, where they can be found. If a better site is yet to come,
 * gives the lookup that will have it; else NULL.
 */
const struct lookup *spaces_name(struct spaces *spaces, struct sample *sample, uint64_t now_ns);

/*
 * The global variable that a named sample's data is in, as a mapping called "[global:NAME]"; or
 * else the sample's own mapping. That may still change while the first call gives true.
 */
bool spaces_awaits_global(struct spaces *spaces, const struct sample *sample);
const struct mapping *spaces_global(struct spaces *spaces, const struct sample *sample);

/* Call after naming, and while lookups are awaited. Also forgets the processes that have ended. */
void spaces_work(struct spaces *spaces, uint64_t now_ns);

#endif
