// SPDX-License-Identifier: GPL-2.0
#include "support/fixture.h"

#include <string.h>

#include "data/counts.h"

#define CXL_READS "UNC_CHA_TOR_INSERTS.IA_MISS_DRD_CXL_ACC"
#define CAS_READS "UNC_M_CAS_COUNT.RD"
#define CORE_CXL "OCR.DEMAND_DATA_RD.PMM"

static struct value of_boxes(const struct run *run, const struct snapshot *snapshot,
			     const char *event, struct range range)
{
	struct counts counts;
	struct value value;

	counts_init(&counts, run);
	counts_of_boxes(&counts, snapshot,
			run->layout.events[layout_find(&run->layout, event)].unit, &range);
	value = counts_get(&counts, event);
	counts_free(&counts);
	return value;
}

static struct value of_socket(const struct scene *scene, const char *event)
{
	return of_boxes(&scene->run, &scene->snapshot, event, (struct range){ 0, ANY, ANY });
}

static struct value of_application(const struct run *run, const struct snapshot *snapshot,
				   const char *event)
{
	struct processes processes;
	struct counts counts;
	struct value value;

	counts_init(&counts, run);
	processes_sum(&processes, snapshot, run, &RANGE_ALL);
	counts_of_processes(&counts, &processes, 0, processes.nr_watched);
	value = counts_get(&counts, event);
	processes_free(&processes);
	counts_free(&counts);
	return value;
}

static size_t box_index(const struct run *run, enum unit unit, int id)
{
	size_t b = 0;

	while (run->topology.boxes[b].unit != unit || run->topology.boxes[b].id != id)
		b++;
	return b;
}

/* Plays the module: one cluster gets a burst in a single tick, and the other is idle. */
static void a_burst_in_one_cluster_is_weighed_rightly(void **state)
{
	struct scene *scene = *state;
	const struct layout *layout = &scene->run.layout;
	const struct rotation *chas = &layout->rotations[UNIT_CHA];
	int event = layout_find(layout, CXL_READS);

	for (unsigned int tick = 0; tick < chas->nr_groups; tick++) {
		fixture_snapshot(&scene->snapshot, &scene->run, 0);
		for (size_t b = 0; b < 16; b++) {
			size_t g = (tick + layout->seats[b].phase) % chas->nr_groups;

			for (unsigned int i = 0; i < 4; i++)
				if (chas->groups[g].events[i] == event)
					scene->snapshot
						.words[layout->seats[b].offset + 5 * g + 1 + i] +=
						1000;
		}
		assert_near(of_socket(scene, CXL_READS).number, 16 * 1000, 1e-9);
	}
	assert_int_equal(of_socket(scene, CXL_READS).status, STATUS_SCALED);
	assert_near(of_socket(scene, CXL_READS).coverage, 2.0 / 16, 1e-9);
}

static void an_event_in_every_group_is_measured_once(void **state)
{
	struct scene *scene = *state;

	fixture_boxes(&scene->snapshot, &scene->run, 0, CAS_READS, 4e6);
	assert_int_equal(of_socket(scene, CAS_READS).status, STATUS_MEASURED);
	assert_near(of_socket(scene, CAS_READS).number, 4e6, 0);
}

static void a_tick_that_a_box_gave_up_is_scaled_for(void **state)
{
	struct scene *scene = *state;
	size_t channel = box_index(&scene->run, UNIT_IMC, 2);

	fixture_boxes(&scene->snapshot, &scene->run, 0, CAS_READS, 4e6);
	memset(scene->snapshot.words + scene->run.layout.seats[channel].offset, 0,
	       5 * sizeof(uint64_t));
	assert_int_equal(of_socket(scene, CAS_READS).status, STATUS_SCALED);
	assert_near(of_socket(scene, CAS_READS).number, 4e6, 1e-9);
}

