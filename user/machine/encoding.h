/* SPDX-License-Identifier: GPL-2.0 */
/* How the event tables write a control word, and an event. */
#ifndef PFNL_MACHINE_ENCODING_H
#define PFNL_MACHINE_ENCODING_H

#include "data/layout.h"

/* clang-format off */
#define CODE(event, umask)		((event) | (umask) << 8)
/* Counts the cycles in which the event happened at least so many times. */
#define CYCLES_CODE(event, umask, at_least)	(CODE(event, umask) | (at_least) << 24)

#define EVENT(name, event, umask)	{ name, CODE(event, umask), 0, 0 }
#define DERIVED(name, event, umask)	{ name, CODE(event, umask), 0, EVENT_DERIVED }
#define CYCLES_WITH(name, event, umask, at_least) \
	{ name, CYCLES_CODE(event, umask, at_least), 0, 0 }
/* clang-format on */

#endif
