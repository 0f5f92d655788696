// SPDX-License-Identifier: GPL-2.0
#include "support/fixture.h"

#include <stdio.h>
#include <string.h>

#define TOR "UNC_CHA_TOR_INSERTS.IA_"

static void build(struct scene *scene, const char *path, const char *pmu)
{
	capture_free(&scene->capture);
	capture_model(&scene->capture, &model_build, &scene->run, &scene->snapshot, path, pmu);
}

static void count(struct scene *scene, size_t task, const char *event, double total)
{
	fixture_count(&scene->snapshot, &scene->run, task, event, total);
}

/* Sets a path's counts beyond the L2 from what each place served. */
static void serve(struct scene *scene, size_t task, const char *request, const char *leaving,
		  const double served[5])
{
	static const char *const suppliers[] = { "L3_MISS", "SNC_CACHE", "REMOTE_CACHE",
						 "LOCAL_DRAM", "PMM" };
	double misses = served[1] + served[2] + served[3] + served[4];
	char event[EVENT_NAME_MAX];

	for (size_t i = 0; i < ARRAY_SIZE(suppliers); i++) {
		snprintf(event, sizeof(event), "OCR.%s.%s", request, suppliers[i]);
		count(scene, task, event, i ? served[i] : misses);
	}
	snprintf(event, sizeof(event), "OCR.%s.L3_HIT", request);
	count(scene, task, event, served[0]);
	count(scene, task, leaving, served[0] + misses);
	if (!strcmp(request, "DEMAND_DATA_RD"))
		count(scene, task, "OFFCORE_REQUESTS_OUTSTANDING.DEMAND_DATA_RD", 500 * misses);
}

static size_t add_reader(struct scene *scene, int cpu, int pid, const char *name,
			 unsigned int flags, double dram, double cxl)
{
	size_t task = fixture_task(&scene->snapshot, &scene->run, cpu, pid, name, flags, 1e9 + pid);

	serve(scene, task, "DEMAND_DATA_RD", "OFFCORE_REQUESTS.DEMAND_DATA_RD",
	      (double[]){ 0, 0, 0, dram, cxl });
	return task;
}

static void count_cxl_reads_at_chas(struct scene *scene, double reads)
{
	static const char *const events[] = { TOR "DRD", TOR "MISS_DRD", TOR "MISS_CXL_ACC",
					      TOR "MISS_DRD_CXL_ACC" };

	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		fixture_boxes(&scene->snapshot, &scene->run, 0, events[i], reads);
	fixture_boxes(&scene->snapshot, &scene->run, 0, "UNC_CHA_TOR_OCCUPANCY.IA_MISS_DRD_CXL_ACC",
		      700 * reads);
}

/* fotonik3d_s, from Table 7 of the PathFinder paper. */
static void the_papers_path_map_comes_out(void **state)
{
	struct scene *scene = *state;
	const struct capture *capture = &scene->capture;
	size_t task = fixture_task(&scene->snapshot, &scene->run, 0, 7, "fotonik3d_s", TASK_WATCHED,
				   1e10);
	double llc = 0, cxl = 0;

	count(scene, task, "MEM_INST_RETIRED.ALL_LOADS", 4.7e9 + 3.1e8 + 4.3e7);
	count(scene, task, "MEM_LOAD_RETIRED.L1_HIT", 4.7e9);
	count(scene, task, "MEM_LOAD_RETIRED.FB_HIT", 3.1e8);
	count(scene, task, "MEM_LOAD_RETIRED.L1_MISS", 4.3e7);
	count(scene, task, "MEM_LOAD_RETIRED.L2_HIT", 4.3e7);
	count(scene, task, "L2_RQSTS.RFO_HIT", 4.4e6);
	count(scene, task, "L2_RQSTS.ALL_HWPF", 1.8e8 + 2e8);
	count(scene, task, "L2_RQSTS.HWPF_MISS", 2e8);
	count(scene, task, "MEM_INST_RETIRED.ALL_STORES", 7.8e8);
	count(scene, task, "OCR.MODIFIED_WRITE.ANY_RESPONSE", 1.5e8);
	serve(scene, task, "DEMAND_DATA_RD", "OFFCORE_REQUESTS.DEMAND_DATA_RD",
	      (double[]){ 5.4e6, 9.4e5, 13385, 0, 2.5e7 });
	serve(scene, task, "DEMAND_RFO", "OFFCORE_REQUESTS.DEMAND_RFO",
	      (double[]){ 7.5e4, 6.1e3, 586, 0, 1.5e6 });
	serve(scene, task, "HWPF", "OCR.HWPF.ANY_RESPONSE",
	      (double[]){ 2.5e7, 1.8e7, 19031, 0, 2.2e8 });
	build(scene, NULL, "core");

	assert_near(CAPTURED(capture, .path = "HWPF", .metric = "share_of_uncore").number, 0.590,
		    0.001);
	assert_near(CAPTURED(capture, .path = "HWPF", .metric = "share_of_place").number, 0.892,
		    0.001);
	assert_near(CAPTURED(capture, .path = "HWPF", .place = "L2").number, 1.8e8, 1e-6);
	for (enum path path = PATH_DRD; path <= PATH_HWPF; path++) {
		llc += CAPTURED(capture, .path = path_name(path), .place = "LLC").number;
		cxl += CAPTURED(capture, .path = path_name(path), .place = "CXL").number;
	}
	assert_near(cxl / llc, 8.1, 0.005);
	assert_near(CAPTURED(capture, .path = "DRd", .place = "CXL", .metric = "bandwidth").number,
		    2.5e7 * 64 / 5, 1e-6);
	assert_non_null(strstr(capture->findings, "DRd in the core and HWPF in the uncore"));
	assert_false(value_known(CAPTURED(capture, .path = "DRd", .place = "other")));
}

