// SPDX-License-Identifier: GPL-2.0
#include "machine/devices.h"

#include <glib.h>
#include <glob.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "machine/processor.h"

#define NODE "%s/devices/system/node/node%d"
#define CXL_BUS "%s/bus/cxl/devices"
/* Xeon Max has this much HBM in a socket, at this distance. CXL is at 14 or more. */
#define HBM_BYTES (64ULL << 30)
#define HBM_DISTANCE 13

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(glob_t, globfree)

const char *const device_state_names[] = { "system-ram",       "offline", "devdax",
					   "flat-memory-mode", "no-dax",  "no-region" };

struct scan {
	const struct topology *topology;
	const char *sysfs;
	struct devices found;
};

static PRINTF_LIKE(1, 2) glob_t find(const char *format, ...)
{
	g_autofree char *pattern = NULL;
	glob_t paths = { 0 };
	va_list args;

	va_start(args, format);
	pattern = g_strdup_vprintf(format, args);
	va_end(args);
	glob(pattern, 0, NULL, &paths);
	return paths;
}

/* Sizes and addresses are in decimal or in hex, by the driver. */
static uint64_t read_u64(const char *folder, const char *name)
{
	g_autofree char *text = file_read(NULL, "%s/%s", folder, name);

	return text ? strtoull(text, NULL, 0) : 0;
}

/* The set of sockets that holds only this node's; empty if it has no CPUs. */
static unsigned int socket_bit(const struct scan *scan, long id)
{
	const struct node *node = topology_node(scan->topology, (int)id);

	return node && node->socket != ANY ? BIT(node->socket % 32) : 0;
}

static void add(struct scan *scan, const char *path, struct device device)
{
	if (path) {
		g_strlcpy(device.name, strrchr(path, '/') + 1, sizeof(device.name));
		/* This is only a node with CPUs near the device, and not its memory's node. */
		device.sockets |= socket_bit(scan, file_read_number(ANY, "%s/numa_node", path));
	}
	*APPEND(scan->found.list, scan->found.nr) = device;
}

/* Linux gives a claim for the nearest CPU in access1, and for any initiator in access0. */
static struct claim read_claim(const char *folder, const char *below)
{
	struct claim claim = { 0 };

	for (int n = 1; n >= 0 && !claim.ns && !claim.mb_s; n--) {
		claim.ns = file_read_number(0, "%s/access%d%s/read_latency", folder, n, below);
		claim.mb_s = file_read_number(0, "%s/access%d%s/read_bandwidth", folder, n, below);
	}
	return claim;
}

static bool has_offline_block(const struct scan *scan, int node)
{
	g_auto(glob_t) blocks = find(NODE "/memory[0-9]*", scan->sysfs, node);

	for (size_t i = 0; i < blocks.gl_pathc; i++)
		if (!file_read_number(1, "%s/online", blocks.gl_pathv[i]))
			return true;
	return false;
}

/* ACPI0017 is the root of CXL, and ACPI0012 of NVDIMMs. A device under hmem may be anything. */
static void add_dax(struct scan *scan, const char *path)
{
	g_autofree char *real = realpath(path, NULL), *link = xasprintf("%s/driver", path);
	g_autofree char *driver = g_file_read_link(link, NULL);
	struct device dax = { .node = (int)file_read_number(ANY, "%s/target_node", path),
			      .bytes = read_u64(path, "size") };

	if (!real || !dax.bytes) /* an empty one is only a seed for new devices */
		return;
	if (strstr(real, "/ACPI0017:"))
		dax.kind = KIND_CXL;
	else if (strstr(real, "/ACPI0012:"))
		dax.kind = KIND_OPTANE;
	dax.state = driver && g_str_has_suffix(driver, "/kmem") ? STATE_RAM : STATE_DEVDAX;
	add(scan, path, dax);
}

/* Before Linux 6.15 there is no address mode, but no other mode gives a Xeon 6 such a cache. */
static bool is_flat(const struct scan *scan, int node)
{
	g_auto(glob_t) caches = find(NODE "/memory_side_cache/index*", scan->sysfs, node);
	const struct processor *processor = topology_processor(scan->topology);

	return caches.gl_pathc && ((processor && processor->flat_memory) ||
				   read_u64(caches.gl_pathv[0], "address_mode") == 1);
}

