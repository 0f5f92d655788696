/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Counts, checked for the models. Those that break an invariant become unavailable, with the
 * check as their reason; under --explain the others get their origins.
 */
#ifndef PFNL_MODEL_AUDIT_H
#define PFNL_MODEL_AUDIT_H

#include "data/counts.h"
#include "data/origin.h"
#include "model/blindness.h"
#include "model/model.h"

struct audit {
	struct analysis analysis;
	const char **failed; /* for each event, the check across units that it failed, or NULL */
	struct blindness blindness;
	unsigned int
		cxl_caveats; /* that the watched processes' reads from CXL have turned out to have */
	struct origins origins;
};

/* Gives a copy of the analysis whose counts are checked; the original's are not. */
const struct analysis *audit_begin(struct audit *audit, const struct analysis *analysis,
				   const struct snapshot *snapshot);
void audit_end(struct audit *audit);

/* In place of counts_of_boxes() and counts_of_processes(). */
void audit_boxes(const struct analysis *analysis, struct counts *counts,
		 const struct snapshot *snapshot, enum unit unit, const struct range *range);
void audit_processes(const struct analysis *analysis, struct counts *counts,
		     const struct processes *processes, size_t first, size_t nr, const char *label);

/* All processes together; unavailable unless every CPU was counted. */
void audit_everyone(const struct analysis *analysis, struct counts *counts,
		    const struct snapshot *snapshot);

#endif
