// SPDX-License-Identifier: GPL-2.0
/* The topology from sysfs trees, and the settings that override it. */
#include "support/fixture.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "machine/config.h"
#include "machine/detect.h"

#define TREES "../shared/data/topologies/hwloc"

static char folder[] = "/tmp/pfnl-machine-XXXXXX";
static char *path;

static void shell(char *command)
{
	assert_int_equal(system(command), 0); /* NOLINT(cert-env33-c): fixed commands */
	free(command);
}

static int make_folder(void **state)
{
	(void)state;
	if (!mkdtemp(folder))
		return -1;
	path = xasprintf("%s/test.ini", folder);
	return setenv("XDG_CONFIG_HOME", folder, 1);
}

static int remove_folder(void **state)
{
	(void)state;
	shell(xasprintf("chmod -R u+w %s && rm -r %s", folder, folder));
	free(path);
	return 0;
}

static void detect_tree(struct topology *topology, const char *name)
{
	struct error err;
	char *sysfs;

	*topology = (struct topology){ 0 };
	if (access(TREES, R_OK))
		skip();
	shell(xasprintf("tar -C %s -xf " TREES "/%s.tar.xz", folder, name));
	sysfs = xasprintf("%s/%s/sys", folder, name);
	assert_int_equal(detect_nodes(topology, sysfs, &err), 0);
	free(sysfs);
}

static void a_real_server_with_snc_is_read(void **state)
{
	struct topology topology;

	(void)state;
	detect_tree(&topology, "memorysidecaches");
	assert_int_equal(topology.nr_cpus, 80);
	assert_int_equal(topology.nr_sockets, 2);
	assert_int_equal(topology.nr_clusters, 2);
	assert_int_equal(topology.nr_nodes, 4);
	/* This machine numbers its nodes across the sockets. */
	for (int n = 0; n < 4; n++)
		assert_true(!topology.nodes[n].slow && topology.nodes[n].socket == n % 2);
	topology_free(&topology);
}

/* Node 4 is HBM, and 6, 8 and 9 are NVDIMMs. */
static void hbm_and_optane_are_neither_slow_nor_a_socket(void **state)
{
	struct topology topology;

	(void)state;
	detect_tree(&topology, "fakeheteromemtiers");
	assert_int_equal(topology.nr_nodes, 7);
	assert_int_equal(topology.nr_sockets, 1);
	for (size_t n = 0; n < topology.nr_nodes; n++) {
		assert_false(topology.nodes[n].slow);
		assert_int_equal(topology.nodes[n].socket, n < 3 ? 0 : ANY);
	}
	topology_free(&topology);
}

/* Its nodes 2 to 4 have no CPUs, but only 4 is known to be CXL. */
static void make_example(struct topology *topology)
{
	topology_example(topology, 2, 32);
	topology->nodes[2].socket = topology->nodes[3].socket = ANY;
}

static int apply(struct topology *topology, const char *text, struct error *err)
{
	FILE *file = fopen(path, "w");
	struct config config;

	fputs(text, file);
	fclose(file);
	make_example(topology);
	return config_load(&config, path, err) || config_apply(&config, topology, err) ? -1 : 0;
}

static void assert_overridden(const struct topology *topology)
{
	assert_true(topology->nodes[2].slow && topology->nodes[3].slow && !topology->nodes[4].slow);
	assert_true(ports_have(&topology->devices->ports[PORT_M2PCIE], 1, 5));
	assert_int_equal(topology->tier.filter, CXL_FILTER_EXP);
}

static void settings_are_read_as_people_type_them(void **state)
{
	static const char *const texts[] = {
		"[slow-tier]\nnodes = 2,3\nport = socket1-PCIe5\nfilter = exp\n",
		"\xef\xbb\xbf[Slow_Tier]\r\n\r\n  Nodes: 2-3\r\n  PORT=SOCKET1-M2PCIE5\r\n\tfilter = CXL_EXP",
		"; mine\n[slow tier]\nnodes = node2 node3 # far\nport = \"socket1-pcie5\"\nfilter='Exp'\n",
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		struct topology topology;
		struct config config;
		struct error err;

		if (apply(&topology, texts[i], &err))
			fail_msg("%s", err.text);
		assert_overridden(&topology);

		assert_int_equal(config_save(NULL, &topology, path, &err), 0);
		topology_free(&topology);
		make_example(&topology);
		assert_false(config_load(&config, path, &err) ||
			     config_apply(&config, &topology, &err));
		assert_overridden(&topology);
		topology_free(&topology);
	}
}

static void bad_settings_name_their_line_and_cause(void **state)
{
	static const char *const cases[][2] = {
		{ "[slow-tier]\n\nfliter = exp\n", ":3: unknown setting" },
		{ "filter = exp\n", "did you mean [slow-tier] filter?" },
		{ "[slow-tier]\nfilter = pmm\n", ":2: filter takes acc, exp" },
		{ "[slow-tier]\nnodes = 4.0\n", ":2: nodes takes node numbers" },
		{ "[slow-tier]\nnodes = 4\nnodes = 3\n", ":3: nodes is set twice" },
		{ "[slow-tier]\nnodes = 9\n", "no such node" },
		{ "[slow-tier]\nport = socket1-CHA5\n", ":2: port takes one box" },
		{ "[slow-tier]\nport = socket1-PCIe9\n", "no such box" },
		{ "[idle-latency]\ncxl = 355,3\n", "decimal point" },
		{ "[idle-latency]\ncxl = 0.355\n", ":2: cxl takes nanoseconds" },
		{ "[slow-tier]\nMy settings\n", ":2: expected [section]" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct topology topology;
		struct error err;

		assert_int_equal(apply(&topology, cases[i][0], &err), -1);
		if (!strstr(err.text, cases[i][1]))
			fail_msg("%s", err.text);
		topology_free(&topology);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_real_server_with_snc_is_read),
		cmocka_unit_test(hbm_and_optane_are_neither_slow_nor_a_socket),
		cmocka_unit_test(settings_are_read_as_people_type_them),
		cmocka_unit_test(bad_settings_name_their_line_and_cause),
	};

	return cmocka_run_group_tests(tests, make_folder, remove_folder);
}
