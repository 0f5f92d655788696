/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the machine's boxes when the module loads. */
#ifndef PF_DISCOVERY_H
#define PF_DISCOVERY_H

#include "box.h"

#define PF_BOXES_MAX 2048

/* Never changes after pf_uncore_init(). */
struct pf_uncore {
	enum pf_problem problem;
	const struct pf_processor *processor;
	struct pf_box *boxes;		/* by socket, type and id */
	unsigned int box_count;
	unsigned int rejected_count;	/* table entries that failed a check */
};

extern struct pf_uncore pf_uncore;

int pf_uncore_init(void);
void pf_uncore_uninit(void);
const char *pf_problem_text(enum pf_problem problem);

#endif
