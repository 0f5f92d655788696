/* SPDX-License-Identifier: GPL-2.0 */
/* Decides which loads and stores a run samples, and how often. */
#ifndef PFNL_CMD_SAMPLING_H
#define PFNL_CMD_SAMPLING_H

#include "cmd/setup.h"

/* Fills in the run's sampling. The layout must have been planned without samples. */
int sampling_choose(struct setup *setup, const struct options *options, const struct models *models,
		    bool rows, struct error *err);

#endif
