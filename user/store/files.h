/* SPDX-License-Identifier: GPL-2.0 */
/* A recording's file and SQLite's two side files, as the file system sees them. */
#ifndef PFNL_STORE_FILES_H
#define PFNL_STORE_FILES_H

#include <stdbool.h>

#define RECORDING_ENDING ".pfnl"
#define LOG_ENDING "-wal"

/* The fact that a run has if it was recorded onto a network file system. */
#define FACT_FILE_SYSTEM "file_system"

/* A file's name without its folder, and without the ending of a recording. Free it. */
char *file_stem(const char *path);

bool file_is_at(int fd, const char *path);

/* Renames the side files of one path to those of another, or deletes them if that is NULL. */
void side_files_move(const char *from, const char *to);

/* The type of the network file system that a path is on, or would be created on; else NULL. */
char *network_file_system(const char *path);

#endif
