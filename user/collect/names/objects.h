/* SPDX-License-Identifier: GPL-2.0 */
/* The programs and libraries that samples fall in. Each instruction is looked up once. */
#ifndef PFNL_COLLECT_NAMES_OBJECTS_H
#define PFNL_COLLECT_NAMES_OBJECTS_H

#include "base/clock.h"
#include "data/samples/symbols.h"

/* A reader that takes longer over one answer is given up. */
#define NAME_PATIENCE_NS (30 * NS_PER_SECOND)

struct lookup {
	uint64_t offset;
	const struct code_site *site; /* has only its object until a reader answers */
	bool awaited;
	uint64_t start, size; /* as in struct code_name */
};

struct objects;
struct object;

struct objects *objects_new(struct symbols *symbols) NEVER_NULL;
void objects_free(struct objects *objects);

/* The file that a process has mapped. NULL if the path now leads to another, or to none. */
struct object *objects_find(struct objects *objects, int pid, const char *path, uint64_t inode);

/* Of the code at an offset in the file. It lasts as long as the objects do. */
const struct lookup *objects_look_up(struct objects *objects, struct object *object, int pid,
				     uint64_t offset) NEVER_NULL;

/* Sends new lookups to the readers, and takes their answers. Never waits for them. */
void objects_converse(struct objects *objects, uint64_t now_ns);

#endif
