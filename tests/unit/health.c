// SPDX-License-Identifier: GPL-2.0
/* Each of doctor's cases, from its facts alone. */
#include "support/fixture.h"

#include <stdio.h>
#include <string.h>

#include "machine/detect.h"
#include "machine/health.h"

#define SET(fact, text) snprintf(fact, sizeof(fact), "%s", text)

static struct topology topology;
static struct health health;

static int start_ready(void **state)
{
	(void)state;
	topology_example(&topology, 2, 32);
	health = (struct health){
		.topology = &topology,
		.file = { .found = true,
			  .has_source = true,
			  .has_headers = true,
			  .release = PFNL_VERSION,
			  .checksum = "A" },
		.module = { .loaded = true,
			    .answered = true,
			    .release = PFNL_VERSION,
			    .checksum = "A" },
		.claim.tried = true,
		.clock.tried = true,
		.tiers = "memory_tier4=0-3 memory_tier22=4",
		.balancing = "2",
		.demotion = "true",
		.cha_mask = "config:8-15,32-63",
	};
	return 0;
}

static int finish(void **state)
{
	(void)state;
	topology_free(&topology);
	return 0;
}

static void unload(void)
{
	memset(&health.module, 0, sizeof(health.module));
	health.claim.tried = false;
}

/* Asserts that only this case is found, and that its finding or cure has these words. */
static void assert_case(enum grade grade, const char *name, const char *words)
{
	struct error err = { 0 };
	int found = 0;

	for (enum check check = 0; check < CHECKS; check++) {
		struct diagnosis diagnosis = health_check(&health, check);

		if (diagnosis.grade < GRADE_WARNING)
			continue;
		found++;
		assert_string_equal(diagnosis.name, name);
		assert_int_equal(diagnosis.grade, grade);
		assert_true(*diagnosis.cure);
		if (!strstr(diagnosis.finding, words) && !strstr(diagnosis.cure, words))
			fail_msg("no '%s' in: %s; %s", words, diagnosis.finding, diagnosis.cure);
	}
	assert_int_equal(found, 1);
	assert_int_equal(health_require(&health, 0, CHECKS - 1, &err), -(grade == GRADE_PROBLEM));
	assert_true(grade != GRADE_PROBLEM ||
		    (strstr(err.text, words) && strstr(err.text, "pfnl doctor")));
}

static void a_ready_machine_passes_every_check(void **state)
{
	(void)state;
	for (enum check check = 0; check < CHECKS; check++)
		assert_int_equal(health_check(&health, check).grade, GRADE_OK);
}

static void a_virtual_machine_is_not_an_unknown_cpu(void **state)
{
	(void)state;
	unload();
	health.hypervisor = true;
	assert_case(GRADE_PROBLEM, "virtual-machine", "bare-metal");
	health.hypervisor = false;
	*topology.processor = '\0';
	topology.model = 0x97;
	assert_case(GRADE_PROBLEM, "unknown-cpu", "model 0x97");
}

static void the_cure_for_no_module_is_what_is_lacking(void **state)
{
	(void)state;
	health.file.found = false;
	assert_case(GRADE_WARNING, "not-built", "by hand");
	unload();
	health.signatures_enforced = true;
	assert_case(GRADE_PROBLEM, "not-built", "make.log");
	health.file.has_headers = false;
	assert_case(GRADE_PROBLEM, "not-built", "linux-headers");
	health.file.has_source = false;
	assert_case(GRADE_PROBLEM, "not-built", "make install");
}

static void signatures_matter_only_where_they_are_enforced(void **state)
{
	(void)state;
	unload();
	SET(health.module.load_error, "Operation not permitted");
	assert_case(GRADE_PROBLEM, "load-failed", "not permitted");
	health.signatures_enforced = true;
	assert_case(GRADE_PROBLEM, "not-signed", "DKMS 3");
	health.file.is_signed = true;
	assert_case(GRADE_PROBLEM, "key-not-enrolled", "mokutil");
	SET(health.module.load_error, "Key was rejected by service");
	assert_case(GRADE_PROBLEM, "key-not-enrolled", "mokutil");
	SET(health.module.load_error, "Exec format error");
	assert_case(GRADE_PROBLEM, "load-failed", "Exec format error");
}

