// SPDX-License-Identifier: GPL-2.0
/* Wrong requests, one of each kind. Each must fail with its own error and message. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client.h"

static const struct pf_timing good_timing = { 10000000, 1, 1, 16, 0 };
static const struct perf_event_attr cycles = { .config = PERF_COUNT_HW_CPU_CYCLES };
static int failures;

static void expect(struct client *client, int error, int wanted, const char *words)
{
	if (error == wanted && strstr(client->refusal, words))
		return;
	printf("wanted %s \"%s\", got %s \"%s\"\n", strerrorname_np(wanted), words,
	       strerrorname_np(error), client->refusal);
	failures++;
}

static struct nlmsghdr *begin_open(struct client *client, struct pf_timing timing)
{
	struct nlmsghdr *request = client_begin(client, PF_CMD_OPEN);

	mnl_attr_put(request, PF_A_TIMING, sizeof(timing), &timing);
	return request;
}

static void check_timing(struct client *client)
{
	static const struct {
		struct pf_timing timing;
		int error;
		const char *words;
	} cases[] = {
		{ { PF_TICK_MIN_NS - 1, 1, 1, 1, 0 }, ERANGE, "a tick" },
		{ { PF_TICK_MAX_NS + 1, 1, 1, 1, 0 }, ERANGE, "a tick" },
		{ { PF_TICK_MIN_NS, 0, 1, 1, 0 }, ERANGE, "a snapshot" },
		{ { PF_TICK_MAX_NS, -1, 1, 1, 0 }, ERANGE, "a snapshot" },
		{ { PF_TICK_MIN_NS, 1, 0, 1, 0 }, ERANGE, "a core span" },
		{ { PF_TICK_MIN_NS, 1, 1, PF_TASK_SLOTS_MAX + 1, 0 }, ERANGE, "processes" },
	};

	expect(client, client_command(client, PF_CMD_OPEN), EINVAL, "no timing");
	for (size_t i = 0; i < COUNT(cases); i++) {
		begin_open(client, cases[i].timing);
		client_put_rotation(client, PF_BOX_CHA, 1, 1, (uint64_t[]){ 1 });
		expect(client, client_send(client), cases[i].error, cases[i].words);
	}
}

static void check_controls(struct client *client)
{
	static const struct {
		enum pf_box_type type;
		uint32_t width, groups;
		uint64_t controls[PF_GROUPS_MAX + 1];
		int error;
		const char *words;
	} cases[] = {
		{ PF_BOX_CHA, 1, 1, { 1 | 1 << 16 }, EINVAL, "bits" },
		{ PF_BOX_CHA, 1, 1, { 1 | 1 << 17 }, EINVAL, "bits" },
		{ PF_BOX_CHA, 1, 2, { 1, 1 | 1 << 20 }, EINVAL, "bits" },
		{ PF_BOX_IMC, 1, 1, { 1 | 1ULL << 32 }, EINVAL, "socket0-iMC0 counter 0" },
		{ PF_BOX_M2M, 1, 1, { 1 | 1ULL << 56 }, EINVAL, "bits" },
		{ PF_BOX_CHA, 1, 1, { 0x100 }, EINVAL, "no event code" },
		{ PF_BOX_CHA, 2, 1, { 0, 0x136 }, EINVAL, "another counter" },
		{ PF_BOX_CXLCM, 1, 1, { 0x1041 }, EINVAL, "another counter" },
		{ PF_BOX_CHA, 5, 1, { 1 }, EINVAL, "only 4 counters" },
		{ PF_BOX_CHA, 0, 1, { 1 }, ERANGE, "counters" },
		{ PF_BOX_CHA, 1, 0, { 1 }, ERANGE, "groups" },
		{ PF_BOX_CHA, 1, PF_GROUPS_MAX + 1, { 1 }, ERANGE, "groups" },
		{ PF_BOX_TYPES, 1, 1, { 1 }, EINVAL, "members" },
	};

	for (size_t i = 0; i < COUNT(cases); i++) {
		begin_open(client, good_timing);
		client_put_rotation(client, cases[i].type, cases[i].width, cases[i].groups,
				    cases[i].controls);
		expect(client, client_send(client), cases[i].error, cases[i].words);
	}
}

static void check_plans(struct client *client)
{
	begin_open(client, good_timing);
	expect(client, client_send(client), EINVAL, "counts nothing");
	for (int i = 0; i < 2; i++)
		client_put_rotation(client, PF_BOX_CHA, 1, 1, (uint64_t[]){ 1 });
	expect(client, client_send(client), EINVAL, "twice");

	mnl_attr_put(begin_open(client, good_timing), PF_A_CORE_GROUPS, 2, (uint8_t[]){ 1, 0 });
	expect(client, client_send(client), EINVAL, "empty");
	mnl_attr_put(begin_open(client, good_timing), PF_A_CORE_GROUPS, 2, (uint8_t[]){ 255, 2 });
	expect(client, client_send(client), E2BIG, "core events");
	mnl_attr_put_u32(begin_open(client, good_timing), PF_A_BUSY_POLICY, 3);
	expect(client, client_send(client), EINVAL, "policy");
}

static void check_descriptors(struct client *client)
{
	struct perf_event_attr software = { .type = PERF_TYPE_SOFTWARE };
	struct perf_event_attr sampling = { .sample_period = 1ULL << 40 };
	struct perf_event_attr disabled = { .disabled = 1, .pinned = 1 };
	int leader = open_perf_event(cycles, -1, 0, -1);
	int member = open_perf_event(cycles, -1, 0, leader);
	const struct {
		int fds[2], error;
		const char *words;
	} cases[] = {
		{ { leader, -1 }, EBADF, "not open" },
		{ { leader, STDOUT_FILENO }, EINVAL, "not a perf event" },
		{ { leader, eventfd(0, 0) }, EINVAL, "not a perf event" },
		{ { mnl_socket_get_fd(client->socket), member }, EINVAL, "not a perf event" },
		{ { open_perf_event(software, -1, 0, -1), member }, EINVAL, "core PMU" },
		{ { open_perf_event(cycles, 0, 0, -1), member }, EINVAL, "follows a task" },
		{ { open_perf_event(cycles, -1, 1, -1), member }, EINVAL, "another CPU" },
		{ { open_perf_event(sampling, -1, 0, -1), member }, EINVAL, "sampling" },
		{ { open_perf_event(disabled, -1, 0, -1), member }, EINVAL, "disabled" },
		{ { member, leader }, EINVAL, "group" },
		{ { leader, open_perf_event(cycles, -1, 0, -1) }, EINVAL, "group" },
		{ { leader, member }, 0, "" },
		{ { leader, member }, EEXIST, "already" },
	};

	expect(client, client_add_cpu(client, 0, &leader, 1), EINVAL, "needs 2 descriptors");
	expect(client, client_add_cpu(client, -1, cases[0].fds, 2), ENODEV, "not online");
	for (size_t i = 0; i < COUNT(cases); i++)
		expect(client, client_add_cpu(client, 0, cases[i].fds, 2), cases[i].error,
		       cases[i].words);
}

static int add_sampler(struct client *client, int cpu, int fd)
{
	struct nlmsghdr *request = client_begin(client, PF_CMD_ADD_SAMPLER);

	mnl_attr_put_u32(request, PF_A_CPU, cpu);
	mnl_attr_put(request, PF_A_FDS, sizeof(fd), &fd);
	return client_send(client);
}

static void check_samplers(struct client *client)
{
	int sampler = open_perf_event(cycles, -1, 0, -1);

	expect(client, client_command(client, PF_CMD_ADD_SAMPLER), EINVAL, "one descriptor");
	expect(client, add_sampler(client, 1, sampler), ENODEV, "no events");
	expect(client, add_sampler(client, 0, -1), EBADF, "not open");
	expect(client, add_sampler(client, 0, STDOUT_FILENO), EINVAL, "not a perf event");
	expect(client, add_sampler(client, 0, open_perf_event(cycles, 0, 0, -1)), EINVAL, "a task");
	expect(client, add_sampler(client, 0, open_perf_event(cycles, -1, 0, sampler)), EINVAL,
	       "group");
	expect(client, add_sampler(client, 0, sampler), 0, "");
	expect(client, add_sampler(client, 0, sampler), EEXIST, "already");
}

static void check_shares(struct client *client, const struct pf_core_share *shares, size_t nr,
			 int error, const char *words)
{
	struct nlmsghdr *request = begin_open(client, good_timing);

	mnl_attr_put(request, PF_A_CORE_GROUPS, 2, (uint8_t[]){ 1, 1 });
	mnl_attr_put(request, PF_A_CORE_SHARES, nr * sizeof(*shares), shares);
	expect(client, client_send(client), error, words);
}

static void check_strangers(void)
{
	static const enum pf_command owners_only[] = { PF_CMD_ADD_CPU, PF_CMD_ADD_SAMPLER,
						       PF_CMD_WATCH, PF_CMD_START, PF_CMD_STOP };
	static const enum pf_command owning_process_only[] = { PF_CMD_SUBSCRIBE, PF_CMD_CUT,
							       PF_CMD_GET_CHANGES,
							       PF_CMD_GET_MOVER };
	struct client *stranger = client_new();
	int status;

	for (size_t i = 0; i < COUNT(owners_only); i++)
		expect(stranger, client_command(stranger, owners_only[i]), EACCES,
		       "another socket");
	expect(stranger, client_command(stranger, PF_CMD_OPEN), EBUSY, "has a session");
	fflush(stdout);
	for (size_t i = 0; i < COUNT(owning_process_only); i++) {
		if (!fork())
			_exit(client_command(stranger, owning_process_only[i]));
		wait(&status);
		stranger->refusal[0] = '\0';
		expect(stranger, WEXITSTATUS(status), EACCES, "");
	}
	client_free(stranger);
}

static void check_order(struct client *client)
{
	mnl_attr_put_u32(client_begin(client, PF_CMD_PLACE_READERS), PF_A_READER_CPUS, 9999);
	expect(client, client_send(client), ENODEV, "CPU 9999");
	mnl_attr_put_u16(client_begin(client, PF_CMD_PLACE_READERS), PF_A_SPARED_CPUS, 0);
	expect(client, client_send(client), EINVAL, "whole list");
	expect(client, client_command(client, PF_CMD_STOP), EINVAL, "not started");
	expect(client, client_command(client, PF_CMD_CUT), EINVAL, "not running");
	expect(client, client_command(client, PF_CMD_START), 0, "");
	expect(client, client_command(client, PF_CMD_CUT), 0, "");
	expect(client, client_command(client, PF_CMD_START), EALREADY, "started");
	expect(client, client_command(client, PF_CMD_STOP), 0, "");
	expect(client, client_command(client, PF_CMD_START), EALREADY, "stopped");
}

int run_refusals(int argc, char **argv)
{
	struct client *client = client_new();

	(void)argc;
	(void)argv;
	expect(client, client_get_boxes(client), 0, "");
	expect(client, client_command(client, PF_CMD_GET_BOXES), EOPNOTSUPP, "NLM_F_DUMP");
	expect(client, client_command(client, PF_CMD_START), ENOENT, "no session");
	check_timing(client);
	check_controls(client);
	check_plans(client);
	check_shares(client, (struct pf_core_share[]){ { 1, 0 } }, 1, EINVAL, "a share for each");
	check_shares(client, (struct pf_core_share[]){ { 1, 0 }, { 0, 0 } }, 2, ERANGE,
		     "no weight");

	mnl_attr_put(begin_open(client, good_timing), PF_A_CORE_GROUPS, 1, (uint8_t[]){ 2 });
	expect(client, client_send(client), 0, "");
	check_descriptors(client);
	check_samplers(client);
	check_strangers();
	check_order(client);
	return failures > 0;
}
