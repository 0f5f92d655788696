/* SPDX-License-Identifier: GPL-2.0 */
/* Every option: how it is read, where it is kept, and what --help says of it. */
#ifndef PFNL_CMD_OPTION_TABLE_H
#define PFNL_CMD_OPTION_TABLE_H

#include "cmd/options.h"

enum option_type {
	FLAG,
	TEXT,
	LIST,
	WORDS,
	SECONDS,
	BYTES,
	COUNT,
	NUMBER
};

struct option_spec {
	const char *name, *argument;
	enum option_type type;
	size_t offset; /* in struct options */
	const char *help;
};

extern const struct option_spec option_specs[]; /* up to the first with no name */

#define for_each_spec(spec) for (const struct option_spec *spec = option_specs; spec->name; spec++)

bool command_takes(const struct command *command, const struct option_spec *spec);
void command_print_help(const struct command *command, FILE *out);

#endif
