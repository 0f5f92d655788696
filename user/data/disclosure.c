// SPDX-License-Identifier: GPL-2.0
#include "data/disclosure.h"

#include <glib.h>

#include "base/memory.h"
#include "base/program.h"
#include "data/job.h"

/* What monitor and perf stat write for processes that were already running. */
#define NAMES_AND_PIDS "^(?:pid [\\d,\\s]++|[\\w./+-]++(?:, |$)|(?:process|thread) id '[\\d,]+')++$"

char *disclosed_application(const struct run *run)
{
	if (!run->application || run->with_arguments ||
	    g_str_has_prefix(run->application, APPLICATION_CGROUP "/") ||
	    g_regex_match_simple(NAMES_AND_PIDS, run->application, G_REGEX_RAW, 0))
		return g_strdup(run->application);
	return program_of_command(run->application, run->layout.prescaled) ?: xstrdup("unknown");
}

static bool withholds_arguments(const struct run *run)
{
	g_autofree char *application = disclosed_application(run);

	return g_strcmp0(application, run->application) != 0;
}

char *disclosed_fact(const struct run *run, const struct fact *fact)
{
	/* pfnl's own command line contains the program's. */
	if (g_str_has_prefix(fact->key, "command") && withholds_arguments(run))
		return xstrdup("left out, with the program's arguments; see --with-arguments");
	return xstrdup(fact->text);
}

static void replace(char **text, char *by)
{
	free(*text);
	*text = by;
}

bool disclosure_apply(struct run *run)
{
	if (!withholds_arguments(run))
		return false;
	for (struct fact *fact = run->facts; fact < run->facts + run->nr_facts; fact++)
		replace(&fact->text, disclosed_fact(run, fact));
	replace(&run->application, disclosed_application(run));
	return true;
}
