/* SPDX-License-Identifier: GPL-2.0-only */
/* What nobody has settled about real processors, so that the twin can behave either way. */
#ifndef TWIN_SWITCHES_H
#define TWIN_SWITCHES_H

#include <stdio.h>

#include "traffic.h"

/* What a counter takes CXL memory for. */
enum sight {
	AS_CXL,
	AS_DRAM, /* of the device's socket */
	AS_REMOTE_DRAM, /* even from the device's own socket */
	AS_NOTHING,
	AS_DEMAND_READS /* whatever it takes it for in a demand read */
};

/* Which of a core's counts of RFOs include ItoM. */
enum itom_count {
	IN_REQUESTS,
	IN_BOTH,
	IN_NEITHER
};

enum home_filter {
	HOME_AS_CORES,
	HOME_ACC,
	HOME_EXP,
	HOME_BLIND
};

enum label {
	LABEL_RAM,
	LABEL_PMEM,
	LABEL_UNKNOWN
};

/* docs/twin.md explains each. The guest changes them only while nothing counts, so no lock. */
struct switches {
	unsigned int offcore, offcore_rfo, offcore_prefetch, retired, retired_l3_miss;
	unsigned int cha, cha_rfo, cha_prefetch, far_cha, cxl_bit, home;
	unsigned int read_insert, write_insert, flaky_port;
	unsigned int itom, itom_counts;
	unsigned int label, loads_per_count, addressless;
	unsigned int varying_clock;
};

extern struct switches switches;

/* Takes NAME=VALUE. Returns false, and changes nothing, if there is no such switch or value. */
bool switches_set(const char *setting);

/* Makes the present values those to which `twin set defaults` returns. */
void switches_keep(void);

/* Carries out `twin set`. Prints nothing, or why it was refused. */
void switches_command(FILE *out, const char *command);
void switches_print(FILE *out);

/* Of three switches, the one that holds for a request. */
enum sight sight_for(enum request request, enum sight reads, enum sight rfo, enum sight prefetch);

/* The place that a counter reports, which tells no devices apart. PLACES is none at all. */
enum place seen_as(enum sight sight, enum place place);

#endif
