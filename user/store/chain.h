/* SPDX-License-Identifier: GPL-2.0 */
/* A source made of recordings that follow one another, the last of which may still grow. */
#ifndef PFNL_STORE_CHAIN_H
#define PFNL_STORE_CHAIN_H

#include "store/source.h"

/*
 * The service's files in a folder. Files whose counts are laid out differently cannot be one run,
 * so each such change begins a new era, as does a clock that was set back.
 * They count from 1, and 0 means the last.
 */
struct source *chain_open_service(const char *folder, unsigned int era, struct error *err);

/* Any one recording, so that it can be followed, even if it is renamed. */
struct source *chain_open_file(const char *path, struct error *err);

/* Adds what has been recorded since. Gives 1, 0 if no more will come after that, or -1. */
int chain_renew(struct source *source, struct error *err);

/* The path of one of a source's files; NULL past the last, or if it is no chain. */
const char *chain_file(const struct source *source, size_t index);

#endif
