/* SPDX-License-Identifier: GPL-2.0 */
/* Makes --cgroup or --pid the application of each snapshot, and tells samples their job. */
#ifndef PFNL_CMD_JOBS_FOCUS_H
#define PFNL_CMD_JOBS_FOCUS_H

#include "cmd/options.h"

/* One that is all 0 changes nothing. */
struct focus {
	struct run *run;
	enum by_job by;
	bool live;
	bool chooses; /* the application; else the snapshots' own marks stay */
	bool replaces; /* the one that was recorded */
	char **cgroups; /* ending in NULL; or NULL */
	GHashTable *asked; /* the pids of --pid, or NULL */
	GHashTable *family; /* those and their descendants so far, with their births */

	double chosen_cycles;
	double pooled_cycles; /* of no known process, but in the cgroup of a chosen one */
	char *near_miss; /* a cgroup that may have been meant */
};

/* A cgroup as /proc/PID/cgroup names it, from that or from its folder. Free the result. */
char *cgroup_of_word(const char *word);

/* Renames the run's application. A live run's --pid is left to the module, which follows it. */
int focus_init(struct focus *focus, struct run *run, const struct options *options, bool live,
	       struct error *err);

/* Descendants are found only by reading the run from its start. */
static inline bool focus_needs_past(const struct focus *focus)
{
	return focus->asked;
}

/* Fails if the snapshot has no jobs to go by. One that is not wanted lies before --from. */
int focus_apply(struct focus *focus, struct snapshot *snapshot, bool wanted, struct error *err);

/* After the last snapshot that was read back: fails if nothing that was chosen ran. */
int focus_conclude(const struct focus *focus, bool reads_samples, struct error *err);

void focus_free(struct focus *focus);

#endif
