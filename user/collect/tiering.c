// SPDX-License-Identifier: GPL-2.0
#include "collect/tiering.h"

#include <glib.h>

#include "base/memory.h"
#include "base/worker.h"
#include "collect/facts.h"
#include "collect/pages/migrations.h"
#include "collect/pages/residency.h"
#include "data/tiering/settings.h"

enum {
	INTERVAL_MIN_NS = 1000000000,
	RARE_INTERVALS = 10,
	JITTER_NS = 50000000,
	/* A glance reads only the members' sizes. They grow rarer as the run ages. */
	GLANCE_MIN_NS = 125000000,
	GLANCE_NS_PER_MEMBER = 10000000,
	GLANCES_PER_AGE = 16,
	/* Reading where pages lie may take 1/WALK_BUDGET of a CPU. */
	WALK_BUDGET = 500,
};

/* Where the members' pages lay, at a time since the run's start. */
struct reading {
	uint64_t time_ns;
	struct tiering found;
};

struct page_account {
	struct run *run;
	uint64_t began_ns, snapshot_ns;

	struct migrations *migrations;
	uint64_t due_ns, interval_ns;

	/* Walking large processes takes longer than a snapshot may, so a thread does it. */
	struct members *members; /* if NULL, there is no thread */
	struct worker walker;
	GQueue readings; /* guarded by walker.lock: those that no snapshot has taken yet */

	/* Only the thread touches these while it runs. */
	struct node_map nodes;
	uint64_t most_pages; /* of any process so far, whose policy this is */
	char policy[128];
};

static void walk_process(struct page_account *account, int pid, struct tiering *tiering)
{
	struct proc_memory memory = proc_memory(pid), after;
	size_t before = tiering->nr_residency;
	g_autofree char *policy = NULL;

	if (memory.pages >= account->most_pages)
		policy = residency_policy(memory.thread);
	residency_read(pid, memory, &account->nodes, tiering);
	/* If it ended meanwhile, the reading was cut short with no error, or is another process's. */
	after = proc_memory(pid);
	if (!after.pages || after.thread != memory.thread ||
	    !members_has(account->members, pid, module_clock_ns())) {
		tiering->nr_residency = before;
	} else if (memory.pages >= account->most_pages) {
		account->most_pages = memory.pages;
		g_strlcpy(account->policy, policy ?: "", sizeof(account->policy));
	}
}

static void free_reading(void *reading)
{
	if (reading)
		free(((struct reading *)reading)->found.residency);
	free(reading);
}

/* Called with the lock held, and drops it while it reads. Gives the CPU time that it took. */
static uint64_t walk(struct page_account *account, const GArray *pids)
{
	uint64_t before_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	struct reading *reading = xcalloc(1, sizeof(*reading));

	reading->time_ns = clock_ns(CLOCK_MONOTONIC) - account->began_ns;
	for (guint i = 0; i < pids->len && !account->walker.stopping; i++) {
		pthread_mutex_unlock(&account->walker.lock);
		walk_process(account, g_array_index(pids, int, i), &reading->found);
		pthread_mutex_lock(&account->walker.lock);
	}
	if (reading->found.nr_residency)
		g_queue_push_tail(&account->readings, reading);
	else
		free_reading(reading);
	return clock_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns;
}

/* Called with the lock held, and drops it while it reads. Lists the members, and sums their pages. */
static GArray *glance(struct page_account *account, uint64_t *pages)
{
	GArray *pids;

	pthread_mutex_unlock(&account->walker.lock);
	pids = members_list(account->members);
	*pages = 0;
	for (guint i = 0; i < pids->len; i++)
		*pages += proc_memory(g_array_index(pids, int, i)).pages;
	pthread_mutex_lock(&account->walker.lock);
	return pids;
}

static bool outgrows(uint64_t pages, uint64_t earlier)
{
	return pages > earlier + earlier / 8;
}

/*
 * A program that is still filling its memory is not walked. Once it settles at a new height it is
 * walked at once, whatever the budget: heights grow by an eighth, so those walks are few.
 */
