/* SPDX-License-Identifier: GPL-2.0 */
/* Which node a physical address belongs to, by the kernel's memory blocks. */
#ifndef PFNL_COLLECT_NODE_MAP_H
#define PFNL_COLLECT_NODE_MAP_H

#include "data/topology.h"

struct node_map {
	uint64_t block_bytes;
	int16_t *nodes; /* of each block */
	size_t nr_blocks;
};

/* sys is where sysfs is mounted. Without memory blocks the map knows no address. */
void node_map_read(struct node_map *map, const struct topology *topology, const char *sys);

/* ANY for address 0, and for a block that no node has, or several. */
int node_map_find(const struct node_map *map, uint64_t physical);

void node_map_free(struct node_map *map);

#endif
