// SPDX-License-Identifier: GPL-2.0
/* Each slow device's reads and writes, and what may be called DRAM or CXL. */
#include <string.h>

#include "machine/bind.h"
#include "support/server.h"

#define LINES(whose, way) \
	CAPTURED(&capture, .node = (whose), .path = (way), .place = "CXL", .metric = "requests")

static void read_at_chas(double lines)
{
	FILL({ "reader", 0, 10, .cycles = 1e10, .reads = { .cxl = lines } });
}

static void move_and_build(void)
{
	read_at_chas(4e7);
	server_move(DEVICE_A, 3e7, 5e6);
	server_move(DEVICE_B, 1e7, 2e6);
	stage_play(&model_build, NULL, NULL);
}

static void assert_each_device_is_right(void)
{
	assert_near(known(LINES(NODE_A, "LD")), 3e7, 1e-6);
	assert_near(known(LINES(NODE_A, "ST")), 5e6, 1e-6);
	assert_near(known(LINES(NODE_B, "LD")), 1e7, 1e-6);
	assert_near(known(LINES(NODE_B, "ST")), 2e6, 1e-6);
	assert_near(known(LINES(ANY, "LD")), 4e7, 1e-6);
	assert_near(known(LINES(ANY, "ST")), 7e6, 1e-6);
}

static void a_device_on_each_socket_needs_no_calibration(void **state)
{
	(void)state;
	server_stage(&processor_gnr, BIT(0), BIT(1));
	move_and_build();
	assert_each_device_is_right();
	assert_int_equal(LINES(NODE_B, "LD").caveats, 0);
	assert_string_equal(FOUND(.node = NODE_B, .path = "LD")->cell.row, "node5-CXL");
	assert_int_equal(FOUND(.component = "CXL")->node, ANY);

	stage_play(&model_build, NULL, "socket1-CXL");
	assert_near(known(LINES(NODE_B, "LD")), 1e7, 1e-6);
	assert_null(FOUND(.node = NODE_A));
}

static void two_on_one_socket_are_told_apart_by_their_ports(void **state)
{
	(void)state;
	server_stage(&processor_emr, BIT(0), BIT(0));
	move_and_build();
	assert_non_null(strstr(LINES(NODE_A, "LD").reason, "run pfnl calibrate"));
	assert_non_null(strstr(LINES(NODE_B, "ST").reason, "run pfnl calibrate"));
	assert_near(known(LINES(ANY, "LD")), 4e7, 1e-6);
	server_find_ports();
	move_and_build();
	assert_each_device_is_right();
}

static void an_interleaved_region_is_the_sum_of_its_ports(void **state)
{
	(void)state;
	server_stage(&processor_gnr, BIT(0) | BIT(1), BIT(1));
	move_and_build();
	assert_false(value_known(LINES(NODE_A, "LD")));
	server_find_ports();
	move_and_build();
	assert_each_device_is_right();
}

static void nodes_behind_one_port_are_not_given_it_twice(void **state)
{
	(void)state;
	server_stage(&processor_gnr, BIT(0), BIT(0));
	server_find_ports();
	memcpy(DEVICE_B->ports, DEVICE_A->ports, sizeof(DEVICE_A->ports));
	move_and_build();
	assert_string_equal(LINES(NODE_B, "ST").reason,
			    "several nodes are behind this device's port");
}

static void devdax_traffic_is_not_given_to_a_node(void **state)
{
	(void)state;
	server_stage(&processor_gnr, BIT(0), BIT(0));
	DEVICE_B->node = ANY;
	move_and_build();
	assert_false(value_known(LINES(NODE_A, "LD")));
	assert_near(known(LINES(ANY, "LD")), 4e7, 1e-6);
}

static void a_bad_link_that_leads_nowhere_spoils_nothing(void **state)
{
	(void)state;
	server_stage(&processor_emr, BIT(0), BIT(1));
	server_break(UNIT_CXLCM, 1, 2);
	move_and_build();
	assert_each_device_is_right();
	assert_true(LINES(NODE_B, "ST").caveats & CAVEAT_PORT_LEFT_OUT);
	assert_false(LINES(NODE_A, "ST").caveats & CAVEAT_PORT_LEFT_OUT);
	server_find_ports();
	move_and_build();
	assert_each_device_is_right();
	assert_false(LINES(ANY, "ST").caveats & CAVEAT_PORT_LEFT_OUT);
}

static void the_chas_stand_in_for_a_devices_own_bad_link(void **state)
{
	(void)state;
	server_stage(&processor_emr, BIT(0), 0);
	read_at_chas(4e7);
	server_break(UNIT_CXLCM, 0, 0);
	stage_play(&model_build, NULL, NULL);
	assert_near(known(LINES(NODE_A, "LD")), 4e7, 1e-3);
	assert_string_equal(LINES(NODE_A, "ST").reason, fault_reason(FAULT_UNREADABLE));

	server_stage(&processor_gnr, BIT(0), BIT(1));
	server_find_ports();
	move_and_build();
	server_break(UNIT_CXLCM, 0, 0);
	stage_play(&model_build, NULL, NULL);
	assert_false(value_known(LINES(NODE_A, "LD")));
	assert_near(known(LINES(NODE_A, "ST")), 5e6, 1e-6);
	assert_near(known(LINES(NODE_B, "LD")), 1e7, 1e-6);
	assert_near(known(LINES(ANY, "LD")), 4e7, 1e-3);
}

