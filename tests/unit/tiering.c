// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../wait.h"
#include "support/fixture.h"

#include "base/clock.h"
#include "collect/tiering.h"

/* Of this process, which is the only member that lives. 0 if nothing has been read. */
static uint64_t bytes_read(struct snapshot *snapshot, const struct run *run,
			   struct page_account *account)
{
	uint64_t bytes = 0;

	fixture_snapshot(snapshot, run, 0);
	tiering_fill(account, snapshot, false);
	for (size_t i = 0; i < snapshot->tiering.nr_residency; i++) {
		assert_int_equal(snapshot->tiering.residency[i].pid, getpid());
		bytes += snapshot->tiering.residency[i].bytes;
	}
	return bytes;
}

/* The parent has the pid of a member that has ended. A snapshot is longer than the test waits. */
static void a_member_is_walked_again_once_it_has_grown(void **state)
{
	const size_t size = 64 << 20;
	struct members *members = members_new();
	struct page_account *account;
	struct snapshot snapshot;
	uint64_t before, after;
	struct error err;
	struct run run;
	void *memory;

	(void)state;
	members_change(members, (struct pf_change){ 1, getpid(), PF_CHANGE_JOINED });
	members_change(members, (struct pf_change){ 1, getppid(), PF_CHANGE_JOINED });
	members_change(members, (struct pf_change){ 2, getppid(), PF_CHANGE_ENDED });
	fixture_run(&run, (struct fixture){ .seconds = 2 * PATIENCE_SECONDS });
	run.started_ns = (int64_t)clock_ns(CLOCK_REALTIME);
	snapshot_init(&snapshot, &run);
	account = tiering_start(&run, members, &err);
	EVENTUALLY(before = bytes_read(&snapshot, &run, account));
	memory = mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	EVENTUALLY((after = bytes_read(&snapshot, &run, account)) >= size);
	assert_true(after < before + 2 * size);
	tiering_stop(account);
	members_free(members);
	snapshot_free(&snapshot);
	run_free(&run);
	munmap(memory, size);
}

/* As when a snapshot has waited long for the names of its samples. */
static void a_reading_is_not_given_to_a_snapshot_that_ended_before_it(void **state)
{
	struct members *members = members_new();
	struct page_account *account;
	struct snapshot snapshot;
	struct error err;
	struct run run;

	(void)state;
	members_change(members, (struct pf_change){ 1, getpid(), PF_CHANGE_JOINED });
	fixture_run(&run, (struct fixture){ .seconds = 1 });
	run.started_ns = (int64_t)(clock_ns(CLOCK_REALTIME) - 10 * NS_PER_SECOND);
	snapshot_init(&snapshot, &run);
	account = tiering_start(&run, members, &err);
	/* The first snapshot asks far more often than the later one, so it would get a reading. */
	for (unsigned int asked = 1; !snapshot.tiering.nr_residency; asked++) {
		fixture_snapshot(&snapshot, &run, 0);
		tiering_fill(account, &snapshot, asked % 2);
		assert_int_equal(snapshot.tiering.nr_residency, 0);
		if (asked % 1000)
			continue;
		fixture_snapshot(&snapshot, &run, 1000);
		tiering_fill(account, &snapshot, false);
	}
	tiering_stop(account);
	members_free(members);
	snapshot_free(&snapshot);
	run_free(&run);
}

static void a_wrappers_memory_is_not_the_applications(void **state)
{
	struct snapshot snapshot;
	struct capture capture;
	struct run run;

	(void)state;
	fixture_run(&run, (struct fixture){ 0 });
	snapshot_init(&snapshot, &run);
	fixture_snapshot(&snapshot, &run, 0);
	fixture_task(&snapshot, &run, 0, 7, "sh", TASK_WATCHED, 1e6);
	fixture_task(&snapshot, &run, 0, 8, "gups", TASK_WATCHED, 1e9);
	*APPEND(snapshot.tiering.residency, snapshot.tiering.nr_residency) =
		(struct residency){ 7, 0, .bytes = 4096 };
	capture_model(&capture, &model_tiering, &run, &snapshot, NULL, NULL);
	assert_false(
		value_known(CAPTURED(&capture, .scope = SCOPE_APPLICATION, .component = "node4")));
	assert_true(CAPTURED(&capture, .pid = 7, .component = "node0").number == 4096);
	capture_free(&capture);
	snapshot_free(&snapshot);
	run_free(&run);
}

static void the_model_says_what_it_cannot_know(void **state)
{
	struct snapshot snapshot;
	struct capture capture;
	struct value total;
	struct run run;

	(void)state;
	fixture_run(&run, (struct fixture){ 0 });
	snapshot_init(&snapshot, &run);
	fixture_snapshot(&snapshot, &run, 0);
	*APPEND(snapshot.tiering.residency, snapshot.tiering.nr_residency) =
		(struct residency){ 7, 4, .bytes = 4096 };
	*APPEND(snapshot.tiering.residency, snapshot.tiering.nr_residency) =
		(struct residency){ 8, 4, .bytes = 8192 };
	capture_model(&capture, &model_tiering, &run, &snapshot, NULL, NULL);
	assert_false(value_known(CAPTURED(&capture, .metric = "promoted")));
	assert_true(CAPTURED(&capture, .pid = 8, .place = "CXL").number == 8192);
	total = CAPTURED(&capture, .scope = SCOPE_APPLICATION, .component = "node4");
	assert_true(total.number == 12288 && total.status == STATUS_MODELLED);
	capture_free(&capture);
	snapshot_free(&snapshot);
	run_free(&run);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_member_is_walked_again_once_it_has_grown),
		cmocka_unit_test(a_reading_is_not_given_to_a_snapshot_that_ended_before_it),
		cmocka_unit_test(a_wrappers_memory_is_not_the_applications),
		cmocka_unit_test(the_model_says_what_it_cannot_know),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
