/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Some cores may count reads from CXL as DRAM's. This finds out whether they do, and then shares
 * each process's reads from memory out as its sampled loads were.
 */
#ifndef PFNL_MODEL_BLINDNESS_H
#define PFNL_MODEL_BLINDNESS_H

#include "data/binding.h"

/* What the whole machine's counts say of one path. All 0 leaves the cores' counts as they are. */
struct blind_path {
	bool blind;
	bool trusted; /* a calibration saw the cores count CXL */
	double unseen; /* the CHAs' requests to CXL that no core counted; infinite if not known */
	bool refuted; /* the CHAs contradict what sharing out gives */
};

struct blindness {
	bool possible; /* the run has CXL for its cores to be blind to */
	bool found; /* some of the whole machine's counts are to be shared out */
	struct blind_path paths[READ_PATHS];
};

/* Both take the counts of all CHAs and counted cores; the second, after blindness_mend(). */
void blindness_judge(struct blindness *blindness, const struct counts *cores,
		     const struct counts *chas);
void blindness_check_shares(struct blindness *blindness, const struct counts *cores,
			    const struct counts *chas);

/* Replaces or marks what core_served() gives for the memories. The counts are these processes'. */
void blindness_mend(const struct blindness *blindness, struct counts *core,
		    const struct processes *processes, size_t first, size_t nr);

#endif