static void the_application_leads_and_ten_neighbours_follow(void **state)
{
	struct scene *scene = *state;
	const struct capture *capture = &scene->capture;

	add_reader(scene, 1, 10, "gups-r", TASK_WATCHED, 0, 3e6);
	add_reader(scene, 2, 10, "gups-r", TASK_WATCHED, 0, 1e6);
	add_reader(scene, 1, 11, "parsec", TASK_WATCHED, 2e6, 0);
	for (int pid = 20; pid < 32; pid++)
		add_reader(scene, 0, pid, "noisy", 0, 0, 1e6);
	count_cxl_reads_at_chas(scene, 1.68e7);
	build(scene, "DRd", NULL);

	assert_int_equal(capture->figures[0].scope, SCOPE_APPLICATION);
	assert_near(CAPTURED(capture, .place = "CXL").number, 4e6, 1e-4);
	assert_near(CAPTURED(capture, .process = "gups-r", .place = "CXL").number, 4e6, 1e-4);
	assert_near(CAPTURED(capture, .pid = 11, .place = "DRAM").number, 2e6, 1e-4);
	assert_near(CAPTURED(capture, .scope = SCOPE_REST, .place = "CXL").number, 12e6, 1e-4);
	assert_non_null(
		capture_find(capture, (struct captured){ .scope = SCOPE_NEIGHBOUR, .pid = 22 }));
	assert_null(capture_find(capture, (struct captured){ .pid = 21 }));
	assert_null(capture_find(capture, (struct captured){ .path = "RFO" }));

	assert_int_equal(CAPTURED(capture, .pid = 10, .component = "CHA", .place = "CXL").status,
			 STATUS_MODELLED);
	assert_near(CAPTURED(capture, .pid = 10, .component = "CHA", .place = "CXL").number, 4.2e6,
		    1e-3);
	assert_non_null(
		strstr(capture->findings, "gups-r (pid 10) reads 100.0% of its lines from CXL"));
	assert_non_null(
		strstr(capture->findings, "parsec (pid 11) reads 100.0% of its lines from DRAM"));

	build(scene, "DRd", "core1-L2");
	assert_near(CAPTURED(capture, .pid = 10, .component = "core1-L2", .place = "CXL").number,
		    3e6, 1e-4);
	assert_null(capture_find(capture, (struct captured){ .place = "L1D" }));
}

static void what_the_port_cannot_count_is_unavailable(void **state)
{
	struct scene *scene = *state;
	const struct capture *capture = &scene->capture;

	count_cxl_reads_at_chas(scene, 5.12e6);
	fixture_boxes(&scene->snapshot, &scene->run, 1, "UNC_CXLCM_TxC_PACK_BUF_INSERTS.MEM_DATA",
		      2e6);
	build(scene, "LD,ST", "CXL,socket1-CXL,socket1-PCIe5");
	assert_near(CAPTURED(capture, .component = "CXL", .path = "LD").number, 5.12e6, 1e-6);
	assert_near(CAPTURED(capture, .component = "CXL", .path = "ST").number, 1e6, 1e-6);
	assert_false(value_known(CAPTURED(capture, .component = "socket1-CXL", .path = "LD")));
	assert_false(value_known(CAPTURED(capture, .component = "socket1-PCIe5", .path = "LD")));
}

static void the_wrong_filter_does_not_read_as_no_traffic(void **state)
{
	struct scene *scene = *state;
	struct value value;

	fixture_boxes(&scene->snapshot, &scene->run, 0, TOR "MISS_CXL_EXP", 1e7);
	build(scene, "DRd", "socket0-CHA");
	value = CAPTURED(&scene->capture, .place = "CXL");
	assert_false(value_known(value));
	assert_non_null(strstr(value.reason, "calibrate"));
}

