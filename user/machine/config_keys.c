// SPDX-License-Identifier: GPL-2.0
#include "machine/config_keys.h"

#include <math.h>

#include "base/memory.h"
#include "data/selection.h"

#define SEPARATORS ",; \t"
/* No load is served faster, so less than this was meant in another unit. */
#define LATENCY_MIN_NS 5

/* Takes lists such as 2,4-5, in which a number may follow the word. */
static bool parse_ids(bool *ids, int nr, const char *word, const char *value)
{
	while (*(value += strspn(value, SEPARATORS))) {
		struct range range;

		if (!strncasecmp(value, word, strlen(word))) {
			value += strlen(word);
			continue;
		}
		if (!range_take(&value, &range) || range.first > range.last || range.last >= nr)
			return false;
		while (range.first <= range.last)
			ids[range.first++] = true;
	}
	return true;
}

static bool parse_nodes(struct field field, const char *value)
{
	return !strcasecmp(value, "none") || parse_ids(field.at, NODES_MAX, "node", value);
}

static void print_nodes(struct field field, GString *text)
{
	for (int id = 0; id < NODES_MAX; id++)
		if (((const bool *)field.at)[id])
			g_string_append_printf(text, "%s%d", text->len ? "," : "", id);
	g_string_append(text, text->len ? "" : "none");
}

static bool parse_sockets(struct field field, const char *value)
{
	bool ids[32] = { false }, good = parse_ids(ids, ARRAY_SIZE(ids), "socket", value);

	for (size_t id = 0; id < ARRAY_SIZE(ids); id++)
		*(unsigned int *)field.at |= ids[id] ? BIT(id) : 0;
	return good;
}

static void print_sockets(struct field field, GString *text)
{
	for (unsigned int id = 0; id < 32; id++)
		if (*(const unsigned int *)field.at & BIT(id))
			g_string_append_printf(text, "%s%u", text->len ? "," : "", id);
}

static enum unit unit_of_port_key(const struct key *key)
{
	return port_unit(key == &config_keys[KEY_EVERY_PORT] ? PORT_M2PCIE :
							       key - &config_keys[KEY_PORTS]);
}

static bool parse_ports(struct field field, const char *value)
{
	g_auto(GStrv) words = g_strsplit_set(value, SEPARATORS, -1);
	enum unit unit = unit_of_port_key(field.key);
	g_autofree char *pattern =
		xasprintf("^socket(\\d{1,4})[-_](?:%s|%s%s)(\\d{1,4})$", unit_label(unit),
			  unit_name(unit), unit == UNIT_M2PCIE ? "|FlexBus" : "");
	g_autoptr(GRegex) box = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
	struct ports *ports = field.at;

	for (char **word = words; *word; word++) {
		g_autoptr(GMatchInfo) match = NULL;
		struct port port;
		int at;

		if (!**word)
			continue;
		if (!g_regex_match(box, *word, 0, &match) || ports->nr == PORTS_MAX)
			return false;
		g_match_info_fetch_pos(match, 2, &at, NULL);
		port.socket = (int)strtol(*word + strlen("socket"), NULL, 10);
		port.id = (int)strtol(*word + at, NULL, 10);
		if (!ports_have(ports, port.socket, port.id))
			ports->list[ports->nr++] = port;
	}
	return ports->nr;
}

static void print_ports(struct field field, GString *text)
{
	char names[PORT_NAMES_MAX];

	g_string_append(text, ports_name(field.at, unit_of_port_key(field.key), names));
}

/* Gives the word's place in the list, or -1. */
static int find_word(const char *const *words, size_t nr, const char *word)
{
	if (!strncasecmp(word, "cxl_", 4) || !strncasecmp(word, "cxl-", 4))
		word += 4;
	while (nr-- && strcasecmp(word, words[nr]) != 0)
		;
	return (int)nr;
}

static bool parse_filter(struct field field, const char *value)
{
	int filter = find_word(cxl_filter_names, CXL_FILTERS, value);

	*(enum cxl_filter *)field.at = (enum cxl_filter)filter;
	return filter >= 0;
}

static void print_filter(struct field field, GString *text)
{
	g_string_append(text, cxl_filter_names[*(const enum cxl_filter *)field.at]);
}

