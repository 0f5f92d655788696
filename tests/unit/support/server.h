/* SPDX-License-Identifier: GPL-2.0 */
/* Puts a server with two slow devices on the stage. CPUs 0-1 are socket 0's, and 2-3 socket 1's. */
#ifndef PFNL_TESTS_SERVER_H
#define PFNL_TESTS_SERVER_H

#include "machine/processor.h"
#include "support/stage.h"

enum {
	NODE_A = 4,
	NODE_B = 5,
	LINKS = 3 /* in a socket; device A is behind the first boxes of its own, and B the second */
};

#define DEVICE_A (&run.topology.devices[0])
#define DEVICE_B (&run.topology.devices[1])

/* Each argument is a set of sockets; with 0 for the second, there is only device A. */
void server_stage(const struct processor *processor, unsigned int a_on, unsigned int b_on);

/* Gives the devices their ports, as a calibration would. */
void server_find_ports(void);

/* Makes the true count of one box come to total. */
void server_count(int socket, int id, const char *event, double total);

/* Spreads a device's lines over its links. */
void server_move(const struct slow_device *device, double reads, double writes);

void server_break(enum unit unit, int socket, int id);

#endif
