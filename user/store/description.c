// SPDX-License-Identifier: GPL-2.0
/*
 * One function for each section both writes and reads it, so the two cannot drift apart.
 * A later release may add sections, or fields at a section's end; it may change none.
 */
#include "store/description.h"

#include <limits.h>
#include <string.h>

#include "base/memory.h"

/* Far beyond any machine: they keep a forged file from asking for all memory. */
enum {
	WORDS_MAX = 1 << 22,
	ID_MAX = 1 << 16,
	DECIMALS_MAX = 19
};

/* If out is set, it encodes, and leaves the run as it is. Otherwise it decodes from in. */
struct codec {
	struct bytes *out;
	struct cursor in;
	struct run *run;
	struct identity *identity;
	struct ending *ending;
};

static int64_t code_number(struct codec *codec, int64_t number, int64_t least, int64_t most)
{
	if (codec->out) {
		put_number(codec->out, zigzag((uint64_t)number));
		return number;
	}
	number = (int64_t)unzigzag(get_number(&codec->in));
	if (number >= least && number <= most)
		return number;
	codec->in.bad = true;
	return 0;
}

#define CODE_IN(codec, field, least, most)                                          \
	do {                                                                        \
		int64_t number = code_number(codec, (int64_t)(field), least, most); \
		if (!(codec)->out)                                                  \
			(field) = (__typeof__(field))number;                        \
	} while (0)

#define CODE(codec, field) CODE_IN(codec, field, INT64_MIN, INT64_MAX)
#define CODE_ID(codec, field) CODE_IN(codec, field, ANY, ID_MAX)

static size_t code_count(struct codec *codec, size_t count)
{
	if (!codec->out)
		return get_count(&codec->in, 1);
	put_number(codec->out, count);
	return count;
}

/* Reading grows the array only as its elements turn out to be there. */
#define CODE_ARRAY(codec, array, nr, code_element)                              \
	do {                                                                    \
		size_t count = code_count(codec, nr);                           \
		for (size_t i = 0; i < count && !(codec)->in.bad; i++) {        \
			if (!(codec)->out)                                      \
				memset(APPEND(array, nr), 0, sizeof(*(array))); \
			code_element(codec, &(array)[i]);                       \
		}                                                               \
	} while (0)

static void code_double(struct codec *codec, double *field)
{
	uint64_t bits;

	memcpy(&bits, field, sizeof(bits));
	CODE(codec, bits);
	if (!codec->out)
		memcpy(field, &bits, sizeof(bits));
}

static void code_chars(struct codec *codec, char *text, size_t room)
{
	struct cursor in;

	if (codec->out) {
		put_number(codec->out, strnlen(text, room - 1));
		bytes_append(codec->out, text, strnlen(text, room - 1));
		return;
	}
	in = get_bytes(&codec->in, get_below(&codec->in, room));
	memcpy(text, in.at, (size_t)(in.end - in.at));
}

/* Its length is stored plus one, and 0 stands for NULL. */
static void code_string(struct codec *codec, char **text)
{
	size_t size = code_count(codec, *text ? strlen(*text) + 1 : 0);
	struct cursor in;

	if (!size)
		return;
	if (codec->out) {
		bytes_append(codec->out, *text, size - 1);
		return;
	}
	in = get_bytes(&codec->in, size - 1);
	*text = memcpy(xcalloc(size, 1), in.at, (size_t)(in.end - in.at));
}

static void code_identity(struct codec *codec)
{
	code_string(codec, &codec->run->name);
	code_string(codec, &codec->identity->asked_name);
	code_string(codec, &codec->run->host);
	code_string(codec, &codec->run->application);
	CODE_IN(codec, codec->run->started_ns, INT64_MIN, INT64_MAX);
	CODE_IN(codec, codec->identity->created_ns, 0, INT64_MAX);
	CODE(codec, codec->identity->monotonic_ns);
	codec->in.bad |= !codec->run->name || !codec->identity->asked_name;
}

static void code_cpu(struct codec *codec, struct cpu *cpu)
{
	CODE_ID(codec, cpu->id);
	CODE_ID(codec, cpu->socket);
	CODE_ID(codec, cpu->node);
}

static void code_node(struct codec *codec, struct node *node)
{
	CODE_ID(codec, node->id);
	CODE_ID(codec, node->socket);
	CODE(codec, node->bytes);
	CODE(codec, node->slow);
}

static void code_box(struct codec *codec, struct box *box)
{
	CODE_IN(codec, box->unit, 0, UNITS - 1);
	CODE_ID(codec, box->socket);
	CODE_ID(codec, box->id);
	CODE_ID(codec, box->cluster);
	CODE(codec, box->counters);
}

