// SPDX-License-Identifier: GPL-2.0
#include "data/figure.h"

const char *scope_name(enum scope scope)
{
	static const char *const names[] = { NULL,   "application", "process",
					     "rest", "neighbour",   "machine" };

	return names[scope];
}
