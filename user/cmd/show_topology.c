// SPDX-License-Identifier: GPL-2.0
#include <glib.h>
#include <math.h>

#include "base/memory.h"
#include "data/selection.h"
#include "cmd/show.h"
#include "machine/processor.h"

#define MORE "\n           " /* starts a further line about a device */

int show_format(const char *format, bool *json, struct error *err)
{
	*json = format && !strcasecmp(format, "json");
	if (format && !*json && strcasecmp(format, "table") != 0)
		return fail_usage(err, "this command prints a table or json, not '%s'", format);
	return 0;
}

void print_ids(json_t *ids, FILE *out)
{
	size_t nr = json_array_size(ids);

	for (size_t first = 0, last; first < nr; first = last + 1) {
		json_int_t id = json_integer_value(json_array_get(ids, first));

		for (last = first; last + 1 < nr; last++)
			if (json_integer_value(json_array_get(ids, last + 1)) !=
			    id + (json_int_t)(last + 1 - first))
				break;
		fprintf(out, "%s%lld", first ? "," : "", id);
		if (last > first)
			fprintf(out, "-%lld", id + (json_int_t)(last - first));
	}
	json_decref(ids);
}

json_t *box_ids(const struct topology *topology, const struct layout *layout, int socket,
		enum unit unit)
{
	json_t *ids = json_array();

	for (size_t b = 0; b < topology->nr_boxes; b++)
		if (topology->boxes[b].socket == socket && topology->boxes[b].unit == unit &&
		    (!layout || layout->seats[b].counted))
			json_array_append_new(ids, json_integer(topology->boxes[b].id));
	return ids;
}

static const char *tier_name(const struct topology *topology, const struct node *node,
			     const struct device *device)
{
	if (device && device->mixed && !node->slow)
		return "mixed";
	if (device && !device_may_be_cxl(device))
		return node->slow ? "slow" : device_kind_names[device->kind];
	if (node->slow)
		return processor_has_cxl(topology_processor(topology)) ? "CXL" : "slow";
	return node->bytes || node->socket != ANY ? "DRAM" : "none";
}

static json_t *cpu_ids(const struct topology *topology, int node)
{
	json_t *ids = json_array();

	for (size_t i = 0; i < topology->nr_cpus; i++)
		if (topology->cpus[i].node == node)
			json_array_append_new(ids, json_integer(topology->cpus[i].id));
	return ids;
}

/* A socket's clusters are its nodes, in order. */
static int cluster_of(const struct topology *topology, const struct node *node)
{
	int cluster = 0;

	for (const struct node *before = topology->nodes; before < node; before++)
		cluster += before->socket == node->socket;
	return cluster;
}

static json_t *cha_ids(const struct topology *topology, const struct node *node)
{
	json_t *ids = json_array();

	for (const struct box *box = topology->boxes; box < topology->boxes + topology->nr_boxes;
	     box++)
		if (box->unit == UNIT_CHA && box->socket == node->socket &&
		    box->cluster == cluster_of(topology, node))
			json_array_append_new(ids, json_integer(box->id));
	return ids;
}

/* The M2PCIe ports of all the devices; NULL unless every device's is known. */
static char *port_names(const struct topology *topology)
{
	struct ports all = { 0 };
	char names[PORT_NAMES_MAX];

	for (size_t d = 0; d < topology->nr_devices; d++) {
		const struct ports *own = &topology->devices[d].ports[PORT_M2PCIE];

		if (!own->nr)
			return NULL;
		for (const struct port *p = own->list; p < own->list + own->nr; p++)
			if (all.nr < PORTS_MAX && !ports_have(&all, p->socket, p->id))
				all.list[all.nr++] = *p;
	}
	return all.nr ? xstrdup(ports_name(&all, UNIT_M2PCIE, names)) : NULL;
}

static json_t *known(json_int_t number, json_int_t unknown)
{
	return number == unknown ? NULL : json_integer(number);
}

/* What the calibration and the settings say of a device that sysfs shows. */
static const struct slow_device *learnt_of(const struct topology *topology, const struct device *d)
{
	static const struct slow_device nothing;
	bool in_tier = d->node != ANY && d->state != STATE_DEVDAX;

	return (in_tier ? topology_device(topology, d->node) : NULL) ?: &nothing;
}

