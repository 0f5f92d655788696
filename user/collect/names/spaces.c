// SPDX-License-Identifier: GPL-2.0
#include "collect/names/spaces.h"

#include <glib.h>
#include <stdio.h>

#include "base/clock.h"
#include "collect/names/binary.h"
#include "collect/proc.h"

#define ANONYMOUS "[anon]"

enum {
	SPACES_MAX = 1024, /* past this all are forgotten, and read again when they are needed */
	ANNOUNCED_MAX = 256,
	GLOBALS_MAX = 32, /* of a binary; the largest are named */
	SEGMENTS_MAX = 32, /* mappings that a binary is loaded as, or split into later */
	NAMES_MAX = 16384, /* of mappings, and of code without a file; later ones get none */
	/* An unknown address has a map read again after this pause; a known one, after many. */
	READ_AGAIN_MIN_MS = 100,
	READ_AGAIN_MS_PER_REGION = 1,
	STALE_FACTOR = 100
};

struct region {
	uint64_t start, end, offset, inode;
	char *name;
	bool executable; /* known only of those that were listed */
	/* Each is found when a sample first needs it. */
	const struct mapping *mapping;
	struct object *object;
	const struct code_site *site; /* for all of it, if it has no object */
};

/* Arrays of struct region. */
struct space {
	GArray *announced; /* code, oldest first */
	GArray *listed; /* what /proc showed, by address */
	uint64_t listed_ns; /* or 0 */
	bool exited; /* its first thread has, and nobody has looked for others yet */
};

/* The variables that may lie in a mapping. */
struct globals {
	uint64_t base; /* their binary's first address */
	const struct lookup *list[GLOBALS_MAX];
	const struct mapping *mappings[GLOBALS_MAX]; /* each is made when it is first needed */
};

struct spaces {
	struct symbols *symbols;
	struct objects *objects;
	GHashTable *by_pid;
	GHashTable *names; /* those that were given, as a set */
	GHashTable *globals; /* by struct mapping */
};

static void clear_region(gpointer region)
{
	free(((struct region *)region)->name);
}

static GArray *new_regions(void)
{
	GArray *regions = g_array_new(false, false, sizeof(struct region));

	g_array_set_clear_func(regions, clear_region);
	return regions;
}

static void add_region(GArray *regions, struct region region, const char *name)
{
	region.name = xstrdup(*name && strcmp(name, "//anon") != 0 ? name : ANONYMOUS);
	g_array_append_val(regions, region);
}

static void free_space(gpointer data)
{
	struct space *space = data;

	g_array_unref(space->announced);
	g_array_unref(space->listed);
	free(space);
}

struct spaces *spaces_new(void)
{
	struct spaces *spaces = xcalloc(1, sizeof(*spaces));

	spaces->symbols = symbols_new();
	spaces->objects = objects_new(spaces->symbols);
	spaces->by_pid = g_hash_table_new_full(g_int_hash, g_int_equal, g_free, free_space);
	spaces->names = g_hash_table_new(NULL, NULL);
	spaces->globals = g_hash_table_new_full(NULL, NULL, NULL, free);
	return spaces;
}

void spaces_free(struct spaces *spaces)
{
	g_hash_table_destroy(spaces->globals);
	g_hash_table_destroy(spaces->names);
	g_hash_table_destroy(spaces->by_pid);
	objects_free(spaces->objects);
	symbols_free(spaces->symbols);
	free(spaces);
}

void spaces_forget(struct spaces *spaces, int pid)
{
	g_hash_table_remove(spaces->by_pid, &pid);
}

void spaces_exit(struct spaces *spaces, int pid)
{
	struct space *space = g_hash_table_lookup(spaces->by_pid, &pid);

	if (space)
		space->exited = true;
}

void spaces_forget_all(struct spaces *spaces)
{
	g_hash_table_remove_all(spaces->by_pid);
}

static struct space *space_of(struct spaces *spaces, int pid)
{
	struct space *space = g_hash_table_lookup(spaces->by_pid, &pid);
	int *key;

	if (space)
		return space;
	if (g_hash_table_size(spaces->by_pid) >= SPACES_MAX)
		spaces_forget_all(spaces);
	key = g_new(int, 1);
	*key = pid;
	space = xcalloc(1, sizeof(*space));
	*space = (struct space){ .announced = new_regions(), .listed = new_regions() };
	g_hash_table_insert(spaces->by_pid, key, space);
	return space;
}

