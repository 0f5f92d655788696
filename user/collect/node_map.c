// SPDX-License-Identifier: GPL-2.0
#include "collect/node_map.h"

#include <ctype.h>
#include <glib.h>

#include "base/file.h"
#include "base/memory.h"

enum {
	UNCLAIMED = ANY - 1
};

static void claim(struct node_map *map, size_t block, int node)
{
	while (map->nr_blocks <= block)
		*APPEND(map->nodes, map->nr_blocks) = UNCLAIMED;
	map->nodes[block] = (int16_t)(map->nodes[block] == UNCLAIMED ? node : ANY);
}

static void read_node(struct node_map *map, int node, const char *sys)
{
	g_autofree char *path = xasprintf("%s/devices/system/node/node%d", sys, node);
	g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
	const size_t prefix = strlen("memory");

	for (const char *name; folder && (name = g_dir_read_name(folder));)
		if (g_str_has_prefix(name, "memory") && isdigit((unsigned char)name[prefix]))
			claim(map, strtoul(name + prefix, NULL, 10), node);
}

void node_map_read(struct node_map *map, const struct topology *topology, const char *sys)
{
	g_autofree char *size = file_read(NULL, "%s/devices/system/memory/block_size_bytes", sys);

	*map = (struct node_map){ .block_bytes = size ? strtoull(size, NULL, 16) : 0 };
	for (size_t i = 0; map->block_bytes && i < topology->nr_nodes; i++)
		read_node(map, topology->nodes[i].id, sys);
}

int node_map_find(const struct node_map *map, uint64_t physical)
{
	if (!physical || !map->nr_blocks || physical / map->block_bytes >= map->nr_blocks)
		return ANY;
	return MAX(map->nodes[physical / map->block_bytes], ANY);
}

void node_map_free(struct node_map *map)
{
	free(map->nodes);
}
