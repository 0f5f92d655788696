/* SPDX-License-Identifier: GPL-2.0 */
/* Linux's own counts of moved pages, for the machine and for each cgroup. */
#ifndef PFNL_COLLECT_PAGES_PAGE_COUNTS_H
#define PFNL_COLLECT_PAGES_PAGE_COUNTS_H

#include "data/snapshot.h"

struct page_counts {
	bool has_tiers; /* the kernel counts both promotions and demotions */
	int64_t promoted, demoted, migrated;
};

/* From the text of /proc/vmstat or of a cgroup's memory.stat, which may be NULL. */
struct page_counts page_counts_parse(const char *text);

/* What has been read of a cgroup. It starts out all 0. */
struct cgroup_counts {
	struct page_counts seen; /* with those below it */
	struct page_counts own; /* not yet given out; below 0 if those below were read later */
	GHashTable *children; /* by inode, since a name may be used again */
};

/*
 * Adds a mover for each cgroup whose pages have changed tier since the last call, unless snapshot
 * is NULL. mount is where the unified hierarchy is.
 */
void cgroup_counts_read(struct cgroup_counts *root, const char *mount, struct snapshot *snapshot);
void cgroup_counts_free(struct cgroup_counts *counts);

#endif
