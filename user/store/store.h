/* SPDX-License-Identifier: GPL-2.0 */
/* The folder of runs, and the names in it. Free every string that these give. */
#ifndef PFNL_STORE_STORE_H
#define PFNL_STORE_STORE_H

#include "store/source.h"

/* $PFNL_STORE, or else a folder among the caller's data. */
char *store_folder(void);
char *store_path(const char *name);

/* The second run that is saved as NAME is NAME~2. No name that a user gives may end like that. */
char *repeat_name(const char *name, unsigned int number);
unsigned int repeat_number(const char *repeat, const char *name); /* 0 if it is none of name's */
unsigned int store_last_repeat(const char *name); /* 1 if there is none */

bool store_has(const char *name); /* true unless the name is certainly free */
struct source *store_open(const char *name, struct error *err);

/* Fails unless it is certain that nobody is recording a run of this name. */
int store_check_idle(const char *name, struct error *err);

/* Deletes a run that is idle, and its side files. */
int store_remove(const char *name, struct error *err);

#endif
