// SPDX-License-Identifier: GPL-2.0
/* Core counts of processes that each group saw for a turn or none, and so in only one phase. */
#include <string.h>

#include "support/fixture.h"

#include "data/counts.h"

#define CORE_CXL "OCR.DEMAND_RFO.PMM" /* unlike demand reads, it is in one group */
#define TURN 8e6
#define READS 4700.0

enum {
	FIRST_CHILD = 100,
	CHILDREN = 600
};

/* A child runs for so many turns, from that of one group on, and reads only in its last. */
static void add_child(struct scene *scene, int pid, size_t first_turn, size_t turns)
{
	const struct rotation *core = &scene->run.layout.rotations[UNIT_CORE];
	size_t task = fixture_task(&scene->snapshot, &scene->run, 0, pid, "child", TASK_WATCHED, 0);
	uint64_t *words = snapshot_task_words(&scene->snapshot, &scene->run, task);
	int event = layout_find(&scene->run.layout, CORE_CXL);

	memset(words, 0, core->nr_words * sizeof(*words));
	for (size_t turn = 0; turn < turns; turn++) {
		size_t group = 1 + (first_turn + turn) % (core->nr_groups - 1);
		uint64_t *own = words;

		for (size_t g = 0; g < group; g++)
			own += 1 + core->groups[g].size;
		words[0] += TURN;
		own[0] += TURN;
		for (unsigned int i = 0; i < core->groups[group].size; i++)
			if (core->groups[group].events[i] == event && turn == turns - 1)
				own[1 + i] = READS;
	}
}

/* Of all processes, if pid is 0. */
static struct value count_of(const struct scene *scene, int pid, const char *event)
{
	struct processes processes FREED_BY(processes_free);
	struct counts counts FREED_BY(counts_free) = counts_new(&scene->run);
	size_t first = 0;

	processes_sum(&processes, &scene->snapshot, &scene->run, &RANGE_ALL);
	while (pid && processes.list[first].task.pid != pid)
		first++;
	counts_of_processes(&counts, &processes, first, pid ? 1 : processes.nr);
	return counts_get(&counts, event);
}

static size_t rotation_turns(const struct scene *scene)
{
	return scene->run.layout.rotations[UNIT_CORE].nr_groups - 1;
}

static void only_the_sum_of_a_brood_is_known(struct scene *scene, size_t turns)
{
	uint64_t span_ns = (uint64_t)(CHILDREN * (double)turns * TURN / 2);

	scene->snapshot.core_span = (struct span){ 0, span_ns, span_ns };
	for (int i = 0; i < CHILDREN; i++)
		add_child(scene, FIRST_CHILD + i, (size_t)i, turns);
	for (int i = 0; i < (int)rotation_turns(scene); i++)
		assert_false(value_known(count_of(scene, FIRST_CHILD + i, CORE_CXL)));
	assert_near(count_of(scene, FIRST_CHILD, EVENT_CYCLES).number, (double)turns * TURN, 0);
	assert_true(value_known(count_of(scene, 0, CORE_CXL)));
	assert_near(count_of(scene, 0, CORE_CXL).number, CHILDREN * READS, 0.05);
}

static void children_that_live_under_a_rotation(void **state)
{
	only_the_sum_of_a_brood_is_known(*state, 4);
}

static void children_that_live_a_little_longer(void **state)
{
	only_the_sum_of_a_brood_is_known(*state, rotation_turns(*state) + 4);
}

static void a_lone_child(void **state)
{
	struct scene *scene = *state;

	for (size_t turn = 0; turn < rotation_turns(scene); turn++) {
		scene->snapshot.nr_tasks = 0;
		add_child(scene, FIRST_CHILD, turn, 10);
		assert_false(value_known(count_of(scene, 0, CORE_CXL)));
	}
}

/* It has as few turns, but it fills the snapshot, so the next one sees its next phase. */
static void a_steady_program_in_a_short_snapshot_is_known(void **state)
{
	struct scene *scene = *state;

	scene->snapshot.core_span = (struct span){ 0, 100000000, 100000000 };
	add_child(scene, FIRST_CHILD, 0, rotation_turns(scene) + 4);
	for (int cpu = 1; cpu < 100; cpu++)
		fixture_task(&scene->snapshot, &scene->run, cpu, 10, "threads", 0, 25 * TURN);
	assert_true(value_known(count_of(scene, FIRST_CHILD, CORE_CXL)));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scene_test(children_that_live_under_a_rotation),
		scene_test(children_that_live_a_little_longer),
		scene_test(a_lone_child),
		scene_test(a_steady_program_in_a_short_snapshot_is_known),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
