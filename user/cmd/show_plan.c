// SPDX-License-Identifier: GPL-2.0
#include <glib.h>
#include <inttypes.h>

#include "base/text.h"
#include "cmd/show.h"
#include "plan/pack.h"
#include "plan/plan.h"

static json_t *groups_of(const struct layout *layout, size_t event)
{
	const struct rotation *rotation = &layout->rotations[layout->events[event].unit];
	json_t *groups = json_array();

	for (size_t g = 0; g < rotation->nr_groups; g++)
		if (group_has(&rotation->groups[g], (int)event))
			json_array_append_new(groups, json_integer((json_int_t)g));
	/* Cycles are in no group's list, because they lead group 0, which is pinned. */
	if (!json_array_size(groups))
		json_array_append_new(groups, json_integer(0));
	return groups;
}

static void print_json(const struct run *run, size_t e, FILE *out)
{
	const struct processor *processor = processor_by_name(run->topology.processor);
	const struct layout *layout = &run->layout;
	const struct event *event = &layout->events[e];
	g_autofree char *name = text_utf8(event->name);
	char terms[PERF_SYNTAX_MAX];
	json_auto_t *line = json_pack(
		"{ss ss so so* so sb so sf}", "event", name, "unit", unit_name(event->unit),
		"config", json_sprintf("0x%" PRIx64, event->config), "config1",
		event->config1 ? json_sprintf("0x%" PRIx64, event->config1) : NULL, "perf",
		json_sprintf("%s/", event_perf_terms(processor, event, terms)), "derived",
		event->derived, "groups", groups_of(layout, e), "coverage",
		plan_coverage(layout, e));

	json_dumpf(line, out, JSON_COMPACT | JSON_REAL_PRECISION(6));
	fputc('\n', out);
}

static void print_where(const struct run *run, enum unit unit, FILE *out)
{
	const struct layout *layout = &run->layout;
	size_t groups = layout->rotations[unit].nr_groups;
	json_t *cpus = json_array();

	fprintf(out, "\n%s, on", unit == UNIT_CORE ? "Core" : unit_label(unit));
	for (size_t i = 0; unit == UNIT_CORE && i < layout->nr_cpus; i++)
		json_array_append_new(cpus, json_integer(layout->cpus[i]));
	fputs(unit == UNIT_CORE ? " CPUs " : "", out);
	print_ids(cpus, out);
	for (int socket = 0; socket < (int)run->topology.nr_sockets; socket++) {
		json_t *ids = box_ids(&run->topology, layout, socket, unit);

		if (json_array_size(ids))
			fprintf(out, " socket%d-%s", socket, unit_label(unit));
		print_ids(ids, out);
	}
	if (unit == UNIT_CORE)
		fprintf(out, ": group 0 is pinned, and %zu more take turns\n", groups - 1);
	else if (groups == 1)
		fputs(": one group\n", out);
	else
		fprintf(out, ": %zu groups, different ones on different boxes\n", groups);
	fprintf(out, "  %-57s %-19s %8s  %s\n", "event", "encoding", "coverage", "groups");
}

static void print_row(const struct layout *layout, size_t e, FILE *out)
{
	const struct event *event = &layout->events[e];
	char *name = text_printable(event->name), encoding[48];

	if (event->config1)
		snprintf(encoding, sizeof(encoding), "%#" PRIx64 ":%#" PRIx64, event->config,
			 event->config1);
	else
		snprintf(encoding, sizeof(encoding), "%#" PRIx64, event->config);
	fprintf(out, "  %-57s %-19s%c%7.1f%%  ", name, encoding, event->derived ? '*' : ' ',
		100 * plan_coverage(layout, e));
	print_ids(groups_of(layout, e), out);
	fputc('\n', out);
	free(name);
}

static void print_timing(const struct layout *layout, FILE *out)
{
	double seconds = (double)layout_snapshot_ns(layout) / 1e9;

	fprintf(out, "%zu events. A snapshot every %g s", layout->nr_events, seconds);
	if (layout->nr_words)
		fprintf(out, ", of %u tick%s", layout->ticks_per_snapshot,
			layout->ticks_per_snapshot == 1 ? "" : "s");
	fputs(".\n", out);
	if (layout->nr_cpus && layout->snapshots_per_core_span > 1)
		fprintf(out,
			"Core counts need a whole rotation, so they close every %g s; the snapshots "
			"between\ncarry only uncore counts.\n",
			seconds * layout->snapshots_per_core_span);
}

static void print_sampling(const struct run *run, FILE *out)
{
	const struct sampling *sampling = &run->sampling;

	if (*sampling->missing)
		fprintf(out, "No samples: %s.\n", sampling->missing);
	if (!sampling->periods[SAMPLE_LOAD])
		return;
	fprintf(out, "In %.0f%% of the core's turns, pfnl samples ",
		100 * layout_sampled_share(&run->layout));
	if (sampling->rate)
		fprintf(out, "about %u", sampling->rate);
	else
		fprintf(out, "one in %" PRIu64, sampling->periods[SAMPLE_LOAD]);
	fprintf(out, " loads of over %u cycles", sampling->threshold);
	if (sampling->rate)
		fprintf(out, "%s a second on a busy CPU",
			sampling->periods[SAMPLE_STORE] ? " and as many stores" : "");
	else if (sampling->periods[SAMPLE_STORE])
		fprintf(out, ", and one in %" PRIu64 " stores", sampling->periods[SAMPLE_STORE]);
	fputs(".\n", out);
}

void show_plan(const struct run *run, bool json, FILE *out)
{
	const struct layout *layout = &run->layout;
	bool derived = false;

	if (json) {
		for (size_t e = 0; e < layout->nr_events; e++)
			print_json(run, e, out);
		return;
	}
	print_timing(layout, out);
	print_sampling(run, out);
	for (size_t e = 0; e < layout->nr_events; e++) {
		if (!e || layout->events[e].unit != layout->events[e - 1].unit)
			print_where(run, layout->events[e].unit, out);
		print_row(layout, e, out);
		derived |= layout->events[e].derived;
	}
	if (derived)
		fputs("\n* Derived from the bit fields of Intel's events; Intel does not list it.\n",
		      out);
}
