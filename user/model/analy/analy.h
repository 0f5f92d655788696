/* SPDX-License-Identifier: GPL-2.0 */
/* Shared by the files of PFAnalyser. */
#ifndef PFNL_MODEL_ANALY_ANALY_H
#define PFNL_MODEL_ANALY_ANALY_H

#include "model/analy/watch.h"

#define LITTLE "Little's law"

/* The queues in the core, for each subject. */
void analy_cores(const struct scene *scene);

/* The culprit, who fills it and who suffers. Processes are sought among all that were counted. */
void analy_verdict(const struct analysis *unaudited, const struct scene *scene,
		   const struct watch *watch);

#endif
