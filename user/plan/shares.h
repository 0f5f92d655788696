/* SPDX-License-Identifier: GPL-2.0 */
/* Shares the time out among the core's groups, by what the recipes make of their events. */
#ifndef PFNL_PLAN_SHARES_H
#define PFNL_PLAN_SHARES_H

#include "plan/pack.h"

/* The layout must have its core events. Gives the one to count in every turn, or NO_EVENT. */
int shares_anchor(const struct packer *packer, const struct topology *topology);

/* Weighs the packed groups, and marks those that the sampler runs beside. It may add one. */
void shares_assign(const struct packer *packer, const struct topology *topology, bool samples);

#endif
