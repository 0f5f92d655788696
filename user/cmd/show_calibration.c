// SPDX-License-Identifier: GPL-2.0
#include "cmd/show.h"
#include "machine/config_keys.h"

static const struct table count_table = { "Lines moved, and what each counter made of them", NULL };
static const struct table latency_table = { "Idle latency of a demand read, at the CHA", NULL };
static const struct table device_table = { "Slow devices", NULL };

static void add_setting(json_t *sections, const char *section, struct field field)
{
	g_autoptr(GString) text = g_string_new(NULL);
	g_autofree char *valid = NULL;

	field.key->value->print(field, text);
	if (!text->len)
		return;
	valid = g_utf8_make_valid(text->str, -1);
	if (!json_object_get(sections, section))
		json_object_set_new(sections, section, json_object());
	json_object_set_new(json_object_get(sections, section), field.key->name,
			    json_string(valid));
}

json_t *calibration_json(const struct topology *topology)
{
	struct config machine = { .tier = topology->tier };
	json_t *sections = json_object();

	for (enum key_id id = KEY_FILTER; topology->nr_devices && id < KEY_INFLUX; id++)
		add_setting(sections, config_keys[id].section, key_field(id, &machine));
	for (size_t d = 0; d < topology->nr_devices; d++) {
		const struct slow_device *device = &topology->devices[d];
		g_autofree char *section = device->node == ANY ? xasprintf("device%zu", d) :
								 xasprintf("node%d", device->node);

		for (enum key_id id = KEY_SOCKET; id < KEYS; id++)
			add_setting(sections, section, key_field(id, device));
	}
	return sections;
}

/* The table leaves out DRAM's probes, and the counters that a probe did not try. */
static void show_probe(struct figure figure, const struct probe *probe, struct sink *sink)
{
	g_autofree char *heading = xasprintf("node %d", probe->node);
	g_autofree char *cpu = xasprintf("%d", probe->cpu->id);
	g_autofree char *column = xasprintf("CPU%s %s", cpu, probe_kind_name(probe->kind));
	const struct table *table = probe->slow ? &count_table : NULL;

	figure.component = node_component(probe->node);
	figure.locus = &(struct locus){ .cpus = cpu };
	figure.path = probe->kind == PROBE_WRITE ? PATH_DWR : probe_path(probe->kind);
	figure.place = probe->kind == PROBE_LLC ? PLACE_LLC : PLACE_NONE;
	figure.unit = "requests";
	figure.cell = (struct cell){ table, heading, "expected", column };
	figure.metric = METRIC_EXPECTED;
	figure.value = value_measured((double)probe->lines);
	sink->figure(sink, &figure);
	for (enum candidate candidate = 0; candidate < CANDIDATES; candidate++) {
		figure.metric = METRIC_CANDIDATE;
		figure.own_name = figure.cell.row = candidate_name(candidate);
		figure.value = probe->counted[candidate];
		figure.cell.table = value_known(figure.value) ? table : NULL;
		sink->figure(sink, &figure);
	}
}

static void show_number(struct figure figure, enum metric metric, const char *unit, double number,
			struct sink *sink)
{
	figure.metric = metric;
	figure.unit = unit;
	figure.value = number > 0 ? value_measured(number) :
				    value_unavailable("no probe could measure it");
	sink->figure(sink, &figure);
}

static void show_latency(struct figure figure, enum place place, double ns, struct sink *sink)
{
	figure.place = place;
	figure.cell =
		(struct cell){ &latency_table, NULL, path_name(figure.path), place_name(place) };
	show_number(figure, METRIC_IDLE_LATENCY, "ns", ns, sink);
}

static void show_device(struct figure figure, const struct slow_device *device, struct sink *sink)
{
	g_autofree char *row = xasprintf("node %d", device->node);

	figure.place = PLACE_CXL;
	figure.node = device->node;
	figure.cell = (struct cell){ &device_table, NULL, row, "idle latency" };
	show_number(figure, METRIC_IDLE_LATENCY, "ns", device->from[FROM_NEAR].idle_ns, sink);
	figure.cell.column = "from another socket";
	show_number(figure, METRIC_FAR_IDLE_LATENCY, "ns", device->from[FROM_FAR].idle_ns, sink);
	figure.component = node_component(device->node);
	figure.path = PATH_LD;
	figure.cell.column = "reads at most";
	show_number(figure, METRIC_PEAK_BANDWIDTH, "bytes/s", device->peak_mb_s * 1e6, sink);
}

static void tell_port(GString *text, const struct slow_device *device)
{
	enum port_kind kind = device->ports[PORT_M2PCIE].nr ? PORT_M2PCIE : PORT_CXLCM;
	char names[PORT_NAMES_MAX];

	if (device->ports[kind].nr)
		g_string_printf(text, "Node %d is behind %s.", device->node,
				ports_name(&device->ports[kind], port_unit(kind), names));
	else
		g_string_printf(text, "No port was seen to carry node %d.", device->node);
	if (device->port_reads)
		g_string_append_printf(text, " Its link %s each line read,",
				       device->port_reads == PORT_READS_YES ? "counts" :
									      "does not count");
	if (device->port_reads && device->write_bytes)
		g_string_append_printf(text, " and has %g bytes in a write insert.",
				       device->write_bytes);
	else if (device->port_reads)
		g_string_append(text, " and cannot tell writes.");
	if (device->sample_one_in)
		g_string_append_printf(text, " Samples call it %s, and count one load in %.0f.",
				       device->sample_label, device->sample_one_in);
	else if (*device->sample_label)
		g_string_append_printf(
			text,
			" Samples call it %s. Linux dropped or throttled some, so how many loads they count is unknown; raise kernel.perf_event_max_sample_rate, and calibrate again.",
			device->sample_label);
}

