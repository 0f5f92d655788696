// SPDX-License-Identifier: GPL-2.0
#include "cmd/jobs/focus.h"

#include <string.h>

#include "data/disclosure.h"

/* What --pid may lack of the application's cycles before the user is told. */
#define POOLED_SHARE_MAX 0.01
/* A sample whose process has no row is taken for a pool's if that has so much of its CPU's pools. */
#define OWNER_SHARE_MIN 0.9

#define PID_SEPARATORS ", \n"

char *cgroup_of_word(const char *word)
{
	g_auto(GStrv) parts = g_regex_split_simple("^(?:0::|/sys/fs/cgroup(?:/unified)?(?=/|$))",
						   word, G_REGEX_RAW, 0);

	return g_canonicalize_filename(parts[parts[1] ? 1 : 0], "/");
}

/* NOLINTBEGIN(performance-no-int-to-ptr): glib's tables hold pids and births as pointers */

static int take_pids(struct focus *focus, const char *list, GString *name, struct error *err)
{
	g_auto(GStrv) words = g_strsplit_set(list, PID_SEPARATORS, 0);
	guint64 pid;

	for (char **word = words; *word; word++) {
		if (!**word && list[strspn(list, PID_SEPARATORS)])
			continue;
		if (!g_ascii_string_to_unsigned(*word, 10, 1, INT_MAX, &pid, NULL))
			return fail_usage(err, "--pid takes process ids, not '%s'", list);
		g_hash_table_add(focus->asked, GSIZE_TO_POINTER(pid));
		g_hash_table_insert(focus->family, GSIZE_TO_POINTER(pid), NULL);
		g_string_append_printf(name, "%spid %d", name->len ? ", " : "", (int)pid);
	}
	return 0;
}

int focus_init(struct focus *focus, struct run *run, const struct options *options, bool live,
	       struct error *err)
{
	const struct words *cgroups = &options->cgroups, *pids = &options->pids;
	g_autoptr(GString) name = g_string_new(NULL);

	*focus = (struct focus){ run, options->selection.by_job, .live = live };
	if (cgroups->nr && pids->nr)
		return fail_usage(err, "--cgroup and --pid each choose the application; give one");
	if (cgroups->nr)
		focus->cgroups = g_new0(char *, cgroups->nr + 1);
	for (size_t i = 0; i < cgroups->nr; i++) {
		focus->cgroups[i] = cgroup_of_word(cgroups->list[i]);
		g_string_append_printf(name, "%s" APPLICATION_CGROUP "%s", i ? ", " : "",
				       focus->cgroups[i]);
	}
	if (pids->nr && !live) {
		focus->asked = g_hash_table_new(NULL, NULL);
		focus->family = g_hash_table_new(NULL, NULL);
	}
	for (size_t i = 0; focus->asked && i < pids->nr; i++)
		if (take_pids(focus, pids->list[i], name, err))
			return -1;
	focus->chooses = name->len;
	if ((focus->chooses || focus->by) && !live && !run_knows_processes(run))
		return fail(err, "run %s was imported, so it has no processes, cgroups or users",
			    run->name);
	if (!focus->chooses)
		return 0;
	focus->replaces = run->application;
	/* It is the old application that shows whether the command line must be withheld. */
	disclosure_apply(run);
	free(run->application);
	run->application = xstrdup(name->str);
	return 0;
}

static bool in_cgroups(struct focus *focus, const char *cgroup)
{
	for (char **wanted = focus->cgroups; cgroup && *wanted; wanted++) {
		if (cgroup_is_within(cgroup, *wanted))
			return true;
		if (!focus->chosen_cycles && !focus->near_miss && strstr(cgroup, basename(*wanted)))
			focus->near_miss = xstrdup(cgroup);
	}
	return false;
}

/* Linux reuses pids, so --pid means the first process that has one in the part that is wanted. */
static bool is_known(const struct focus *focus, const struct task *task)
{
	void *pid = GINT_TO_POINTER(task->pid), *birth;

	if (!g_hash_table_lookup_extended(focus->family, pid, NULL, &birth))
		return false;
	return GPOINTER_TO_SIZE(birth) == task->born_ns ||
	       (g_hash_table_contains(focus->asked, pid) && (!birth || !focus->chosen_cycles));
}

