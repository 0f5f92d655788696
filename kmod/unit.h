/* SPDX-License-Identifier: GPL-2.0 */
/* Decodes and range-checks one entry of the discovery table. Touches no hardware. */
#ifndef PF_UNIT_H
#define PF_UNIT_H

#include "box.h"

#define PF_UNIT_WORDS 3

enum pf_unit_verdict {
	PF_UNIT_BOX,
	PF_UNIT_IGNORED,	/* a hole, or a type that the module does not use */
	PF_UNIT_BROKEN,
};

enum pf_unit_verdict pf_unit_decode(const struct pf_processor *processor,
				    const u64 words[PF_UNIT_WORDS], struct pf_box *box);

/* Completes a box that has its info, address and offsets. False if they fail a check. */
bool pf_unit_place(const struct pf_processor *processor, struct pf_box *box);

#endif
