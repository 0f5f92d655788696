// SPDX-License-Identifier: GPL-2.0
/* Has the kernel fail each allocation of a request in turn. It needs CONFIG_FAILSLAB. */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "client.h"

/* Sends the request with its nth allocation failing. Returns whether it made that many. */
static bool send_starved(struct client *client, int nth)
{
	const struct nlmsghdr *request = (void *)client->request;
	int control = open("/proc/thread-self/fail-nth", O_RDWR);
	char left[16] = "";

	if (control < 0 || dprintf(control, "%d", nth) < 0)
		err(1, "fail-nth");
	mnl_socket_sendto(client->socket, request, request->nlmsg_len);
	if (pread(control, left, sizeof(left) - 1, 0) < 0 || dprintf(control, "0") < 0)
		err(1, "fail-nth");
	close(control);
	return !strcmp(left, "0\n");
}

static void put_plan(struct client *client)
{
	struct pf_timing timing = { .tick_ns = 10000000,
				    .ticks_per_snapshot = 1,
				    .snapshots_per_core_span = 1 };
	struct nlmsghdr *request;

	if (client_get_boxes(client))
		errx(1, "no boxes: %s", client->refusal);
	request = client_begin(client, PF_CMD_OPEN);
	mnl_attr_put(request, PF_A_TIMING, sizeof(timing), &timing);
	mnl_attr_put(request, PF_A_CORE_GROUPS, 1, (uint8_t[]){ 1 });
	client_put_rotation(client, PF_BOX_CHA, 1, 1, (uint64_t[]){ 0x60 });
}

static void put_cpu(struct client *client)
{
	static int cycles;
	struct nlmsghdr *request;

	cycles = cycles ?: open_perf_event((struct perf_event_attr){ 0 }, -1, 0, -1);
	put_plan(client);
	if (client_send(client))
		errx(1, "no session: %s", client->refusal);
	request = client_begin(client, PF_CMD_ADD_CPU);
	mnl_attr_put_u32(request, PF_A_CPU, 0);
	mnl_attr_put(request, PF_A_FDS, sizeof(cycles), &cycles);
}

/* Returns how many allocations the request makes. */
static int starve(void (*put)(struct client *))
{
	for (int nth = 1;; nth++) {
		struct client *client = client_new();
		bool starved;

		put(client);
		starved = send_starved(client, nth);
		client_free(client);
		if (!starved)
			return nth - 1;
	}
}

int run_starve(int argc, char **argv)
{
	(void)argc;
	(void)argv;
	printf("{\"open\":%d,", starve(put_plan));
	printf("\"add_cpu\":%d}\n", starve(put_cpu));
	return 0;
}
