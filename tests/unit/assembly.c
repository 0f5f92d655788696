// SPDX-License-Identifier: GPL-2.0
#include "support/fixture.h"

#include <libmnl/libmnl.h>
#include <linux/genetlink.h>
#include <string.h>
#include <uapi/pathfinder.h>

#include "collect/stream.h"

static _Alignas(uint64_t) char buffer[2 * PF_DATAGRAM_MAX];

static struct nlmsghdr *part(uint32_t number, uint32_t flags)
{
	struct nlmsghdr *message = mnl_nlmsg_put_header(buffer);
	struct pf_part header = { 7, { 1000, 3000 }, number, flags };

	mnl_nlmsg_put_extra_header(message, GENL_HDRLEN);
	mnl_attr_put(message, PF_A_PART, sizeof(header), &header);
	return message;
}

static struct nlmsghdr *with_words(struct nlmsghdr *message, size_t first, size_t nr)
{
	uint64_t *words = xcalloc(nr, sizeof(*words));

	for (size_t i = 0; i < nr; i++)
		words[i] = 1 + first + i;
	mnl_attr_put(message, PF_A_WORDS, nr * sizeof(*words), words);
	free(words);
	return message;
}

static void parts_make_one_snapshot(void **state)
{
	const struct run *run = &((struct scene *)*state)->run;
	size_t nr = run->layout.nr_words, half = nr / 2;
	struct {
		struct pf_task task;
		uint64_t words[PF_CORE_EVENTS_MAX];
	} sent = { { .cpu = 3, .pid = 42, .flags = PF_TASK_WATCHED }, { 99 } };
	struct assembly assembly;
	struct snapshot *snapshot = &assembly.snapshot;
	struct nlmsghdr *message;

	assembly_init(&assembly, run);
	message = with_words(part(0, 0), 0, half);
	mnl_attr_put(message, PF_A_FAULTS, 4, &(struct pf_fault){ 60, PF_FAULT_JUMPED });
	assert_int_equal(assembly_add(&assembly, message), 0);

	message = with_words(part(1, PF_PART_LAST | PF_PART_FINAL), half, nr - half);
	memset(sent.task.name, 'x', sizeof(sent.task.name));
	mnl_attr_put(message, PF_A_TASK,
		     sizeof(sent.task) + 8 * run->layout.rotations[UNIT_CORE].nr_words, &sent);
	mnl_attr_put_u32(message, PF_A_MAX + 9, 0);
	assert_int_equal(assembly_add(&assembly, message), 1);

	assert_true(assembly.final && snapshot->number == 7 && snapshot->span.covered_ns == 2000);
	assert_int_equal(snapshot->words[half], half + 1);
	assert_int_equal(snapshot->faults[60], FAULT_JUMPED);
	assert_int_equal(snapshot->words[run->layout.seats[60].offset], 0);
	assert_true(snapshot->nr_tasks == 1 && snapshot->tasks[0].flags == TASK_WATCHED);
	assert_int_equal(strlen(snapshot->tasks[0].name), TASK_NAME_MAX - 1);
	assert_int_equal(snapshot->task_words[0], 99);
	assembly_free(&assembly);
}

static struct nlmsghdr *with_turn(const struct run *run, uint32_t tasks_after, uint32_t group)
{
	struct nlmsghdr *message = with_words(part(0, PF_PART_LAST), 0, run->layout.nr_words);
	struct pf_turn turn = { tasks_after, group, .cycles = 1e8, .counts = { 1e8 } };
	struct {
		struct pf_task task;
		uint64_t words[PF_CORE_EVENTS_MAX];
	} sent = { .words = { 1e9 } };

	mnl_attr_put(message, PF_A_CORE_SPAN, sizeof(struct pf_span), &(struct pf_span){ 0, 3000 });
	for (sent.task.pid = 1; sent.task.pid <= 3; sent.task.pid++)
		mnl_attr_put(message, PF_A_TASK,
			     sizeof(sent.task) + 8 * run->layout.rotations[UNIT_CORE].nr_words,
			     &sent);
	mnl_attr_put(message, PF_A_TURN, sizeof(turn), &turn);
	return message;
}

static void a_turn_counts_back_to_its_task(void **state)
{
	const struct run *run = &((struct scene *)*state)->run;
	struct assembly assembly;
	const struct snapshot *snapshot = &assembly.snapshot;

	assembly_init(&assembly, run);
	assert_int_equal(assembly_add(&assembly, with_turn(run, 2, 1)), 1);
	assert_true(scatters_find(&snapshot->scatters, &snapshot->tasks[0])->groups[1].clock > 0);
	assert_false(scatters_find(&snapshot->scatters, &snapshot->tasks[2])->groups[1].clock > 0);
	assembly_free(&assembly);
}

static uint64_t covered_with_uncounted(const struct run *run, int cpu)
{
	struct nlmsghdr *message = with_words(part(0, PF_PART_LAST), 0, run->layout.nr_words);
	struct stream *stream = xcalloc(1, sizeof(*stream));
	const struct module module = { 0 };
	struct error err;
	uint64_t covered_ns;

	((struct genlmsghdr *)mnl_nlmsg_get_payload(message))->cmd = PF_CMD_SNAPSHOT;
	mnl_attr_put(message, PF_A_CORE_SPAN, sizeof(struct pf_span), &(struct pf_span){ 0, 3000 });
	if (cpu != ANY)
		mnl_attr_put(message, PF_A_UNCOUNTED_CPUS, sizeof(cpu), &cpu);
	assembly_init(&stream->assembly, run);
	stream->module = &module;
	stream->message = message;
	stream->bytes_left = (int)message->nlmsg_len;
	assert_int_equal(stream_next(stream, &err), 1);
	covered_ns = stream->assembly.snapshot.core_span.covered_ns;
	stream_close(stream);
	return covered_ns;
}

static void a_cpu_that_came_and_went_leaves_a_gap(void **state)
{
	const struct run *run = &((struct scene *)*state)->run;

	assert_int_equal(covered_with_uncounted(run, ANY), 3000);
	assert_int_equal(covered_with_uncounted(run, run->layout.cpus[0]), 0);
}

static void assert_unsound(const struct run *run, const struct nlmsghdr *message)
{
	struct assembly assembly;

	assembly_init(&assembly, run);
	assert_int_equal(assembly_add(&assembly, message), -1);
	assembly_free(&assembly);
}

static void what_does_not_fit_the_plan_is_refused(void **state)
{
	const struct run *run = &((struct scene *)*state)->run;
	struct nlmsghdr *message;

	assert_unsound(run, with_words(part(0, PF_PART_LAST), 0, run->layout.nr_words - 1));
	assert_unsound(run, with_words(part(0, 0), 0, run->layout.nr_words + 1));
	assert_unsound(run, part(1, 0));
	assert_unsound(run, with_turn(run, 3, 1));
	assert_unsound(run, with_turn(run, 0, 0));
	assert_unsound(run, with_turn(run, 0, 999));
	message = part(0, 0);
	mnl_attr_put(message, PF_A_FAULTS, 4, &(struct pf_fault){ 9999, PF_FAULT_BUSY });
	assert_unsound(run, message);
	message = part(0, 0);
	mnl_attr_put(message, PF_A_TASK, sizeof(struct pf_task), &(struct pf_task){ 0 });
	assert_unsound(run, message);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		scene_test(parts_make_one_snapshot),
		scene_test(a_turn_counts_back_to_its_task),
		scene_test(a_cpu_that_came_and_went_leaves_a_gap),
		scene_test(what_does_not_fit_the_plan_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
