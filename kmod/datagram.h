/* SPDX-License-Identifier: GPL-2.0 */
/* Writes snapshots into datagrams, as PF_CMD_SNAPSHOT messages. */
#ifndef PF_DATAGRAM_H
#define PF_DATAGRAM_H

#include <linux/skbuff.h>

#include "cores.h"
#include "ring.h"

/* A snapshot that is being written, and how far that has come. */
struct pf_writer {
	const struct pf_plan *plan;
	const struct pf_ring *ring;
	struct pf_snapshot *snapshot;
	const struct pf_cores *cores;	/* NULL unless a core span goes with it */
	unsigned int part;
	unsigned int word;
	bool faults_written;
	bool core_span_written;
	unsigned int cpu;
	unsigned int row;
	unsigned int turn;
};

struct sk_buff *pf_datagram_new(const struct pf_plan *plan, u64 snapshots, bool with_cores);
bool pf_datagram_append(struct sk_buff *datagram, struct pf_writer *writer);

#endif
