/* SPDX-License-Identifier: GPL-2.0 */
/* A plan as a perf stat command, whose output import reads. */
#ifndef PFNL_CMD_PERF_COMMAND_H
#define PFNL_CMD_PERF_COMMAND_H

#include "cmd/setup.h"

/* How many boxes of the unit this kernel's perf has on a socket. */
size_t perf_boxes(const struct processor *processor, enum unit unit);

/* One line, to which -o FILE and a program can be added. Notes go to standard error. */
void perf_command_print(const struct setup *setup, const struct options *options, FILE *out);

#endif
