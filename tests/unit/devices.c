// SPDX-License-Identifier: GPL-2.0
/* From a sysfs tree to the slow tier, topo's drawing and doctor's cure. */
#include "support/fixture.h"

#include <glib.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cmd/show.h"
#include "machine/config.h"
#include "machine/detect.h"
#include "machine/health.h"

#define DATA "../shared/data/topologies"
#define NODE "devices/system/node/node%d"
#define CXL_ROOT "devices/platform/ACPI0017:00/root0"
#define REGION CXL_ROOT "/decoder0.0/region%d"
#define NVDIMMS "devices/LNXSYSTM:00/LNXSYBUS:00/ACPI0012:00/ndbus0"
#define XEON_MAX "Intel(R) Xeon(R) CPU Max 9480"
#define BLOCK_GIB 32

static char *sysfs, *drawing;
static struct topology topology;
static struct health health;

static PRINTF_LIKE(1, 2) void shell(const char *format, ...)
{
	g_autofree char *command = NULL;
	va_list args;

	va_start(args, format);
	command = g_strdup_vprintf(format, args);
	va_end(args);
	assert_int_equal(system(command), 0); /* NOLINT(cert-env33-c): fixed commands */
}

/* Text that lasts until a few dozen more have been made. */
static PRINTF_LIKE(1, 2) const char *text(const char *format, ...)
{
	static char texts[64][256];
	static unsigned int next;
	char *made = texts[next++ % ARRAY_SIZE(texts)];
	va_list args;

	va_start(args, format);
	vsnprintf(made, sizeof(*texts), format, args);
	va_end(args);
	return made;
}

static char *make_room(const char *folder, const char *name)
{
	char *path = xasprintf("%s/%s/%s", sysfs, folder, name);
	g_autofree char *parent = g_path_get_dirname(path);

	assert_int_equal(g_mkdir_with_parents(parent, 0700), 0);
	return path;
}

static void put(const char *folder, const char *name, const char *value)
{
	g_autofree char *path = make_room(folder, name);
	FILE *file = fopen(path, "we");

	assert_non_null(file);
	fprintf(file, "%s\n", value);
	fclose(file);
}

static void put_link(const char *folder, const char *name, const char *target)
{
	g_autofree char *path = make_room(folder, name);

	assert_int_equal(symlink(text("%s/%s", sysfs, target), path), 0);
}

/* A node with a socket gets one CPU, of its own number. */
static void put_node(int id, int socket, long mib, const char *distances)
{
	put(text(NODE, id), "meminfo", text("Node %d MemTotal: %ld kB", id, mib << 10));
	if (distances)
		put(text(NODE, id), "distance", distances);
	if (socket == ANY)
		return;
	put(text("devices/system/cpu/cpu%d", id), "topology/physical_package_id",
	    text("%d", socket));
	put_link(text(NODE, id), text("cpu%d", id), text("devices/system/cpu/cpu%d", id));
}

static void put_sockets(void)
{
	put_node(0, 0, 65536, "10 21");
	put_node(1, 1, 65536, "21 10");
}

static void put_block(int node, int block, bool online)
{
	put("devices/system/memory", "block_size_bytes", text("%llx", BLOCK_GIB * (1ULL << 30)));
	put(text("devices/system/memory/memory%d", block), "online", online ? "1" : "0");
	put_link(text(NODE, node), text("memory%d", block),
		 text("devices/system/memory/memory%d", block));
}

static void put_claim(const char *folder, int ns, int mb_s)
{
	put(folder, "read_latency", text("%d", ns));
	put(folder, "read_bandwidth", text("%d", mb_s));
}

static void put_dax(const char *parent, int id, const char *driver, int gib, int target, int near)
{
	const char *name = text("dax%d.0", id), *dax = text("%s/%s", parent, name);

	put(dax, "size", text("%lld", (long long)gib << 30));
	put(dax, "target_node", text("%d", target));
	put(dax, "numa_node", text("%d", near));
	if (driver)
		put_link(dax, "driver", text("bus/dax/drivers/%s", driver));
	put_link("bus/dax/devices", name, dax);
}