void spaces_add_code(struct spaces *spaces, int pid, const struct mapping *mapping, uint64_t offset,
		     uint64_t inode)
{
	GArray *announced = space_of(spaces, pid)->announced;
	struct region region = { mapping->start, mapping->end, offset, inode, .name = NULL };

	if (announced->len >= ANNOUNCED_MAX)
		g_array_remove_index(announced, 0);
	add_region(announced, region, mapping->name);
}

void spaces_fork(struct spaces *spaces, int parent, int child)
{
	const struct space *from = g_hash_table_lookup(spaces->by_pid, &parent);
	g_autoptr(GArray) code = from ? g_array_ref(from->announced) : NULL;

	spaces_forget(spaces, child);
	if (g_hash_table_size(spaces->by_pid) >= SPACES_MAX)
		return;
	for (guint i = 0; code && i < code->len; i++) {
		const struct region *region = &g_array_index(code, struct region, i);

		add_region(space_of(spaces, child)->announced, *region, region->name);
	}
}

/* A line is "START-END PERMISSIONS OFFSET DEVICE INODE   NAME". */
static void add_listed(GArray *regions, char *line)
{
	struct region region = { .start = strtoull(line, &line, 16) };

	region.end = strtoull(line + 1, &line, 16);
	region.executable = strlen(line) > 3 && line[3] == 'x';
	region.offset = strtoull(strchrnul(line + 1, ' '), &line, 16);
	region.inode = strtoull(strchrnul(line + 1, ' '), &line, 10);
	add_region(regions, region, g_strstrip(line));
}

/* A process that has ended keeps the map that it had. */
static void list_regions(struct space *space, int pid, uint64_t now_ns)
{
	g_autofree char *path = xasprintf("/proc/%d/maps", proc_memory(pid).thread);
	g_autofree char *line = NULL;
	FILE *maps = fopen(path, "re");
	size_t room = 0;

	space->listed_ns = now_ns;
	if (!maps)
		return;
	for (bool first = true; getline(&line, &room, maps) > 0; first = false) {
		if (first)
			g_array_set_size(space->listed, 0);
		add_listed(space->listed, line);
	}
	fclose(maps);
}

static int compare_address(const void *address, const void *element)
{
	const struct region *region = element;

	return *(const uint64_t *)address < region->start ?
		       -1 :
		       *(const uint64_t *)address >= region->end;
}

static struct region *search(const GArray *listed, uint64_t address)
{
	return listed->len ? bsearch(&address, listed->data, listed->len, sizeof(struct region),
				     compare_address) :
			     NULL;
}

static struct region *find_listed(struct space *space, int pid, uint64_t address, uint64_t now_ns)
{
	struct region *region = search(space->listed, address);
	uint64_t pause_ns =
		NS_PER_MS * MAX(space->listed->len * READ_AGAIN_MS_PER_REGION, READ_AGAIN_MIN_MS);

	if (space->listed_ns && now_ns < space->listed_ns + pause_ns * (region ? STALE_FACTOR : 1))
		return region;
	list_regions(space, pid, now_ns);
	return search(space->listed, address);
}

static struct region *find_code(struct space *space, int pid, uint64_t address, uint64_t now_ns)
{
	for (guint i = space->announced->len; i--;) {
		struct region *region = &g_array_index(space->announced, struct region, i);

		if (!compare_address(&address, region))
			return region;
	}
	return find_listed(space, pid, address, now_ns);
}

static bool has_room(const struct spaces *spaces)
{
	return g_hash_table_size(spaces->names) < NAMES_MAX;
}

static const struct lookup *find_site(struct spaces *spaces, struct region *region,
				      struct sample *sample)
{
	if (!region->object && !region->site)
		region->object =
			objects_find(spaces->objects, sample->pid, region->name, region->inode);
	if (region->object) {
		const struct lookup *lookup =
			objects_look_up(spaces->objects, region->object, sample->pid,
					sample->instruction - region->start + region->offset);

		sample->site = lookup->site;
		return lookup->awaited ? lookup : NULL;
	}
	if (!region->site && has_room(spaces)) {
		region->site = symbols_site(spaces->symbols,
					    &(struct code_site){ .object = region->name });
		g_hash_table_add(spaces->names, (void *)region->site);
	}
	sample->site = region->site;
	return NULL;
}

