// SPDX-License-Identifier: GPL-2.0
/* Writes settings as the INI file that config.c reads. */
#include <glib.h>
#include <stdio.h>

#include "machine/config_keys.h"
#include "machine/processor.h"

/* A value that is not to be fixed becomes a comment, so that a later calibration still counts. */
static void print_key(struct field field, bool known, bool fixed, FILE *out)
{
	const struct key *key = field.key;
	g_autoptr(GString) value = g_string_new(NULL);

	if (known)
		key->value->print(field, value);
	if (key->help)
		fprintf(out, "# %s\n", key->help);
	if (value->len && fixed)
		fprintf(out, "%s = %s\n", key->name, value->str);
	else
		fprintf(out, "%s = auto%s%s\n", key->name, value->len ? " # now " : "", value->str);
}

static void print_section(enum key_id id, FILE *out)
{
	if (!id || strcmp(config_keys[id].section, config_keys[id - 1].section) != 0)
		fprintf(out, "\n[%s]\n", config_keys[id].section);
}

static void print_machine(const struct config *own, const struct topology *topology, FILE *out)
{
	struct config now = { .tier = topology->tier };

	for (size_t n = 0; n < topology->nr_nodes; n++)
		if (topology->nodes[n].id < NODES_MAX)
			now.slow_nodes[topology->nodes[n].id] = topology->nodes[n].slow;
	if (topology->nr_devices == 1)
		now.every = *topology->devices;
	for (enum key_id id = 0; id < KEY_INFLUX; id++) {
		bool ours = own && own->has[id];

		print_section(id, out);
		/* Flat Memory Mode is detected at each start, so a calibration must not fix it. */
		print_key(key_field(id, ours ? own : &now),
			  ours || id != KEY_FILTER || topology_has_slow_tier(topology),
			  ours || (!own && id != KEY_FLAT), out);
	}
}

static void print_device(const struct config *own, const struct slow_device *device, bool alone,
			 FILE *out)
{
	const struct device_config *given = own ? config_device(own, device->node) : NULL;

	fprintf(out, "\n[node%d]\n", device->node);
	for (enum key_id id = KEY_SOCKET; id < KEYS; id++) {
		bool ours = given && given->has[id];

		/* A lone device's port and latency are the whole slow tier's, and stand there. */
		if (ours || !alone || (id != KEY_PORTS && id != KEY_IDLE))
			print_key(key_field(id, device), true, ours || !own, out);
	}
}

/* The settings that are not about the machine. */
static void print_own(const struct config *own, FILE *out)
{
	for (enum key_id id = KEY_INFLUX; id < KEY_SOCKET; id++) {
		const struct key *key = &config_keys[id];
		g_autoptr(GString) value = g_string_new(NULL);

		print_section(id, out);
		key->value->print(key_field(id, own), value);
		fprintf(out, "%s%s = %s\n", value->len ? "" : "# ", key->name,
			value->len ? value->str : key->help);
	}
}

static void print_settings(const struct config *own, const struct topology *topology, FILE *out)
{
	fputs("# pfnl's settings. auto leaves what is detected, or what pfnl calibrate found.\n",
	      out);
	print_machine(own, topology, out);
	for (size_t d = 0; d < topology->nr_devices; d++)
		if (topology->devices[d].node != ANY)
			print_device(own, &topology->devices[d], topology->nr_devices == 1, out);
	if (own)
		print_own(own, out);
}

int config_save(const struct config *own, const struct topology *topology, const char *path,
		struct error *err)
{
	FILE *out = fopen(path, "we");

	if (out)
		print_settings(own, topology, out);
	if (!out || fclose(out))
		return fail(err, "cannot write %s: %m; choose a folder that you may write to",
			    path);
	return 0;
}