static void put_cxl_dax(int id, const char *driver, int gib, int target)
{
	put_dax(text(REGION "/dax_region%d", id, id), id, driver, gib, target, ANY);
}

static void put_memdev(int id, int near)
{
	const char *memdev = text("devices/pci0000:%02x/mem%d", id, id);

	put(memdev, "numa_node", text("%d", near));
	put(memdev, "ram/size", "0x1000000000");
	put(memdev, "serial", "0x5ec2e7");
	put_link("bus/cxl/devices", text("mem%d", id), memdev);
}

/* Each digit of near is a device of 64 GiB, plugged in by that node. */
static void put_region(int id, int first_block, const char *near)
{
	g_autofree char *region = xasprintf(REGION, id);
	int ways = (int)strlen(near);

	put(region, "resource", text("%#llx", first_block * BLOCK_GIB * (1ULL << 30)));
	put(region, "size", text("%#llx", ways * (64ULL << 30)));
	put(region, "interleave_ways", text("%d", ways));
	put_link("bus/cxl/devices", text("region%d", id), region);
	for (int way = 0, n = 10 * id; way < ways; way++, n++) {
		const char *endpoint = text(CXL_ROOT "/port1/endpoint%d", n);
		const char *decoder = text("decoder%d.0", n + 2);

		put_memdev(n, near[way] - '0');
		put_link(endpoint, "uport", text("devices/pci0000:%02x/mem%d", n, n));
		put(text("%s/%s", endpoint, decoder), "region", text("region%d", id));
		put_link("bus/cxl/devices", decoder, text("%s/%s", endpoint, decoder));
		put(region, text("target%d", way), decoder);
	}
}

/* Builds the nodes that numactl -H printed. A socket has this many nodes with CPUs. */
static void put_numactl(const char *name, int clusters)
{
	g_autofree char *all = NULL;

	if (access(DATA, R_OK))
		skip();
	assert_true(g_file_get_contents(text(DATA "/numactl/%s.txt", name), &all, NULL, NULL));
	for (int id = 0;; id++) {
		const char *cpus = strstr(all, text("node %d cpus:", id));
		const char *size = strstr(all, text("node %d size:", id));
		const char *row = strstr(all, text("\n  %d:", id));

		if (!size && !row)
			break;
		put_node(id, cpus && strchr(cpus, ':')[1] == '\n' ? ANY : id / clusters,
			 size ? strtol(strchr(size, ':') + 1, NULL, 10) : 1024,
			 row ? text("%.*s", (int)strcspn(row + 5, "\n"), row + 5) : NULL);
	}
}

static void forget(void)
{
	topology_free(&topology);
	free(health.devices.list);
	health = (struct health){ .topology = &topology };
	g_clear_pointer(&drawing, free);
}

static void draw(bool json)
{
	size_t size;
	FILE *out;

	free(drawing);
	out = open_memstream(&drawing, &size);
	show_topology(&topology, &health.devices, json, out);
	fclose(out);
}

static void detect(const char *processor, const char *brand)
{
	struct error err;

	forget();
	g_strlcpy(topology.processor, processor, sizeof(topology.processor));
	g_strlcpy(topology.brand, brand, sizeof(topology.brand));
	assert_int_equal(detect_nodes(&topology, sysfs, &err), 0);
	health.devices = devices_find(&topology, sysfs);
	draw(false);
}

static void assert_has(const char *all, const char *words)
{
	if (!strstr(all, words))
		fail_msg("no '%s' in:\n%s", words, all);
}

/* The slow nodes' numbers, and all that the drawing says between the nodes and the last line. */
static void assert_found(const char *slow, const char *devices)
{
	g_autoptr(GString) nodes = g_string_new("");
	const char *first = strchr(g_strrstr(drawing, "\n  node ") + 1, '\n') + 1;
	g_autofree char *drawn = g_strndup(first, (size_t)(strstr(first - 1, "\n\n") + 1 - first));

	for (size_t n = 0; n < topology.nr_nodes; n++) {
		if (topology.nodes[n].slow)
			g_string_append_printf(nodes, "%d", topology.nodes[n].id);
		assert_true(!topology.nodes[n].slow || topology.nodes[n].socket == ANY);
	}
	assert_string_equal(nodes->str, slow);
	assert_string_equal(drawn, devices);
}

