/* SPDX-License-Identifier: GPL-2.0 */
/* Runs calibrate's probes: known traffic, with the module counting. */
#ifndef PFNL_CMD_PROBER_H
#define PFNL_CMD_PROBER_H

#include "cmd/setup.h"
#include "collect/traffic.h"
#include "machine/calibration.h"

struct prober {
	struct setup setup;
	enum pf_busy_policy policy;
	const struct selection *everything;
	struct stream *stream; /* while a session is open */
	struct probe *probes;
	size_t nr_probes;
};

/* Ignores any saved calibration. Always pair with prober_free(). */
int prober_connect(struct prober *prober, const struct options *options, struct error *err);
void prober_free(struct prober *prober);

/* Plans events in perf's syntax. */
int prober_plan_events(struct prober *prober, const char *events, struct plan_request request,
		       struct error *err);

/* Probes each slow device from each socket, and each other node, as far as the cpuset allows. */
int prober_run_all(struct prober *prober, struct error *err);

/* Learns from those probes, and then tries each device's samples and its bandwidth. */
int prober_learn(struct prober *prober, struct error *err);

/* A socket's first CPU that the cpuset allows, and whose node it allows too; or NULL. */
const struct cpu *prober_cpu(const struct topology *topology, int socket);

/* Opens a buffer whose every visit misses the caches. */
int prober_traffic(struct traffic *traffic, int node, const struct cpu *cpu, struct error *err);

/* One session of the plan, watching pfnl itself. A step that fails ends it. Free the sum. */
int prober_open(struct prober *prober, struct error *err);
int prober_start(struct prober *prober, struct error *err);
int prober_finish(struct prober *prober, struct snapshot *sum, struct error *err);

#endif
