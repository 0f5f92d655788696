/* SPDX-License-Identifier: GPL-2.0 */
/* A run in a catalogue. It owns its strings. */
#ifndef PFNL_STORE_ENTRY_H
#define PFNL_STORE_ENTRY_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

struct entry {
	char *name; /* NULL for a file outside the store, which keeps the name that it holds */
	char *path; /* NULL in InfluxDB */
	bool is_service; /* the path is the folder of its files */
	unsigned int era; /* see chain_open_service() */

	/* A file's are read only when they are needed. Strings may be NULL. */
	bool described;
	char *stored_name, *asked_name, *application, *host;
	int64_t created_ns;
	int64_t epoch_ns; /* in InfluxDB, the time of its first points */
};

static inline void entry_free(struct entry *entry)
{
	free(entry->name);
	free(entry->path);
	free(entry->stored_name);
	free(entry->asked_name);
	free(entry->application);
	free(entry->host);
}

#endif