static void chas_stand_in_for_a_faulty_one(void **state)
{
	struct scene *scene = *state;
	struct value value;

	fixture_boxes(&scene->snapshot, &scene->run, 0, CXL_READS, 5.12e6);
	snapshot_set_fault(&scene->snapshot, &scene->run, 3, FAULT_BUSY);
	value = of_socket(scene, CXL_READS);
	assert_near(value.number, 5.12e6, 1e-6);
	assert_true(value.boxes == 31 && value.boxes_total == 32);

	value = of_boxes(&scene->run, &scene->snapshot, CXL_READS, (struct range){ 0, 3, 3 });
	assert_false(value_known(value));
	assert_string_equal(value.reason, fault_reason(FAULT_BUSY));

	/* The other cluster's traffic says nothing of this one's. */
	for (size_t b = 0; b < 16; b++)
		snapshot_set_fault(&scene->snapshot, &scene->run, b, FAULT_OVERWRITTEN);
	assert_false(value_known(of_socket(scene, CXL_READS)));
}

static void other_boxes_do_not(void **state)
{
	struct scene *scene = *state;
	size_t channel = box_index(&scene->run, UNIT_IMC, 2);

	fixture_boxes(&scene->snapshot, &scene->run, 0, CAS_READS, 8e6);
	snapshot_set_fault(&scene->snapshot, &scene->run, channel, FAULT_UNREADABLE);
	assert_false(value_known(of_socket(scene, CAS_READS)));

	scene->snapshot.faults[channel] = FAULT_STANDS_STILL;
	assert_near(of_socket(scene, CAS_READS).number, 7e6, 0);
	assert_int_equal(of_socket(scene, CAS_READS).boxes, 7);
}

static void a_total_is_not_scaled_over_the_time_that_a_channel_stood_still(void **state)
{
	struct scene *scene = *state;
	size_t channel = box_index(&scene->run, UNIT_IMC, 2);
	struct snapshot sum;
	struct value reads;

	snapshot_init(&sum, &scene->run);
	for (uint64_t number = 0; number < 4; number++) {
		fixture_snapshot(&scene->snapshot, &scene->run, number);
		fixture_boxes(&scene->snapshot, &scene->run, 0, CAS_READS, 8e6);
		if (number % 2)
			snapshot_set_fault(&scene->snapshot, &scene->run, channel,
					   FAULT_STANDS_STILL);
		snapshot_add(&sum, &scene->snapshot, &scene->run);
	}
	reads = of_boxes(&scene->run, &sum, CAS_READS, (struct range){ 0, ANY, ANY });
	assert_near(reads.number, 8e6 + 7e6 + 8e6 + 7e6, 1e-6);
	snapshot_free(&sum);
}

static void a_fault_of_an_unused_channel_does_not_spoil_the_total(void **state)
{
	struct scene *scene = *state;
	size_t channel = box_index(&scene->run, UNIT_IMC, 2);
	struct snapshot sum;

	snapshot_init(&sum, &scene->run);
	for (uint64_t number = 0; number < 3; number++) {
		fixture_snapshot(&scene->snapshot, &scene->run, number);
		fixture_boxes(&scene->snapshot, &scene->run, 0, CAS_READS, 8e6);
		snapshot_set_fault(&scene->snapshot, &scene->run, channel,
				   number == 1 ? FAULT_BUSY : FAULT_STANDS_STILL);
		snapshot_add(&sum, &scene->snapshot, &scene->run);
	}
	assert_near(of_boxes(&scene->run, &sum, CAS_READS, (struct range){ 0, ANY, ANY }).number,
		    3 * 7e6, 1e-6);
	snapshot_free(&sum);
}

static void a_frozen_socket_is_not_an_idle_one(void **state)
{
	struct scene *scene = *state;

	fixture_boxes(&scene->snapshot, &scene->run, 1, "UNC_CHA_CLOCKTICKS", 1e11);
	snapshot_check_clocks(&scene->snapshot, &scene->run);
	assert_false(value_known(of_socket(scene, CXL_READS)));
	assert_false(value_known(of_socket(scene, CAS_READS)));
	assert_true(value_known(
		of_boxes(&scene->run, &scene->snapshot, CXL_READS, (struct range){ 1, ANY, ANY })));
	assert_false(snapshot_is_valid(&scene->snapshot, &scene->run));
}

