/* SPDX-License-Identifier: GPL-2.0 */
/* What monitor watches: a command that it launches, running processes, cgroups or the machine. */
#ifndef PFNL_CMD_TARGET_H
#define PFNL_CMD_TARGET_H

#include "cmd/options.h"
#include "collect/attachment.h"
#include "collect/launch.h"

enum target_kind {
	TARGET_MACHINE,
	TARGET_COMMAND,
	TARGET_RUNNING,
	TARGET_CGROUP /* it is not the module that marks its tasks, but cmd/jobs/focus.c */
};

struct target {
	enum target_kind kind;
	struct members *members; /* NULL for the machine and for cgroups */
	struct launch launch;
	struct attachment attachment;
};

/* Checks the options, and gives the application's name as a run keeps it, or NULL. */
int target_choose(struct target *target, const struct options *options, char **application,
		  struct error *err);

/*
 * Finds the running processes, says what matched, and has the module watch them. Gives 0 if
 * nothing matches yet and --wait was given, else 1 or -1.
 */
int target_attach(struct target *target, const struct options *options, const struct module *module,
		  struct run *run, struct error *err);

bool target_cgroups_are_gone(const struct options *options);

/* Call before the session ends. Says so if a command has ended, but not all that it started. */
void target_note_leftovers(const struct target *target);

void target_free(struct target *target);

#endif
