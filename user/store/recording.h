/* SPDX-License-Identifier: GPL-2.0 */
/* A run's file, as a source. Reading needs no right to write, to the file or its folder. */
#ifndef PFNL_STORE_RECORDING_H
#define PFNL_STORE_RECORDING_H

#include "store/source.h"

struct source *recording_open(const char *path, struct error *err);

/* For the process that is writing it: see database_is_claimed(). */
struct source *recording_open_own(const char *path, struct error *err);

/* By its name or its first bytes. */
bool recording_is_at(const char *path);

#endif
