// SPDX-License-Identifier: GPL-2.0
#include "machine/detect.h"

#include <cpuid.h>
#include <glib.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <x86intrin.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "machine/devices.h"

#define CPUID_HYPERVISOR (1U << 31)
#define REMOTE_DISTANCE 20 /* from here on, a node is in another socket */

static int compare_ids(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

/* The numbers of the entries FOLDER/PREFIXn, in order. */
static size_t list_ids(const char *folder, const char *prefix, int **ids)
{
	g_autofree char *pattern = xasprintf("%s/%s[0-9]*", folder, prefix);
	size_t nr = 0;
	glob_t found;

	*ids = xcalloc(1, sizeof(int));
	if (!glob(pattern, GLOB_NOSORT, NULL, &found))
		for (size_t i = 0; i < found.gl_pathc; i++)
			*APPEND(*ids, nr) = (int)strtol(
				strrchr(found.gl_pathv[i], '/') + 1 + strlen(prefix), NULL, 10);
	globfree(&found);
	qsort(*ids, nr, sizeof(int), compare_ids);
	return nr;
}

static void add_cpus(struct topology *topology, const char *sysfs)
{
	g_autofree char *folder = xasprintf("%s/devices/system/cpu", sysfs);
	g_autofree int *ids = NULL;
	size_t nr = list_ids(folder, "cpu", &ids);

	for (size_t i = 0; i < nr; i++) {
		long socket = file_read_number(ANY, "%s/cpu%d/topology/physical_package_id", folder,
					       ids[i]);

		if (socket >= 0 && file_read_number(1, "%s/cpu%d/online", folder, ids[i]))
			*APPEND(topology->cpus, topology->nr_cpus) =
				(struct cpu){ ids[i], (int)socket, ANY };
	}
}

static void add_node(struct topology *topology, const char *nodes, int id)
{
	g_autofree char *folder = xasprintf("%s/node%d", nodes, id);
	g_autofree char *meminfo = file_read(NULL, "%s/meminfo", folder);
	const char *total = meminfo ? strstr(meminfo, "MemTotal:") : NULL;
	struct node node = { .id = id, .socket = ANY };
	g_autofree int *cpus = NULL;
	size_t nr_cpus = list_ids(folder, "cpu", &cpus); /* offline ones too */

	if (total)
		node.bytes = strtoull(total + strlen("MemTotal:"), NULL, 10) << 10;
	node.slow = node.bytes && !nr_cpus;
	for (struct cpu *cpu = topology->cpus; cpu < topology->cpus + topology->nr_cpus; cpu++) {
		if (bsearch(&cpu->id, cpus, nr_cpus, sizeof(int), compare_ids)) {
			cpu->node = id;
			node.socket = cpu->socket;
		}
	}
	*APPEND(topology->nodes, topology->nr_nodes) = node;
}

static int first_unused_socket(const struct topology *topology)
{
	for (int socket = 0;; socket++) {
		bool used = false;

		for (size_t n = 0; n < topology->nr_nodes; n++)
			used |= topology->nodes[n].socket == socket;
		if (!used)
			return socket;
	}
}

/*
 * A cluster or socket whose CPUs are all offline still has its CHAs and memory: that is how many
 * emulate CXL. sysfs does not number such a socket, but nodes come in the order of their sockets.
 */
static void place_idle_node(struct topology *topology, const char *nodes, struct node *idle)
{
	g_autofree char *distances = file_read(NULL, "%s/node%d/distance", nodes, idle->id);
	char *next = distances;

	for (size_t n = 0; distances && n < topology->nr_nodes; n++)
		if (strtol(next, &next, 10) < REMOTE_DISTANCE && topology->nodes[n].socket != ANY)
			idle->socket = topology->nodes[n].socket;
	if (distances && idle->socket == ANY)
		idle->socket = first_unused_socket(topology);
}

static void count_sockets_and_clusters(struct topology *topology)
{
	int sockets = 0;

	topology->nr_clusters = 1;
	for (size_t i = 0; i < topology->nr_cpus; i++) {
		int socket = topology->cpus[i].socket;
		unsigned int nodes = 0;

		for (size_t n = 0; n < topology->nr_nodes; n++)
			nodes += topology->nodes[n].socket == socket;
		topology->nr_clusters = MAX(topology->nr_clusters, nodes);
		sockets = MAX(sockets, socket + 1);
	}
	for (size_t n = 0; n < topology->nr_nodes; n++)
		sockets = MAX(sockets, topology->nodes[n].socket + 1);
	topology->nr_sockets = (unsigned int)sockets;
}

/* Several regions in one node, which may be on several sockets, are one device. */
static void add_device(struct topology *topology, const struct device *found, int node)
{
	struct slow_device *device = node == ANY ? NULL : topology_device(topology, node);

	if (device)
		device->sockets |= found->sockets;
	else
		*APPEND(topology->devices, topology->nr_devices) =
			(struct slow_device){ node, found->kind, found->sockets,
					      .claim = found->claim };
}

/* Of the nodes with no CPUs, only those with CXL memory stay slow. */
static void add_devices(struct topology *topology, const char *sysfs)
{
	struct devices devices = devices_find(topology, sysfs);

	for (size_t n = 0; n < topology->nr_nodes; n++) {
		struct node *node = &topology->nodes[n];
		const struct device *device = device_in_node(&devices, node->id);

		node->slow &= device && device_may_be_cxl(device);
		node->kind = device && node->socket == ANY ? device->kind : KIND_UNKNOWN;
	}
	for (size_t d = 0; d < devices.nr; d++) {
		const struct device *found = &devices.list[d];
		struct node *node = (struct node *)topology_node(topology, found->node);

		topology->tier.flat |= found->state == STATE_FLAT;
		topology->tier.has_optane |= found->kind == KIND_OPTANE;
		if (!device_may_be_cxl(found))
			continue;
		/* Flat Memory Mode has its own flag, which the settings can override. */
		if (node && found->mixed && found->state != STATE_FLAT)
			node->mixed = true;
		if (node && node->slow && found->state != STATE_DEVDAX)
			add_device(topology, found, node->id);
		else if (found->state == STATE_DEVDAX || found->mixed)
			add_device(topology, found, ANY);
	}
	topology_match_devices(topology);
	free(devices.list);
}

int detect_nodes(struct topology *topology, const char *sysfs, struct error *err)
{
	g_autofree char *nodes = xasprintf("%s/devices/system/node", sysfs);
	g_autofree int *ids = NULL;
	size_t nr = list_ids(nodes, "node", &ids);

	add_cpus(topology, sysfs);
	for (size_t i = 0; i < nr; i++)
		add_node(topology, nodes, ids[i]);
	for (struct node *node = topology->nodes; node < topology->nodes + nr; node++)
		if (node->socket == ANY && node->bytes && !node->slow)
			place_idle_node(topology, nodes, node);
	count_sockets_and_clusters(topology);
	add_devices(topology, sysfs);
	if (!topology->nr_cpus)
		return fail(err, "%s lists no CPU; mount sysfs there", sysfs);
	return 0;
}

struct reading {
	uint64_t ns, tsc;
};

/* Of a few tries, the one least disturbed between the two clocks. */
static struct reading read_both_clocks(void)
{
	struct reading best = { 0 };
	uint64_t shortest = UINT64_MAX;

	for (int i = 0; i < 8; i++) {
		uint64_t before = __rdtsc(), ns = clock_ns(CLOCK_MONOTONIC_RAW);
		uint64_t length = __rdtsc() - before;

		if (length < shortest) {
			shortest = length;
			best = (struct reading){ ns, before + length / 2 };
		}
	}
	return best;
}

static double measure_tsc_hz(void)
{
	struct reading start = read_both_clocks(), end;

	nanosleep(&(struct timespec){ .tv_nsec = 5000000 }, NULL);
	end = read_both_clocks();
	return (double)(end.tsc - start.tsc) * 1e9 / (double)(end.ns - start.ns);
}

void detect_processor(struct topology *topology)
{
	unsigned int brand[3][4] = { { 0 } }, eax = 0, ebx = 0, ecx = 0, edx = 0;
	const struct processor *processor;
	const char *text = (const char *)brand;
	bool intel;

	__get_cpuid(0, &eax, &ebx, &ecx, &edx);
	intel = ebx == signature_INTEL_ebx;
	__get_cpuid(1, &eax, &ebx, &ecx, &edx);
	topology->stepping = eax & 0xf;
	topology->model = (eax >> 4 & 0xf) | (eax >> 12 & 0xf0);
	topology->family = (eax >> 8 & 0xf) + (eax >> 20 & 0xff);
	for (unsigned int i = 0; i < 3; i++)
		__get_cpuid(0x80000002 + i, &brand[i][0], &brand[i][1], &brand[i][2], &brand[i][3]);
	snprintf(topology->brand, sizeof(topology->brand), "%.47s", *text ? text : "unnamed CPU");

	processor = intel ? processor_by_model(topology->family, topology->model) : NULL;
	if (processor)
		snprintf(topology->processor, sizeof(topology->processor), "%s", processor->name);
	topology->tsc_hz = measure_tsc_hz();
}

bool detect_hypervisor(void)
{
	unsigned int eax = 0, ebx = 0, ecx = 0, edx = 0;

	__get_cpuid(1, &eax, &ebx, &ecx, &edx);
	return ecx & CPUID_HYPERVISOR;
}

void detect_clusters(struct topology *topology)
{
	struct box *boxes = topology->boxes;

	for (size_t first = 0, end = 0; first < topology->nr_boxes; first = end) {
		while (end < topology->nr_boxes && boxes[end].socket == boxes[first].socket &&
		       boxes[end].unit == boxes[first].unit)
			end++;
		for (size_t b = first; b < end && boxes[b].unit == UNIT_CHA; b++)
			boxes[b].cluster =
				(int)((b - first) * topology->nr_clusters / (end - first));
	}
}
