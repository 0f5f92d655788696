/* SPDX-License-Identifier: GPL-2.0 */
/* Gathers the facts that machine/health.h judges. */
#ifndef PFNL_COLLECT_EXAMINE_H
#define PFNL_COLLECT_EXAMINE_H

#include "collect/module.h"
#include "machine/health.h"

/*
 * Starts a health. Connects to the module, which root loads on a machine that can count, and
 * reads its boxes into the topology.
 */
void examine_access(struct health *health, struct topology *topology, struct module *module);

/* Finds out who has the counters, or may take them. */
void examine_rivals(struct health *health, const struct module *module);

/* What only pfnl doctor asks about. */
void examine_rest(struct health *health);

#endif
