// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "client.h"

struct nlmsghdr *client_begin(struct client *client, enum pf_command command)
{
	struct nlmsghdr *request = mnl_nlmsg_put_header(client->request);
	struct genlmsghdr *header = mnl_nlmsg_put_extra_header(request, sizeof(*header));

	request->nlmsg_type = client->family;
	request->nlmsg_flags = NLM_F_REQUEST | NLM_F_ACK;
	header->cmd = command;
	header->version = PF_VERSION;
	return request;
}

static void take_reply(struct client *client, const struct nlmsghdr *reply)
{
	const struct nlattr *attribute;

	mnl_attr_for_each(attribute, reply, GENL_HDRLEN) {
		int type = mnl_attr_get_type(attribute);

		if (reply->nlmsg_type == GENL_ID_CTRL && type == CTRL_ATTR_FAMILY_ID)
			client->family = mnl_attr_get_u16(attribute);
		if (reply->nlmsg_type != GENL_ID_CTRL && type == PF_A_BOX)
			memcpy(&client->boxes[client->box_count++ % BOXES_MAX],
			       mnl_attr_get_payload(attribute), sizeof(struct pf_box_info));
	}
}

static int take_ack(struct client *client, const struct nlmsghdr *ack)
{
	size_t header = ack->nlmsg_type == NLMSG_ERROR ? sizeof(struct nlmsgerr) : sizeof(int);
	const struct nlattr *attribute;

	mnl_attr_for_each(attribute, ack, header)
		if (mnl_attr_get_type(attribute) == NLMSGERR_ATTR_MSG)
			snprintf(client->refusal, sizeof(client->refusal), "%s",
				 mnl_attr_get_str(attribute));
	return -*(const int *)mnl_nlmsg_get_payload(ack);
}

int client_send(struct client *client)
{
	static char buffer[PF_DATAGRAM_MAX] __attribute__((aligned(8)));
	const struct nlmsghdr *message = (void *)client->request;

	client->refusal[0] = '\0';
	if (mnl_socket_sendto(client->socket, message, message->nlmsg_len) < 0)
		err(1, "send");
	for (;;) {
		int left = mnl_socket_recvfrom(client->socket, buffer, sizeof(buffer));

		if (left < 0)
			err(1, "receive");
		for (message = (void *)buffer; mnl_nlmsg_ok(message, left);
		     message = mnl_nlmsg_next(message, &left)) {
			if (message->nlmsg_type == NLMSG_ERROR || message->nlmsg_type == NLMSG_DONE)
				return take_ack(client, message);
			take_reply(client, message);
		}
	}
}

int client_command(struct client *client, enum pf_command command)
{
	client_begin(client, command);
	return client_send(client);
}

int client_get_boxes(struct client *client)
{
	client->box_count = 0;
	client_begin(client, PF_CMD_GET_BOXES)->nlmsg_flags |= NLM_F_DUMP;
	return client_send(client);
}

int client_add_cpu(struct client *client, uint32_t cpu, const int *fds, unsigned int count)
{
	struct nlmsghdr *request = client_begin(client, PF_CMD_ADD_CPU);

	mnl_attr_put_u32(request, PF_A_CPU, cpu);
	mnl_attr_put(request, PF_A_FDS, count * sizeof(*fds), fds);
	return client_send(client);
}

void client_put_rotation(struct client *client, enum pf_box_type type, uint32_t width,
			 unsigned int groups, const uint64_t *controls)
{
	struct nlmsghdr *request = (void *)client->request;
	struct nlattr *nest = mnl_attr_nest_start(request, PF_A_ROTATION);
	struct pf_member members[BOXES_MAX];
	unsigned int count = 0;

	for (unsigned int i = 0; i < client->box_count; i++) {
		if (client->boxes[i].type == type) {
			members[count] = (struct pf_member){ .box = i, .phase = count };
			count++;
		}
	}
	mnl_attr_put_u32(request, PF_ROTATION_A_WIDTH, width);
	mnl_attr_put(request, PF_ROTATION_A_CONTROLS, groups * width * sizeof(*controls), controls);
	mnl_attr_put(request, PF_ROTATION_A_MEMBERS, count * sizeof(*members), members);
	mnl_attr_nest_end(request, nest);
}

struct client *client_new(void)
{
	struct client *client = calloc(1, sizeof(*client));
	int on = 1;

	if (!client)
		err(1, "calloc");
	client->socket = mnl_socket_open(NETLINK_GENERIC);
	if (!client->socket || mnl_socket_bind(client->socket, 0, MNL_SOCKET_AUTOPID) ||
	    mnl_socket_setsockopt(client->socket, NETLINK_EXT_ACK, &on, sizeof(on)) ||
	    mnl_socket_setsockopt(client->socket, NETLINK_CAP_ACK, &on, sizeof(on)))
		err(1, "netlink");

	client->family = GENL_ID_CTRL;
	mnl_attr_put_strz(client_begin(client, (enum pf_command)CTRL_CMD_GETFAMILY),
			  CTRL_ATTR_FAMILY_NAME, PF_FAMILY_NAME);
	if (client_send(client))
		errx(1, "the module is not loaded");
	return client;
}

void client_free(struct client *client)
{
	mnl_socket_close(client->socket);
	free(client);
}

int open_perf_event(struct perf_event_attr attributes, int pid, int cpu, int leader)
{
	int fd;

	attributes.size = sizeof(attributes);
	fd = syscall(SYS_perf_event_open, &attributes, pid, cpu, leader, 0);
	if (fd < 0)
		err(1, "perf_event_open");
	return fd;
}
