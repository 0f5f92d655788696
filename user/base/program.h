/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the program in a shell's command line. */
#ifndef PFNL_BASE_PROGRAM_H
#define PFNL_BASE_PROGRAM_H

#include <stdbool.h>

/*
 * The program as it was typed, past assignments and wrappers such as numactl; free the result.
 * Where the next word could be an argument, gives the last wrapper instead, or NULL.
 * quotes_lost says that the words were joined without quoting, as in perf stat's header.
 */
char *program_of_command(const char *command, bool quotes_lost);

/* Whether a process of this name only starts another, as sudo and numactl do. */
bool program_is_wrapper(const char *name);

#endif
