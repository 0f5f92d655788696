/* SPDX-License-Identifier: GPL-2.0 */
/* The runs in the store or in InfluxDB, and which of them a user's word means. */
#ifndef PFNL_CATALOGUE_CATALOGUE_H
#define PFNL_CATALOGUE_CATALOGUE_H

#include "influx/client.h"
#include "store/entry.h"
#include "store/source.h"

struct catalogue {
	struct influx *influx; /* NULL for the store */
	char *place; /* for messages */
	struct entry *entries;
	size_t nr_entries;
	size_t *chosen; /* indices into entries, each once */
	size_t nr_chosen;
	bool follows; /* runs are opened for chain_renew() */
};

/* Takes over the server, if there is one. Free the catalogue whether this fails or not. */
int catalogue_read(struct catalogue *catalogue, struct influx *influx, struct error *err);

/* Adds the runs of a name, path, monitored command or glob to those chosen. */
int catalogue_choose(struct catalogue *catalogue, const char *word, struct error *err);
void catalogue_choose_all(struct catalogue *catalogue); /* from the oldest */

bool catalogue_has_namesake(struct catalogue *catalogue, size_t choice); /* among the chosen */

/* Opens one of the chosen, under a name that none of the others has. */
struct source *catalogue_open(struct catalogue *catalogue, size_t choice, struct error *err);

void catalogue_free(struct catalogue *catalogue);

#endif
