/* SPDX-License-Identifier: GPL-2.0 */
/* Runs calibrate's probes: known traffic, with the module counting. */
#ifndef PFNL_CMD_PROBER_H
#define PFNL_CMD_PROBER_H

#include "cmd/setup.h"
#include "machine/calibration.h"

struct prober {
	struct setup setup;
	enum pf_busy_policy policy;
	struct probe *probes;
	size_t nr_probes;
};

/* Plans the probes' events, on a connected setup. */
int prober_plan(struct prober *prober, const struct selection *everything, struct error *err);

/* Appends the probe, with its counts. */
int prober_run(struct prober *prober, enum probe_kind kind, const struct node *node,
	       const struct cpu *cpu, struct error *err);

/* Probes every node that the cpuset allows, from the CPU that sees the slow tier best. */
int prober_run_all(struct prober *prober, struct error *err);

#endif