static bool in_family(struct focus *focus, const struct task *task)
{
	void *pid = GINT_TO_POINTER(task->pid);
	bool member =
		task->pid && (is_known(focus, task) ||
			      g_hash_table_contains(focus->family, GINT_TO_POINTER(task->parent)));

	if (member)
		g_hash_table_insert(focus->family, pid, GSIZE_TO_POINTER(task->born_ns));
	else
		g_hash_table_remove(focus->family, pid);
	return member;
}

static bool is_chosen(struct focus *focus, const struct task *task)
{
	return focus->cgroups ? in_cgroups(focus, task->job.cgroup) : in_family(focus, task);
}

static double cycles_of(const struct focus *focus, const struct snapshot *snapshot,
			const struct task *task)
{
	return (double)*snapshot_task_words(snapshot, focus->run, (size_t)(task - snapshot->tasks));
}

/* Parents come before their children, and pools after all processes. */
static int by_birth(const void *left, const void *right)
{
	const struct task *a = *(struct task *const *)left, *b = *(struct task *const *)right;
	uint64_t first = a->pid ? a->born_ns : UINT64_MAX;
	uint64_t second = b->pid ? b->born_ns : UINT64_MAX;

	return (first > second) - (first < second);
}

/* A process's scatter is found by its mark too. */
static void mark(struct snapshot *snapshot, struct task *task, bool watched)
{
	struct process_scatter *scatter = scatters_find(&snapshot->scatters, task);

	task->flags = (task->flags & ~TASK_WATCHED) | (watched ? TASK_WATCHED : 0);
	if (scatter && task->pid)
		scatter->task.flags = task->flags;
}

static void choose_tasks(struct focus *focus, struct snapshot *snapshot, bool wanted)
{
	g_autoptr(GPtrArray) tasks = g_ptr_array_new();
	/* A snapshot holds each text once, so addresses do. */
	g_autoptr(GHashTable) cgroups = g_hash_table_new(NULL, NULL);

	for (size_t t = 0; t < snapshot->nr_tasks; t++)
		g_ptr_array_add(tasks, &snapshot->tasks[t]);
	g_ptr_array_sort(tasks, by_birth);
	for (size_t i = 0; i < tasks->len; i++) {
		struct task *task = tasks->pdata[i];
		double cycles = wanted ? cycles_of(focus, snapshot, task) : 0;
		bool chosen = is_chosen(focus, task);

		if (chosen) {
			focus->run->has_strangers |=
				wanted && focus->replaces && !(task->flags & TASK_WATCHED);
			focus->chosen_cycles += cycles;
			g_hash_table_add(cgroups, (void *)task->job.cgroup);
		} else if (task->flags & TASK_OTHER &&
			   g_hash_table_contains(cgroups, task->job.cgroup)) {
			focus->pooled_cycles += cycles;
		}
		mark(snapshot, task, chosen);
	}
	for (size_t i = 0; i < snapshot->tiering.movers.nr; i++) {
		struct task *task = &snapshot->tiering.movers.list[i].task;

		task->flags &= ~TASK_WATCHED;
		if (focus->cgroups ? in_cgroups(focus, task->job.cgroup) : is_known(focus, task))
			task->flags |= TASK_WATCHED;
	}
	/* It was read for the processes that were watched then. */
	snapshot->tiering.nr_residency = 0;
}

/* The rows that a pid has on a CPU; with pid 0, that CPU's pools. */
struct owners {
	const struct task *busiest;
	double most, all; /* cycles */
};

static void *owners_key(int cpu, int pid)
{
	return GSIZE_TO_POINTER((size_t)(uint32_t)cpu << 32 | (uint32_t)pid);
}

static GHashTable *find_owners(const struct focus *focus, const struct snapshot *snapshot)
{
	GHashTable *table = g_hash_table_new_full(NULL, NULL, NULL, free);

	for (size_t t = 0; t < snapshot->nr_tasks; t++) {
		const struct task *task = &snapshot->tasks[t];
		struct owners *owners =
			g_hash_table_lookup(table, owners_key(task->cpu, task->pid));
		double cycles = cycles_of(focus, snapshot, task);

		if (task->flags & TASK_IDLE)
			continue;
		if (!owners) {
			owners = xcalloc(1, sizeof(*owners));
			g_hash_table_insert(table, owners_key(task->cpu, task->pid), owners);
		}
		owners->all += cycles;
		if (cycles >= owners->most)
			*owners = (struct owners){ task, cycles, owners->all };
	}
	return table;
}

