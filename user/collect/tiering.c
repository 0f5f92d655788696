// SPDX-License-Identifier: GPL-2.0
#include "collect/tiering.h"

#include <ctype.h>
#include <glib.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/worker.h"

enum {
	INTERVAL_MIN_NS = 1000000000,
	JITTER_NS = 50000000,
	FIRST_WALK_MIN_NS = 250000000,
	/* numa_maps walks every page table: it gets one part in this many of a CPU. */
	WALK_BUDGET = 500,
};

struct placement {
	uint64_t began_ns, snapshot_ns;

	FILE *vmstat; /* NULL if it lacks the counts */
	uint64_t promoted_pages, demoted_pages, read_ns, due_ns;

	/* A walk of a large process takes seconds, so it has a thread, if anything is watched. */
	struct worker walker;
	GHashTable *pids; /* guarded by walker.lock; NULL with no thread */
	struct tiering walked; /* likewise: the residency that no snapshot has taken yet */
};

bool vmstat_read(FILE *vmstat, uint64_t *promoted_pages, uint64_t *demoted_pages)
{
	/* By name, as patched kernels add counts such as pgdemote_file that overlap these. */
	static const char *const demotions[] = { "pgdemote_kswapd", "pgdemote_direct",
						 "pgdemote_khugepaged", "pgdemote_proactive",
						 NULL };
	bool promotes = false, demotes = false;
	char line[128];

	*demoted_pages = 0;
	while (fgets(line, sizeof(line), vmstat)) {
		char *number = line[0] == 'p' && line[1] == 'g' ? strchr(line, ' ') : NULL;

		if (!number)
			continue;
		*number++ = '\0';
		if (!strcmp(line, "pgpromote_success")) {
			*promoted_pages = strtoull(number, NULL, 10);
			promotes = true;
		} else if (line[2] == 'd' && g_strv_contains(demotions, line)) {
			*demoted_pages += strtoull(number, NULL, 10);
			demotes = true;
		}
	}
	return promotes && demotes;
}

static void add_bytes(struct tiering *tiering, int pid, int node, uint64_t bytes)
{
	for (size_t i = tiering->nr_residency; i && tiering->residency[i - 1].pid == pid; i--) {
		if (tiering->residency[i - 1].node == node) {
			tiering->residency[i - 1].bytes += bytes;
			return;
		}
	}
	*APPEND(tiering->residency, tiering->nr_residency) = (struct residency){ pid, node, bytes };
}

/* A line ends in "N0=12 N2=3 kernelpagesize_kB=4". Spaces in a file's name are escaped. */
void numa_maps_read(FILE *numa_maps, int pid, struct tiering *tiering)
{
	static const char size_key[] = " kernelpagesize_kB=";
	char *line = NULL;
	size_t room = 0;

	while (getline(&line, &room, numa_maps) > 0) {
		const char *size = strstr(line, size_key);
		uint64_t page_bytes = size ? 1024 * strtoull(size + strlen(size_key), NULL, 10) : 0;

		for (char *at = line; size && (at = strstr(at, " N"));) {
			int node = (int)strtol(at + strlen(" N"), &at, 10);

			if (*at == '=' && isdigit((unsigned char)at[-1]))
				add_bytes(tiering, pid, node,
					  page_bytes * strtoull(at + 1, NULL, 10));
		}
	}
	free(line);
}

static bool process_has_memory(int pid)
{
	g_autofree char *sizes = file_read(NULL, "/proc/%d/statm", pid);

	return sizes && *sizes != '0';
}

/* False if the process is gone. */
static bool walk_process(int pid, struct tiering *tiering)
{
	g_autofree char *path = xasprintf("/proc/%d/numa_maps", pid);
	FILE *file = fopen(path, "re");
	size_t before = tiering->nr_residency;
	bool whole;

	if (!file)
		return false;
	numa_maps_read(file, pid, tiering);
	fclose(file);
	/* If it exits meanwhile, the file just ends early. */
	whole = process_has_memory(pid);
	if (!whole)
		tiering->nr_residency = before;
	return whole;
}

static void *key_of(int pid)
{
	return GINT_TO_POINTER(pid); /* NOLINT(performance-no-int-to-ptr): it is never followed */
}

static int compare_pids(gconstpointer a, gconstpointer b)
{
	return GPOINTER_TO_INT(a) - GPOINTER_TO_INT(b);
}

/* Called with the lock held, and drops it while it reads. */
static void walk(struct placement *placement)
{
	g_autoptr(GList) pids = g_list_sort(g_hash_table_get_keys(placement->pids), compare_pids);
	struct tiering found = { 0 };

	for (const GList *pid = pids; pid && !placement->walker.stopping; pid = pid->next) {
		bool alive;

		pthread_mutex_unlock(&placement->walker.lock);
		alive = walk_process(GPOINTER_TO_INT(pid->data), &found);
		pthread_mutex_lock(&placement->walker.lock);
		if (!alive)
			g_hash_table_remove(placement->pids, pid->data);
	}
	free(found.nr_residency ? placement->walked.residency : found.residency);
	if (found.nr_residency)
		placement->walked = found;
}

