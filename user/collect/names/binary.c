// SPDX-License-Identifier: GPL-2.0
#include "collect/names/binary.h"

#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <glib.h>
#include <unistd.h>

#include "collect/names/demangle.h"

struct binary {
	Dwfl *session;
	Dwfl_Module *module; /* NULL if it is no ELF file */
	int debug; /* -1 once libdwfl has it */
	GArray *globals; /* of struct global, the largest first; NULL until one is asked for */
};

struct global {
	const char *name;
	uint64_t start, size;
};

static bool has_build_id_of(Dwfl_Module *module, int fd)
{
	Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	const unsigned char *wanted;
	const void *id;
	GElf_Addr address;
	int size = dwfl_module_build_id(module, &wanted, &address);
	bool same = elf && size > 0 && dwelf_elf_gnu_build_id(elf, &id) == size &&
		    !memcmp(id, wanted, (size_t)size);

	elf_end(elf);
	return same;
}

/* A link with no checksum is to the file that dwz shares between programs. */
static int find_debug_file(Dwfl_Module *module, void **context, const char *name, Dwarf_Addr base,
			   const char *path, const char *link, GElf_Word checksum, char **found)
{
	struct binary *binary = *context;
	int fd = binary->debug;

	/* libdwfl would take FILE.debug on trust, though it may be of an earlier build. */
	if (!link &&
	    dwfl_module_build_id(module, &(const unsigned char *){ 0 }, &(GElf_Addr){ 0 }) <= 0)
		return -1;
	if ((link && !checksum) || fd < 0 || !has_build_id_of(module, fd))
		return dwfl_standard_find_debuginfo(module, context, name, base, path, link,
						    checksum, found);
	binary->debug = -1;
	return fd;
}

struct binary *binary_open(const char *path, int fd, int debug)
{
	static const Dwfl_Callbacks callbacks = { .find_debuginfo = find_debug_file,
						  .section_address = dwfl_offline_section_address };
	struct binary *binary = xcalloc(1, sizeof(*binary));
	void **context;

	unsetenv("DEBUGINFOD_URLS");
	binary->session = must_have(dwfl_begin(&callbacks));
	binary->module = dwfl_report_elf(binary->session, path, path, fd, 0, true);
	binary->debug = debug;
	dwfl_report_end(binary->session, NULL, NULL);
	if (dwfl_module_info(binary->module, &context, NULL, NULL, NULL, NULL, NULL, NULL))
		*context = binary;
	else
		close(fd);
	return binary;
}

void binary_close(struct binary *binary)
{
	dwfl_end(binary->session);
	if (binary->debug >= 0)
		close(binary->debug);
	if (binary->globals)
		g_array_unref(binary->globals);
	free(binary);
}

static bool find_address(Dwfl_Module *module, uint64_t offset, uint64_t *address)
{
	Dwarf_Addr bias;
	Elf *elf = dwfl_module_getelf(module, &bias);
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && offset - segment.p_offset < segment.p_filesz) {
			*address = offset - segment.p_offset + segment.p_vaddr + bias;
			return true;
		}
	}
	return false;
}

static void set_name(struct code_name *name, const char *raw)
{
	g_autofree char *unversioned = g_strndup(raw, strcspn(raw, "@"));
	/* Rust's older names are valid C++ names too. */
	g_autofree char *plain = demangle(unversioned);

	g_strlcpy(name->function, plain ?: unversioned, sizeof(name->function));
}

static void name_function(Dwfl_Module *module, uint64_t address, struct code_name *name)
{
	GElf_Sym symbol;
	GElf_Off within;
	const char *raw = dwfl_module_addrinfo(module, address, &within, &symbol, NULL, NULL, NULL);

	/* libdwfl falls back on any label before the address, which may be another function's. */
	if (raw && within < symbol.st_size)
		set_name(name, raw);
}

static int largest_first(const void *left, const void *right)
{
	const struct global *a = left, *b = right;

	return (a->size < b->size) - (a->size > b->size);
}

static GArray *list_globals(Dwfl_Module *module)
{
	GArray *globals = g_array_new(false, false, sizeof(struct global));
	Dwarf_Addr base;

	dwfl_module_info(module, NULL, &base, NULL, NULL, NULL, NULL, NULL);
	for (int i = dwfl_module_getsymtab(module); i-- > 0;) {
		GElf_Addr address;
		GElf_Sym symbol;
		const char *name =
			dwfl_module_getsym_info(module, i, &symbol, &address, NULL, NULL, NULL);

		if (name && GELF_ST_TYPE(symbol.st_info) == STT_OBJECT &&
		    symbol.st_size >= GLOBAL_BYTES_MIN)
			g_array_append_vals(
				globals, &(struct global){ name, address - base, symbol.st_size },
				1);
	}
	g_array_sort(globals, largest_first);
	return globals;
}

static void name_global(struct binary *binary, uint64_t nth, struct code_name *name)
{
	const struct global *global;

	if (!binary->globals)
		binary->globals = list_globals(binary->module);
	if (nth >= binary->globals->len)
		return;
	global = &g_array_index(binary->globals, struct global, nth);
	set_name(name, global->name);
	name->start = global->start;
	name->size = global->size;
}

/* The linker leaves the ranges of code that it discards at address 0 or 1. */
static bool covers(Dwarf_Die *unit, uint64_t address, bool with_discarded_code)
{
	Dwarf_Addr base, start, end;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(unit, at, &base, &start, &end)) > 0;)
		if (start <= address && address < end && (start <= 1) == with_discarded_code)
			return true;
	return false;
}

static bool find_unit(Dwarf *dwarf, uint64_t address, Dwarf_Die *unit)
{
	if (dwarf_addrdie(dwarf, address, unit) && covers(unit, address, false))
		return true;
	/* Clang writes no index of addresses, without which dwfl_module_getsrc() finds nothing. */
	for (Dwarf_CU *at = NULL; !dwarf_get_units(dwarf, at, &at, NULL, NULL, unit, NULL);)
		if (covers(unit, address, false))
			return true;
	return false;
}

static void name_line(Dwfl_Module *module, uint64_t address, struct code_name *name)
{
	Dwarf_Addr bias;
	Dwarf *dwarf = dwfl_module_getdwarf(module, &bias);
	Dwarf_Line *line = NULL;
	Dwarf_Die unit;
	int number;

	/* libdw merges a unit's lines, so those of discarded code would pass for the live code's. */
	if (dwarf && find_unit(dwarf, address - bias, &unit) &&
	    !covers(&unit, address - bias, true))
		line = dwarf_getsrc_die(&unit, address - bias);
	if (!line || dwarf_lineno(line, &number))
		return;
	g_strlcpy(name->file, dwarf_linesrc(line, NULL, NULL) ?: "", sizeof(name->file));
	name->line = (uint32_t)number;
}

void binary_describe(struct binary *binary, uint64_t offset, struct code_name *name)
{
	uint64_t address;

	memset(name, 0, sizeof(*name));
	if (binary->module && offset >= NTH_GLOBAL)
		name_global(binary, offset - NTH_GLOBAL, name);
	if (!binary->module || !find_address(binary->module, offset, &address))
		return;
	name_function(binary->module, address, name);
	name_line(binary->module, address, name);
}
