// SPDX-License-Identifier: GPL-2.0
#include "collect/facts.h"

#include <glib.h>
#include <glob.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/utsname.h>

#include "base/caller.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "data/tiering/settings.h"

static const struct {
	const char *key, *path;
} files[] = {
	{ "module", "/sys/module/pathfinder/version" },
	{ "nmi_watchdog", "/proc/sys/kernel/nmi_watchdog" },
	{ "smt", "/sys/devices/system/cpu/smt/control" },
	{ "governor", "/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor" },
	/* This tells an emulated machine's recording from a real one's. */
	{ "system_vendor", "/sys/class/dmi/id/sys_vendor" },
};

static int in_numeric_order(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
}

/* Each file's text, after the name that matched the star: "node0=1 node4=3". NULL if unreadable. */
static char *read_matches(const char *pattern)
{
	size_t folder =
		(size_t)(g_strrstr_len(pattern, strchr(pattern, '*') - pattern, "/") - pattern);
	GString *all = g_string_new(NULL);
	bool unreadable = false;
	glob_t found = { 0 };

	if (glob(pattern, GLOB_NOSORT, NULL, &found))
		g_string_append(all, "none");
	else
		qsort(found.gl_pathv, found.gl_pathc, sizeof(char *), in_numeric_order);
	for (size_t i = 0; i < found.gl_pathc && !unreadable; i++) {
		g_autofree char *text = file_read(NULL, "%s", found.gl_pathv[i]);
		const char *name = found.gl_pathv[i] + folder + 1;

		unreadable = !text;
		if (text)
			g_string_append_printf(all, "%s%.*s=%s", i ? " " : "",
					       (int)strcspn(name, "/"), name, g_strstrip(text));
	}
	globfree(&found);
	return g_string_free(all, unreadable);
}

void facts_add_tiering(struct run *run)
{
	uid_t caller = caller_borrow_root(); /* only root may read DAMON's files */

	for (const struct tiering_setting *s = tiering_settings; s->key; s++) {
		g_autofree char *text = NULL;

		if (s->files)
			text = strchr(s->files, '*') ? read_matches(s->files) :
						       file_read(NULL, "%s", s->files);
		if (text)
			run_set_fact(run, s->key, "%s", g_strstrip(text));
	}
	caller_return_root(caller);
}

void facts_collect(struct run *run)
{
	struct utsname system;

	uname(&system);
	run->host = xstrdup(system.nodename);
	run_set_fact(run, "pfnl", PFNL_VERSION);
	run_set_fact(run, "kernel", "%s", system.release);
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		char *text = file_read(NULL, "%s", files[i].path);

		if (text)
			run_set_fact(run, files[i].key, "%.*s", (int)strcspn(text, "\n"), text);
		free(text);
	}
}

void facts_add_own_cost(struct run *run)
{
	struct rusage usage;

	run_set_fact(run, "pfnl_cpu_seconds", "%.3f",
		     (double)clock_ns(CLOCK_PROCESS_CPUTIME_ID) / 1e9);
	if (!getrusage(RUSAGE_SELF, &usage))
		run_set_fact(run, "pfnl_peak_kB", "%ld", usage.ru_maxrss);
}
