/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's account of where pages are: those that moved, and those on each node. */
#ifndef PFNL_COLLECT_TIERING_H
#define PFNL_COLLECT_TIERING_H

#include "collect/members.h"
#include "data/snapshot.h"

struct page_account;

/*
 * Call as counting begins. Without members, it reads no process's pages. Also puts the kernel's
 * tiering settings among the run's facts.
 */
struct page_account *tiering_start(struct run *run, struct members *members, struct error *err);

/* For a run of raw events in short snapshots, whose cost this would otherwise add to. */
void tiering_read_rarely(struct page_account *account);

/* Gives a snapshot what was read since the one before. The run's last takes all that is left. */
void tiering_fill(struct page_account *account, struct snapshot *snapshot, bool last);

/* Adds the application's memory policy to the run's facts. Takes NULL. */
void tiering_stop(struct page_account *account);

#endif
