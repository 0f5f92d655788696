/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The child process that keeps root from reading anybody's binaries. It forks a reader in a sandbox
 * for each, so that a hostile one can spoil no names but its own.
 */
#ifndef PFNL_COLLECT_NAMES_NAMER_H
#define PFNL_COLLECT_NAMES_NAMER_H

#include <sys/stat.h>

#include "collect/names/binary.h"

/*
 * Call before any thread starts, and before a secret is read or a file is mapped for writing: the
 * readers get a copy of this process. Without it, there are no readers.
 */
void namer_start(void);
void namer_stop(void);
bool namer_was_started(void);

/*
 * Starts a reader, with binary_open()'s arguments, and closes the descriptors. Gives a socket, or
 * -1. The reader answers each uint64_t offset with a struct code_name, until the socket is closed.
 * Trust nothing that it sends.
 */
int namer_read(const char *path, int fd, int debug);

bool same_file(const struct stat *a, const struct stat *b);

#endif