static void code_topology(struct codec *codec)
{
	struct topology *topology = &codec->run->topology;

	code_chars(codec, topology->processor, sizeof(topology->processor));
	code_chars(codec, topology->brand, sizeof(topology->brand));
	CODE(codec, topology->family);
	CODE(codec, topology->model);
	CODE(codec, topology->stepping);
	code_double(codec, &topology->tsc_hz);
	CODE_IN(codec, topology->nr_sockets, 0, ID_MAX);
	CODE_IN(codec, topology->nr_clusters, 0, ID_MAX);
	CODE_ARRAY(codec, topology->cpus, topology->nr_cpus, code_cpu);
	CODE_ARRAY(codec, topology->nodes, topology->nr_nodes, code_node);
	CODE_ARRAY(codec, topology->boxes, topology->nr_boxes, code_box);
}

static void code_ports(struct codec *codec, struct ports *ports)
{
	CODE_IN(codec, ports->nr, 0, PORTS_MAX);
	for (size_t i = 0; i < ports->nr; i++) {
		CODE_IN(codec, ports->list[i].socket, 0, ID_MAX);
		CODE_IN(codec, ports->list[i].id, 0, ID_MAX);
	}
}

static void code_sight(struct codec *codec, struct sight *sight)
{
	for (size_t path = 0; path < SEEN_PATHS; path++) {
		CODE_IN(codec, sight->cha[path], 0, SEEN_WAYS - 1);
		CODE_IN(codec, sight->core[path], 0, SEEN_WAYS - 1);
	}
	CODE_IN(codec, sight->retired, 0, SEEN_WAYS - 1);
	code_double(codec, &sight->idle_ns);
}

static void code_device(struct codec *codec, struct slow_device *device)
{
	CODE_ID(codec, device->node);
	CODE_IN(codec, device->kind, 0, KINDS - 1);
	CODE(codec, device->sockets);
	CODE(codec, device->claim.ns);
	CODE(codec, device->claim.mb_s);
	for (size_t kind = 0; kind < PORT_KINDS; kind++)
		code_ports(codec, &device->ports[kind]);
	for (size_t side = 0; side < VANTAGES; side++)
		code_sight(codec, &device->from[side]);
	CODE(codec, device->idle_shared);
	code_double(codec, &device->write_bytes);
	CODE_IN(codec, device->port_reads, 0, PORT_READS_ANSWERS - 1);
	CODE_IN(codec, device->port_writes, 0, PORT_READS_ANSWERS - 1);
	code_double(codec, &device->peak_mb_s);
	code_chars(codec, device->sample_label, sizeof(device->sample_label));
	code_double(codec, &device->sample_one_in);
}

/* Release 0.1.0 has one port and one idle latency for the whole slow tier, and no devices. */
static void code_tier(struct codec *codec)
{
	struct topology *topology = &codec->run->topology;
	struct slow_tier *tier = &topology->tier;
	struct port port = { ANY, ANY };
	double idle_ns = 0;

	CODE_IN(codec, tier->filter, 0, CXL_FILTERS - 1);
	CODE_ID(codec, port.socket);
	CODE_ID(codec, port.id);
	CODE(codec, tier->port_splits);
	code_double(codec, &tier->idle_llc_ns);
	code_double(codec, &tier->idle_dram_ns);
	code_double(codec, &tier->idle_remote_ns);
	code_double(codec, &idle_ns);
	if (!codec->out && codec->in.at == codec->in.end) {
		struct ports ports = { port.socket != ANY && port.id != ANY, { port } };

		topology_match_devices(topology);
		topology_give_every_device(topology, &ports, idle_ns);
		return;
	}
	CODE(codec, tier->flat);
	CODE(codec, tier->has_optane);
	CODE_ARRAY(codec, topology->devices, topology->nr_devices, code_device);
	if (!codec->out && codec->in.at == codec->in.end)
		return;
	for (size_t n = 0; n < topology->nr_nodes; n++)
		CODE(codec, topology->nodes[n].mixed);
}

static void code_event(struct codec *codec, struct event *event)
{
	code_chars(codec, event->name, sizeof(event->name));
	CODE_IN(codec, event->unit, 0, UNITS - 1);
	CODE(codec, event->config);
	CODE(codec, event->config1);
	CODE(codec, event->derived);
	CODE(codec, event->clock);
	CODE_IN(codec, event->decimals, 0, DECIMALS_MAX);
	code_chars(codec, event->measure, sizeof(event->measure));
}

static void code_group(struct codec *codec, struct group *group)
{
	CODE_IN(codec, group->size, 0, GROUP_SIZE_MAX);
	for (size_t i = 0; i < group->size; i++)
		CODE_IN(codec, group->events[i], NO_EVENT,
			(int64_t)codec->run->layout.nr_events - 1);
}

static void code_cpu_id(struct codec *codec, int *id)
{
	CODE_ID(codec, *id);
}

