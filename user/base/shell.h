/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PFNL_BASE_SHELL_H
#define PFNL_BASE_SHELL_H

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>

/* A command line from which sh would read exactly these words. Free the result. */
char *shell_join(const char *const *words, size_t nr);

/* Exit statuses, as a shell has them. */
enum {
	STATUS_CANNOT_RUN = 126,
	STATUS_NOT_FOUND = 127,
	STATUS_SIGNALLED = 128 /* plus the signal */
};

/* A program that is meant to run until it is stopped has not failed. */
static inline bool exit_status_is_failure(int status)
{
	return status > 0 && status != STATUS_SIGNALLED + SIGINT &&
	       status != STATUS_SIGNALLED + SIGTERM;
}

#endif
