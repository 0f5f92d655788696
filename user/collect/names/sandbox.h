/* SPDX-License-Identifier: GPL-2.0 */
/* Takes from a child process all that a reader of other people's files does not need. */
#ifndef PFNL_COLLECT_NAMES_SANDBOX_H
#define PFNL_COLLECT_NAMES_SANDBOX_H

#include <stdbool.h>

enum {
	SANDBOX_MEMORY_MIB = 1024, /* mapped files included */
	SANDBOX_CPU_SECONDS = 60
};

/*
 * Leaves it no privileges, environment or terminal, and no descriptor but this one, which becomes
 * standard input. Root becomes nobody. If either call gives false, the process must exit.
 */
bool sandbox_enter(int fd);

/* For a child of that process. It can then only read files, and use the descriptors that it has. */
bool sandbox_seal(void);

#endif