static json_t *device_json(const struct device *d, const struct slow_device *learnt)
{
	json_t *all = json_pack("{ss* ss ss so* so* so* so* so* so* so* so* so*}", "name",
				*d->name ? d->name : NULL, "kind", device_kind_names[d->kind],
				"state", device_state_names[d->state], "node", known(d->node, ANY),
				"socket", known(only_socket(learnt->sockets ?: d->sockets), ANY),
				"bytes", known((json_int_t)d->bytes, 0), "ways", known(d->ways, 0),
				"firmware_read_ns", known(d->claim.ns, 0), "firmware_read_mb_s",
				known(d->claim.mb_s, 0), "idle_ns",
				known(llround(learnt->from[FROM_NEAR].idle_ns), 0), "far_idle_ns",
				known(llround(learnt->from[FROM_FAR].idle_ns), 0), "peak_read_mb_s",
				known(llround(learnt->peak_mb_s), 0));
	char names[PORT_NAMES_MAX];

	for (enum port_kind kind = 0; kind < PORT_KINDS; kind++)
		if (*ports_name(&learnt->ports[kind], port_unit(kind), names))
			json_object_set_new(all, kind ? unit_name(port_unit(kind)) : "port",
					    json_string(names));
	return all;
}

json_t *topology_json(const struct topology *topology, const struct devices *devices)
{
	json_t *nodes = json_array(), *found = json_array();
	json_auto_t *boxes = json_array();
	g_autofree char *port = port_names(topology);
	char name[COMPONENT_NAME_MAX];

	for (const struct node *n = topology->nodes; n < topology->nodes + topology->nr_nodes;
	     n++) {
		const char *tier = tier_name(topology, n, device_in_node(devices, n->id));
		int cluster = n->socket == ANY ? ANY : cluster_of(topology, n);

		json_array_append_new(nodes, json_pack("{si ss sI so* so* so}", "node", n->id,
						       "tier", tier, "bytes", (json_int_t)n->bytes,
						       "socket", known(n->socket, ANY), "cluster",
						       known(cluster, ANY), "cpus",
						       cpu_ids(topology, n->id)));
	}
	for (const struct box *b = topology->boxes; b < topology->boxes + topology->nr_boxes; b++)
		json_array_append_new(
			boxes,
			json_pack("{ss ss si si si}", "component",
				  range_name(b->unit, &(struct range){ b->socket, b->id, b->id },
					     name),
				  "unit", unit_name(b->unit), "socket", b->socket, "id", b->id,
				  "counters", (int)b->counters));
	for (size_t i = 0; i < devices->nr; i++)
		json_array_append_new(found, device_json(&devices->list[i],
							 learnt_of(topology, &devices->list[i])));
	return json_pack(
		"{ss* ss* si si ss ss* so so* so}", "brand", topology->brand, "processor",
		*topology->processor ? topology->processor : NULL, "sockets",
		(int)topology->nr_sockets, "clusters", (int)topology->nr_clusters, "filter",
		topology_has_slow_tier(topology) ? cxl_filter_names[topology->tier.filter] : "none",
		"port", port, "nodes", nodes, "boxes",
		topology->nr_boxes ? json_incref(boxes) : NULL, "devices", found);
}

static void print_node(const struct topology *topology, const struct node *node,
		       const struct device *device, FILE *out)
{
	json_auto_t *cpus = cpu_ids(topology, node->id), *chas = cha_ids(topology, node);

	fprintf(out, "  node %-3d %-6s %6.1f GiB  ", node->id, tier_name(topology, node, device),
		(double)node->bytes / (1 << 30));
	if (node->socket == ANY) {
		fputs("no CPUs\n", out);
		return;
	}
	fprintf(out, "socket %d", node->socket);
	if (topology->nr_clusters > 1)
		fprintf(out, ", SNC cluster %d", cluster_of(topology, node));
	fputs(json_array_size(cpus) ? ", CPUs " : ", no CPU online", out);
	print_ids(json_incref(cpus), out);
	if (topology->nr_clusters > 1 && json_array_size(chas)) {
		fputs(", CHAs ", out);
		print_ids(json_incref(chas), out);
		fputs(" (assumed)", out);
	}
	fputc('\n', out);
}

