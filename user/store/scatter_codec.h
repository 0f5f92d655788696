/* SPDX-License-Identifier: GPL-2.0 */
/* How the counts of a snapshot's busiest processes varied over their turns. */
#ifndef PFNL_STORE_SCATTER_CODEC_H
#define PFNL_STORE_SCATTER_CODEC_H

#include "data/snapshot.h"
#include "store/frame.h"

/* Writes no section if there are none. */
void scatters_encode(struct bytes *out, uint8_t tag, const struct scatters *scatters,
		     const struct layout *layout);
bool scatters_decode(struct cursor in, struct scatters *scatters, const struct layout *layout);

#endif
