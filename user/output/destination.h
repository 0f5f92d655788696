/* SPDX-License-Identifier: GPL-2.0 */
/* Standard output, or a file whose old contents last until there are new ones. */
#ifndef PFNL_OUTPUT_DESTINATION_H
#define PFNL_OUTPUT_DESTINATION_H

#include <stdio.h>

#include "base/spool.h"

struct destination {
	FILE *stream;
	struct spool *spool; /* behind the stream, or NULL */
	char *path; /* NULL for standard output */
	char *draft, *target; /* the file being written, and the one that it will replace */
	bool regular, created, begun;
	bool cut_short; /* its input failed, so the draft replaces no file */
	int error; /* the first errno */
};

/* Checks that the path can be written, and changes no file. */
int destination_open(struct destination *to, const char *path, bool drafted, struct error *err);

/* From now on, no write waits for a reader. */
int destination_spool(struct destination *to, struct spools *spools, struct error *err);

/* Comes before the first write. */
void destination_begin(struct destination *to);

int destination_flush(struct destination *to, struct error *err);

/* Takes the cause of a writer's own failure, or NULL. */
int destination_close(struct destination *to, const char *failure, struct error *err);

#endif