/* One word may stand for all of a key's paths. */
static bool parse_seen(struct field field, const char *value)
{
	g_auto(GStrv) words = g_strsplit_set(value, SEPARATORS, -1);
	enum seen_as *seen = field.at;
	size_t nr = 0, room = field.key->size / sizeof(*seen);

	for (char **word = words; *word; word++) {
		int found = find_word(seen_as_names, SEEN_WAYS, *word);

		if (!**word)
			continue;
		if (found < 0 || nr == room)
			return false;
		for (size_t i = nr++; i < room; i++)
			seen[i] = (enum seen_as)found;
	}
	return nr == 1 || nr == room;
}

static void print_seen(struct field field, GString *text)
{
	const enum seen_as *seen = field.at;
	bool tried = false;

	for (size_t i = 0; i < field.key->size / sizeof(*seen); i++) {
		g_string_append_printf(text, "%s%s", i ? "," : "", seen_as_names[seen[i]]);
		tried |= seen[i] != SEEN_UNTRIED;
	}
	g_string_truncate(text, tried ? text->len : 0);
}

static const char *const no_and_yes[] = { "no", "yes", "false", "true", "off", "on", "0", "1" };

static bool parse_bool(struct field field, const char *value)
{
	int word = find_word(no_and_yes, ARRAY_SIZE(no_and_yes), value);

	*(bool *)field.at = word % 2;
	return word >= 0;
}

static void print_bool(struct field field, GString *text)
{
	g_string_append(text, no_and_yes[*(const bool *)field.at]);
}

static bool parse_answer(struct field field, const char *value)
{
	bool yes, good = parse_bool((struct field){ &yes, field.key }, value);

	*(enum port_reads *)field.at = yes ? PORT_READS_YES : PORT_READS_NO;
	return good;
}

static void print_answer(struct field field, GString *text)
{
	if (*(const enum port_reads *)field.at)
		g_string_append(text,
				no_and_yes[*(const enum port_reads *)field.at == PORT_READS_YES]);
}

static bool parse_at_least(double *number, double least, const char *unit, const char *value)
{
	char *end;

	*number = strtod(value, &end);
	end += strspn(end, " ");
	return (!*end || !strcasecmp(end, unit)) && isfinite(*number) && *number >= least;
}

static bool parse_ns(struct field field, const char *value)
{
	return parse_at_least(field.at, LATENCY_MIN_NS, "ns", value);
}

static bool parse_number(struct field field, const char *value)
{
	return parse_at_least(field.at, 0.1, "", value);
}

static void print_number(struct field field, GString *text)
{
	if (*(const double *)field.at > 0)
		g_string_printf(text, "%.1f", *(const double *)field.at);
}

static bool parse_tcp_port(struct field field, const char *value)
{
	guint64 port = 0;
	bool good = g_ascii_string_to_unsigned(value, 10, 1, 65535, &port, NULL);

	*(unsigned int *)field.at = (unsigned int)port;
	return good;
}

static void print_tcp_port(struct field field, GString *text)
{
	if (*(const unsigned int *)field.at)
		g_string_printf(text, "%u", *(const unsigned int *)field.at);
}

static bool parse_text(struct field field, const char *value)
{
	return g_strlcpy(field.at, value, field.key->size) < field.key->size;
}

static void print_text(struct field field, GString *text)
{
	g_string_append(text, field.at);
}

/* clang-format off */
static const struct spelling_of_value
	as_nodes = { parse_nodes, print_nodes, "node numbers such as 4 or 4,5, or none, or auto" },
	as_sockets = { parse_sockets, print_sockets, "socket numbers such as 1 or 0,1, or auto" },
	as_ports = { parse_ports, print_ports,
		     "one box of its kind or several, such as socket1-PCIe5 or socket1-CXLCM2, or auto" },
	as_filter = { parse_filter, print_filter, "acc, exp, remote or auto" },
	as_seen = { parse_seen, print_seen,
		    "cxl, acc, exp, pmm, dram, remote-dram or none: one for all its paths, or for each" },
	as_bool = { parse_bool, print_bool, "yes or no" },
	as_answer = { parse_answer, print_answer, "yes or no" },
	as_ns = { parse_ns, print_number,
		  "nanoseconds, from 5 and with a decimal point, such as 355.3" },
	as_number = { parse_number, print_number, "a number above 0, such as 32 or 56.7" },
	as_tcp_port = { parse_tcp_port, print_tcp_port, "a port number, such as 8086" },
	as_text = { parse_text, print_text, "something shorter" };

