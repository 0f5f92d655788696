// SPDX-License-Identifier: GPL-2.0
#include "machine/config.h"

#include <ctype.h>
#include <errno.h>
#include <glib.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/caller.h"
#include "base/memory.h"
#include "base/suggest.h"
#include "base/text_file.h"
#include "data/selection.h"
#include "machine/config_keys.h"
#include "machine/slow_nodes.h"

struct reader {
	struct config *config;
	struct error problem;
	bool seen[1 + DEVICES_MAX][KEYS]; /* in this file: outside any [nodeN], then in each */
	GString *overriding; /* the keys for which this file changes an earlier one's value */
};

/* Letter case, and what stands between words, do not matter. */
static bool same_name(const char *typed, const char *name)
{
	for (;; typed++, name++) {
		typed += strspn(typed, "-_ ");
		name += strspn(name, "-");
		if (tolower((unsigned char)*typed) != *name)
			return false;
		if (!*name)
			return true;
	}
}

static bool differ(struct field a, struct field b)
{
	return memcmp(a.at, b.at, a.key->size) != 0;
}

/* A value for every device replaces those that an earlier file gave each. True if any differed. */
static bool replace_each(struct reader *reader, enum key_id id)
{
	struct config *config = reader->config;
	enum key_id own = key_for_one_device(id);
	bool changed = false;

	for (size_t d = 0; own != KEYS && d < config->nr_devices; d++) {
		struct device_config *device = &config->devices[d];

		if (!device->has[own] || reader->seen[1 + d][own])
			continue;
		changed |= differ(key_field(own, &device->values), key_field(id, config));
		device->has[own] = false;
	}
	return changed;
}

static int read_key(struct reader *reader, struct device_config *device, enum key_id id,
		    const char *value)
{
	struct config *config = reader->config;
	const struct key *key = &config_keys[id];
	struct field field = key_field(id, device ? (void *)&device->values : config);
	bool *has = device ? device->has : config->has, changed;
	bool *seen = reader->seen[device ? 1 + device - config->devices : 0];
	size_t length = strlen(value);
	bool quoted = length > 1 && strchr("\"'", *value) && value[length - 1] == *value;
	g_autofree char *bare = xasprintf("%.*s", (int)length - 2 * quoted, value + quoted);
	g_autofree void *parsed = xcalloc(1, key->size);
	/* An empty value, or auto, leaves what was calibrated or detected. */
	bool unset = !*bare || (!strcasecmp(bare, "auto") && (device || id < KEY_INFLUX));

	if (!unset && !key->value->parse((struct field){ parsed, key }, bare))
		return fail(&reader->problem, "%s takes %s, not '%s'", key->name,
			    key->value->expected, value);
	if (seen[id])
		return fail(&reader->problem, "%s is set twice; keep one", key->name);
	seen[id] = true;
	if (unset)
		return 0;
	changed = has[id] && differ(field, (struct field){ parsed, key });
	memcpy(field.at, parsed, key->size);
	has[id] = true;
	config->chosen[id] = true;
	if (replace_each(reader, id) || changed)
		g_string_append_printf(reader->overriding, ", %s = %s", key->name, value);
	return 0;
}

/* The N of [nodeN], or ANY. */
static int node_of_section(const char *section)
{
	struct range range;

	section += strspn(section, " ");
	if (strncasecmp(section, "node", 4) != 0)
		return ANY;
	section += 4 + strspn(section + 4, "-_ ");
	if (!range_take(&section, &range) || range.first != range.last || !same_name(section, ""))
		return ANY;
	return range.first;
}

static int read_device_key(struct reader *reader, int node, enum key_id id, const char *value)
{
	struct config *config = reader->config;
	struct device_config *device = (struct device_config *)config_device(config, node);

	if (!device && config->nr_devices == DEVICES_MAX)
		return fail(&reader->problem, "at most %d nodes can have settings", DEVICES_MAX);
	device = device ?: &config->devices[config->nr_devices++];
	device->values.node = node;
	return read_key(reader, device, id, value);
}

static int read_setting(struct reader *reader, const char *section, const char *name,
			const char *value)
{
	struct suggestion suggestion = { .typed = name };
	int node = node_of_section(section);

	for (enum key_id id = 0; id < KEYS; id++) {
		const struct key *key = &config_keys[id];
		char prefix[32];

		if (same_name(name, key->name) && !key->section && node != ANY)
			return read_device_key(reader, node, id, value);
		if (same_name(name, key->name) && key->section && same_name(section, key->section))
			return read_key(reader, NULL, id, value);
		snprintf(prefix, sizeof(prefix), "[%s] ", key->section ?: "nodeN");
		suggestion_offer(&suggestion, prefix, key->name);
	}
	return fail(&reader->problem, "unknown setting '[%s] %s'%s", section, name,
		    suggestion.hint);
}

