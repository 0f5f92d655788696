/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The settings' nodes say which samples and pages are slow, and the filter says which counts are.
 * This keeps the two to the same memory.
 */
#ifndef PFNL_MACHINE_SLOW_NODES_H
#define PFNL_MACHINE_SLOW_NODES_H

#include "machine/config.h"

/*
 * Chooses the filter for a stand-in, and refuses nodes that do not fit the machine. The topology
 * has the settings' tier, but still the slow nodes that were detected.
 */
int slow_nodes_settle(const struct config *config, struct topology *topology, struct error *err);

#endif