/*
 * The first mapping of the binary whose data a listed region may be, or NULL. Data that starts as
 * zeros has no file, and comes straight after the rest. A policy for a part of it splits it.
 */
static const struct region *binary_of(const GArray *listed, const struct region *region)
{
	const struct region *first = (const struct region *)listed->data, *at = region;
	bool has_code = false;

	while (!at->inode && at > first && at[-1].end == at->start && region - at < SEGMENTS_MAX)
		at--;
	for (; at->inode && region - at < SEGMENTS_MAX; at--) {
		has_code |= at->executable;
		if (at == first || at[-1].inode != at->inode)
			return has_code && !at->offset ? at : NULL;
	}
	return NULL;
}

static void ask_for_globals(struct spaces *spaces, const struct space *space,
			    const struct region *region, int pid)
{
	const struct region *binary = region->end - region->start >= GLOBAL_BYTES_MIN / 2 ?
					      binary_of(space->listed, region) :
					      NULL;
	struct object *object =
		binary ? objects_find(spaces->objects, pid, binary->name, binary->inode) : NULL;
	struct globals *globals;

	g_hash_table_remove(spaces->globals, region->mapping);
	if (!object)
		return;
	globals = xcalloc(1, sizeof(*globals));
	globals->base = binary->start;
	for (size_t i = 0; i < GLOBALS_MAX; i++)
		globals->list[i] = objects_look_up(spaces->objects, object, pid, NTH_GLOBAL + i);
	g_hash_table_insert(spaces->globals, (void *)region->mapping, globals);
}

bool spaces_awaits_global(struct spaces *spaces, const struct sample *sample)
{
	const struct globals *globals = g_hash_table_lookup(spaces->globals, sample->mapping);

	return globals && globals->list[GLOBALS_MAX - 1]->awaited;
}

const struct mapping *spaces_global(struct spaces *spaces, const struct sample *sample)
{
	struct globals *globals = g_hash_table_lookup(spaces->globals, sample->mapping);

	for (size_t i = 0; globals && i < GLOBALS_MAX && globals->list[i]->size; i++) {
		const struct lookup *global = globals->list[i];
		uint64_t start = globals->base + global->start;

		if (sample->address - start >= global->size)
			continue;
		if (!globals->mappings[i] && has_room(spaces)) {
			g_autofree char *name =
				xasprintf("[global:%s]", global->site->function ?: "");

			globals->mappings[i] = symbols_mapping(
				spaces->symbols,
				&(struct mapping){ name, start, start + global->size });
			g_hash_table_add(spaces->names, (void *)globals->mappings[i]);
		}
		return globals->mappings[i] ?: sample->mapping;
	}
	return sample->mapping;
}

static const struct mapping *mapping_of(struct spaces *spaces, const struct space *space,
					struct region *region, int pid)
{
	if (!region->mapping && has_room(spaces)) {
		region->mapping = symbols_mapping(
			spaces->symbols,
			&(struct mapping){ region->name, region->start, region->end });
		g_hash_table_add(spaces->names, (void *)region->mapping);
		ask_for_globals(spaces, space, region, pid);
	}
	return region->mapping;
}

const struct lookup *spaces_name(struct spaces *spaces, struct sample *sample, uint64_t now_ns)
{
	struct space *space = space_of(spaces, sample->pid);
	struct region *region = find_code(space, sample->pid, sample->instruction, now_ns);
	const struct lookup *awaited = region ? find_site(spaces, region, sample) : NULL;

	region = sample->address ? find_listed(space, sample->pid, sample->address, now_ns) : NULL;
	sample->mapping = region ? mapping_of(spaces, space, region, sample->pid) : NULL;
	return awaited;
}

static gboolean has_ended(gpointer pid, gpointer value, gpointer unused)
{
	struct space *space = value;
	bool exited = space->exited;

	(void)unused;
	space->exited = false;
	return exited && !proc_memory(*(const int *)pid).pages;
}

void spaces_work(struct spaces *spaces, uint64_t now_ns)
{
	objects_converse(spaces->objects, now_ns);
	g_hash_table_foreach_remove(spaces->by_pid, has_ended, NULL);
}