/* Empties the lines of a title too: any before the first section that set nothing. */
static char **lines_without_comments(const char *text)
{
	g_auto(GStrv) unspaced = g_strsplit(text, "\u00a0", -1); /* as pasted from a web page */
	g_autofree char *spaced = g_strjoinv(" ", unspaced);
	char **lines = g_regex_split_simple("\r\n?|\n", spaced, G_REGEX_RAW, 0), **section = lines;

	for (char **line = lines; *line; line++) {
		char *c = *line;

		while (*c && !(strchr(";#", *c) && (c == *line || g_ascii_isspace(c[-1]))))
			c++;
		*c = '\0';
		g_strstrip(*line);
	}
	while (*section && **section != '[')
		section++;
	for (char **line = lines; *section && line < section; line++)
		if (!strpbrk(*line, "=:"))
			**line = '\0';
	return lines;
}

/* Gives the number of the first bad line, or 0. GKeyFile could not tell that number. */
static int read_lines(struct reader *reader, const char *text)
{
	g_auto(GStrv) lines = lines_without_comments(text);
	g_autoptr(GString) section = g_string_new("");

	for (int i = 0; lines[i]; i++) {
		char *line = lines[i], *end = *line == '[' ? strchr(line, ']') : NULL;

		if (end) {
			*end = '\0';
			g_string_assign(section, line + 1);
			/* What follows a section is a remark, unless it sets something. */
			line = strchr(end + 1, '=') ? g_strchug(end + 1) : end;
		}
		if (!*line)
			continue;
		end = *line == '[' ? NULL : strpbrk(line, "=:");
		if (!end)
			return i + 1;
		*end = '\0';
		if (read_setting(reader, section->str, g_strchomp(line), g_strchug(end + 1)))
			return i + 1;
	}
	return 0;
}

static int read_file(struct config *config, const char *path, bool optional, struct error *err)
{
	g_autoptr(GString) overriding = g_string_new(NULL);
	struct reader reader = { config, .problem.text = "expected [section] or name = value",
				 .overriding = overriding };
	struct error unread;
	g_autofree char *saved = text_file_read(path, 1, &unread);
	int line;

	if (!saved && optional && errno == ENOENT)
		return 0;
	if (!saved)
		return fail(err, "%s; %s", unread.text,
			    errno == ENOENT ? "pfnl topo --write makes such a file" :
					      "put that right, or remove the file");
	line = read_lines(&reader, saved);
	if (line)
		line = fail(err, "%s:%d: %s; pfnl topo --write makes a good file to start from",
			    path, line, reader.problem.text);
	else if (!optional && !memchr(reader.seen, true, sizeof(reader.seen)))
		note("%s has no settings; each needs a line of its own", path);
	else if (overriding->len)
		note("%s overrides the calibration with %s; auto takes the calibrated value", path,
		     overriding->str + strlen(", "));
	return line;
}

/* One home folder may serve many machines. */
char *config_calibration_path(void)
{
	g_autofree char *folder = caller_config_folder();

	return xasprintf("%s/calibration-%s.ini", folder, g_get_host_name());
}

static bool replaces_all(const bool *calibrated, const bool *chosen)
{
	for (int id = 0; id < NODES_MAX; id++)
		if (calibrated[id] && chosen[id])
			return false;
	return memchr(calibrated, true, NODES_MAX) && memchr(chosen, true, NODES_MAX);
}

/* What was learnt of one slow tier says nothing of another. */
static void forget_calibrated_tier(struct config *config)
{
	static const enum key_id keys[] = { KEY_EVERY_PORT, KEY_FILTER, KEY_PORT_SPLITS,
					    KEY_EVERY_IDLE };

	for (const enum key_id *id = keys; id < keys + ARRAY_SIZE(keys); id++) {
		if (config->chosen[*id])
			continue;
		config->has[*id] = false;
		memset(key_field(*id, config).at, 0, config_keys[*id].size);
	}
}

