/* SPDX-License-Identifier: GPL-2.0 */
/* Where one process's pages lie, read without holding the process up. */
#ifndef PFNL_COLLECT_PAGES_RESIDENCY_H
#define PFNL_COLLECT_PAGES_RESIDENCY_H

#include <stdio.h>

#include "collect/node_map.h"
#include "collect/proc.h"
#include "data/snapshot.h"

/* Appends a process's bytes on each node, or nothing if they cannot be read. */
void residency_read(int pid, struct proc_memory memory, const struct node_map *map,
		    struct tiering *tiering);

/* Its two ways. The second only estimates the bytes of a large process. */
void numa_maps_read(FILE *numa_maps, int pid, struct tiering *tiering);
void residency_probe(int pid, struct proc_memory memory, const struct node_map *map,
		     struct tiering *tiering);

/* A thread's memory policy, such as "bind:4", to be freed; NULL if it cannot be read quickly. */
char *residency_policy(int thread);

#endif
