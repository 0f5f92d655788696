/* SPDX-License-Identifier: GPL-2.0 */
/* The part of a run that --from, --to and --last choose. */
#ifndef PFNL_CMD_EXCERPT_H
#define PFNL_CMD_EXCERPT_H

#include "cmd/options.h"

struct excerpt {
	uint64_t from_ns, to_ns;
	bool by_clock; /* a time of day or a date was given */
};

/* The run ends at end_ns so far; that is 0 if it is not known. */
int excerpt_resolve(struct excerpt *excerpt, const struct options *options, const struct run *run,
		    uint64_t end_ns, struct error *err);

/* A snapshot belongs to the excerpt that holds its middle, so never to two adjoining ones. */
static inline uint64_t span_middle(const struct span *span)
{
	return span->start_ns + (span->end_ns - span->start_ns) / 2;
}

#endif
