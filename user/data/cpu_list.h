/* SPDX-License-Identifier: GPL-2.0 */
/* CPUs as users write them: 0-3,8. */
#ifndef PFNL_DATA_CPU_LIST_H
#define PFNL_DATA_CPU_LIST_H

#include "base/error.h"
#include "data/topology.h"

struct cpu_list {
	int *ids; /* rising; to be freed */
	size_t nr;
};

/* A range may span offline CPUs, but not end on one. NULL text gives an empty list. */
int cpu_list_parse(struct cpu_list *list, const char *option, const char *text,
		   const struct topology *topology, struct error *err);

bool cpu_list_has(const struct cpu_list *list, int cpu);
void cpu_list_add(struct cpu_list *list, int cpu); /* in its place, unless it is there */
char *cpu_list_text(const struct cpu_list *list);

#endif