/* Sets how many of a task's cycles each rotating group saw. */
static void set_turns(struct scene *scene, size_t task, uint64_t cycles)
{
	const struct rotation *core = &scene->run.layout.rotations[UNIT_CORE];
	uint64_t *words = snapshot_task_words(&scene->snapshot, &scene->run, task);

	for (size_t g = 1; g < core->nr_groups; g++)
		*(words += 1 + core->groups[g - 1].size) = cycles;
}

static void unlike_programs_are_scaled_apart(void **state)
{
	struct scene *scene = *state;
	size_t gups = fixture_task(&scene->snapshot, &scene->run, 1, 10, "gups", TASK_WATCHED, 1e9);
	size_t calm = fixture_task(&scene->snapshot, &scene->run, 1, 11, "calm", TASK_WATCHED, 1e9);

	set_turns(scene, gups, 20000000);
	set_turns(scene, calm, 100000000);
	fixture_count(&scene->snapshot, &scene->run, gups, CORE_CXL, 1e7);
	assert_near(of_application(&scene->run, &scene->snapshot, CORE_CXL).number, 1e7, 1e-6);
	assert_near(of_application(&scene->run, &scene->snapshot, EVENT_CYCLES).number, 2e9, 0);
}

static void a_group_that_never_ran_is_unavailable(void **state)
{
	struct scene *scene = *state;
	size_t brief = fixture_task(&scene->snapshot, &scene->run, 0, 10, "sh", TASK_WATCHED, 1e6);
	size_t main_task;

	set_turns(scene, brief, 0);
	assert_false(value_known(of_application(&scene->run, &scene->snapshot, CORE_CXL)));
	assert_int_equal(of_application(&scene->run, &scene->snapshot, EVENT_CYCLES).status,
			 STATUS_MEASURED);

	/* Beside a program a thousand times its size, it takes that one's rate. */
	main_task = fixture_task(&scene->snapshot, &scene->run, 0, 11, "app", TASK_WATCHED, 1e9);
	fixture_count(&scene->snapshot, &scene->run, main_task, CORE_CXL, 1.7e7);
	assert_near(of_application(&scene->run, &scene->snapshot, CORE_CXL).number, 1.7017e7, 1e-5);
}

static void a_glimpse_of_a_program_is_not_scaled_up(void **state)
{
	struct scene *scene = *state;
	size_t gups = fixture_task(&scene->snapshot, &scene->run, 1, 10, "gups", TASK_WATCHED, 1e9);

	set_turns(scene, gups, 20000);
	assert_false(value_known(of_application(&scene->run, &scene->snapshot, CORE_CXL)));

	/* Nor does an unlike program of its own size answer for it. */
	set_turns(scene,
		  fixture_task(&scene->snapshot, &scene->run, 1, 11, "calm", TASK_WATCHED, 1e9),
		  100000000);
	assert_false(value_known(of_application(&scene->run, &scene->snapshot, CORE_CXL)));
}

static void dead_cycle_counters_are_not_an_idle_application(void **state)
{
	struct scene *scene = *state;

	assert_false(value_known(of_application(&scene->run, &scene->snapshot, CORE_CXL)));
	fixture_task(&scene->snapshot, &scene->run, 0, 10, "neighbour", 0, 1e6);
	assert_int_equal(of_application(&scene->run, &scene->snapshot, CORE_CXL).status,
			 STATUS_MEASURED);
}

