/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The functions and source lines of a program or library. A hostile file can crash or hang this,
 * or use up memory, so pfnl calls it only in a sandbox: see namer.h.
 */
#ifndef PFNL_COLLECT_NAMES_BINARY_H
#define PFNL_COLLECT_NAMES_BINARY_H

#include "data/samples/symbols.h"

/* In place of an offset, this plus N asks for the Nth largest global variable, from 0. */
#define NTH_GLOBAL (1ULL << 63)

enum {
	GLOBAL_BYTES_MIN = 64 << 10 /* a smaller one is not worth moving by itself */
};

/* The texts may be empty. Each has a byte to spare, so that symbols_text() sees that it was cut. */
struct code_name {
	uint64_t start, size; /* of a variable, from the first address of the binary; else 0 */
	uint32_t line;
	char function[SYMBOL_TEXT_MAX + 1], file[SYMBOL_TEXT_MAX + 1];
};

struct binary;

/*
 * Takes both descriptors. debug is of a file that may hold its debugging information, or -1.
 * Others are looked for by build id, and from the path; never over the network.
 */
struct binary *binary_open(const char *path, int fd, int debug) NEVER_NULL;

/* Of the code at an offset in the file. A variable's name is given as the function. */
void binary_describe(struct binary *binary, uint64_t offset, struct code_name *name);

void binary_close(struct binary *binary);

#endif