static void print_learnt(const struct slow_device *learnt, FILE *out)
{
	const char *lead = MORE "behind ";
	char names[PORT_NAMES_MAX];

	for (enum port_kind kind = 0; kind < PORT_KINDS; kind++) {
		if (!*ports_name(&learnt->ports[kind], port_unit(kind), names))
			continue;
		fprintf(out, "%s%s", lead, names);
		lead = " and ";
	}
	for (enum vantage from = 0; from < VANTAGES; from++)
		if (learnt->from[from].idle_ns > 0)
			fprintf(out, MORE "an idle read takes %.0f ns from %s socket",
				learnt->from[from].idle_ns,
				from == FROM_NEAR ? "its own" : "another");
	if (learnt->peak_mb_s > 0)
		fprintf(out, MORE "reads at most %.0f MB/s", learnt->peak_mb_s);
}

static void print_device(const struct device *d, const struct slow_device *learnt, FILE *out)
{
	int socket = only_socket(learnt->sockets ?: d->sockets);

	fprintf(out, "  %-8s %s, %s", *d->name ? d->name : "device",
		d->kind == KIND_UNKNOWN ? "kind not known" : device_kind_names[d->kind],
		device_state_names[d->state]);
	if (d->bytes)
		fprintf(out, ", %.1f GiB", (double)d->bytes / (1 << 30));
	if (d->node != ANY)
		fprintf(out, ", %snode %d", d->state == STATE_DEVDAX ? "for " : "", d->node);
	if (socket != ANY)
		fprintf(out, ", socket %d", socket);
	if (d->ways > 1)
		fprintf(out, ", interleaved %ld ways", d->ways);
	print_learnt(learnt, out);
	if (d->claim.ns)
		fprintf(out, MORE "firmware claims %ld ns for a read", d->claim.ns);
	if (d->claim.mb_s)
		fprintf(out, MORE "firmware claims %ld MB/s of reads", d->claim.mb_s);
	fputs(d->mixed ? MORE "Linux cannot tell whether this or DRAM holds a page\n" : "\n", out);
}

static void print_boxes(const struct topology *topology, FILE *out)
{
	fputs("\nBoxes\n", out);
	for (int socket = 0; socket < (int)topology->nr_sockets; socket++) {
		for (enum unit unit = 0; unit < UNIT_CORE; unit++) {
			json_t *ids = box_ids(topology, NULL, socket, unit);
			size_t nr = json_array_size(ids);

			fprintf(out, "  socket%d-%-6s %3zu  %s", socket, unit_label(unit), nr,
				nr ? "ids " : "");
			print_ids(ids, out);
			fputc('\n', out);
		}
	}
}

void show_topology(const struct topology *topology, const struct devices *devices, bool json,
		   FILE *out)
{
	g_autofree char *port = port_names(topology);

	if (json) {
		json_auto_t *all = topology_json(topology, devices);

		json_dumpf(all, out, JSON_COMPACT);
		fputc('\n', out);
		return;
	}
	fprintf(out, "%s (%s): %u socket%s, %zu CPUs, ", topology->brand,
		*topology->processor ? topology->processor : "not supported", topology->nr_sockets,
		topology->nr_sockets == 1 ? "" : "s", topology->nr_cpus);
	if (topology->nr_clusters > 1)
		fprintf(out, "%u SNC clusters a socket\n", topology->nr_clusters);
	else
		fputs("no SNC\n", out);
	fputs("\nMemory\n", out);
	for (size_t n = 0; n < topology->nr_nodes; n++)
		print_node(topology, &topology->nodes[n],
			   device_in_node(devices, topology->nodes[n].id), out);
	for (size_t i = 0; i < devices->nr; i++)
		print_device(&devices->list[i], learnt_of(topology, &devices->list[i]), out);
	if (topology->nr_boxes)
		print_boxes(topology, out);
	if (!processor_has_cxl(topology_processor(topology))) {
		fprintf(out, "\nThis processor has no CXL. The other socket's DRAM %s.\n",
			topology_has_slow_tier(topology) ?
				"stands in for it" :
				"stands in if the settings name its nodes");
		return;
	}
	fprintf(out, "\nCXL filter: %s. Port: %s.\n", cxl_filter_names[topology->tier.filter],
		port ? port : "not known, so every PCIe box is counted");
}