static int load(struct config *config, const char *calibration, const char *path, struct error *err)
{
	g_autofree char *folder = caller_config_folder();
	g_autofree char *usual = xasprintf("%s/config.ini", folder);
	bool calibrated_nodes[NODES_MAX];

	*config = (struct config){ 0 };
	/* After su, HOME may be another user's closed folder. It holds none of the caller's settings. */
	if (stat(folder, &(struct stat){ 0 }) && errno == EACCES) {
		note("cannot look for %s: %m; going on without the settings there", folder);
		return path ? read_file(config, path, false, err) : 0;
	}
	if (calibration && read_file(config, calibration, true, err))
		return -1;
	memset(config->chosen, false, sizeof(config->chosen));
	memcpy(calibrated_nodes, config->slow_nodes, sizeof(calibrated_nodes));
	if (read_file(config, path ?: usual, !path, err))
		return -1;
	if (replaces_all(calibrated_nodes, config->slow_nodes))
		forget_calibrated_tier(config);
	return 0;
}

int config_load(struct config *config, const char *path, struct error *err)
{
	g_autofree char *calibration = config_calibration_path();

	return load(config, calibration, path, err);
}

int config_load_own(struct config *config, const char *path, struct error *err)
{
	return load(config, NULL, path, err);
}

static int apply_nodes(const struct config *config, struct topology *topology, struct error *err)
{
	bool present[NODES_MAX] = { false };

	for (struct node *node = topology->nodes; node < topology->nodes + topology->nr_nodes;
	     node++) {
		if (node->id < NODES_MAX) {
			node->slow = config->slow_nodes[node->id];
			present[node->id] = true;
		}
	}
	for (int id = 0; id < NODES_MAX; id++)
		if (config->slow_nodes[id] && !present[id])
			return fail(
				err,
				"the settings put node %d in the slow tier, but the machine has "
				"no such node; mend them, or run pfnl calibrate again",
				id);
	topology_match_devices(topology);
	return 0;
}

static void copy_keys(void *to, const void *from, const bool *has, enum key_id first,
		      enum key_id end)
{
	for (enum key_id id = first; id < end; id++)
		if (has[id])
			memcpy(key_field(id, to).at, key_field(id, from).at, config_keys[id].size);
}

static int check_ports(const struct slow_device *device, const struct topology *topology,
		       struct error *err)
{
	for (enum port_kind kind = 0; topology->nr_boxes && kind < PORT_KINDS; kind++) {
		const struct ports *ports = &device->ports[kind];

		for (const struct port *p = ports->list; p < ports->list + ports->nr; p++)
			if (!topology_box(topology, port_unit(kind), p->socket, p->id))
				return fail(
					err,
					"the settings name the port socket%d-%s%d, but the machine has no "
					"such box; mend them, or run pfnl calibrate again",
					p->socket, unit_label(port_unit(kind)), p->id);
	}
	return 0;
}

static int apply_devices(const struct config *config, struct topology *topology, struct error *err)
{
	topology_give_every_device(topology, &config->every.ports[PORT_M2PCIE],
				   config->every.from[FROM_NEAR].idle_ns);
	for (const struct device_config *d = config->devices;
	     d < config->devices + config->nr_devices; d++) {
		struct slow_device *device = topology_device(topology, d->values.node);

		if (!device && memchr(d->has, true, KEYS))
			note("node %d is not in the slow tier, so its settings are not used",
			     d->values.node);
		if (!device)
			continue;
		copy_keys(device, &d->values, d->has, KEY_SOCKET, KEYS);
		device->idle_shared &= !d->has[KEY_IDLE];
		device_settle_sockets(device);
	}
	for (size_t d = 0; d < topology->nr_devices; d++)
		if (check_ports(&topology->devices[d], topology, err))
			return -1;
	return 0;
}

int config_apply(const struct config *config, struct topology *topology, struct error *err)
{
	struct config now = { .tier = topology->tier };

	copy_keys(&now, config, config->has, 0, KEY_INFLUX);
	topology->tier = now.tier;
	if (slow_nodes_settle(config, topology, err) ||
	    (config->has[KEY_NODES] && apply_nodes(config, topology, err)))
		return -1;
	return apply_devices(config, topology, err);
}

void config_apply_latencies(const struct config *config, struct topology *topology)
{
	struct config now = { .tier = topology->tier };

	copy_keys(&now, config, config->has, KEY_FLAT + 1, KEY_EVERY_IDLE);
	topology->tier = now.tier;
	topology_give_every_device(topology, &(struct ports){ 0 },
				   config->every.from[FROM_NEAR].idle_ns);
	for (struct slow_device *d = topology->devices;
	     d < topology->devices + topology->nr_devices; d++) {
		const struct device_config *given = config_device(config, d->node);

		if (!given)
			continue;
		copy_keys(d, &given->values, given->has, KEY_IDLE, KEY_IDLE + VANTAGES);
		d->idle_shared &= !given->has[KEY_IDLE];
	}
}
