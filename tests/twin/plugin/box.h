/* SPDX-License-Identifier: GPL-2.0-only */
/* One uncore PMU. */
#ifndef TWIN_BOX_H
#define TWIN_BOX_H

#include "counter.h"

/* Numbered as in Sapphire Rapids' discovery table. */
enum box_type {
	CHA = 0,
	M2PCIE = 3,
	IMC = 6,
	M2M = 7,
	CXLCM = 12,
	CXLDP = 13
};
enum space {
	SPACE_MSR,
	SPACE_MMIO,
	SPACE_PCI
};

enum {
	MAX_COUNTERS = 8,
	IMC_CLOCK = 4 /* the iMC's fixed counter follows its general ones */
};

struct box_kind {
	const char *name;
	enum box_type type;
	enum space space;
	unsigned int counters;
	/* From the box's address. The last three are 0 where it has no such register. */
	unsigned int size, box_control, control, control_step, count, count_step;
	unsigned int filter, clock_control, clock_count;
	unsigned int renumbered; /* its type in the discovery table, if that is another */
};

enum box_fault {
	BOX_SOUND,
	BOX_ALL_ONES, /* reads all ones and drops writes, like a device that has gone */
	BOX_FLAKY, /* one read in every flaky_period gives all ones */
	BOX_DEAF, /* reads 0 and drops writes */
	BOX_STILL /* keeps its controls, but counts nothing */
};

struct box {
	const struct box_kind *kind;
	int socket, id;
	int table; /* which of the socket's discovery tables lists it */
	uint32_t address; /* an MSR, an offset in the BAR, or devfn << 12 | offset */
	bool frozen;
	enum box_fault fault;
	uint64_t flaky_period, reads;
	uint64_t filter;
	struct counter counters[MAX_COUNTERS];
};

/*
 * How often the event on a counter has happened: never, if that counter cannot count it. Takes the
 * control word as Sapphire Rapids spells it; dialect.h is for the other generations.
 */
uint64_t box_event(const struct box *box, unsigned int index);

/* Whether the traffic of one of the machine's devices passes through this box. */
bool box_serves(const struct box *box, unsigned int index);

#endif