/* Release 0.1.0 has samples in snapshots without tasks too. They have only their pid to go by. */
static struct task owner_of(const struct focus *focus, GHashTable *table,
			    const struct sample *sample)
{
	const struct owners *own = g_hash_table_lookup(table, owners_key(sample->cpu, sample->pid));
	const struct owners *pools = g_hash_table_lookup(table, owners_key(sample->cpu, 0));

	if (own && sample->pid)
		return *own->busiest;
	if (focus->family && g_hash_table_contains(focus->family, GINT_TO_POINTER(sample->pid)))
		return (struct task){ .flags = TASK_WATCHED };
	if (pools && sample->pid && pools->most >= OWNER_SHARE_MIN * pools->all)
		return *pools->busiest;
	return (struct task){ 0 };
}

/* NOLINTEND(performance-no-int-to-ptr) */

static void tell_samples(const struct focus *focus, struct snapshot *snapshot)
{
	g_autoptr(GHashTable) owners = find_owners(focus, snapshot);
	struct samples *samples = &snapshot->samples;
	size_t kept = 0;

	for (size_t i = 0; i < samples->nr; i++) {
		struct sample sample = samples->list[i];
		struct task owner = owner_of(focus, owners, &sample);

		/* A stranger's sample has lost its latency and address, so it cannot be chosen. */
		if (focus->chooses && !(owner.flags & TASK_WATCHED))
			sample.flags &= ~SAMPLE_WATCHED;
		else if (focus->chooses && !focus->replaces)
			sample.flags |= SAMPLE_WATCHED;
		if (focus->live && focus->chooses && !(sample.flags & SAMPLE_WATCHED) &&
		    !sample_keep_of_stranger(&sample))
			continue;
		if (focus->by)
			sample.job = job_key(&owner.job, focus->by);
		samples->list[kept++] = sample;
	}
	samples->nr = kept;
}

static bool lacks_jobs(const struct snapshot *snapshot)
{
	for (size_t t = 0; t < snapshot->nr_tasks; t++)
		if (snapshot->tasks[t].pid)
			return !snapshot_knows_jobs(snapshot);
	return false;
}

int focus_apply(struct focus *focus, struct snapshot *snapshot, bool wanted, struct error *err)
{
	if ((focus->by || focus->cgroups) && lacks_jobs(snapshot))
		return fail(
			err,
			"run %s has no cgroups or users, as pfnl 0.1.0 recorded it; use --by process or --pid, or record it again",
			focus->run->name);
	if (focus->chooses)
		choose_tasks(focus, snapshot, wanted);
	if ((focus->chooses || focus->by) && wanted && snapshot->samples.nr)
		tell_samples(focus, snapshot);
	return 0;
}

int focus_conclude(const struct focus *focus, bool reads_samples, struct error *err)
{
	const struct run *run = focus->run;

	if (focus->chooses && !focus->chosen_cycles && focus->near_miss)
		return fail(err, "nothing of %s ran in run %s; did you mean --cgroup %s?",
			    run->application, run->name, focus->near_miss);
	if (focus->chooses && !focus->chosen_cycles)
		return fail(
			err,
			"nothing of %s ran in run %s, or in this part of it; pfnl build --by %s --format csv lists the busiest",
			run->application, run->name, focus->cgroups ? "cgroup" : "process");
	if (focus->pooled_cycles > POOLED_SHARE_MAX * focus->chosen_cycles)
		note("short processes in the same cgroup, whose pids were not kept, ran %.0f%% as many cycles again; --cgroup counts them too",
		     100 * focus->pooled_cycles / focus->chosen_cycles);
	if (run->has_strangers && reads_samples)
		note("run %s has samples only of the application that it watched, so those of the other chosen processes are missing",
		     run->name);
	return 0;
}

void focus_free(struct focus *focus)
{
	if (focus->asked) {
		g_hash_table_unref(focus->asked);
		g_hash_table_unref(focus->family);
	}
	g_strfreev(focus->cgroups);
	free(focus->near_miss);
}
