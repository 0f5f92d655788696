// SPDX-License-Identifier: GPL-2.0
#include "data/tiering/pages.h"

struct value pages_over(const struct span *span, uint64_t pages)
{
	double coverage = (double)span->covered_ns / (double)(span->end_ns - span->start_ns);

	if (!span->covered_ns)
		return value_unavailable("the kernel does not count these, or they were not read");
	return value_scaled((double)pages / coverage, coverage);
}

/*
 * Linux counts only what its own tiering does. Pages may cross tiers by most other causes too, and
 * by NUMA balancing when that is not in tiering mode or the slow node is in DRAM's tier.
 */
struct value tiering_pages(const struct tiering *tiering, enum move move)
{
	bool up = move == MOVE_OWN_PROMOTED;
	uint64_t counted = up ? tiering->promoted_pages : tiering->demoted_pages;
	struct value pages = pages_over(&tiering->span, counted);
	struct mover all = movers_total(&tiering->movers);
	bool uncounted = mover_pages(&all, MOVE_SYSCALL, MOVE_COMPACTION) ||
			 (!counted && all.pages[up ? MOVE_BALANCING : MOVE_DEMOTION]);

	if (!value_known(pages) || (tiering->movers_span.end_ns && !uncounted))
		return pages;
	if (uncounted && !counted)
		return value_unavailable(
			"pages moved, but Linux did not count to which tier; see migrated");
	return value_with_caveats(pages, CAVEAT_OWN_TIERING_ONLY);
}
