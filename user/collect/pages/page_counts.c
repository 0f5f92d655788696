// SPDX-License-Identifier: GPL-2.0
#include "collect/pages/page_counts.h"

#include <dirent.h>

#include "base/file.h"
#include "base/memory.h"

/* Neither file begins with one of these counts. */
static bool add_count(const char *text, const char *key, int64_t *sum)
{
	const char *line = text ? strstr(text, key) : NULL;

	if (line)
		*sum += strtoll(line + strlen(key), NULL, 10);
	return line;
}

struct page_counts page_counts_parse(const char *text)
{
	/* By name, as patched kernels add counts such as pgdemote_file that overlap these. */
	static const char *const demotions[] = { "\npgdemote_kswapd ", "\npgdemote_direct ",
						 "\npgdemote_khugepaged ",
						 "\npgdemote_proactive " };
	struct page_counts counts = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(demotions); i++)
		counts.has_tiers |= add_count(text, demotions[i], &counts.demoted);
	counts.has_tiers &= add_count(text, "\npgpromote_success ", &counts.promoted);
	add_count(text, "\npgmigrate_success ", &counts.migrated);
	return counts;
}

void cgroup_counts_free(struct cgroup_counts *counts)
{
	if (counts->children)
		g_hash_table_destroy(counts->children);
}

static void free_child(void *child)
{
	cgroup_counts_free(child);
	free(child);
}

static uint64_t give_out(int64_t *own)
{
	int64_t pages = MAX(*own, 0);

	*own -= pages;
	return (uint64_t)pages;
}

/* A cgroup's counts include those below it, so only what has changed is descended into. */
/* NOLINTNEXTLINE(misc-no-recursion): the length of a path bounds it */
static void visit(struct cgroup_counts *counts, struct cgroup_counts *parent, const char *mount,
		  const char *cgroup, struct snapshot *snapshot)
{
	g_autofree char *path = xasprintf("%s%s", mount, cgroup);
	g_autofree char *text = file_read(NULL, "%s/memory.stat", path);
	struct page_counts now = page_counts_parse(text);
	int64_t promoted = now.promoted - counts->seen.promoted;
	int64_t demoted = now.demoted - counts->seen.demoted;
	struct mover mover = { .task = { .flags = TASK_OTHER,
					 .job.cgroup = *cgroup ? cgroup : "/" } };
	g_autoptr(GHashTable) known = NULL;
	DIR *folder;

	counts->seen = now;
	/* They fall if its memory controller was turned off. */
	if (promoted < 0 || demoted < 0 || !(promoted + demoted))
		return;
	counts->own.promoted += promoted;
	counts->own.demoted += demoted;
	if (parent) {
		parent->own.promoted -= promoted;
		parent->own.demoted -= demoted;
	}

	known = counts->children;
	counts->children = g_hash_table_new_full(NULL, NULL, NULL, free_child);
	folder = opendir(path);
	for (const struct dirent *entry; folder && (entry = readdir(folder));) {
		g_autofree char *below = xasprintf("%s/%s", cgroup, entry->d_name);
		void *inode = GSIZE_TO_POINTER(entry->d_ino), *child; /* NOLINT(*-int-to-ptr) */

		if (entry->d_type != DT_DIR || strlen(below) >= JOB_TEXT_MAX ||
		    !strcmp(entry->d_name, ".") || !strcmp(entry->d_name, ".."))
			continue;
		if (!known || !g_hash_table_steal_extended(known, inode, NULL, &child))
			child = xcalloc(1, sizeof(*counts));
		g_hash_table_insert(counts->children, inode, child);
		visit(child, counts, mount, below, snapshot);
	}
	if (folder)
		closedir(folder);

	mover.pages[MOVE_OWN_PROMOTED] = give_out(&counts->own.promoted);
	mover.pages[MOVE_OWN_DEMOTED] = give_out(&counts->own.demoted);
	if (snapshot && mover_pages(&mover, 0, MOVES))
		snapshot_add_mover(snapshot, &mover);
}

void cgroup_counts_read(struct cgroup_counts *root, const char *mount, struct snapshot *snapshot)
{
	visit(root, NULL, mount, "", snapshot);
}