static void *walk_now_and_then(void *context)
{
	struct page_account *account = context;
	uint64_t interval_ns = MAX(account->snapshot_ns, INTERVAL_MIN_NS);
	uint64_t next_ns = 0, due_ns = account->began_ns + INTERVAL_MIN_NS / 2;
	uint64_t pages = 0, height = 0;

	pthread_mutex_lock(&account->walker.lock);
	while (worker_sleep(&account->walker, next_ns)) {
		uint64_t before = pages, now_ns = clock_ns(CLOCK_MONOTONIC);
		uint64_t rest_ns = (now_ns - account->began_ns) / GLANCES_PER_AGE;
		g_autoptr(GArray) pids = glance(account, &pages);
		bool settled_higher = pages <= before && outgrows(pages, height);

		if (settled_higher || (now_ns >= due_ns && !outgrows(pages, before))) {
			uint64_t walk_ns = walk(account, pids);

			due_ns = now_ns + MAX(interval_ns, WALK_BUDGET * walk_ns);
		}
		if (settled_higher)
			height = pages;
		rest_ns = CLAMP(rest_ns, GLANCE_MIN_NS, interval_ns);
		next_ns = now_ns + MAX(rest_ns, (uint64_t)pids->len * GLANCE_NS_PER_MEMBER);
		if (due_ns > now_ns)
			next_ns = MIN(next_ns, due_ns);
	}
	pthread_mutex_unlock(&account->walker.lock);
	return NULL;
}

struct page_account *tiering_start(struct run *run, struct members *members, struct error *err)
{
	struct page_account *account = xcalloc(1, sizeof(*account));

	facts_add_tiering(run);
	account->run = run;
	account->began_ns = monotonic_ns_at(run->started_ns);
	account->snapshot_ns = layout_snapshot_ns(&run->layout);
	account->due_ns = MIN(account->snapshot_ns, INTERVAL_MIN_NS);
	account->interval_ns = INTERVAL_MIN_NS;
	account->migrations = migrations_start(clock_ns(CLOCK_MONOTONIC) - account->began_ns);
	if (members)
		node_map_read(&account->nodes, &run->topology, "/sys");
	account->members = members;
	if (members && worker_start(&account->walker, walk_now_and_then, account, err)) {
		account->members = NULL;
		tiering_stop(account);
		return NULL;
	}
	return account;
}

void tiering_read_rarely(struct page_account *account)
{
	if (account->snapshot_ns < INTERVAL_MIN_NS)
		account->interval_ns *= RARE_INTERVALS;
}

/* The newest reading up to a time, or NULL. A snapshot that was held up must not get later ones. */
static struct reading *take_reading(struct page_account *account, uint64_t end_ns)
{
	struct reading *taken = NULL, *next;

	pthread_mutex_lock(&account->walker.lock);
	while ((next = g_queue_peek_head(&account->readings)) && next->time_ns <= end_ns) {
		free_reading(taken);
		taken = g_queue_pop_head(&account->readings);
	}
	pthread_mutex_unlock(&account->walker.lock);
	return taken;
}

void tiering_fill(struct page_account *account, struct snapshot *snapshot, bool last)
{
	struct tiering *tiering = &snapshot->tiering;
	bool cut =
		snapshot->span.end_ns % account->snapshot_ns; /* by a mark, or by the run's end */
	bool due = !cut && snapshot->span.end_ns + JITTER_NS >= account->due_ns;
	struct reading *reading;

	if (due)
		account->due_ns = snapshot->span.end_ns + account->interval_ns;
	/* Their span is that between two readings, which lags a little behind the snapshots'. */
	if (due || cut || last)
		migrations_fill(account->migrations, snapshot,
				clock_ns(CLOCK_MONOTONIC) - account->began_ns);
	reading = account->members ? take_reading(account, snapshot->span.end_ns) : NULL;
	if (!reading)
		return;
	free(tiering->residency);
	tiering->residency = reading->found.residency;
	tiering->nr_residency = reading->found.nr_residency;
	free(reading);
}

void tiering_stop(struct page_account *account)
{
	if (!account)
		return;
	if (account->members)
		worker_stop(&account->walker);
	if (*account->policy)
		run_set_fact(account->run, FACT_POLICY, "%s", account->policy);
	migrations_stop(account->migrations);
	node_map_free(&account->nodes);
	g_queue_clear_full(&account->readings, free_reading);
	free(account);
}
