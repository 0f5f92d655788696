/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the machine's boxes when the module loads. */
#ifndef PF_DISCOVERY_H
#define PF_DISCOVERY_H

#include "unit.h"

#define PF_BOXES_MAX 2048

/* A row of the firmware's table as it was read, kept for debugfs. Row 0 is the header. */
struct pf_table_row {
	u16 socket;
	u16 number;
	u64 words[PF_UNIT_WORDS];
};

/* Never changes after pf_uncore_init(). */
struct pf_uncore {
	enum pf_problem problem;
	const struct pf_processor *processor;
	u32 global_control_msr;		/* 0 if a freeze cannot be seen */
	struct pf_box *boxes;		/* by socket, type and id */
	unsigned int box_count;
	unsigned int rejected_count;	/* table entries that failed a check */
	struct pf_table_row *rows;	/* the first PF_BOXES_MAX that are not empty */
	unsigned int row_count;
};

extern struct pf_uncore pf_uncore;

int pf_uncore_init(void);
void pf_uncore_uninit(void);
const char *pf_problem_text(enum pf_problem problem);

/* For the finders of boxes. One that is not sound is kept, as out of reach. */
void pf_uncore_add(struct pf_box *box, bool sound);

/* The socket of one of several like devices, or -ENODEV. Needs cpus_read_lock(). */
int pf_device_socket(struct pci_dev *device, unsigned int index, unsigned int total);

#endif