static void pages_on_cxl_with_silent_counters_are_told(void **state)
{
	struct scene *scene = *state;
	struct tiering *tiering = &scene->snapshot.tiering;

	add_reader(scene, 1, 10, "gups-r", TASK_WATCHED, 3e6, 0);
	*APPEND(tiering->residency, tiering->nr_residency) =
		(struct residency){ 10, 0, .bytes = 1 << 30 };
	build(scene, NULL, NULL);
	assert_null(strstr(scene->capture.findings, "no CXL read"));
	tiering->residency[0].node = 4;
	build(scene, NULL, NULL);
	assert_non_null(strstr(scene->capture.findings, "1024 MiB on the slow tier"));
}

static void raw_counts_are_for_each_box_unless_a_range_is_named(void **state)
{
	struct scene *scene = *state;
	struct capture *capture = &scene->capture;

	fixture_boxes(&scene->snapshot, &scene->run, 1, "UNC_M_CAS_COUNT.RD", 8e6);
	capture_free(capture);
	capture_model(capture, &model_counter, &scene->run, &scene->snapshot, NULL,
		      "MC,socket1-MC2-5");
	assert_near(CAPTURED(capture, .component = "socket1-MC7", .metric = "UNC_M_CAS_COUNT.RD")
			    .number,
		    1e6, 0);
	assert_near(CAPTURED(capture, .component = "socket1-MC2-5", .metric = "UNC_M_CAS_COUNT.RD")
			    .number,
		    4e6, 0);
	assert_null(capture_find(capture, (struct captured){ .component = "socket1-MC" }));
}

static void the_chas_traffic_is_shared_out_only_among_all_cpus(void **state)
{
	struct scene *scene = *state;
	const struct captured share = {
		.process = "gups", .path = "DRd", .place = "CXL", .metric = "attributed_requests"
	};

	add_reader(scene, 0, 10, "gups", TASK_WATCHED, 0, 1e7);
	add_reader(scene, 0, 11, "other", 0, 0, 3e7);
	count_cxl_reads_at_chas(scene, 4.2e7);
	build(scene, NULL, NULL);
	assert_near(capture_value(&scene->capture, share).number, 1.05e7, 1e-3);

	scene->run.layout.nr_cpus = 1;
	build(scene, NULL, NULL);
	assert_false(value_known(capture_value(&scene->capture, share)));
}

static void the_finding_names_each_memory_that_serves_and_no_other(void **state)
{
	struct scene *scene = *state;
	size_t task = add_reader(scene, 0, 10, "spread", TASK_WATCHED, 6e6, 0);

	count(scene, task, "OCR.DEMAND_DATA_RD.SNC_DRAM", 3e6);
	count(scene, task, "OCR.DEMAND_DATA_RD.REMOTE_DRAM", 1e6);
	count(scene, task, "OCR.DEMAND_DATA_RD.L3_MISS", 1e7);
	count(scene, task, "OFFCORE_REQUESTS.DEMAND_DATA_RD", 1e7);
	add_reader(scene, 1, 11, "far", TASK_WATCHED, 100, 1e7);
	build(scene, "DRd", NULL);
	assert_non_null(strstr(scene->capture.findings,
			       "spread (pid 10) reads 60.0% of its lines from DRAM, 30.0% from "
			       "SNC-DRAM, 10.0% from remote-DRAM and 0.0% from CXL."));
	assert_non_null(strstr(scene->capture.findings,
			       "far (pid 11) reads 100.0% of its lines from CXL."));
}

static void the_hot_path_counts_a_store_once_and_needs_every_path(void **state)
{
	struct scene *scene = *state;
	size_t task = add_reader(scene, 0, 10, "writer", TASK_WATCHED, 1e6, 0);

	count(scene, task, "MEM_LOAD_RETIRED.L1_HIT", 1e8);
	count(scene, task, "MEM_INST_RETIRED.ALL_LOADS", 1.01e8);
	count(scene, task, "MEM_INST_RETIRED.ALL_STORES", 6e7);
	count(scene, task, "MEM_STORE_RETIRED.L2_HIT", 5e7);
	build(scene, NULL, NULL);
	assert_non_null(strstr(scene->capture.findings, "is DRd in the core"));
	build(scene, "RFO", NULL);
	assert_null(strstr(scene->capture.findings, "hot path"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scene_test(the_papers_path_map_comes_out),
		scene_test(the_application_leads_and_ten_neighbours_follow),
		scene_test(the_chas_traffic_is_shared_out_only_among_all_cpus),
		scene_test(what_the_port_cannot_count_is_unavailable),
		scene_test(the_wrong_filter_does_not_read_as_no_traffic),
		scene_test(pages_on_cxl_with_silent_counters_are_told),
		scene_test(the_finding_names_each_memory_that_serves_and_no_other),
		scene_test(the_hot_path_counts_a_store_once_and_needs_every_path),
		scene_test(raw_counts_are_for_each_box_unless_a_range_is_named),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
