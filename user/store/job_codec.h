/* SPDX-License-Identifier: GPL-2.0 */
/* The cgroup and user of each of a snapshot's tasks. Each text is spelt out at its first use. */
#ifndef PFNL_STORE_JOB_CODEC_H
#define PFNL_STORE_JOB_CODEC_H

#include "data/snapshot.h"
#include "store/frame.h"

/* Writes no section if no task has a job. */
void jobs_encode(struct bytes *out, uint8_t tag, const struct snapshot *snapshot);

/* The snapshot has its tasks already. */
bool jobs_decode(struct cursor in, struct snapshot *snapshot);

#endif