static void add_node(struct scan *scan, const struct node *node)
{
	if (node->socket != ANY && is_flat(scan, node->id))
		add(scan, NULL,
		    (struct device){ .kind = KIND_CXL, .state = STATE_FLAT, .node = node->id });
	else if (node->socket == ANY && !device_in_node(&scan->found, node->id) &&
		 (node->bytes || has_offline_block(scan, node->id)))
		add(scan, NULL, (struct device){ .node = node->id, .bytes = node->bytes });
}

static int node_at(const struct scan *scan, uint64_t address)
{
	g_autofree char *hex =
		file_read(NULL, "%s/devices/system/memory/block_size_bytes", scan->sysfs);
	unsigned long block = hex ? strtoul(hex, NULL, 16) : 0;

	for (size_t n = 0; block && n < scan->topology->nr_nodes; n++) {
		int node = scan->topology->nodes[n].id;
		g_auto(glob_t) holder = find(NODE "/memory%lu", scan->sysfs, node, address / block);

		if (holder.gl_pathc)
			return node;
	}
	return ANY;
}

/* A region's targets are decoders of its devices, whose numa_node is where they are plugged in. */
static struct device read_region(const struct scan *scan, const char *path)
{
	struct device region = { .kind = KIND_CXL, .bytes = read_u64(path, "size") };
	uint64_t start = read_u64(path, "resource");

	region.node = start ? node_at(scan, start + region.bytes / 2) : ANY;
	region.state = region.node == ANY ? STATE_NO_DAX : STATE_RAM;
	region.claim = read_claim(path, "");
	region.ways = file_read_number(0, "%s/interleave_ways", path);
	for (long way = 0; way < region.ways; way++) {
		g_autofree char *decoder = file_read(NULL, "%s/target%ld", path, way);
		long node = file_read_number(ANY, CXL_BUS "/%s/../uport/numa_node", scan->sysfs,
					     decoder ? g_strchomp(decoder) : "");

		region.sockets |= socket_bit(scan, node);
	}
	return region;
}

/* Firmware's regions may have no dax device below them: the memory is plain RAM, or hmem has it. */
static bool lies_in(const struct device *device, const struct device *region)
{
	if (region->node != ANY)
		return device->node == region->node;
	return device->kind == KIND_UNKNOWN && device->state == STATE_DEVDAX &&
	       device->bytes == region->bytes && device->sockets & region->sockets;
}

static void add_region(struct scan *scan, const char *path)
{
	g_auto(glob_t) children = find("%s/dax_region*/dax*.*", path);
	struct device region = read_region(scan, path);
	bool known = false;

	for (size_t i = 0; i < scan->found.nr; i++) {
		struct device *device = &scan->found.list[i];
		g_auto(glob_t) child = find("%s/dax_region*/%s/size", path, device->name);

		if (children.gl_pathc ? !child.gl_pathc : known || !lies_in(device, &region))
			continue;
		device->kind = KIND_CXL;
		device->sockets = region.sockets;
		device->ways = region.ways;
		device->claim = region.claim;
		known = true;
	}
	if (region.bytes && !known)
		add(scan, path, region);
}

/* Firmware may set a device up with no region, so one is idle only if no memory can be its. */
static void add_idle_memdevs(struct scan *scan)
{
	g_auto(glob_t) memdevs = find(CXL_BUS "/mem[0-9]*", scan->sysfs);

	for (size_t i = 0; i < scan->found.nr; i++)
		if (device_may_be_cxl(&scan->found.list[i]))
			return;
	for (size_t i = 0; i < memdevs.gl_pathc; i++) {
		const char *path = memdevs.gl_pathv[i];
		struct device memdev = { .kind = KIND_CXL, .state = STATE_NO_REGION, .node = ANY };

		memdev.bytes = read_u64(path, "ram/size") + read_u64(path, "pmem/size");
		add(scan, path, memdev);
	}
}

