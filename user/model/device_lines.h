/* SPDX-License-Identifier: GPL-2.0 */
/* The traffic of each slow device, from the boxes that lead to it. */
#ifndef PFNL_MODEL_DEVICE_LINES_H
#define PFNL_MODEL_DEVICE_LINES_H

#include "data/counts.h"
#include "model/model.h"

struct port_survey {
	const struct analysis *analysis;
	const struct snapshot *snapshot;
	const struct counts *chas; /* of the whole machine */
};

/* For PATH_LD or PATH_ST. If no port tells, the CHAs' reads stand in where they can. */
struct value device_lines(const struct port_survey *survey, const struct slow_device *device,
			  enum path path);
struct value tier_lines(const struct port_survey *survey, const struct range *links,
			enum path path);

/* The lines that the ports read beyond those that the CHAs took for CXL. */
struct value tier_reads_unseen(const struct port_survey *survey);

/* The mean time for which a request waits to enter a slow device's M2PCIe port, in ns. */
struct value tier_port_time(const struct port_survey *survey);

#endif
