// SPDX-License-Identifier: GPL-2.0
/* The settings and the calibration of a machine with two slow devices. */
#include <glib.h>
#include <glib/gstdio.h>

#include "machine/config.h"
#include "model/tier.h"
#include "support/server.h"

static char *folder, *inner, *settings, *calibration;
static struct error err;

static int make_folder(void **state)
{
	(void)state;
	folder = g_dir_make_tmp("pfnl-XXXXXX", NULL);
	g_setenv("XDG_CONFIG_HOME", folder, true);
	calibration = config_calibration_path();
	inner = g_path_get_dirname(calibration);
	g_mkdir(inner, 0700);
	settings = g_build_filename(folder, "settings.ini", NULL);
	return 0;
}

static int remove_folder(void **state)
{
	(void)state;
	g_remove(settings);
	g_remove(calibration);
	g_remove(inner);
	g_remove(folder);
	free(settings);
	free(calibration);
	free(inner);
	free(folder);
	return 0;
}

static int apply(const char *calibrated, const char *own)
{
	struct config config;

	if (calibrated)
		g_file_set_contents(calibration, calibrated, -1, NULL);
	g_file_set_contents(settings, own, -1, NULL);
	server_stage(&processor_emr, BIT(0), BIT(1));
	return config_load(&config, settings, &err) ?: config_apply(&config, &run.topology, &err);
}

static void a_calibration_comes_back_for_each_device(void **state)
{
	(void)state;
	server_stage(&processor_emr, BIT(0), BIT(0) | BIT(1));
	server_find_ports();
	DEVICE_A->from[FROM_NEAR].idle_ns = 216;
	DEVICE_B->from[FROM_FAR].idle_ns = 420.5;
	DEVICE_B->from[FROM_FAR].cha[PATH_RFO] = SEEN_AS_REMOTE_DRAM;
	DEVICE_B->write_bytes = 16;
	assert_int_equal(config_save(NULL, &run.topology, calibration, &err), 0);

	assert_int_equal(apply(NULL, "[slow-tier]\nfilter = auto\n"), 0);
	assert_true(DEVICE_A->from[FROM_NEAR].idle_ns == 216 && !DEVICE_A->idle_shared);
	assert_true(DEVICE_B->from[FROM_FAR].idle_ns == 420.5 && DEVICE_B->write_bytes == 16);
	assert_int_equal(DEVICE_B->from[FROM_FAR].cha[PATH_DRD], SEEN_UNTRIED);
	assert_int_equal(DEVICE_B->from[FROM_FAR].cha[PATH_RFO], SEEN_AS_REMOTE_DRAM);
	assert_int_equal(DEVICE_B->sockets, BIT(0) | BIT(1));
	assert_true(ports_have(&DEVICE_B->ports[PORT_CXLDP], 1, 1));
	assert_int_equal(DEVICE_A->port_reads, PORT_READS_YES);
}

/* Release 0.1.0 saved the fastest device's latency for all of them. */
static void one_latency_for_several_devices_is_only_assumed(void **state)
{
	(void)state;
	assert_int_equal(apply("[slow-tier]\nnodes = 4,5\n[idle-latency]\ncxl = 216.0\n",
			       "[Node 4]\nidle_latency =\u00a0220\u00a0ns\n"),
			 0);
	assert_int_equal(device_idle_latency(&run, DEVICE_A, 0).caveats, 0);
	assert_near(known(device_idle_latency(&run, DEVICE_A, 0)), 220, 0);
	assert_int_equal(device_idle_latency(&run, DEVICE_B, 1).caveats, CAVEAT_ASSUMED_IDLE);
}

static void ones_own_value_for_all_overrides_each_calibrated_one(void **state)
{
	(void)state;
	assert_int_equal(apply("[node4]\nidle-latency = 216\n[node5]\nidle-latency = 340\n",
			       "[node5]\nidle-latency = 350\n[idle-latency]\ncxl = 300\n"
			       "[slow-tier]\nport = socket1-PCIe5\n"),
			 0);
	assert_near(DEVICE_A->from[FROM_NEAR].idle_ns, 300, 0);
	assert_near(DEVICE_B->from[FROM_NEAR].idle_ns, 350, 0);
	assert_int_equal(DEVICE_A->ports[PORT_M2PCIE].nr, 0); /* it is on the other socket */
	assert_true(ports_have(&DEVICE_B->ports[PORT_M2PCIE], 1, 5));
}

