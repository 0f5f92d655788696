/* SPDX-License-Identifier: GPL-2.0 */
/* The socket on which snapshots arrive. */
#ifndef PFNL_COLLECT_STREAM_H
#define PFNL_COLLECT_STREAM_H

#include "collect/assembly.h"
#include "collect/module.h"

struct stream {
	struct mnl_socket *socket;
	struct assembly assembly; /* holds the snapshot that stream_next() gave */
	const struct module *module;
	bool core_suspect; /* a CPU ran uncounted during the core span that is still open */
	struct cpu_list reopened; /* since no snapshot was last waiting */
	const struct nlmsghdr *message; /* the next in the datagram */
	int bytes_left;
	_Alignas(uint64_t) char datagram[PF_DATAGRAM_MAX];
};

/* Subscribes to the module's open session. */
struct stream *stream_open(const struct module *module, const struct run *run, struct error *err);
void stream_close(struct stream *stream);

int stream_fd(const struct stream *stream);

/* Never waits. Gives 1 with a snapshot, 0 if none is whole yet, or -1. */
int stream_next(struct stream *stream, struct error *err);

#endif
