// SPDX-License-Identifier: GPL-2.0
#include "collect/elf_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Plain DWARF is mapped, and read where it is needed. Compressed DWARF is unpacked whole. */
enum {
	UNPACKED_BYTES_MAX = 4 << 20
};

struct image {
	int fd;
	off_t size;
	Elf *elf; /* or NULL */
};

struct elf_file {
	struct image own, debug; /* the second is a distribution's separate file */
	Dwarf *dwarf; /* or NULL */
};

static struct image image_open(int fd)
{
	struct image image = { .fd = fd };
	struct stat status;

	if (fd >= 0 && !fstat(fd, &status)) {
		image.size = status.st_size;
		image.elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	}
	return image;
}

/* Reading the mapping of a file that has since been cut short would be fatal. */
static bool image_is_whole(const struct image *image)
{
	struct stat status;

	return !image->elf || (!fstat(image->fd, &status) && status.st_size >= image->size);
}

static void image_close(const struct image *image)
{
	elf_end(image->elf);
	if (image->fd >= 0)
		close(image->fd);
}

static int open_debug_file(Elf *elf)
{
	g_autoptr(GString) path = g_string_new("/usr/lib/debug/.build-id/");
	const void *id;
	ssize_t size = dwelf_elf_gnu_build_id(elf, &id);

	for (ssize_t i = 0; i < size; i++)
		g_string_append_printf(path, i ? "%02x" : "%02x/", ((const uint8_t *)id)[i]);
	g_string_append(path, ".debug");
	return size > 0 ? open(path->str, O_RDONLY | O_CLOEXEC) : -1;
}

static Dwarf *open_dwarf(Elf *elf)
{
	uint64_t unpacked = 0;

	for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
		const Elf64_Chdr *packed = elf64_getchdr(section);

		unpacked += packed ? MIN(packed->ch_size, UNPACKED_BYTES_MAX + 1) : 0;
	}
	return elf && unpacked <= UNPACKED_BYTES_MAX ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) :
						       NULL;
}

/* libdw would open whatever path such a link holds, be it a pipe or a device, and pfnl is root. */
static Dwarf *open_own_dwarf(Elf *elf)
{
	Dwarf *dwarf = open_dwarf(elf);
	const char *path;
	const void *id;

	if (!dwarf || !dwelf_dwarf_gnu_debugaltlink(dwarf, &path, &id))
		return dwarf;
	dwarf_end(dwarf);
	return NULL;
}

struct elf_file *elf_file_open(int fd)
{
	struct elf_file *file = xcalloc(1, sizeof(*file));

	elf_version(EV_CURRENT);
	file->own = image_open(fd);
	file->debug.fd = -1;
	if (!elf64_getehdr(file->own.elf)) {
		elf_file_close(file);
		return NULL;
	}
	file->debug = image_open(open_debug_file(file->own.elf));
	file->dwarf = open_own_dwarf(file->own.elf) ?: open_dwarf(file->debug.elf);
	return file;
}

void elf_file_close(struct elf_file *file)
{
	if (!file)
		return;
	dwarf_end(file->dwarf);
	image_close(&file->debug);
	image_close(&file->own);
	free(file);
}

static bool find_address(Elf *elf, uint64_t offset, uint64_t *address)
{
	const Elf64_Phdr *segments = elf64_getphdr(elf);
	size_t nr = 0;

	elf_getphdrnum(elf, &nr);
	for (size_t i = 0; segments && i < nr; i++) {
		if (segments[i].p_type == PT_LOAD &&
		    offset - segments[i].p_offset < segments[i].p_filesz) {
			*address = offset - segments[i].p_offset + segments[i].p_vaddr;
			return true;
		}
	}
	return false;
}

static const char *find_function(Elf *elf, uint64_t address)
{
	for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
		const Elf64_Shdr *header = elf64_getshdr(section);
		bool lists =
			header && (header->sh_type == SHT_SYMTAB || header->sh_type == SHT_DYNSYM);
		const Elf_Data *table = lists ? elf_getdata(section, NULL) : NULL;

		for (size_t i = 0; table && i < table->d_size / sizeof(Elf64_Sym); i++) {
			const Elf64_Sym *symbol = (const Elf64_Sym *)table->d_buf + i;

			if (address - symbol->st_value < symbol->st_size &&
			    ELF64_ST_TYPE(symbol->st_info) == STT_FUNC)
				return elf_strptr(elf, header->sh_link, symbol->st_name);
		}
	}
	return NULL;
}

static bool find_unit(Dwarf *dwarf, uint64_t address, Dwarf_Die *unit)
{
	if (dwarf_addrdie(dwarf, address, unit))
		return true;
	/* Clang writes no index of addresses. */
	for (Dwarf_CU *at = NULL; !dwarf_get_units(dwarf, at, &at, NULL, NULL, unit, NULL);)
		if (dwarf_haspc(unit, address) > 0)
			return true;
	return false;
}

void elf_file_describe(struct elf_file *file, uint64_t offset, struct code_site *site)
{
	Dwarf_Line *line = NULL;
	uint64_t address;
	Dwarf_Die unit;
	int number;

	if (!image_is_whole(&file->own) || !image_is_whole(&file->debug) ||
	    !find_address(file->own.elf, offset, &address))
		return;
	site->function =
		find_function(file->own.elf, address) ?: find_function(file->debug.elf, address);
	if (file->dwarf && find_unit(file->dwarf, address, &unit))
		line = dwarf_getsrc_die(&unit, address);
	if (line && !dwarf_lineno(line, &number)) {
		site->file = dwarf_linesrc(line, NULL, NULL);
		site->line = (unsigned int)number;
	}
}