/* Names one family's requests that are not counted as they should be. */
static void tell_mismatches(GString *text, const char *family, const enum seen_as *seen, size_t nr,
			    enum seen_as expected)
{
	static const char *const as[SEEN_WAYS] = {
		[SEEN_NOWHERE] = "nothing",
		[SEEN_AS_CXL] = "CXL",
		[SEEN_AS_ACC] = "CXL_ACC",
		[SEEN_AS_EXP] = "CXL_EXP",
		[SEEN_AS_PMM] = "PMM",
		[SEEN_AS_DRAM] = "DRAM",
		[SEEN_AS_REMOTE_DRAM] = "remote DRAM",
	};

	for (enum seen_as way = SEEN_NOWHERE; way < SEEN_WAYS; way++) {
		g_autoptr(GString) paths = g_string_new(NULL);

		for (size_t path = 0; way != expected && path < nr; path++)
			if (seen[path] == way)
				g_string_append_printf(paths, ", %s", path_name(path));
		if (paths->len)
			g_string_append_printf(text, "; %s take it for %s (%s)", family, as[way],
					       paths->str + strlen(", "));
	}
}

static void tell_device(const struct figure *about, const struct slow_device *device,
			struct sink *sink)
{
	enum cxl_filter filter = about->run->topology.tier.filter;
	g_autoptr(GString) text = g_string_new(NULL);

	tell_port(text, device);
	sink->finding(sink, &(struct finding){ about, .sentence = text->str });
	for (enum vantage vantage = 0; vantage < VANTAGES; vantage++) {
		const struct sight *sight = &device->from[vantage];
		bool stand_in = filter == CXL_FILTER_REMOTE;
		enum seen_as at_core = stand_in ? SEEN_AS_REMOTE_DRAM : SEEN_AS_CXL;
		enum seen_as at_cha = filter == CXL_FILTER_EXP ? SEEN_AS_EXP : SEEN_AS_ACC;
		g_autofree char *sentence = NULL;

		g_string_truncate(text, 0);
		tell_mismatches(text, "the CHAs", sight->cha, SEEN_PATHS,
				stand_in ? at_core : at_cha);
		tell_mismatches(text, "offcore events", sight->core, SEEN_PATHS, at_core);
		tell_mismatches(text, "retired loads", &sight->retired, 1, at_core);
		if (!text->len || (stand_in && vantage == FROM_NEAR))
			continue;
		sentence = xasprintf("Node %d, from %s socket: %s.", device->node,
				     vantage == FROM_NEAR ? "its own" : "another",
				     text->str + strlen("; "));
		sink->finding(sink, &(struct finding){ about, .sentence = sentence });
	}
}

static void tell_verdict(const struct figure *about, struct sink *sink)
{
	static const char *const filters[CXL_FILTERS] = {
		[CXL_FILTER_ACC] = "The CHAs will count CXL under CXL_ACC (filter = acc).",
		[CXL_FILTER_EXP] = "The CHAs will count CXL under CXL_EXP (filter = exp).",
		[CXL_FILTER_REMOTE] =
			("The slow tier answers as remote DRAM (filter = remote). All of "
			 "the other socket's DRAM will be counted as it."),
	};
	const struct topology *topology = &about->run->topology;
	const char *cores = NULL;

	sink->finding(sink, &(struct finding){ about, .sentence = filters[topology->tier.filter] });
	for (size_t d = 0; d < topology->nr_devices; d++)
		if (topology->devices[d].node != ANY)
			tell_device(about, &topology->devices[d], sink);
	if (reads_by_retired_loads(topology))
		cores = "A process's demand reads will be counted by its retired loads.";
	else if (core_sight(topology, PATH_DRD) == SIGHT_BLIND)
		cores = "The cores cannot see CXL, so a process's reads will be shared out by its samples.";
	else if (core_sight(topology, PATH_DRD) == SIGHT_UNTRIED &&
		 topology->tier.filter != CXL_FILTER_REMOTE)
		cores = "The cores' events could not be tried on every socket, so each run will check them.";
	if (cores)
		sink->finding(sink, &(struct finding){ about, .sentence = cores });
}

void show_calibration(const struct run *run, const struct probe *probes, size_t nr, bool judged,
		      struct sink *sink)
{
	const struct topology *topology = &run->topology;
	struct figure figure = figure_new(run, MODEL_CALIBRATE, 0, 0);

	for (size_t i = 0; i < nr; i++)
		figure.end_ns += probes[i].ns;
	for (size_t i = 0; i < nr; i++)
		show_probe(figure, &probes[i], sink);
	if (!judged)
		return;
	figure.component = box_component(COMPONENT_CHA, &RANGE_ALL);
	figure.path = PATH_DRD;
	show_latency(figure, PLACE_LLC, topology->tier.idle_llc_ns, sink);
	show_latency(figure, PLACE_DRAM, topology->tier.idle_dram_ns, sink);
	show_latency(figure, PLACE_REMOTE_DRAM, topology->tier.idle_remote_ns, sink);
	for (size_t d = 0; d < topology->nr_devices; d++)
		if (topology->devices[d].node != ANY)
			show_device(figure, &topology->devices[d], sink);
	tell_verdict(&figure, sink);
}
