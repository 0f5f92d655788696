// SPDX-License-Identifier: GPL-2.0
#include "output/about.h"

#include <glib.h>

#include "base/text.h"
#include "data/disclosure.h"

static void add(struct about *about, const char *key, const char *text)
{
	if (text && *text)
		*APPEND(about->facts, about->nr_facts) =
			(struct fact){ g_strdelimit(text_printable(key), "_", ' '),
				       text_printable(text) };
}

static void add_start(struct about *about, int64_t started_ns)
{
	g_autoptr(GDateTime) utc = g_date_time_new_from_unix_utc(started_ns / 1000000000);
	g_autofree char *text = started_ns ? g_date_time_format(utc, "%F %T UTC") : NULL;

	add(about, "started", text);
}

static void add_topology(struct about *about, const struct topology *topology)
{
	g_autoptr(GString) text = g_string_new(topology->brand);

	if (*topology->processor)
		g_string_append_printf(text, text->len ? " (%s)" : "%s", topology->processor);
	add(about, "processor", text->str);
	g_string_printf(text, "sockets: %u, CPUs: %zu", topology->nr_sockets, topology->nr_cpus);
	if (topology->nr_clusters > 1)
		g_string_append_printf(text, ", SNC clusters in a socket: %u",
				       topology->nr_clusters);
	if (topology->nr_sockets)
		add(about, "topology", text->str);
	g_string_truncate(text, 0);
	for (size_t i = 0; i < topology->nr_nodes; i++)
		g_string_append_printf(text, "%snode %d: %.4g GiB%s", i ? ", " : "",
				       topology->nodes[i].id,
				       (double)topology->nodes[i].bytes / 0x1p30,
				       topology->nodes[i].slow ? " (slow tier)" : "");
	add(about, "memory", text->str);
	if (topology->tier.filter == CXL_FILTER_REMOTE)
		add(about, "CXL", "the other socket's DRAM stands in for it");
}

static void free_facts(struct about *about)
{
	while (about->nr_facts) {
		free(about->facts[--about->nr_facts].key);
		free(about->facts[about->nr_facts].text);
	}
	free(about->facts);
	free(about->name);
	free(about->application);
	about->facts = NULL;
}

void about_update(struct about *about, const struct run *run)
{
	g_autofree char *application = disclosed_application(run);
	const char *watched = application ?: run_fact(run, FACT_CPUS);

	free_facts(about);
	about->name = text_printable(run->name ? run->name : "");
	about->application = watched ? text_printable(watched) : NULL;
	about->emulated = run_is_emulated(run);
	add(about, "run", run->name);
	add(about, "emulated", about->emulated ? EMULATED_NOTE : NULL);
	add(about, "watched", application ?: run_extent(run));
	add(about, "host", run->host);
	add_start(about, run->started_ns);
	add_topology(about, &run->topology);
	for (size_t i = 0; i < run->nr_facts; i++) {
		g_autofree char *text = disclosed_fact(run, &run->facts[i]);

		add(about, run->facts[i].key, text);
	}
	add(about, "written by", "pfnl " PFNL_VERSION);
	for (size_t i = about->nr_marks; i < run->nr_marks; i++)
		*APPEND(about->marks, about->nr_marks) =
			(struct mark){ run->marks[i].time_ns, text_printable(run->marks[i].text) };
}

void about_free(struct about *about)
{
	free_facts(about);
	for (size_t i = 0; i < about->nr_marks; i++)
		free(about->marks[i].text);
	free(about->marks);
	*about = (struct about){ 0 };
}