static void *walk_now_and_then(void *context)
{
	struct placement *placement = context;
	uint64_t interval_ns = MAX(placement->snapshot_ns, INTERVAL_MIN_NS);
	uint64_t next_ns = placement->began_ns +
			   CLAMP(placement->snapshot_ns / 2, FIRST_WALK_MIN_NS, INTERVAL_MIN_NS);

	pthread_mutex_lock(&placement->walker.lock);
	while (worker_sleep(&placement->walker, next_ns)) {
		uint64_t before_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID), rest_ns;

		walk(placement);
		rest_ns = WALK_BUDGET * (clock_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns);
		next_ns = clock_ns(CLOCK_MONOTONIC) + MAX(interval_ns, rest_ns);
	}
	pthread_mutex_unlock(&placement->walker.lock);
	return NULL;
}

static void add_settings(struct run *run)
{
	static const char *const settings[][2] = {
		{ "numa_balancing", "/proc/sys/kernel/numa_balancing" },
		{ "numa_balancing_promote_rate_limit_MBps",
		  "/proc/sys/kernel/numa_balancing_promote_rate_limit_MBps" },
		{ "demotion_enabled", "/sys/kernel/mm/numa/demotion_enabled" },
		{ "zone_reclaim_mode", "/proc/sys/vm/zone_reclaim_mode" },
		{ "transparent_hugepage", "/sys/kernel/mm/transparent_hugepage/enabled" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
		g_autofree char *text = file_read(NULL, "%s", settings[i][1]);

		if (text)
			run_set_fact(run, settings[i][0], "%s", g_strstrip(text));
	}
}

struct placement *placement_start(struct run *run, struct error *err)
{
	struct placement *placement = xcalloc(1, sizeof(*placement));

	add_settings(run);
	placement->began_ns = monotonic_ns_at(run->started_ns);
	placement->read_ns = clock_ns(CLOCK_MONOTONIC) - placement->began_ns;
	placement->snapshot_ns = run->layout.tick_ns * run->layout.ticks_per_snapshot;
	placement->due_ns = MIN(placement->snapshot_ns, INTERVAL_MIN_NS);
	placement->vmstat = fopen("/proc/vmstat", "re");
	if (placement->vmstat && !vmstat_read(placement->vmstat, &placement->promoted_pages,
					      &placement->demoted_pages)) {
		fclose(placement->vmstat);
		placement->vmstat = NULL;
	}
	if (!run->application)
		return placement;
	placement->pids = g_hash_table_new(NULL, NULL);
	if (!worker_start(&placement->walker, walk_now_and_then, placement, err))
		return placement;
	g_hash_table_destroy(placement->pids);
	placement->pids = NULL;
	placement_stop(placement);
	return NULL;
}

void placement_watch(struct placement *placement, int pid)
{
	if (!placement->pids)
		return;
	pthread_mutex_lock(&placement->walker.lock);
	g_hash_table_add(placement->pids, key_of(pid));
	pthread_mutex_unlock(&placement->walker.lock);
}

/* The span is that between two reads, which lags a little behind the snapshots'. */
static void fill_migrations(struct placement *placement, struct tiering *tiering)
{
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC) - placement->began_ns;
	uint64_t promoted_pages, demoted_pages;

	rewind(placement->vmstat);
	if (!vmstat_read(placement->vmstat, &promoted_pages, &demoted_pages))
		return;
	/* The counts are sums over the nodes that are online, so they can fall. */
	if (promoted_pages >= placement->promoted_pages &&
	    demoted_pages >= placement->demoted_pages) {
		tiering->span =
			(struct span){ placement->read_ns, now_ns, now_ns - placement->read_ns };
		tiering->promoted_pages = promoted_pages - placement->promoted_pages;
		tiering->demoted_pages = demoted_pages - placement->demoted_pages;
	}
	placement->promoted_pages = promoted_pages;
	placement->demoted_pages = demoted_pages;
	placement->read_ns = now_ns;
}

void placement_fill(struct placement *placement, struct snapshot *snapshot)
{
	struct tiering *tiering = &snapshot->tiering;

	if (placement->vmstat && snapshot->span.end_ns + JITTER_NS >= placement->due_ns) {
		placement->due_ns = snapshot->span.end_ns + INTERVAL_MIN_NS;
		fill_migrations(placement, tiering);
	}
	if (!placement->pids)
		return;
	pthread_mutex_lock(&placement->walker.lock);
	/* A stranger that is given the pid of a watched process shows here as soon as it runs. */
	for (size_t i = 0; i < snapshot->nr_tasks; i++) {
		const struct task *task = &snapshot->tasks[i];

		if (!(task->flags & TASK_WATCHED))
			g_hash_table_remove(placement->pids, key_of(task->pid));
	}
	for (size_t i = 0; i < snapshot->nr_tasks; i++)
		if (snapshot->tasks[i].flags == TASK_WATCHED)
			g_hash_table_add(placement->pids, key_of(snapshot->tasks[i].pid));
	if (placement->walked.nr_residency) {
		free(tiering->residency);
		tiering->residency = placement->walked.residency;
		tiering->nr_residency = placement->walked.nr_residency;
		placement->walked = (struct tiering){ 0 };
	}
	pthread_mutex_unlock(&placement->walker.lock);
}

void placement_stop(struct placement *placement)
{
	if (!placement)
		return;
	if (placement->pids) {
		worker_stop(&placement->walker);
		g_hash_table_destroy(placement->pids);
	}
	if (placement->vmstat)
		fclose(placement->vmstat);
	free(placement->walked.residency);
	free(placement);
}
