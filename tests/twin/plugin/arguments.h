/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef TWIN_ARGUMENTS_H
#define TWIN_ARGUMENTS_H

#include <stdbool.h>

/* Sets the machine and its switches from the NAME=VALUE words of tests/twin/run, or says why not. */
bool arguments_read(int argc, char **argv);

#endif
