/* SPDX-License-Identifier: GPL-2.0 */
/* A bare client of the module, for requests that pfnl would never make. */
#ifndef CLIENT_H
#define CLIENT_H

#include <libmnl/libmnl.h>
#include <linux/genetlink.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

#include "uapi/pathfinder.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define BOXES_MAX 2048

struct client {
	struct mnl_socket *socket;
	uint16_t family;
	struct pf_box_info boxes[BOXES_MAX];
	unsigned int box_count;
	char refusal[256]; /* the last request's extended-ack message */
	char request[65536] __attribute__((aligned(8)));
};

struct client *client_new(void);
void client_free(struct client *client);
struct nlmsghdr *client_begin(struct client *client, enum pf_command command);
/* These return 0 or an errno. */
int client_send(struct client *client);
int client_command(struct client *client, enum pf_command command);
int client_get_boxes(struct client *client);
int client_add_cpu(struct client *client, uint32_t cpu, const int *fds, unsigned int count);

/* Adds to the request a rotation for all boxes of a type, each a phase after the one before. */
void client_put_rotation(struct client *client, enum pf_box_type type, uint32_t width,
			 unsigned int groups, const uint64_t *controls);

int open_perf_event(struct perf_event_attr attributes, int pid, int cpu, int leader);

int run_refusals(int argc, char **argv);
int run_fuzz(int argc, char **argv);
int run_sample(int argc, char **argv);
int run_starve(int argc, char **argv);

#endif
