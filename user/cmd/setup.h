/* SPDX-License-Identifier: GPL-2.0 */
/* The steps that come before counting, for every command that looks at this machine. */
#ifndef PFNL_CMD_SETUP_H
#define PFNL_CMD_SETUP_H

#include "cmd/options.h"
#include "collect/module.h"
#include "machine/config.h"
#include "plan/plan.h"

struct setup {
	struct config config;
	struct module module; /* its socket is NULL until it is connected */
	struct run run;
	struct raw_events typed; /* those of --event */
	struct cpu_list tickless; /* the nohz_full CPUs */
	bool spares_tickless; /* the layout leaves some of them out */
	bool example; /* the run's machine is not this one */
};

/* Reads all of the topology but its boxes. Always pair with setup_free(). */
int setup_detect_machine(struct setup *setup, struct error *err);

/* Does the same, and loads the settings. */
int setup_detect(struct setup *setup, const struct options *options, struct error *err);

/* Refuses an unsupported machine; else reaches the module, and reads the boxes. */
int setup_connect(struct setup *setup, struct error *err);

/* Fills in the run's layout. If the module is connected, it checks that each core group runs. */
int setup_plan(struct setup *setup, struct plan_request request, struct error *err);

/* The same, for what --path, --pmu, --event, --online, --view and --time ask. */
int setup_plan_options(struct setup *setup, const struct options *options, struct error *err);

void setup_free(struct setup *setup);

struct models {
	const struct model *list[MODELS_MAX]; /* each at most once */
	size_t nr;
};

/* The models that --online, --view and --event ask for, or else build. */
int online_models(struct models *models, const struct options *options, struct error *err);
void models_add(struct models *models, const struct model *model);

#endif
