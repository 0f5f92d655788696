/* SPDX-License-Identifier: GPL-2.0 */
/* A CHA times all the slow devices together. This works out which of them its socket was using. */
#ifndef PFNL_MODEL_DEVICE_MIX_H
#define PFNL_MODEL_DEVICE_MIX_H

#include "model/device_lines.h"

/* The reads that one socket's CHAs count under PLACE_CXL, or under PLACE_REMOTE_DRAM. */
struct mix {
	struct value idle_ns; /* their mean latency if nothing were loaded; high, if in doubt */
	double from_devices; /* the share of them that slow devices served */
};

struct mix mix_at(const struct port_survey *survey, const struct counts *cha, enum place place);

/* The slow device that served a sampled load; or NULL. */
const struct slow_device *sample_device(const struct run *run, const struct sample *sample);

#endif
