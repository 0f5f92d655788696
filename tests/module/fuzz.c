// SPDX-License-Identifier: GPL-2.0
/* Sends sound requests with a few bytes spoilt, so that they reach past the first check. */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "client.h"

#define REQUESTS_PER_SOCKET 200
#define HEADERS_SIZE (NLMSG_HDRLEN + GENL_HDRLEN)
#define RECEIVE_BYTES (256 << 20)

struct tally {
	unsigned int malformed, refused, opened, started;
};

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

/* Returns whether anything changed. */
static bool spoil(struct nlmsghdr *request)
{
	unsigned char *payload = (unsigned char *)request + HEADERS_SIZE;
	size_t size = request->nlmsg_len - HEADERS_SIZE;
	bool changed = false;

	for (int left = draw() % 6; size && left; left--) {
		unsigned char *byte = &payload[draw() % size], before = *byte;

		*byte = draw() % 2 ? draw() : -(draw() % 2);
		changed |= *byte != before;
	}
	if (size && draw() % 8 == 0) {
		request->nlmsg_len -= 1 + draw() % size;
		changed = true;
	}
	return changed;
}

/* Leaves some requests sound, so that sessions open and start. Returns true if it spoilt this. */
static bool put_request(struct client *client, int command, int perf_event)
{
	struct nlmsghdr *request = client_begin(client, command);
	int numbers[] = { draw(), draw() % 100, 1, -1 };
	bool stray = draw() % 4 == 0;

	if (command == PF_CMD_OPEN)
		put_plan(client, request);
	if (command == PF_CMD_ADD_CPU || command == PF_CMD_ADD_SAMPLER) {
		mnl_attr_put_u32(request, PF_A_CPU, 0);
		mnl_attr_put(request, PF_A_FDS, sizeof(perf_event), &perf_event);
	}
	if (command == PF_CMD_WATCH)
		mnl_attr_put(request, PF_A_PIDS, sizeof(numbers), numbers);
	if (stray) {
		int type = draw() % (PF_A_MAX + 3);

		mnl_attr_put(request, type, draw() % sizeof(numbers), numbers);
	}
	return spoil(request) || stray;
}

static void send_one(struct client *client, int perf_event, struct tally *tally)
{
	int command = draw() % 3 ? draw() % (PF_CMD_ADD_SAMPLER + 2) : PF_CMD_OPEN;
	bool known = command > PF_CMD_UNSPEC && command <= PF_CMD_ADD_SAMPLER &&
		     command != PF_CMD_SNAPSHOT;
	int error;

	tally->malformed += put_request(client, command, perf_event) || !known;
	error = client_send(client);
	if (error && known && !*client->refusal)
		errx(1, "command %d was refused with %s, and no message", command,
		     strerrorname_np(error));
	tally->refused += error != 0;
	tally->opened += !error && command == PF_CMD_OPEN;
	tally->started += !error && command == PF_CMD_START;
}

int run_fuzz(int argc, char **argv)
{
	int perf_event = open_perf_event((struct perf_event_attr){ 0 }, -1, 0, -1);
	struct tally tally = { 0 };

	if (argc != 3)
		errx(2, "usage: module-client fuzz SEED COUNT");
	seed = (unsigned int)strtoul(argv[1], NULL, 10);
	for (unsigned long wanted = strtoul(argv[2], NULL, 10); tally.malformed < wanted;) {
		struct client *client = client_new();

		/* Once it subscribes, snapshots must not crowd out the answers. */
		if (setsockopt(mnl_socket_get_fd(client->socket), SOL_SOCKET, SO_RCVBUFFORCE,
			       &(int){ RECEIVE_BYTES }, sizeof(int)))
			err(1, "receive buffer");
		if (client_get_boxes(client))
			errx(1, "no boxes: %s", client->refusal);
		for (int i = 0; i < REQUESTS_PER_SOCKET; i++)
			send_one(client, perf_event, &tally);
		client_free(client);
	}
	printf("{\"malformed\":%u,\"refused\":%u,\"opened\":%u,\"started\":%u}\n", tally.malformed,
	       tally.refused, tally.opened, tally.started);
	return 0;
}
