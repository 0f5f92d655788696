/* SPDX-License-Identifier: GPL-2.0 */
/* What a workbook or report says about a run, as printable text that outlives the run. */
#ifndef PFNL_OUTPUT_ABOUT_H
#define PFNL_OUTPUT_ABOUT_H

#include "data/run.h"

#define EMULATED_NOTE \
	"This run is from an emulated machine, whose timing is made up. It says nothing of hardware."

struct about {
	char *name, *application; /* the second may be NULL */
	bool emulated;
	struct fact *facts;
	size_t nr_facts;
	struct mark *marks;
	size_t nr_marks;
};

/* Fills it in, or brings it up to date: a live run gains facts as it goes. */
void about_update(struct about *about, const struct run *run);
void about_free(struct about *about);

#endif