static void code_layout(struct codec *codec)
{
	struct layout *layout = &codec->run->layout;
	size_t nr_boxes = codec->run->topology.nr_boxes, nr_units = UNITS;

	CODE_ARRAY(codec, layout->events, layout->nr_events, code_event);
	CODE_IN(codec, nr_units, 0, UNITS);
	for (struct rotation *r = layout->rotations; r < layout->rotations + nr_units; r++)
		CODE_ARRAY(codec, r->groups, r->nr_groups, code_group);
	if (!codec->out)
		layout->seats = xcalloc(nr_boxes, sizeof(*layout->seats));
	for (size_t box = 0; box < nr_boxes; box++) {
		CODE(codec, layout->seats[box].counted);
		CODE(codec, layout->seats[box].phase);
	}
	CODE_ARRAY(codec, layout->cpus, layout->nr_cpus, code_cpu_id);
	CODE(codec, layout->prescaled);
	CODE(codec, layout->tick_ns);
	CODE(codec, layout->ticks_per_snapshot);
	CODE(codec, layout->snapshots_per_core_span);
	if (!codec->out && codec->in.at == codec->in.end) /* 0.1.0 has no weights */
		return;
	for (size_t g = 0; g < layout->rotations[UNIT_CORE].nr_groups; g++)
		CODE_IN(codec, layout->rotations[UNIT_CORE].groups[g].weight, 0, UINT8_MAX);
}

static void code_fact(struct codec *codec, struct fact *fact)
{
	code_string(codec, &fact->key);
	code_string(codec, &fact->text);
	codec->in.bad |= !fact->key || !fact->text;
}

static void code_facts(struct codec *codec)
{
	CODE_ARRAY(codec, codec->run->facts, codec->run->nr_facts, code_fact);
}

static void code_sampling(struct codec *codec)
{
	struct sampling *sampling = &codec->run->sampling;

	for (size_t kind = 0; kind < SAMPLE_KINDS; kind++)
		CODE(codec, sampling->periods[kind]);
	CODE(codec, sampling->threshold);
	code_chars(codec, sampling->missing, sizeof(sampling->missing));
	if (codec->out || codec->in.at < codec->in.end) /* 0.1.0 has no rate */
		CODE(codec, sampling->rate);
}

static void code_ending(struct codec *codec)
{
	CODE_IN(codec, codec->ending->exit_status, -1, INT_MAX);
	CODE(codec, codec->ending->chunks);
	if (!codec->out && codec->in.at == codec->in.end)
		return;
	CODE(codec, codec->ending->snapshots);
	CODE(codec, codec->ending->marks);
}

/* A section's tag is its place in its list, from 1. */
typedef void section_coder(struct codec *codec);
static section_coder *const opening[] = { code_identity, code_topology, code_tier, code_layout,
					  code_facts,	 code_sampling, NULL };
static section_coder *const closing[] = { code_ending, code_facts, NULL };

static void encode(struct codec *codec, section_coder *const *sections)
{
	codec->out->size = 0;
	put_number(codec->out, RECORDING_FORMAT);
	for (uint8_t i = 0; sections[i]; i++) {
		size_t start = section_begin(codec->out, i + 1);

		sections[i](codec);
		section_end(codec->out, start);
	}
}

static bool decode(struct codec *codec, section_coder *const *sections, struct cursor content)
{
	if (get_number(&content) != RECORDING_FORMAT)
		return false;
	for (uint8_t i = 0, tag; sections[i]; i++) {
		if (sections[i] == code_sampling && content.at == content.end)
			break; /* the last section is optional */
		if (!get_section(&content, &tag, &codec->in) || tag != i + 1)
			return false;
		sections[i](codec);
		if (codec->in.bad)
			return false;
	}
	return true;
}

/* Encoding only reads, so const may be cast away. */
void opening_encode(struct bytes *content, const struct run *run, const struct identity *identity)
{
	encode(&(struct codec){ content, .run = (void *)run, .identity = (void *)identity },
	       opening);
}

void closing_encode(struct bytes *content, const struct run *run, const struct ending *ending)
{
	encode(&(struct codec){ content, .run = (void *)run, .ending = (void *)ending }, closing);
}

bool opening_decode(struct cursor content, struct run *run, struct identity *identity)
{
	if (!decode(&(struct codec){ .run = run, .identity = identity }, opening, content))
		return false;
	layout_finish(&run->layout, &run->topology);
	return run->layout.nr_words <= WORDS_MAX &&
	       run->layout.rotations[UNIT_CORE].nr_words <= WORDS_MAX;
}

bool closing_decode(struct cursor content, struct run *run, struct ending *ending)
{
	struct ending found = { .closed = true };
	struct run later = { 0 };
	bool sound = decode(&(struct codec){ .run = &later, .ending = &found }, closing, content);

	for (size_t i = 0; sound && i < later.nr_facts; i++)
		run_set_fact(run, later.facts[i].key, "%s", later.facts[i].text);
	if (sound)
		*ending = found;
	run_free(&later);
	return sound;
}
