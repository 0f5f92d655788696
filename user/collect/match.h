/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the running programs that --app-exist names. */
#ifndef PFNL_COLLECT_MATCH_H
#define PFNL_COLLECT_MATCH_H

#include "collect/proc.h"

enum {
	UNMATCHED_MAX = 256
};

/*
 * Chooses the processes called exactly NAME; else those with any of its _-separated words
 * within the name of their executable or script; else those with NAME in their arguments.
 * Never a pfnl, nor an ancestor of this one. Gives how many matched, and appends to unmatched
 * the words that found nothing.
 */
size_t match_name(struct procs *procs, const char *name, char unmatched[UNMATCHED_MAX]);

#endif
