/* SPDX-License-Identifier: GPL-2.0 */
/* Finds out what machine this is. The boxes come from the module. */
#ifndef PFNL_MACHINE_DETECT_H
#define PFNL_MACHINE_DETECT_H

#include "base/error.h"
#include "machine/processor.h"

/* After detect_processor(), fills in CPUs, nodes and devices. Nodes of CXL alone are slow. */
int detect_nodes(struct topology *topology, const char *sysfs, struct error *err);

/* Fills in the processor's identity and its TSC's rate. */
void detect_processor(struct topology *topology);

bool detect_hypervisor(void);

/* Splits each socket's CHAs evenly over its clusters, in order of id, as Linux's perf does. */
void detect_clusters(struct topology *topology);

/* PathFinder's server, for plans made elsewhere: 2 x 32 cores with SNC, and CXL as node 4. */
void topology_example(struct topology *topology, unsigned int cores, unsigned int chas);

/* The same server with another processor, and only the boxes and nodes that it can have. */
void topology_example_of(struct topology *topology, const struct processor *processor,
			 unsigned int cores, unsigned int chas);

#endif