static void bad_settings_of_a_device_name_their_cause(void **state)
{
	static const char *const cases[][2] = {
		{ "[node4]\ncxlcm = socket0-PCIe1\n", ":2: cxlcm takes one box of its kind" },
		{ "[node4]\ncxlcm = socket0-CXLCM9\n",
		  "socket0-CXLCM9, but the machine has no such" },
		{ "[node4]\ncha = acc exp\n", ":2: cha takes" },
		{ "[node4]\nwrite-bytes = 16\n[node4]\nwrite-bytes = 32\n",
		  ":4: write-bytes is set twice" },
		{ "[node4-5]\nwrite-bytes = 16\n", "did you mean [nodeN] write-bytes?" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_int_equal(apply("", cases[i][0]), -1);
		if (!strstr(err.text, cases[i][1]))
			fail_msg("%s", err.text);
	}
}

static void assert_refused(const char *calibrated, const char *own, const char *why)
{
	assert_int_equal(apply(calibrated, own), -1);
	if (!strstr(err.text, why))
		fail_msg("%s", err.text);
}

static void a_calibration_of_other_nodes_is_refused(void **state)
{
	(void)state;
	/* SNC has been switched on since, which renumbers the devices. */
	assert_refused("[slow-tier]\nnodes = 2,3\nfilter = acc\n", "", "calibrate again");
	/* A device has been added. */
	assert_refused("[slow-tier]\nnodes = 4\n", "", "node 5, which is CXL");
	/* The same, for a stand-in: its node is now on the first socket. */
	assert_refused("[slow-tier]\nnodes = 1\nfilter = remote\n[node1]\nsocket = 1\n", "",
		       "it is on socket 0");
	assert_int_equal(
		apply("[slow-tier]\nnodes = 2\nfilter = remote\n[node2]\nsocket = 1\n", ""), 0);
	assert_int_equal(apply("[slow-tier]\nnodes = 4\n", "[slow-tier]\nnodes = 4\n"), 0);
}

static void a_slow_node_with_cpus_is_counted_as_remote_dram(void **state)
{
	(void)state;
	assert_int_equal(apply("", "[slow-tier]\nnodes = 2,3\n"), 0);
	assert_int_equal(run.topology.tier.filter, CXL_FILTER_REMOTE);
	assert_refused("[slow-tier]\nfilter = acc\n", "[slow-tier]\nnodes = 2,3\n", "has CPUs");
	assert_refused("", "[slow-tier]\nnodes = 3,4\n", "has CPUs");
	assert_int_equal(apply("", "[slow-tier]\nnodes = 2\nflat-memory-mode = yes\n"), 0);
	assert_int_equal(run.topology.tier.filter, CXL_FILTER_ACC);
}

static void what_was_calibrated_of_other_memory_is_not_used(void **state)
{
	(void)state;
	assert_int_equal(apply("[slow-tier]\nnodes = 2,3\nfilter = remote\n"
			       "[idle-latency]\ndram = 93\ncxl = 154\n",
			       "[slow-tier]\nnodes = 4\n"),
			 0);
	assert_int_equal(run.topology.tier.filter, CXL_FILTER_ACC);
	assert_true(!DEVICE_A->from[FROM_NEAR].idle_ns && run.topology.tier.idle_dram_ns == 93);
	assert_int_equal(
		apply("[slow-tier]\nnodes = 4\nfilter = exp\n", "[slow-tier]\nnodes = 2\n"), 0);
	assert_int_equal(run.topology.tier.filter, CXL_FILTER_REMOTE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		STAGED(a_calibration_comes_back_for_each_device),
		STAGED(one_latency_for_several_devices_is_only_assumed),
		STAGED(ones_own_value_for_all_overrides_each_calibrated_one),
		STAGED(a_calibration_of_other_nodes_is_refused),
		STAGED(a_slow_node_with_cpus_is_counted_as_remote_dram),
		STAGED(what_was_calibrated_of_other_memory_is_not_used),
		STAGED(bad_settings_of_a_device_name_their_cause),
	};

	return cmocka_run_group_tests(tests, make_folder, remove_folder);
}
