/* SPDX-License-Identifier: GPL-2.0 */
/* The functions and source lines of a program or library. Only local files are read. */
#ifndef PFNL_COLLECT_ELF_FILE_H
#define PFNL_COLLECT_ELF_FILE_H

#include "data/symbols.h"

struct elf_file;

/* Takes the descriptor. NULL if it is not of a 64-bit ELF file. */
struct elf_file *elf_file_open(int fd);

/* Fills in what is known of the code at an offset in the file. Texts last until it is closed. */
void elf_file_describe(struct elf_file *file, uint64_t offset, struct code_site *site);

void elf_file_close(struct elf_file *file); /* takes NULL */

#endif