static void not_loaded_is_not_no_permission(void **state)
{
	(void)state;
	health.module.loaded_now = true;
	assert_case(GRADE_WARNING, "not-loaded", "pfnl has loaded it");
	health.module.loaded_now = health.module.answered = false;
	assert_case(GRADE_PROBLEM, "no-answer", "dmesg");
	health.module.denied = true;
	assert_case(GRADE_PROBLEM, "no-permission", "CAP_PERFMON");
	unload();
	assert_case(GRADE_PROBLEM, "not-loaded", "modprobe");
}

static void versions_differ_in_several_ways(void **state)
{
	(void)state;
	SET(health.module.checksum, "B");
	assert_case(GRADE_WARNING, "version-mismatch", "not the one that is installed");
	SET(health.module.release, "10.0.0");
	assert_case(GRADE_WARNING, "version-mismatch", "is version 10.0.0");
	health.module.too_new = true;
	assert_case(GRADE_PROBLEM, "version-mismatch", "too new");
}

static void an_older_module_is_refused_with_the_way_to_the_new_one(void **state)
{
	(void)state;
	SET(health.module.release, "0.1.0");
	assert_case(GRADE_PROBLEM, "version-mismatch", "0.1.0) is too old");
	assert_case(GRADE_PROBLEM, "version-mismatch",
		    "under way, run sudo rmmod pathfinder && sudo modprobe pathfinder");
	assert_int_equal(health_check(&health, CHECK_BOXES).grade, GRADE_UNCHECKED);
	SET(health.file.release, "0.1.0");
	assert_case(GRADE_PROBLEM, "version-mismatch", "make install");
	SET(health.module.release, "0.1.10");
	assert_case(GRADE_PROBLEM, "version-mismatch", "too old");
	*health.module.release = '\0';
	assert_case(GRADE_PROBLEM, "version-mismatch", "version unknown");
}

static void a_module_may_have_nothing_to_count(void **state)
{
	(void)state;
	health.module.idle = true;
	assert_case(GRADE_PROBLEM, "module-idle", "dmesg");
	health.module.no_boxes = true;
	assert_case(GRADE_PROBLEM, "no-boxes", "firmware");
}

static void busy_counters_are_put_down_to_someone(void **state)
{
	(void)state;
	for (int i = 0; i < RIVALS_MAX; i++)
		health.claim.rivals[i] = (struct rival){ 70 + i, "pcm-raw", "Intel PCM" };
	health.claim.nr_rivals = RIVALS_MAX + 3;
	assert_case(GRADE_WARNING, "rival", "and 3 more");
	health.claim.busy = true;
	SET(health.claim.refusal, "socket0-CHA3 is in use");
	assert_case(GRADE_PROBLEM, "busy",
		    "CHA3 is in use, perhaps by pcm-raw (pid 70, Intel PCM)");
	health.claim.nr_rivals = 0;
	assert_case(GRADE_PROBLEM, "busy", "killed");
	SET(health.claim.owner, "pid 9 of root");
	assert_case(GRADE_PROBLEM, "busy", "another pfnl has the counters: pid 9");
}

static void free_counters_must_also_tick(void **state)
{
	(void)state;
	SET(health.clock.failure, "the CHAs of socket 1 do not count");
	assert_case(GRADE_PROBLEM, "no-clock", "socket 1");
}

static void rivals_are_known_by_name_events_or_device(void **state)
{
	(void)state;
	assert_non_null(rival_reason("perf", "perf stat -e uncore_imc_0/cas_count_read/", false));
	assert_non_null(rival_reason("perf_5.10", "perf stat -e UNC_CHA_TOR_INSERTS.IA", false));
	assert_non_null(rival_reason("perf", "perf stat -e cha/event=0x35/", false));
	assert_non_null(rival_reason("pcm", "", false));
	assert_non_null(rival_reason("pcm-memory", "", false));
	assert_non_null(rival_reason("likwid-accessD", "", false));
	assert_non_null(rival_reason("tierd", "", true));
	assert_null(rival_reason("perf", "perf record -m 8 ./a", false));
	assert_null(rival_reason("perf", "perf record -e cycles ./func_test", false));
	assert_null(rival_reason("pcmanfm", "", false));
	assert_null(rival_reason("less", "less uncore.c", false));
}

