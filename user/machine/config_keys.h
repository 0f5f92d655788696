/* SPDX-License-Identifier: GPL-2.0 */
/* Every setting: its name, its place in struct config, and how its value is spelt. */
#ifndef PFNL_MACHINE_CONFIG_KEYS_H
#define PFNL_MACHINE_CONFIG_KEYS_H

#include <glib.h>

#include "machine/config.h"

/* Where a key's value is kept. */
struct field {
	void *at;
	const struct key *key;
};

struct spelling_of_value {
	bool (*parse)(struct field field, const char *value); /* into a field of zeros */
	void (*print)(struct field field, GString *text); /* nothing, if it is not known */
	const char *expected;
};

struct key {
	const char *section; /* NULL for [nodeN], whose fields are those of a struct slow_device */
	const char *name;
	const struct spelling_of_value *value;
	size_t offset, size;
	const char *help; /* for an InfluxDB key, an example of its value */
};

extern const struct key config_keys[KEYS];

/* The base is a struct config, or a struct slow_device. */
static inline struct field key_field(enum key_id id, const void *base)
{
	return (struct field){ (char *)base + config_keys[id].offset, &config_keys[id] };
}

/* The [nodeN] key that another sets for every device, or KEYS. */
enum key_id key_for_one_device(enum key_id id);

#endif
