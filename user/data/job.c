// SPDX-License-Identifier: GPL-2.0
#include "data/job.h"

#include <stdio.h>
#include <string.h>

#include "base/memory.h"

int job_compare(const struct job *a, const struct job *b, enum by_job by)
{
	int order = by & BY_CGROUP ? g_strcmp0(a->cgroup, b->cgroup) : 0;

	return !order && by & BY_USER ? g_strcmp0(a->user, b->user) : order;
}

const char *job_text(const struct job *job, enum by_job by)
{
	return (by == BY_CGROUP ? job->cgroup : job->user) ?: "(other)";
}

GQuark job_key(const struct job *job, enum by_job by)
{
	return g_quark_from_string(job_text(job, by));
}

struct job job_of_key(GQuark key, enum by_job by)
{
	const char *text = g_quark_to_string(key);

	return (struct job){ by == BY_CGROUP ? text : NULL, by == BY_USER ? text : NULL };
}

bool cgroup_is_within(const char *cgroup, const char *ancestor)
{
	size_t length = strcmp(ancestor, "/") ? strlen(ancestor) : 0;

	return cgroup && !strncmp(cgroup, ancestor, length) &&
	       (!cgroup[length] || cgroup[length] == '/');
}

#define CONTAINER "([0-9a-f]{12})[0-9a-f]{52}(?:\\.scope)?"
#define POD "/kubepods.*[-/]pod([0-9a-f]{8})[-_0-9a-f]*(?:\\.slice)?"
#define BELOW "(/.*)?$"

/* The first that matches is taken. What lies below a container or unit stays in its label. */
static const struct {
	const char *pattern, *label;
} shortenings[] = {
	{ "^.*" POD "/(?:[-a-z]+-)?" CONTAINER BELOW, "pod \\1 \\2\\3" },
	{ "^.*" POD BELOW, "pod \\1\\2" },
	{ "^.*/(docker|libpod)[-/]" CONTAINER BELOW, "\\1 \\2\\3" },
	{ "^.*/[^/]*slurm[^/]*/job_(\\d+)/step_(\\w+)/user/task_(\\d+)$",
	  "slurm \\1.\\2 task \\3" },
	{ "^.*/[^/]*slurm[^/]*/job_(\\d+)/step_(\\w+)" BELOW, "slurm \\1.\\2\\3" },
	{ "^.*/[^/]*slurm[^/]*/job_(\\d+)" BELOW, "slurm \\1\\2" },
	{ "^/user\\.slice/user-(\\d+)\\.slice/session-(\\w+)\\.scope$", "session \\2 (uid \\1)" },
	{ "^/user\\.slice/user-(\\d+)\\.slice/user@\\d+\\.service/(?:[^/]+\\.slice/)*(.+)$",
	  "\\2 (uid \\1)" },
	{ "^/(?:[^/]+\\.slice/)+([^/]+\\.(?:service|scope))" BELOW, "\\1\\2" },
};

static char *shorten(const char *cgroup)
{
	static void *regexes[ARRAY_SIZE(shortenings)];

	for (size_t i = 0; i < ARRAY_SIZE(shortenings); i++) {
		g_autoptr(GMatchInfo) match = NULL;

		if (g_once_init_enter(&regexes[i]))
			g_once_init_leave(&regexes[i], g_regex_new(shortenings[i].pattern,
								   G_REGEX_RAW, 0, NULL));
		if (g_regex_match(regexes[i], cgroup, 0, &match))
			return g_match_info_expand_references(match, shortenings[i].label, NULL);
	}
	return g_strdup(cgroup);
}

/* A label that is too long loses its start, as the end tells more. */
const char *job_label(const struct job *job, char label[JOB_LABEL_MAX])
{
	g_autofree char *whole = job->cgroup ? shorten(job->cgroup) : g_strdup(job->user);
	size_t length = strlen(whole);
	const char *end = whole;

	if (length >= JOB_LABEL_MAX)
		end = g_utf8_find_next_char(whole + length - JOB_LABEL_MAX + strlen("..."), NULL);
	snprintf(label, JOB_LABEL_MAX, "%s%s", end == whole ? "" : "...", end);
	return label;
}
