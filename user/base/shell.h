/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PFNL_BASE_SHELL_H
#define PFNL_BASE_SHELL_H

#include <stddef.h>

/* A command line from which sh would read exactly these words. Free the result. */
char *shell_join(const char *const *words, size_t nr);

#endif