/* With no case, the check is passed. */
static void assert_doctor(const char *name, const char *finding, const char *cure)
{
	struct diagnosis diagnosis = health_check(&health, CHECK_CXL);

	assert_int_equal(diagnosis.grade, name ? GRADE_WARNING : GRADE_OK);
	assert_string_equal(diagnosis.name ?: "", name ?: "");
	assert_has(diagnosis.finding, finding);
	assert_has(diagnosis.cure, cure);
}

static int start(void **state)
{
	(void)state;
	sysfs = g_dir_make_tmp("pfnl-devices-XXXXXX", NULL);
	return !sysfs;
}

static int finish(void **state)
{
	(void)state;
	forget();
	shell("chmod -R u+w '%s' && rm -r '%s'", sysfs, sysfs);
	free(sysfs);
	return 0;
}

static void a_real_device_is_on_socket_1(void **state)
{
	(void)state;
	put_numactl("device-on-socket1.numactl-H", 1);
	detect("SPR", "Xeon");
	assert_found("2", "  device   kind not known, system-ram, 128.0 GiB, node 2, socket 1\n");
	assert_has(drawing, "\n  node 2   CXL     128.0 GiB  no CPUs\n");
	assert_doctor(NULL, "node 2", "");
}

static void real_devices_of_unequal_size_are_on_each_socket(void **state)
{
	(void)state;
	put_numactl("device-on-each-socket-unequal.numactl-H", 1);
	detect("SPR", "Xeon");
	assert_found("23", "  device   kind not known, system-ram, 64.0 GiB, node 2, socket 0\n"
			   "  device   kind not known, system-ram, 128.0 GiB, node 3, socket 1\n");
	assert_doctor(NULL, "node 2", "");
}

static void a_real_granite_rapids_has_two_devices(void **state)
{
	(void)state;
	put_numactl("gnr-6515p-two-devices.numactl-H", 1);
	put_cxl_dax(0, "kmem", 64, 2);
	put_cxl_dax(1, "kmem", 64, 3);
	detect("GNR", "Xeon");
	assert_found("23", "  dax0.0   CXL, system-ram, 64.0 GiB, node 2, socket 0\n"
			   "  dax1.0   CXL, system-ram, 64.0 GiB, node 3, socket 1\n");
	assert_doctor(NULL, "node 2", "");

	assert_int_equal(topology.nr_devices, 2);
	assert_int_equal(topology.devices[1].sockets, 1 << 1);
	topology.devices[1].ports[PORT_CXLCM] = (struct ports){ 1, { { 1, 8 } } };
	topology.devices[1].ports[PORT_CXLDP] = (struct ports){ 1, { { 1, 9 } } };
	topology.devices[1].from[FROM_FAR].idle_ns = 650.2;
	draw(false);
	assert_has(drawing,
		   "node 3, socket 1\n           behind socket1-CXLCM8 and socket1-CXLDP9\n"
		   "           an idle read takes 650 ns from another socket\n");
	draw(true);
	assert_has(drawing, "\"far_idle_ns\":650,\"cxlcm\":\"socket1-CXLCM8\"");
}

static void real_clusters_are_no_devices(void **state)
{
	(void)state;
	put_numactl("gnr-snc3.distances", 3);
	detect("GNR", "Xeon");
	assert_int_equal(topology.nr_clusters, 3);
	assert_found("", "");
	assert_doctor("no-cxl-node", "no memory node is CXL", "firmware");
}