static void missing_cxl_is_traced_to_its_stage(void **state)
{
	struct device device = { .kind = KIND_CXL, .state = STATE_NO_REGION, .node = ANY };

	(void)state;
	for (size_t n = 0; n < topology.nr_nodes; n++)
		topology.nodes[n].slow = false;
	assert_case(GRADE_WARNING, "no-cxl-node", "stand in");
	health.devices = (struct devices){ &device, 1 };
	assert_case(GRADE_WARNING, "no-cxl-node", "create-region");
	device.state = STATE_DEVDAX;
	assert_case(GRADE_WARNING, "no-cxl-node", "system-ram");
	strcpy(topology.processor, "ICX");
	assert_case(GRADE_WARNING, "no-cxl-node", "processor has no CXL");
}

static void a_narrow_mask_concerns_only_perf_and_cxl(void **state)
{
	(void)state;
	SET(health.cha_mask, "config:8-15,32-55");
	assert_case(GRADE_WARNING, "narrow-cha-mask", "none is needed for pfnl");
	SET(topology.processor, "ICX");
	assert_int_equal(health_check(&health, CHECK_PERF).grade, GRADE_UNCHECKED);
	SET(topology.processor, "SPR");
	*health.cha_mask = '\0';
	assert_int_equal(health_check(&health, CHECK_PERF).grade, GRADE_UNCHECKED);
}

static void a_network_store_is_named(void **state)
{
	(void)state;
	SET(health.store_network, "nfs4");
	assert_case(GRADE_WARNING, "network-store", "nfs4");
}

static void the_slow_node_must_be_in_a_lower_tier(void **state)
{
	(void)state;
	SET(health.tiers, "memory_tier4=0-4");
	assert_case(GRADE_WARNING, "same-tier", "node 4");
	SET(health.tiers, "memory_tier2=5 memory_tier4=0-1,2,3-4 memory_tier22=14");
	assert_case(GRADE_WARNING, "same-tier", "daxctl");
	SET(health.tiers, "memory_tier2=5 memory_tier4=0-3 memory_tier22=4,6");
	assert_int_equal(health_check(&health, CHECK_TIERS).grade, GRADE_OK);
	SET(health.tiers, "none");
	assert_int_equal(health_check(&health, CHECK_TIERS).grade, GRADE_UNCHECKED);
}

static void balancing_needs_its_tiering_bit_and_demotion(void **state)
{
	(void)state;
	SET(health.balancing, "1");
	assert_case(GRADE_WARNING, "no-tiering-bit", "kernel.numa_balancing=2");
	SET(health.balancing, "3");
	SET(health.demotion, "false");
	assert_case(GRADE_WARNING, "no-demotion", "demotion_enabled");
	SET(health.balancing, "0");
	assert_int_equal(health_check(&health, CHECK_BALANCING).grade, GRADE_OK);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, start_ready, finish)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_ready_machine_passes_every_check),
		TEST(a_virtual_machine_is_not_an_unknown_cpu),
		TEST(the_cure_for_no_module_is_what_is_lacking),
		TEST(signatures_matter_only_where_they_are_enforced),
		TEST(not_loaded_is_not_no_permission),
		TEST(versions_differ_in_several_ways),
		TEST(an_older_module_is_refused_with_the_way_to_the_new_one),
		TEST(a_module_may_have_nothing_to_count),
		TEST(busy_counters_are_put_down_to_someone),
		TEST(free_counters_must_also_tick),
		TEST(rivals_are_known_by_name_events_or_device),
		TEST(missing_cxl_is_traced_to_its_stage),
		TEST(the_slow_node_must_be_in_a_lower_tier),
		TEST(balancing_needs_its_tiering_bit_and_demotion),
		TEST(a_network_store_is_named),
		TEST(a_narrow_mask_concerns_only_perf_and_cxl),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
