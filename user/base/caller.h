/* SPDX-License-Identifier: GPL-2.0 */
/* The user who ran pfnl: under sudo, the one who ran sudo. */
#ifndef PFNL_BASE_CALLER_H
#define PFNL_BASE_CALLER_H

#include <sys/types.h>

#include "base/error.h"

/*
 * From here on, files are opened and created with the caller's identity and rights. access()
 * still asks as root, and so do g_file_test() and g_mkdir_with_parents(), which call it.
 */
int caller_adopt_files(struct error *err);

/* Between these two, this thread has root's rights over files again, if pfnl is root. */
uid_t caller_borrow_root(void);
void caller_return_root(uid_t caller);

/* Gives up root for good, in a child about to run the caller's command. */
int caller_become(struct error *err);

/* Takes back root's rights over files and root's groups, in a child that keeps root. */
int caller_leave(struct error *err);

/* pfnl's folders in the caller's XDG data and configuration folders. Free the result. */
char *caller_data_folder(void);
char *caller_config_folder(void);

/* The path, with the caller's home in place of a leading ~/. Free the result. */
char *caller_expand_home(const char *path);

/* Lets the group pfnl read a file, if there is such a group and the file can be given to it. */
void file_share_with_group(int fd);

/* Creates a folder and its parents. */
int folder_create(const char *path, struct error *err);

#endif