static void a_real_offline_node_is_to_be_onlined(void **state)
{
	(void)state;
	put_numactl("cxl-node-offline.numactl-H", 1);
	detect("SPR", "Xeon"); /* with no blocks, it could be an accelerator's */
	assert_found("", "");
	put_block(2, 8, false);
	detect("SPR", "Xeon");
	assert_found("", "  device   kind not known, offline, node 2\n");
	assert_doctor("no-cxl-node", "node 2 has memory blocks offline",
		      "/node2/memory[0-9]*/online");
	put_dax("devices/platform/hmem.0", 0, "kmem", 128, 2, 1);
	detect("SPR", "Xeon");
	assert_found("", "  dax0.0   kind not known, offline, 128.0 GiB, node 2, socket 1\n");
	assert_has(drawing, "node 2   none ");
	assert_doctor("no-cxl-node", "offline", "sudo daxctl online-memory dax0.0");
}

static void real_optane_is_slow_only_by_the_settings(void **state)
{
	struct config config = { .has[KEY_NODES] = true, .slow_nodes[3] = true };
	struct error err;

	(void)state;
	put_numactl("optane-not-cxl.numactl-H", 1);
	put_dax(NVDIMMS "/region0/dax0.1", 0, "kmem", 304, 2, 0);
	put_dax(NVDIMMS "/region1/dax1.1", 1, "kmem", 314, 3, 1);
	for (int i = 0; i < 2; i++) {
		detect(i ? "SPR" : "SKX", "Xeon");
		assert_found("", "  dax0.0   Optane, system-ram, 304.0 GiB, node 2, socket 0\n"
				 "  dax1.0   Optane, system-ram, 314.0 GiB, node 3, socket 1\n");
		assert_has(drawing, "node 2   Optane  304.0 GiB  no CPUs");
		assert_doctor("no-cxl-node", "CXL", "stand in");
	}
	assert_int_equal(config_apply(&config, &topology, &err), 0);
	draw(false);
	assert_true(topology.nodes[3].slow && topology.tier.has_optane);
	assert_int_equal(topology_device(&topology, 3)->kind, KIND_OPTANE);
	assert_has(drawing, "node 3   slow ");
}

static void a_tree_that_linux_made_has_every_kind_but_cxl(void **state)
{
	(void)state;
	if (access(DATA, R_OK))
		skip();
	shell("tar -C '%s' --strip-components=2 -xf " DATA
	      "/hwloc/fakeheteromemtiers.tar.xz fakeheteromemtiers/sys",
	      sysfs);
	detect("", "QEMU");
	assert_int_equal(health.devices.nr, 8);
	assert_has(drawing, "dax0.0   kind not known, devdax, 0.5 GiB, for node 3, socket 0\n");
	assert_has(drawing, "dax1.0   HBM, system-ram, 0.5 GiB, node 4, socket 0\n");
	assert_has(drawing, "dax5.0   Optane, system-ram, 0.5 GiB, node 6, socket 0\n");
	assert_has(drawing, "dax6.0   Optane, devdax, 0.5 GiB, for node 7, socket 0\n");
}

static void each_stage_of_setting_up_has_its_cure(void **state)
{
	(void)state;
	put_sockets();
	put_memdev(7, 1);
	detect("EMR", "Xeon");
	assert_found("", "  mem7     CXL, no-region, 64.0 GiB, socket 1\n");
	assert_doctor("no-cxl-node", "mem7 is in no region",
		      "create-region -t ram -d DECODER -m mem7");

	put_region(0, 8, "1");
	detect("EMR", "Xeon");
	assert_found("", "  region0  CXL, no-dax, 64.0 GiB, socket 1\n");
	assert_doctor("no-cxl-node", "region0", "cxl enable-region region0");

	put_cxl_dax(0, "device_dax", 64, 2);
	put_dax(text(REGION "/dax_region0", 0), 9, NULL, 0, 2, ANY); /* a seed */
	detect("EMR", "Xeon");
	assert_found("", "  dax0.0   CXL, devdax, 64.0 GiB, for node 2, socket 1\n");
	assert_doctor("no-cxl-node", "dax0.0 is in devdax mode",
		      "sudo daxctl reconfigure-device --mode=system-ram dax0.0");
}

