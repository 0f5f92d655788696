// SPDX-License-Identifier: GPL-2.0
#include "data/samples/symbols.h"

#include <glib.h>
#include <string.h>

struct symbols {
	GHashTable *texts, *sites, *mappings; /* sets, which own their members */
};

static guint hash_site(const void *key)
{
	const struct code_site *site = key;

	return (g_direct_hash(site->function) * 31 + g_direct_hash(site->file)) * 31 +
	       g_direct_hash(site->object) + site->line;
}

static gboolean same_site(const void *left, const void *right)
{
	const struct code_site *a = left, *b = right;

	return a->object == b->object && a->function == b->function && a->file == b->file &&
	       a->line == b->line;
}

static guint hash_mapping(const void *key)
{
	const struct mapping *mapping = key;

	return g_direct_hash(mapping->name) + (guint)(mapping->start >> 12) * 31 +
	       (guint)(mapping->end >> 12);
}

static gboolean same_mapping(const void *left, const void *right)
{
	const struct mapping *a = left, *b = right;

	return a->name == b->name && a->start == b->start && a->end == b->end;
}

struct symbols *symbols_new(void)
{
	struct symbols *symbols = xcalloc(1, sizeof(*symbols));

	symbols->texts = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
	symbols->sites = g_hash_table_new_full(hash_site, same_site, free, NULL);
	symbols->mappings = g_hash_table_new_full(hash_mapping, same_mapping, free, NULL);
	return symbols;
}

void symbols_free(struct symbols *symbols)
{
	if (!symbols)
		return;
	g_hash_table_destroy(symbols->texts);
	g_hash_table_destroy(symbols->sites);
	g_hash_table_destroy(symbols->mappings);
	free(symbols);
}

static const void *intern(GHashTable *set, const void *member, size_t size)
{
	void *held = g_hash_table_lookup(set, member);

	if (!held) {
		held = memcpy(xcalloc(1, size), member, size);
		g_hash_table_add(set, held);
	}
	return held;
}

const char *symbols_text(struct symbols *symbols, const char *text)
{
	char cut[SYMBOL_TEXT_MAX];

	if (!text || !*text)
		return NULL;
	if (strnlen(text, sizeof(cut)) == sizeof(cut)) {
		memcpy(mempcpy(cut, text, sizeof(cut) - sizeof("...")), "...", sizeof("..."));
		text = cut;
	}
	return intern(symbols->texts, text, strlen(text) + 1);
}

const struct code_site *symbols_site(struct symbols *symbols, const struct code_site *site)
{
	struct code_site copy = { .object = symbols_text(symbols, site->object),
				  .function = symbols_text(symbols, site->function),
				  .file = symbols_text(symbols, site->file),
				  .line = site->line };

	return intern(symbols->sites, &copy, sizeof(copy));
}

const struct mapping *symbols_mapping(struct symbols *symbols, const struct mapping *mapping)
{
	struct mapping copy = { symbols_text(symbols, mapping->name), mapping->start,
				mapping->end };

	return intern(symbols->mappings, &copy, sizeof(copy));
}
