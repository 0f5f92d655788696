/* SPDX-License-Identifier: GPL-2.0 */
/* A snapshot's movers. They are few, so each spells out its texts. */
#ifndef PFNL_STORE_MOVER_CODEC_H
#define PFNL_STORE_MOVER_CODEC_H

#include "data/snapshot.h"
#include "store/frame.h"

void movers_encode(struct bytes *out, const struct movers *movers);
void movers_decode(struct cursor *in, struct snapshot *snapshot);

#endif