static void memory_that_is_left_out_of_a_tier_is_named(void **state)
{
	(void)state;
	put_sockets();
	put_node(2, ANY, 32768, "14 24 10");
	put_cxl_dax(0, "kmem", 64, 2);
	put_block(2, 8, true);
	put_cxl_dax(1, "device_dax", 64, 3);
	detect("EMR", "Xeon");
	assert_doctor("cxl-unused", "dax1.0", "--mode=system-ram dax1.0");
	put_block(2, 9, false);
	detect("EMR", "Xeon");
	assert_found("2", "  dax0.0   CXL, offline, 64.0 GiB, node 2, socket 0\n"
			  "  dax1.0   CXL, devdax, 64.0 GiB, for node 3\n");
	assert_doctor("cxl-unused", "dax0.0", "daxctl online-memory dax0.0");
}

static void interleaved_devices_count_as_one(void **state)
{
	(void)state;
	put_sockets();
	put_node(2, ANY, 262144, "24 14 10 26");
	put_region(0, 8, "1111");
	put_claim(text(REGION "/access0", 0), 90, 1);
	put_claim(text(REGION "/access1", 0), 250, 104000);
	put_cxl_dax(0, "kmem", 256, 2);
	put_node(3, ANY, 131072, "14 24 26 10");
	put_region(1, 16, "01");
	put_cxl_dax(1, "kmem", 128, 3);
	detect("GNR", "Xeon");
	assert_found("23",
		     "  dax0.0   CXL, system-ram, 256.0 GiB, node 2, socket 1, interleaved 4 ways\n"
		     "           firmware claims 250 ns for a read\n"
		     "           firmware claims 104000 MB/s of reads\n"
		     "  dax1.0   CXL, system-ram, 128.0 GiB, node 3, interleaved 2 ways\n");
	assert_doctor(NULL, "node 2", "");
	draw(true);
	assert_has(drawing, "{\"node\":2,\"tier\":\"CXL\",\"bytes\":274877906944,\"cpus\":[]}");
	assert_has(drawing,
		   "\"devices\":[{\"name\":\"dax0.0\",\"kind\":\"CXL\",\"state\":\"system-ram\","
		   "\"node\":2,\"socket\":1,\"bytes\":274877906944,\"ways\":4,"
		   "\"firmware_read_ns\":250,\"firmware_read_mb_s\":104000},"
		   "{\"name\":\"dax1.0\",\"kind\":\"CXL\",\"state\":\"system-ram\","
		   "\"node\":3,\"bytes\":137438953472,\"ways\":2}]}");
}

static void a_region_of_the_firmware_is_not_counted_twice(void **state)
{
	(void)state;
	put_sockets();
	put_node(2, ANY, 65536, "14 24 10");
	put_block(2, 8, true);
	put_block(2, 9, true);
	put_region(0, 8, "0");
	put_region(1, 16, "11");
	put_dax("devices/platform/hmem.0", 0, "device_dax", 128, 3, 0);
	put_dax("devices/platform/hmem.1", 1, "device_dax", 128, 4, 1);
	detect("SPR", "Xeon");
	assert_found("2",
		     "  dax0.0   kind not known, devdax, 128.0 GiB, for node 3, socket 0\n"
		     "  dax1.0   CXL, devdax, 128.0 GiB, for node 4, socket 1, interleaved 2 ways\n"
		     "  device   CXL, system-ram, 64.0 GiB, node 2, socket 0\n");
}

static void initiators_tell_the_socket_where_distances_do_not(void **state)
{
	(void)state;
	put_sockets();
	put_node(2, ANY, 65536, "20 20 10");
	put_memdev(0, 1); /* this node's, by all appearances */
	detect("SPR", "Xeon");
	assert_found("2", "  device   kind not known, system-ram, 64.0 GiB, node 2\n");
	put_link(text(NODE, 2), "access0/initiators/node1", text(NODE, 1));
	put_claim(text(NODE "/access0/initiators", 2), 100, 0);
	detect("SPR", "Xeon");
	assert_found("2", "  device   kind not known, system-ram, 64.0 GiB, node 2, socket 1\n"
			  "           firmware claims 100 ns for a read\n");
	assert_doctor(NULL, "node 2", "");
}

