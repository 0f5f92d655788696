/* SPDX-License-Identifier: GPL-2.0 */
/* The subcommands, each in a file of its own. main.c is their table. */
#ifndef PFNL_CMD_COMMANDS_H
#define PFNL_CMD_COMMANDS_H

#include "cmd/options.h"

extern const struct command command_calibrate, command_monitor, command_plan, command_topo;
extern const struct command command_build, command_esti, command_analy, command_mater;
extern const struct command command_export, command_report, command_list, command_mark;
extern const struct command command_import, command_compare, command_doctor;

/* The commands of the views, which come from the models' table. NULL past the last. */
const struct command *view_command_at(size_t index);

int values_print(const char *kind, struct error *err);

#endif
