// SPDX-License-Identifier: GPL-2.0
/* Sends sound requests with a few bytes spoilt, so that they reach past the first check. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "client.h"

#define REQUESTS_PER_SOCKET 100
#define HEADERS_SIZE (NLMSG_HDRLEN + GENL_HDRLEN)

static unsigned int seed;

static int draw(void)
{
	return rand_r(&seed);
}

static void put_plan(struct client *client, struct nlmsghdr *request)
{
	struct pf_timing timing = { PF_TICK_MIN_NS << draw() % 8, 1, 1, draw() % 4, 0 };
	uint64_t controls[] = { 0x60, 0x61, 0x62, 0, 0x60, 0x163, 0, 0x64 };

	mnl_attr_put(request, PF_A_TIMING, sizeof(timing), &timing);
	mnl_attr_put_u32(request, PF_A_BUSY_POLICY, draw() % 3);
	if (draw() % 4 == 0)
		mnl_attr_put(request, PF_A_CORE_GROUPS, 1, (uint8_t[]){ 1 });
	client_put_rotation(client, draw() % PF_BOX_TYPES, 1 + draw() % 4, 1 + draw() % 2,
			    controls);
}

static void spoil(struct nlmsghdr *request)
{
	unsigned char *payload = (unsigned char *)request + HEADERS_SIZE;
	size_t size = request->nlmsg_len - HEADERS_SIZE;

	for (int left = draw() % 6; size && left; left--)
		payload[draw() % size] = draw() % 2 ? draw() : -(draw() % 2);
	if (size && draw() % 8 == 0)
		request->nlmsg_len -= draw() % size;
}

static int send_one(struct client *client, int perf_event)
{
	int command = draw() % 3 ? draw() % (PF_CMD_SNAPSHOT + 2) : PF_CMD_OPEN;
	struct nlmsghdr *request = client_begin(client, command);
	int numbers[] = { draw(), draw() % 100, 1, -1 };

	if (command == PF_CMD_OPEN)
		put_plan(client, request);
	if (command == PF_CMD_ADD_CPU) {
		mnl_attr_put_u32(request, PF_A_CPU, 0);
		mnl_attr_put(request, PF_A_FDS, sizeof(perf_event), &perf_event);
	}
	if (command == PF_CMD_WATCH)
		mnl_attr_put(request, PF_A_PIDS, sizeof(numbers), numbers);
	if (draw() % 8 == 0)
		mnl_attr_put(request, draw() % (PF_A_MAX + 3), draw() % sizeof(numbers), numbers);
	spoil(request);
	return client_send(client);
}

int run_fuzz(int argc, char **argv)
{
	int perf_event = open_perf_event((struct perf_event_attr){ 0 }, -1, 0, -1);
	unsigned int accepted = 0, refused = 0;

	if (argc != 3)
		errx(2, "usage: module-client fuzz SEED COUNT");
	seed = (unsigned int)strtoul(argv[1], NULL, 10);
	for (int left = (int)strtol(argv[2], NULL, 10); left > 0; left -= REQUESTS_PER_SOCKET) {
		struct client *client = client_new();

		if (client_get_boxes(client))
			errx(1, "no boxes: %s", client->refusal);
		for (int i = 0; i < REQUESTS_PER_SOCKET; i++)
			*(send_one(client, perf_event) ? &refused : &accepted) += 1;
		client_free(client);
	}
	printf("{\"accepted\":%u,\"refused\":%u}\n", accepted, refused);
	return 0;
}