static void hbm_is_told_from_cxl_beside_it(void **state)
{
	(void)state;
	put_sockets();
	put_node(2, ANY, 65536, "13 23 10 24");
	put_dax("devices/platform/hmem.0", 0, "device_dax", 64, 4, 1);
	detect("SPR", XEON_MAX);
	assert_has(drawing, "node 2   HBM ");
	assert_doctor("no-cxl-node", "HBM", "firmware");
	put_node(3, ANY, 65536, "24 14 24 10");
	detect("SPR", XEON_MAX);
	assert_found("3", "  dax0.0   HBM, devdax, 64.0 GiB, for node 4, socket 1\n"
			  "  device   HBM, system-ram, 64.0 GiB, node 2, socket 0\n"
			  "  device   kind not known, system-ram, 64.0 GiB, node 3, socket 1\n");
	assert_int_equal(topology.nodes[2].socket, ANY);
	assert_int_equal(topology.nr_clusters, 1);
	assert_doctor(NULL, "node 3", "");
}

static void only_a_xeon_max_has_hbm(void **state)
{
	(void)state;
	put_sockets();
	put_claim(text(NODE "/access0/initiators", 0), 90, 38000);
	put_node(2, ANY, 65536, "14 24 10");
	put_claim(text(NODE "/access0/initiators", 2), 130, 120000);
	detect("SPR", "Intel(R) Xeon(R) Gold 6438Y+");
	assert_true(topology.nodes[2].slow);
	detect("SPR", XEON_MAX);
	assert_false(topology.nodes[2].slow);
}

static void flat_memory_mode_hides_where_a_page_is(void **state)
{
	const char *cache = "devices/system/node/node0/memory_side_cache/index1";
	const char *flat = "  device   CXL, flat-memory-mode, node 0, socket 0\n"
			   "           Linux cannot tell whether this or DRAM holds a page\n";

	(void)state;
	put_sockets();
	put(cache, "size", "34359738368");
	detect("SPR", XEON_MAX); /* HBM as a cache */
	assert_found("", "");
	put_memdev(7, 0);
	detect("GNR", "Xeon");
	assert_found("", flat);
	assert_has(drawing, "node 0   mixed ");
	assert_true(topology.tier.flat);
	assert_doctor("mixed-node",
		      "Flat Memory Mode, so Linux cannot tell which memory holds a page",
		      "firmware");
	put(cache, "address_mode", "1");
	put_block(0, 9, true);
	put_region(0, 8, "0");
	detect("", "a later Xeon");
	assert_found("", flat);
}

static void cxl_in_a_node_with_cpus_is_no_tier(void **state)
{
	(void)state;
	put_sockets();
	put_cxl_dax(0, "kmem", 64, 1);
	put_claim(text(NODE "/access0/initiators", 1), 90, 262100); /* the DRAM's */
	detect("SPR", "Xeon");
	assert_found("", "  dax0.0   CXL, system-ram, 64.0 GiB, node 1, socket 1\n"
			 "           Linux cannot tell whether this or DRAM holds a page\n");
	assert_doctor("mixed-node", "dax0.0 shares node 1 with DRAM", "a node of its own");
	assert_true(topology.nodes[1].mixed && !topology.nodes[0].mixed);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, start, finish)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_real_device_is_on_socket_1),
		TEST(real_devices_of_unequal_size_are_on_each_socket),
		TEST(a_real_granite_rapids_has_two_devices),
		TEST(real_clusters_are_no_devices),
		TEST(a_real_offline_node_is_to_be_onlined),
		TEST(real_optane_is_slow_only_by_the_settings),
		TEST(a_tree_that_linux_made_has_every_kind_but_cxl),
		TEST(each_stage_of_setting_up_has_its_cure),
		TEST(memory_that_is_left_out_of_a_tier_is_named),
		TEST(interleaved_devices_count_as_one),
		TEST(a_region_of_the_firmware_is_not_counted_twice),
		TEST(initiators_tell_the_socket_where_distances_do_not),
		TEST(hbm_is_told_from_cxl_beside_it),
		TEST(only_a_xeon_max_has_hbm),
		TEST(flat_memory_mode_hides_where_a_page_is),
		TEST(cxl_in_a_node_with_cpus_is_no_tier),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
