// SPDX-License-Identifier: GPL-2.0
/* Who is the application's, when Linux gives a pid to one process after another. */
#include "support/fixture.h"

#include "base/clock.h"
#include "collect/members.h"

enum {
	ROOT = 10,
	CHILD
};

static void tell(struct members *members, enum pf_change_kind kind, int pid, uint64_t time_ns)
{
	members_change(members, (struct pf_change){ time_ns, pid, kind });
}

static size_t living(struct members *members)
{
	g_autoptr(GArray) pids = members_list(members);

	return pids->len;
}

static void tidy(struct members *members, uint64_t seconds)
{
	struct error err;

	assert_int_equal(members_tidy(members, seconds * NS_PER_SECOND, &err), 0);
}

static struct task member(int pid, uint64_t born_ns)
{
	return (struct task){ .pid = pid, .born_ns = born_ns, .flags = TASK_WATCHED };
}

static struct task stranger(int pid, uint64_t born_ns)
{
	return (struct task){ .pid = pid, .born_ns = born_ns };
}

static int begin(void **state)
{
	*state = members_new();
	tell(*state, PF_CHANGE_JOINED, ROOT, 1);
	tell(*state, PF_CHANGE_JOINED, CHILD, 10);
	return 0;
}

static int end(void **state)
{
	members_free(*state);
	return 0;
}

/* The module reports the pid as ended once more, when a stranger gets it. */
static void a_pid_is_a_members_only_for_its_life(void **state)
{
	tell(*state, PF_CHANGE_ENDED, CHILD, 20);
	tell(*state, PF_CHANGE_ENDED, CHILD, 30);
	assert_false(members_has(*state, CHILD, 5));
	assert_true(members_has(*state, CHILD, 15));
	assert_false(members_has(*state, CHILD, 25));
	assert_int_equal(living(*state), 1);

	tell(*state, PF_CHANGE_JOINED, CHILD, 40);
	assert_true(members_has(*state, CHILD, 45));
	assert_int_equal(living(*state), 2);
}

static void after_a_loss_only_those_told_of_again_live(void **state)
{
	tell(*state, PF_CHANGE_LOST, 0, 20);
	tell(*state, PF_CHANGE_JOINED, CHILD, 10);
	tell(*state, PF_CHANGE_JOINED, CHILD, 10);
	assert_true(members_has(*state, CHILD, 25));
	assert_int_equal(living(*state), 1);
	assert_false(members_has(*state, ROOT, 25));
}

static void the_ended_are_forgotten_but_not_at_once(void **state)
{
	tell(*state, PF_CHANGE_ENDED, CHILD, 20);
	tidy(*state, 5);
	tidy(*state, 5);
	assert_true(members_has(*state, CHILD, 15));
	tidy(*state, 6);
	assert_false(members_has(*state, CHILD, 15));
	assert_true(members_has(*state, ROOT, 15));
}

static void rows_and_samples_find_their_own_process(void **state)
{
	struct task tasks[] = { member(7, 10), member(7, 20), stranger(7, 30), member(8, 40) };
	struct snapshot snapshot = { .tasks = tasks, .nr_tasks = ARRAY_SIZE(tasks) };
	struct sample sample = { .pid = 7, .flags = SAMPLE_WATCHED };

	(void)state;
	assert_ptr_equal(residency_owner(&snapshot, &(struct residency){ .pid = 7 }), &tasks[1]);
	assert_null(residency_owner(&snapshot, &(struct residency){ .pid = 9 }));
	assert_true(sample_belongs_to(&sample, &tasks[1]));
	assert_false(sample_belongs_to(&sample, &tasks[2]));
	assert_false(sample_belongs_to(&sample, &tasks[3]));
}

#define MEMBERS_TEST(test) cmocka_unit_test_setup_teardown(test, begin, end)

int main(void)
{
	const struct CMUnitTest tests[] = {
		MEMBERS_TEST(a_pid_is_a_members_only_for_its_life),
		MEMBERS_TEST(after_a_loss_only_those_told_of_again_live),
		MEMBERS_TEST(the_ended_are_forgotten_but_not_at_once),
		cmocka_unit_test(rows_and_samples_find_their_own_process),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
