/* SPDX-License-Identifier: GPL-2.0 */
/* What an owner of real hardware sends us. It names no host, user, process or path. */
#ifndef PFNL_CMD_BUNDLE_H
#define PFNL_CMD_BUNDLE_H

#include <jansson.h>

#include "cmd/setup.h"
#include "machine/health.h"

/* With options, the counters are surveyed too. */
int bundle_write(const char *path, const struct health *health, const struct options *options,
		 struct error *err);

/* Adds what the counters do under known traffic. A part that fails is noted, and left out. */
void survey_add(json_t *bundle, const struct options *options);

/* The lines of one of the module's files in debugfs; NULL if it cannot be read. */
json_t *bundle_module_file(const char *name);

#endif
