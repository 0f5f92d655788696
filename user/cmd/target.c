// SPDX-License-Identifier: GPL-2.0
#include "cmd/target.h"

#include <fcntl.h>
#include <glib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/shell.h"
#include "base/text.h"
#include "cmd/jobs/focus.h"
#include "collect/match.h"

enum {
	NAMED_MAX = 12
};

static char *command_text(const struct options *options)
{
	const struct words *words = &options->arguments;

	if (options->apps.nr)
		return xstrdup(options->apps.list[0]);
	/* One quoted word that is no program is a whole command, as --app takes it. */
	if (words->nr == 1 && faccessat(AT_FDCWD, words->list[0], X_OK, AT_EACCESS))
		return xstrdup(words->list[0]);
	return shell_join(words->list, words->nr);
}

static char *running_text(const struct options *options)
{
	GString *text = g_string_new(NULL);

	for (size_t i = 0; i < options->app_exists.nr; i++)
		g_string_append_printf(text, "%s%s", i ? ", " : "", options->app_exists.list[i]);
	for (size_t i = 0; i < options->pids.nr; i++)
		g_string_append_printf(text, "%spid %s", text->len ? ", " : "",
				       options->pids.list[i]);
	return g_string_free(text, !text->len); /* NULL for the whole machine */
}

int target_choose(struct target *target, const struct options *options, char **application,
		  struct error *err)
{
	size_t commands = options->apps.nr + !!options->arguments.nr;
	bool running = options->app_exists.nr || options->pids.nr;

	*target = (struct target){ .attachment.fd = -1 };
	if (options->arguments.nr && !options->dashes)
		return fail_usage(err, "'%s' is no option; to launch it, put -- before it",
				  options->arguments.list[0]);
	if (commands + running + !!options->cgroups.nr > 1)
		return fail_usage(err, "monitor watches one application: give one command, or name "
				       "running programs with --app-exist, --pid or --cgroup");
	if (options->wait && !options->app_exists.nr && !options->cgroups.nr)
		return fail_usage(err,
				  "--wait needs --app-exist NAME or --cgroup PATH to wait for");
	for (size_t i = 0; i < options->pids.nr; i++)
		if (options->pids.list[i][strspn(options->pids.list[i], "0123456789, \n")])
			return fail_usage(err,
					  "--pid takes process ids, not '%s'; for a name, use "
					  "--app-exist",
					  options->pids.list[i]);

	target->kind = commands		   ? TARGET_COMMAND :
		       running		   ? TARGET_RUNNING :
		       options->cgroups.nr ? TARGET_CGROUP :
					     TARGET_MACHINE;
	target->members = commands || running ? members_new() : NULL;
	*application = commands ? command_text(options) : running_text(options);
	return 0;
}

/* A thread's id stands for its process. */
static struct proc *find_process(const struct procs *procs, long id)
{
	g_autofree char *status = file_read(NULL, "/proc/%ld/status", id);
	const char *group = status ? strstr(status, "\nTgid:") : NULL;

	return procs_find(procs, group ? (int)strtol(group + strlen("\nTgid:"), NULL, 10) : 0);
}

static int choose_pids(struct procs *procs, const char *list, struct error *err)
{
	for (char *end; *(list += strspn(list, ", \n")); list = end) {
		long pid = strtol(list, &end, 10);
		struct proc *proc = find_process(procs, pid);

		if (!proc)
			return fail(err, "there is no process %.*s; ps lists those that run",
				    (int)(end - list), list);
		proc->chosen = true;
	}
	return 0;
}

/* Says which processes matched, and chooses their descendants too. */
static void tell_matches(struct procs *procs, struct run *run, const char *unmatched)
{
	g_autoptr(GString) names = g_string_new(NULL);
	g_autofree char *shown = NULL;
	size_t matched = 0, all = 0;

	for (const struct proc *proc = procs->list; proc < procs->list + procs->nr; proc++)
		if (proc->chosen && matched++ < NAMED_MAX)
			g_string_append_printf(names, "%s%s (pid %d)", names->len ? ", " : "",
					       proc->name, proc->pid);
	procs_choose_descendants(procs);
	for (size_t i = 0; i < procs->nr; i++)
		all += procs->list[i].chosen;
	if (matched > NAMED_MAX)
		g_string_append_printf(names, " and %zu more", matched - NAMED_MAX);
	if (all > matched)
		g_string_append_printf(names, ", with %zu descendant%s", all - matched,
				       all - matched > 1 ? "s" : "");
	shown = text_printable(names->str);
	note("watching %s", shown);
	run_set_fact(run, "matched", "%s", shown);
	if (*unmatched)
		note("no running process matches %s", unmatched);
}

/* Beside version 1's hierarchies, the unified one has a folder of its own. */
static bool cgroup_exists(const char *word)
{
	g_autofree char *cgroup = cgroup_of_word(word), *path = NULL;
	struct stat status;

	path = xasprintf("/sys/fs/cgroup%s%s/cgroup.controllers",
			 stat("/sys/fs/cgroup/cgroup.controllers", &status) ? "/unified" : "",
			 cgroup);
	return !stat(path, &status);
}

bool target_cgroups_are_gone(const struct options *options)
{
	for (size_t i = 0; i < options->cgroups.nr; i++)
		if (cgroup_exists(options->cgroups.list[i]))
			return false;
	return true;
}

static int attach_to_cgroups(const struct options *options, struct error *err)
{
	for (size_t i = 0; i < options->cgroups.nr; i++)
		if (!cgroup_exists(options->cgroups.list[i]))
			return options->wait ?
				       0 :
				       fail(err,
					    "there is no cgroup %s; give the path after 0:: in /proc/PID/cgroup, or add --wait",
					    options->cgroups.list[i]);
	return 1;
}

int target_attach(struct target *target, const struct options *options, const struct module *module,
		  struct run *run, struct error *err)
{
	char unmatched[UNMATCHED_MAX] = "";
	size_t matched = options->pids.nr;
	struct procs procs;
	int ret = 0;

	if (target->kind == TARGET_CGROUP)
		return attach_to_cgroups(options, err);
	procs_scan(&procs);
	for (size_t i = 0; !ret && i < options->pids.nr; i++)
		ret = choose_pids(&procs, options->pids.list[i], err);
	for (size_t i = 0; i < options->app_exists.nr; i++)
		matched += match_name(&procs, options->app_exists.list[i], unmatched);

	if (!ret && matched) {
		tell_matches(&procs, run, unmatched);
		ret = attachment_begin(&target->attachment, target->members, module, &procs, err) ?
			      -1 :
			      1;
	} else if (!ret && !options->wait) {
		ret = fail(err,
			   "no running process matches %s; start the program first, or add --wait",
			   unmatched);
	}
	free(procs.list);
	return ret;
}

void target_note_leftovers(const struct target *target)
{
	bool ended = target->kind == TARGET_COMMAND && !target->launch.pid;
	g_autoptr(GArray) pids = ended ? members_list(target->members) : NULL;

	if (pids && pids->len)
		note("the run ended with the command, which left %u of its processes running; "
		     "to record such as pid %d, attach with --pid",
		     pids->len, g_array_index(pids, int, 0));
}

void target_free(struct target *target)
{
	launch_cancel(&target->launch);
	attachment_close(&target->attachment);
	members_free(target->members);
}
