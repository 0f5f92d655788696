/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The local socket on which a recorder takes marks. It is named after the inodes of the store and
 * of the recording, so it is found without reading either, and whatever they are renamed to.
 */
#ifndef PFNL_STORE_INBOX_H
#define PFNL_STORE_INBOX_H

#include <glib.h>
#include <stdint.h>

#include "base/error.h"

enum {
	MARK_MAX = 200
};

struct letter {
	int64_t typed_ns; /* since the epoch, as a container may have its own monotonic clock */
	char text[MARK_MAX + 1];
};

/* Runs in the inbox's own thread. The sender waits until it returns. */
typedef void letter_taker(const struct letter *letter, void *context);

/* Takes letters from root and from the caller. */
struct inbox *inbox_open(const char *folder, const char *file, letter_taker *take, void *context,
			 struct error *err);
void inbox_close(struct inbox *inbox); /* takes NULL */

/* Adds the addresses of this machine's recorders in that folder, or of that file; one is NULL. */
void inbox_find(GPtrArray *addresses, const char *folder, const char *file);

int inbox_send(const char *address, const struct letter *letter, struct error *err);

#endif
