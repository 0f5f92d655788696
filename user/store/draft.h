/* SPDX-License-Identifier: GPL-2.0 */
/* Gives a new run its name and its file, which stays hidden until it is published. */
#ifndef PFNL_STORE_DRAFT_H
#define PFNL_STORE_DRAFT_H

#include <stdint.h>

#include "base/error.h"

struct draft {
	char *name, *asked_name;
	char *path; /* once published */
	char *hidden_path; /* until then; afterwards NULL */
	int64_t earlier_ns; /* when the last run of this name was made, by the clock of then */
	int fd; /* holds the claim on the file */
	bool overwrite; /* without it, publishing never replaces a file */
};

/* Whether a user may ask for this name, which may be NULL. */
int draft_check_name(const char *name, bool overwrite, struct error *err);

/* Makes a name up if it is NULL. Close the draft whether this fails or not. */
int draft_open(struct draft *draft, const char *name, bool overwrite, struct error *err);

/* SQLite must not have the file open, from here on. */
int draft_publish(struct draft *draft, struct error *err);
void draft_close(struct draft *draft); /* removes the file, unless it was published */

/*
 * Renames a published repeat: over the run whose name it asked for if it is good, and else to
 * NAME~failed, which cannot pass for the newest of that name.
 */
int draft_supersede(const struct draft *repeat, bool good, struct error *err);

#endif
