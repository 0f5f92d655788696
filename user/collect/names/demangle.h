/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps libiberty's header apart from ours, since both declare xcalloc() and the like. */
#ifndef PFNL_COLLECT_NAMES_DEMANGLE_H
#define PFNL_COLLECT_NAMES_DEMANGLE_H

/* The plain form of a Rust or C++ symbol, to be freed; NULL for any other. */
char *demangle(const char *symbol);

#endif
