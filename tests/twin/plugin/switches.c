// SPDX-License-Identifier: GPL-2.0-only
#include <stdlib.h>
#include <string.h>

#include "switches.h"

struct switches switches;
static struct switches defaults;

/* In the order of their enums. */
static const char *const sights[] = { "cxl", "dram", "remote", "none", NULL };
static const char *const other_sights[] = { "cxl", "dram", "remote", "none", "same", NULL };
static const char *const itom_counts[] = { "requests", "both", "neither", NULL };
static const char *const home_filters[] = { "same", "acc", "exp", "none", NULL };
static const char *const labels[] = { "ram", "pmem", "unknown", NULL };
static const char *const on_off[] = { "off", "on", NULL };

/* clang-format off */
#define WORD(name, words)		{ #name, &switches.name, words, 0, 0 }
#define NUMBER(name, least, most)	{ #name, &switches.name, NULL, least, most }

static const struct entry {
	const char *name;
	unsigned int *value;
	const char *const *words; /* NULL for a number */
	unsigned int least, most;
} entries[] = {
	WORD(offcore, sights),
	WORD(offcore_rfo, other_sights),
	WORD(offcore_prefetch, other_sights),
	WORD(retired, sights),
	WORD(retired_l3_miss, on_off),
	WORD(cha, sights),
	WORD(cha_rfo, other_sights),
	WORD(cha_prefetch, other_sights),
	WORD(far_cha, other_sights),
	NUMBER(cxl_bit, 0, 63),
	WORD(home, home_filters),
	NUMBER(read_insert, 0, 64),
	NUMBER(write_insert, 0, 64),
	NUMBER(flaky_port, 0, 1000000),
	WORD(itom, on_off),
	WORD(itom_counts, itom_counts),
	WORD(label, labels),
	NUMBER(loads_per_count, 1, 1000000),
	NUMBER(addressless, 0, 100),
	WORD(varying_clock, on_off),
};
/* clang-format on */

#define for_each_entry(entry)                     \
	for (const struct entry *entry = entries; \
	     entry < entries + sizeof(entries) / sizeof(*entries); entry++)

static bool set(const struct entry *entry, const char *text)
{
	unsigned long number;
	char *end;

	if (entry->words) {
		for (number = 0; entry->words[number] && strcmp(entry->words[number], text) != 0;)
			number++;
		if (!entry->words[number])
			return false;
	} else {
		number = strtoul(text, &end, 10);
		if (end == text || *end || number < entry->least || number > entry->most)
			return false;
	}
	*entry->value = number;
	return true;
}

bool switches_set(const char *setting)
{
	size_t length = strcspn(setting, "=");

	for_each_entry(entry) if (setting[length] && strlen(entry->name) == length &&
				  !strncmp(entry->name, setting,
					   length)) return set(entry, setting + length + 1);
	return false;
}

void switches_keep(void)
{
	defaults = switches;
}

void switches_command(FILE *out, const char *command)
{
	if (!strcmp(command, "defaults"))
		switches = defaults;
	else if (!switches_set(command))
		fprintf(out, "no such switch or value: %s; docs/twin.md lists them\n", command);
}

void switches_print(FILE *out)
{
	for_each_entry(entry)
	{
		fprintf(out, "%c\"%s\":", entry == entries ? '{' : ',', entry->name);
		if (entry->words)
			fprintf(out, "\"%s\"", entry->words[*entry->value]);
		else
			fprintf(out, "%u", *entry->value);
	}
	fputs("}\n", out);
}

enum sight sight_for(enum request request, enum sight reads, enum sight rfo, enum sight prefetch)
{
	enum sight sight = request == LOAD ? reads : is_prefetch(request) ? prefetch : rfo;

	return sight == AS_DEMAND_READS ? reads : sight;
}

enum place seen_as(enum sight sight, enum place place)
{
	if (place < CXL)
		return place;
	switch (sight) {
	case AS_CXL:
		return is_remote(place) ? REMOTE_CXL : CXL;
	case AS_DRAM:
		return is_remote(place) ? REMOTE_DRAM : DRAM;
	case AS_REMOTE_DRAM:
		return REMOTE_DRAM;
	default:
		return PLACES;
	}
}
