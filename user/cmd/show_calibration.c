// SPDX-License-Identifier: GPL-2.0
#include "cmd/show.h"

static const struct table count_table = { "Lines moved, and what each counter made of them", NULL };
static const struct table latency_table = { "Idle latency of a demand read, at the CHA", NULL };

static void show_probe(struct figure figure, const struct probe *probe, struct sink *sink)
{
	char node[COMPONENT_NAME_MAX], column[2 * COMPONENT_NAME_MAX];

	snprintf(node, sizeof(node), "node%d", probe->node);
	snprintf(column, sizeof(column), "%s %s", node, probe_kind_name(probe->kind));
	figure.component = node;
	figure.path = path_name(probe->kind == PROBE_WRITE ? PATH_DWR : PATH_DRD);
	figure.place = probe->kind == PROBE_LLC ? "LLC" : NULL;
	figure.unit = "requests";
	figure.cell = (struct cell){ &count_table, NULL, "expected", column };
	figure.metric = "expected";
	figure.value = value_measured((double)probe->lines);
	sink->figure(sink, &figure);
	for (enum witness witness = 0; witness < WITNESSES; witness++) {
		figure.metric = figure.cell.row = witness_name(witness);
		figure.value = probe->counted[witness];
		sink->figure(sink, &figure);
	}
}

static void show_latency(struct figure figure, const char *place, double ns, struct sink *sink)
{
	figure.component = "CHA";
	figure.path = path_name(PATH_DRD);
	figure.place = place;
	figure.metric = "idle_latency";
	figure.unit = "ns";
	figure.cell = (struct cell){ &latency_table, NULL, figure.path, place };
	figure.value = ns > 0 ? value_measured(ns) :
				value_unavailable("no probe had this place's counter to itself");
	sink->figure(sink, &figure);
}

static void tell_verdict(const struct figure *about, const struct probe *slow, struct sink *sink)
{
	static const char *const filters[CXL_FILTERS] = {
		[CXL_FILTER_ACC] = "The device answers to CXL_ACC (filter = acc).",
		[CXL_FILTER_EXP] = "The device answers to CXL_EXP (filter = exp).",
		[CXL_FILTER_REMOTE] =
			("The slow tier answers as remote DRAM (filter = remote). All of "
			 "the other socket's DRAM will be counted as it."),
	};
	const struct slow_tier *tier = &about->run->topology.tier;
	bool stand_in = tier->filter == CXL_FILTER_REMOTE;
	char sentence[256];

	sink->finding(sink, about, filters[tier->filter]);
	if (!probe_counted_by(slow, stand_in ? WITNESS_CORE_REMOTE : WITNESS_CORE_CXL))
		sink->finding(sink, about,
			      "The core did not count these reads as the slow tier's: do not trust "
			      "each process's CXL figures on this machine.");
	snprintf(sentence, sizeof(sentence),
		 "Its port is socket%d-PCIe%d, which %s loads from stores.", tier->port_socket,
		 tier->port_id, tier->port_splits ? "tells" : "does not tell");
	sink->finding(sink, about, tier->port_id == ANY ? "No single port carried it." : sentence);
}

void show_calibration(const struct run *run, const struct probe *probes, size_t nr, bool judged,
		      struct sink *sink)
{
	const struct slow_tier *tier = &run->topology.tier;
	struct figure figure = { .run = run, .model = "calibrate" };

	for (size_t i = 0; i < nr; i++)
		figure.end_ns += probes[i].ns;
	for (size_t i = 0; i < nr; i++)
		show_probe(figure, &probes[i], sink);
	if (!judged)
		return;
	show_latency(figure, "LLC", tier->idle_llc_ns, sink);
	show_latency(figure, "DRAM", tier->idle_dram_ns, sink);
	show_latency(figure, "remote-DRAM", tier->idle_remote_ns, sink);
	show_latency(figure, "CXL", tier->idle_cxl_ns, sink);
	tell_verdict(&figure, probes, sink);
}
