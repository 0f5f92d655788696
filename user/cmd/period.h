/* SPDX-License-Identifier: GPL-2.0 */
/* The part of a run that --from and --to choose. */
#ifndef PFNL_CMD_PERIOD_H
#define PFNL_CMD_PERIOD_H

#include "cmd/options.h"

struct period {
	uint64_t from_ns, to_ns;
};

int period_resolve(struct period *period, const struct options *options, const struct run *run,
		   struct error *err);

/* A snapshot belongs where its middle lies, so periods that meet share none and miss none. */
static inline uint64_t span_middle(const struct span *span)
{
	return span->start_ns + (span->end_ns - span->start_ns) / 2;
}

#endif
