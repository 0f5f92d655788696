/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The clock of a socket's CHAs and ports. It runs at MESH_MHZ while they serve requests, slower
 * while the cores only compute, and stops when all of them are idle. Any vCPU thread may call these.
 */
#ifndef TWIN_MESH_H
#define TWIN_MESH_H

#include "machine.h"

uint64_t mesh_cycles(int socket);

/* A CPU has run a slice, in which it made requests of these sockets (a bit for each). */
void mesh_slice(int cpu, unsigned int asked);
void mesh_switch(int cpu, bool idle);

/* An access to one of the socket's registers wakes it for a moment. */
void mesh_wake(int socket);

#endif