/* The nodes with CPUs that are nearest to another. All is 0 if that node is not online. */
struct nearest {
	long distance, read_mb_s; /* the latter is the claim for their own DRAM */
	unsigned int sockets;
};

static struct nearest find_nearest(const struct scan *scan, const char *folder)
{
	g_autofree char *distances = file_read(NULL, "%s/distance", folder);
	struct nearest nearest = { 0 };
	unsigned int initiators = 0;
	char *next = distances;

	for (size_t n = 0; distances && n < scan->topology->nr_nodes; n++) {
		int id = scan->topology->nodes[n].id;
		g_auto(glob_t) links = find("%s/access[01]/initiators/node%d", folder, id);
		g_autofree char *own = xasprintf(NODE, scan->sysfs, id);
		long distance = strtol(next, &next, 10);

		if (links.gl_pathc)
			initiators |= socket_bit(scan, id);
		if (!socket_bit(scan, id) || (nearest.sockets && distance > nearest.distance))
			continue;
		if (distance != nearest.distance)
			nearest = (struct nearest){ distance, read_claim(own, "/initiators").mb_s,
						    0 };
		nearest.sockets |= socket_bit(scan, id);
	}
	/* Some firmware gives every node the same distance, but names the initiators rightly. */
	nearest.sockets = initiators ?: nearest.sockets;
	return nearest;
}

/* Bandwidth alone does not tell: CXL can outrun the DRAM of a Xeon that has few DIMMs. */
static bool is_hbm(const struct topology *topology, const struct device *device,
		   const struct nearest *nearest)
{
	bool faster = nearest->read_mb_s && device->claim.mb_s > 2 * nearest->read_mb_s;

	if (!strstr(topology->brand, "CPU Max"))
		return faster && !topology_processor(topology);
	return device->bytes <= HBM_BYTES && (faster || nearest->distance <= HBM_DISTANCE);
}

static void describe_node(const struct scan *scan, struct device *device)
{
	g_autofree char *folder = xasprintf(NODE, scan->sysfs, device->node);
	struct nearest nearest = find_nearest(scan, folder);

	/* Where a region's devices are plugged in is surer than any distance. */
	if (nearest.sockets && !(device->ways && device->sockets))
		device->sockets = nearest.sockets;
	device->mixed = device->state != STATE_DEVDAX && socket_bit(scan, device->node);
	if (!device->claim.ns && !socket_bit(scan, device->node))
		device->claim = read_claim(folder, "/initiators");
	if (device->kind == KIND_UNKNOWN && is_hbm(scan->topology, device, &nearest))
		device->kind = KIND_HBM;
	if (device->state == STATE_RAM && has_offline_block(scan, device->node))
		device->state = STATE_OFFLINE;
}

struct devices devices_find(const struct topology *topology, const char *sysfs)
{
	g_auto(glob_t) daxes = find("%s/bus/dax/devices/dax*", sysfs);
	g_auto(glob_t) regions = find(CXL_BUS "/region[0-9]*", sysfs);
	struct scan scan = { .topology = topology, .sysfs = sysfs };

	for (size_t i = 0; i < daxes.gl_pathc; i++)
		add_dax(&scan, daxes.gl_pathv[i]);
	for (size_t n = 0; n < topology->nr_nodes; n++)
		add_node(&scan, &topology->nodes[n]);
	for (size_t i = 0; i < regions.gl_pathc; i++)
		add_region(&scan, regions.gl_pathv[i]);
	for (size_t i = 0; i < scan.found.nr; i++)
		describe_node(&scan, &scan.found.list[i]);
	add_idle_memdevs(&scan);
	return scan.found;
}

bool device_may_be_cxl(const struct device *device)
{
	return device->kind == KIND_CXL || device->kind == KIND_UNKNOWN;
}

const struct device *device_in_node(const struct devices *devices, int node)
{
	for (size_t i = 0; i < devices->nr; i++)
		if (devices->list[i].node == node && devices->list[i].state != STATE_DEVDAX)
			return &devices->list[i];
	return NULL;
}