static void ports_that_the_chas_contradict_are_not_believed(void **state)
{
	(void)state;
	server_stage(&processor_emr, BIT(0), BIT(1));
	FILL({ "mover", 0, 10, .cycles = 1e10, .reads = { .cxl = 3e7 }, .rfos = { .cxl = 1e7 } });
	stage_play(&model_build, NULL, NULL);
	assert_near(known(LINES(ANY, "LD")), 4e7, 1e-3);
	assert_false(value_known(LINES(NODE_A, "LD")));
	assert_false(value_known(LINES(NODE_A, "ST")));
	assert_false(value_known(LINES(ANY, "ST")));

	server_move(DEVICE_A, 8e7, 1e7);
	stage_play(&model_build, NULL, NULL);
	assert_true(LINES(NODE_A, "LD").caveats & CAVEAT_PORT_READS);
}

/* B's link is not among the boxes, and its reads are too few for the sums to disagree. */
static void silent_links_do_not_prove_a_device_idle(void **state)
{
	(void)state;
	server_stage(&processor_gnr, BIT(0), BIT(1));
	read_at_chas(4e7);
	server_move(DEVICE_A, 3.6e7, 0);
	stage_play(&model_build, NULL, NULL);
	assert_int_equal(LINES(NODE_B, "LD").caveats, CAVEAT_PORT_UNSEEN);
	assert_int_equal(LINES(NODE_B, "ST").caveats, CAVEAT_PORT_UNSEEN);
	assert_int_equal(LINES(NODE_A, "ST").caveats, 0);

	server_find_ports();
	stage_play(&model_build, NULL, NULL);
	assert_int_equal(LINES(NODE_B, "LD").caveats, 0);
}

static void no_box_is_planned_for_its_clock_alone(void **state)
{
	(void)state;
	server_stage(&processor_gnr, BIT(0), BIT(1));
	for (size_t b = 0; b < run.topology.nr_boxes; b++)
		if (run.topology.boxes[b].unit == UNIT_M2PCIE)
			assert_false(run.layout.seats[b].counted);
}

static void in_flat_memory_mode_only_the_controllers_know_dram(void **state)
{
	size_t marked = 0;

	(void)state;
	run.topology.tier.flat = true;
	FILL({ "reader", 0, 10, .cycles = 1e10, .reads = { .dram = 1e7 } });
	stage_play(&model_build, NULL, NULL);
	for (const struct captured *f = capture.figures; f < capture.figures + capture.nr_figures;
	     f++) {
		if (!f->place || !strstr(f->place, "DRAM") || !value_known(f->value))
			continue;
		assert_int_equal(!(f->value.caveats & CAVEAT_FLAT), !!strstr(f->component, "MC"));
		marked += f->value.status == STATUS_MODELLED;
	}
	assert_true(marked > 10);
}

/* The cores' events for CXL are those that Intel documents for Optane. */
static void optane_is_not_called_cxl(void **state)
{
	(void)state;
	run.topology.tier.has_optane = true;
	run_bind(&run);
	fixture_count(&snapshot, &run,
		      fixture_task(&snapshot, &run, 0, 10, "reader", TASK_WATCHED, 1e10),
		      "OCR.DEMAND_DATA_RD.PMM", 1e3);
	stage_play(&model_build, NULL, NULL);
	assert_non_null(strstr(APP(.path = "DRd", .place = "CXL").reason ?: "", "Optane"));

	DEVICE_A->kind = KIND_OPTANE; /* the settings have named its node */
	run_bind(&run);
	stage_play(&model_build, NULL, NULL);
	assert_true(APP(.path = "DRd", .place = "CXL").caveats & CAVEAT_OPTANE);
}

static void granite_rapids_d_is_granite_rapids(void **state)
{
	(void)state;
	assert_ptr_equal(processor_by_model(6, 0xae), &processor_gnr);
	assert_null(processor_by_model(6, 0));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		STAGED(a_device_on_each_socket_needs_no_calibration),
		STAGED(two_on_one_socket_are_told_apart_by_their_ports),
		STAGED(an_interleaved_region_is_the_sum_of_its_ports),
		STAGED(nodes_behind_one_port_are_not_given_it_twice),
		STAGED(devdax_traffic_is_not_given_to_a_node),
		STAGED(a_bad_link_that_leads_nowhere_spoils_nothing),
		STAGED(the_chas_stand_in_for_a_devices_own_bad_link),
		STAGED(ports_that_the_chas_contradict_are_not_believed),
		STAGED(silent_links_do_not_prove_a_device_idle),
		STAGED(no_box_is_planned_for_its_clock_alone),
		STAGED(in_flat_memory_mode_only_the_controllers_know_dram),
		STAGED(optane_is_not_called_cxl),
		cmocka_unit_test(granite_rapids_d_is_granite_rapids),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
