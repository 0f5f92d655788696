// SPDX-License-Identifier: GPL-2.0
#include "collect/match.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"

/* A shorter word, like the s of fotonik3d_s, is part of too many names: it must be a whole one. */
enum {
	SHORTEST_PART = 3
};

enum {
	NAME_COMM,
	NAME_ARGV0,
	NAME_EXECUTABLE,
	NAME_SCRIPT,
	NAMES
};

struct candidate {
	struct proc *proc;
	char *names[NAMES]; /* may be NULL */
	char *arguments; /* with spaces between; empty for a kernel thread */
};

typedef bool matcher(const struct candidate *candidate, const char *word);

static bool is_interpreter(const char *name)
{
	static const char *const interpreters[] = { "sh",     "bash", "dash", "zsh",  "ksh",
						    "python", "perl", "ruby", "node", "tclsh" };

	for (size_t i = 0; i < ARRAY_SIZE(interpreters); i++) {
		size_t length = strlen(interpreters[i]);

		if (!strncmp(name, interpreters[i], length) &&
		    !name[length + strspn(name + length, "0123456789.")])
			return true;
	}
	return false;
}

/* An interpreter's first argument that is no option; none if it was given code to run. */
static char *script_name(const char *arguments, size_t size)
{
	const char *word = arguments;

	if (!is_interpreter(basename(word)))
		return NULL;
	while ((word += strlen(word) + 1) < arguments + size) {
		if (*word != '-')
			return xstrdup(basename(word));
		if (word[1] != '-' && strchr(word, 'c'))
			break;
	}
	return NULL;
}

static struct candidate describe(struct proc *proc)
{
	struct candidate candidate = { proc, .names[NAME_COMM] = xstrdup(proc->name) };
	char link[64], target[PATH_MAX] = "";
	int thread = proc_memory(proc->pid).thread;
	size_t size = 0;

	candidate.arguments = file_read(&size, "/proc/%d/cmdline", thread);
	if (!candidate.arguments)
		candidate.arguments = xstrdup("");
	/* A server may rewrite its first argument into a whole title. */
	candidate.names[NAME_ARGV0] =
		strchr(candidate.arguments, ' ') ? NULL : xstrdup(basename(candidate.arguments));
	candidate.names[NAME_SCRIPT] = script_name(candidate.arguments, size);
	for (size_t i = 0; i + 1 < size; i++)
		if (!candidate.arguments[i])
			candidate.arguments[i] = ' ';

	snprintf(link, sizeof(link), "/proc/%d/exe", thread);
	if (readlink(link, target, sizeof(target) - 1) > 0)
		candidate.names[NAME_EXECUTABLE] = xstrdup(basename(target));
	return candidate;
}

static bool is_own_ancestor(const struct procs *procs, int pid)
{
	for (const struct proc *proc = procs_find(procs, getppid()); proc;
	     proc = procs_find(procs, proc->parent))
		if (proc->pid == pid)
			return true;
	return false;
}

static bool named_exactly(const struct candidate *candidate, const char *word)
{
	for (size_t i = 0; i < NAMES; i++)
		if (candidate->names[i] && !strcmp(candidate->names[i], word))
			return true;
	return false;
}

static bool named_in_part(const struct candidate *candidate, const char *word)
{
	if (strlen(word) < SHORTEST_PART)
		return named_exactly(candidate, word);
	for (size_t i = 0; *candidate->arguments && i < NAMES; i++)
		if (candidate->names[i] && strcasestr(candidate->names[i], word))
			return true;
	return false;
}

/* Skips a shell or sudo that runs another pfnl: its arguments have the word after --app-exist. */
static bool in_arguments(const struct candidate *candidate, const char *word)
{
	return strstr(candidate->arguments, word) && !strstr(candidate->arguments, "-app-exist") &&
	       !strstr(candidate->arguments, "-app_exist");
}

static size_t choose(const struct candidate *candidates, size_t nr, matcher *matches,
		     const char *word)
{
	size_t found = 0;

	for (size_t i = 0; i < nr; i++) {
		if (matches(&candidates[i], word)) {
			candidates[i].proc->chosen = true;
			found++;
		}
	}
	return found;
}

static void add_unmatched(char unmatched[UNMATCHED_MAX], const char *word)
{
	size_t used = strlen(unmatched);

	snprintf(unmatched + used, UNMATCHED_MAX - used, "%s'%s'", used ? ", " : "", word);
}

static size_t choose_by_words(const struct candidate *candidates, size_t nr, const char *name,
			      char unmatched[UNMATCHED_MAX])
{
	char *words = xstrdup(name), *rest = words;
	size_t found = 0, before = strlen(unmatched);

	for (const char *word; (word = strsep(&rest, "_"));) {
		size_t more = *word ? choose(candidates, nr, named_in_part, word) : 0;

		if (*word && !more)
			add_unmatched(unmatched, word);
		found += more;
	}
	if (!found)
		unmatched[before] = '\0';
	free(words);
	return found;
}

size_t match_name(struct procs *procs, const char *name, char unmatched[UNMATCHED_MAX])
{
	struct candidate *candidates = xcalloc(procs->nr, sizeof(*candidates));
	size_t nr = 0, found;

	for (struct proc *proc = procs->list; proc < procs->list + procs->nr; proc++)
		if (!proc_is_pfnl(proc) && !is_own_ancestor(procs, proc->pid))
			candidates[nr++] = describe(proc);

	found = choose(candidates, nr, named_exactly, name);
	if (!found)
		found = choose_by_words(candidates, nr, name, unmatched);
	if (!found)
		found = choose(candidates, nr, in_arguments, name);
	if (!found)
		add_unmatched(unmatched, name);

	for (size_t i = 0; i < nr; i++) {
		for (size_t n = 0; n < NAMES; n++)
			free(candidates[i].names[n]);
		free(candidates[i].arguments);
	}
	free(candidates);
	return found;
}