static void a_sum_over_a_gap_is_scaled(void **state)
{
	struct scene *scene = *state;
	struct snapshot sum;
	struct value value;

	snapshot_init(&sum, &scene->run);
	for (uint64_t number = 0; number < 3; number += 2) {
		fixture_snapshot(&scene->snapshot, &scene->run, number);
		fixture_boxes(&scene->snapshot, &scene->run, 0, CAS_READS, 4e6);
		fixture_task(&scene->snapshot, &scene->run, (int)number, 10, "a", TASK_WATCHED,
			     1e9);
		snapshot_add(&sum, &scene->snapshot, &scene->run);
	}
	value = of_boxes(&scene->run, &sum, CAS_READS, RANGE_ALL);
	assert_int_equal(value.status, STATUS_SCALED);
	assert_near(value.number, 12e6, 1e-9);
	assert_near(value.coverage, 2.0 / 3, 1e-9);
	assert_near(of_application(&scene->run, &sum, EVENT_CYCLES).number, 3e9, 1e-9);
	snapshot_free(&sum);
}

static void a_sum_of_a_fork_storm_is_bounded_and_exact(void **state)
{
	struct scene *scene = *state;
	struct processes processes;
	uint64_t seed = 1, cycles = 0;
	struct snapshot sum;
	int pid = 100;

	snapshot_init(&sum, &scene->run);
	for (uint64_t number = 0; number < 200; number++) {
		fixture_snapshot(&scene->snapshot, &scene->run, number);
		fixture_task(&scene->snapshot, &scene->run, (int)number % 4, 10, "make",
			     TASK_WATCHED, 1e6);
		for (int i = 0; i < 200; i++) {
			uint64_t own = 1000 + fixture_random(&seed) % 100000;

			fixture_task(&scene->snapshot, &scene->run, i % 4, pid++, "cc",
				     i % 2 ? TASK_WATCHED : 0, (double)own);
			cycles += i % 2 ? own : 0;
		}
		snapshot_add(&sum, &scene->snapshot, &scene->run);
	}
	assert_true(sum.nr_tasks <= SUM_TASKS_MAX);
	assert_near(of_application(&scene->run, &sum, EVENT_CYCLES).number, (double)cycles + 2e8,
		    0);
	processes_sum(&processes, &sum, &scene->run, &RANGE_ALL);
	for (size_t i = 0; i < 2; i++)
		assert_true(processes.list[i].task.flags & TASK_OTHER ||
			    (processes.list[i].task.pid == 10 &&
			     processes.list[i].words[0] == 200000000));
	processes_free(&processes);
	snapshot_free(&sum);
}

static void a_result_is_no_better_than_its_worst_input(void **state)
{
	struct value scaled = value_scaled(10, 0.25), gone = value_unavailable("gone");
	struct value sum = value_add(value_measured(1), scaled);

	(void)state;
	assert_true(sum.status == STATUS_SCALED && sum.coverage == 0.25 && sum.number == 11);
	assert_string_equal(value_multiply(value_modelled(scaled, "m"), sum).method, "m");
	assert_string_equal(value_excess(sum, gone).reason, "gone");
	assert_false(value_known(value_divide(value_measured(0), value_measured(0))));
	assert_false(value_known(value_modelled(gone, "m")));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scene_test(a_burst_in_one_cluster_is_weighed_rightly),
		scene_test(an_event_in_every_group_is_measured_once),
		scene_test(a_tick_that_a_box_gave_up_is_scaled_for),
		scene_test(chas_stand_in_for_a_faulty_one),
		scene_test(other_boxes_do_not),
		scene_test(a_total_is_not_scaled_over_the_time_that_a_channel_stood_still),
		scene_test(a_fault_of_an_unused_channel_does_not_spoil_the_total),
		scene_test(a_frozen_socket_is_not_an_idle_one),
		scene_test(unlike_programs_are_scaled_apart),
		scene_test(a_group_that_never_ran_is_unavailable),
		scene_test(a_glimpse_of_a_program_is_not_scaled_up),
		scene_test(dead_cycle_counters_are_not_an_idle_application),
		scene_test(a_sum_over_a_gap_is_scaled),
		scene_test(a_sum_of_a_fork_storm_is_bounded_and_exact),
		cmocka_unit_test(a_result_is_no_better_than_its_worst_input),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