#define FIELD(type, field)	offsetof(struct type, field), sizeof(((struct type *)0)->field)
#define KEY(section, name, as, field, help)	{ section, name, &(as), FIELD(config, field), help }
#define NODE_KEY(name, as, field, help)		{ NULL, name, &(as), FIELD(slow_device, field), help }

const struct key config_keys[KEYS] = {
	[KEY_NODES] = KEY("slow-tier", "nodes", as_nodes, slow_nodes,
			  "The NUMA nodes of the slow tier, or none."),
	[KEY_EVERY_PORT] = KEY("slow-tier", "port", as_ports, every.ports[PORT_M2PCIE],
			       "Its M2PCIe box, such as socket1-PCIe5."),
	[KEY_FILTER] = KEY("slow-tier", "filter", as_filter, tier.filter,
			   "What the CHAs call it: acc or exp; remote if another socket's DRAM stands in."),
	[KEY_PORT_SPLITS] = KEY("slow-tier", "port-splits", as_bool, tier.port_splits,
				"Whether the port tells loads from stores."),
	[KEY_FLAT] = KEY("slow-tier", "flat-memory-mode", as_bool, tier.flat,
			 "Whether the processor swaps lines between DRAM and CXL."),

	KEY("idle-latency", "llc", as_ns, tier.idle_llc_ns,
	    "Of a demand read at the CHA, in ns. pfnl calibrate measures them."),
	KEY("idle-latency", "dram", as_ns, tier.idle_dram_ns, NULL),
	KEY("idle-latency", "remote-dram", as_ns, tier.idle_remote_ns, NULL),
	[KEY_EVERY_IDLE] = KEY("idle-latency", "cxl", as_ns, every.from[FROM_NEAR].idle_ns, NULL),

	[KEY_INFLUX] = KEY("influx", "address", as_text, influx.address, "localhost"),
	KEY("influx", "port", as_tcp_port, influx.port, "8086"),
	KEY("influx", "database", as_text, influx.database, "pfnl"),
	KEY("influx", "org", as_text, influx.org, ""),
	KEY("influx", "bucket", as_text, influx.bucket, ""),
	KEY("influx", "token-file", as_text, influx.token_file, ""),
	[KEY_EVENT_LIST] = KEY("events", "list", as_text, event_list, "~/perfmon"),

	[KEY_SOCKET] = NODE_KEY("socket", as_sockets, sockets, "Where it is, and its boxes."),
	[KEY_PORTS] = NODE_KEY("port", as_ports, ports[PORT_M2PCIE], NULL),
	NODE_KEY("cxlcm", as_ports, ports[PORT_CXLCM], NULL),
	NODE_KEY("cxldp", as_ports, ports[PORT_CXLDP], NULL),
	[KEY_IDLE] = NODE_KEY("idle-latency", as_ns, from[FROM_NEAR].idle_ns, NULL),
	NODE_KEY("far-idle-latency", as_ns, from[FROM_FAR].idle_ns, NULL),
	NODE_KEY("cha", as_seen, from[FROM_NEAR].cha,
		 "What counters call it, for DRd, RFO and HWPF; far is from another socket."),
	NODE_KEY("core", as_seen, from[FROM_NEAR].core, NULL),
	NODE_KEY("retired-loads", as_seen, from[FROM_NEAR].retired, NULL),
	NODE_KEY("far-cha", as_seen, from[FROM_FAR].cha, NULL),
	NODE_KEY("far-core", as_seen, from[FROM_FAR].core, NULL),
	NODE_KEY("far-retired-loads", as_seen, from[FROM_FAR].retired, NULL),
	NODE_KEY("write-bytes", as_number, write_bytes,
		 "The bytes in a write's insert at its port, and whether that counts reads and writes."),
	NODE_KEY("port-reads", as_answer, port_reads, NULL),
	NODE_KEY("port-writes", as_answer, port_writes, NULL),
	NODE_KEY("peak-read", as_number, peak_mb_s, "The most that it can read, in MB/s."),
	NODE_KEY("sample-label", as_text, sample_label,
		 "What samples call it, and one in how many of its loads they count."),
	NODE_KEY("sample-one-in", as_number, sample_one_in, NULL),
};
/* clang-format on */

enum key_id key_for_one_device(enum key_id id)
{
	return id == KEY_EVERY_PORT ? KEY_PORTS : id == KEY_EVERY_IDLE ? KEY_IDLE : KEYS;
}
