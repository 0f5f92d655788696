/* SPDX-License-Identifier: GPL-2.0 */
/* Runs a layout in the module. The session ends when the module is disconnected. */
#ifndef PFNL_COLLECT_SESSION_H
#define PFNL_COLLECT_SESSION_H

#include "collect/module.h"
#include "data/run.h"

/* Fails, naming the owner, if there is a session. */
int session_check_free(const struct module *module, struct error *err);

/* Claims the boxes and hands over every CPU's events. Nothing is counted yet. */
int session_open(const struct module *module, const struct run *run, enum pf_busy_policy policy,
		 struct error *err);

/* Only claims the boxes. Gives 0, or a negative errno. */
int session_claim(const struct module *module, const struct run *run, enum pf_busy_policy policy,
		  struct error *err);

int session_add_cpu(const struct module *module, const struct layout *layout, int cpu,
		    struct error *err);

/* The module switches this group on during the turns that the layout marks for it. */
int session_add_sampler(const struct module *module, int cpu, int leader, struct error *err);

/* These processes, and all that they start from now on, are the application. */
int session_watch(const struct module *module, const int *pids, size_t nr, struct error *err);

int session_start(const struct module *module, struct pf_start_time *start, struct error *err);
int session_stop(const struct module *module, struct error *err);

/* Ends the open snapshot now. It has its own connection, so any thread may call it. */
void session_cut(void);

#endif
