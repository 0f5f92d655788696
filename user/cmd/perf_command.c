// SPDX-License-Identifier: GPL-2.0
#include "cmd/perf_command.h"

#include <glib.h>
#include <glob.h>
#include <inttypes.h>

#include "base/memory.h"
#include "base/shell.h"
#include "plan/raw_event.h"

enum {
	INTERVAL_USUAL_MS = 5000
};

/* Words that perf takes for a term or a raw code, even after name=, unless they are quoted. */
#define RESERVED_NAMES                                                                       \
	"^(config\\d?|name|period|freq|branch_type|time|call-graph|stack-size|max-stack|nr|" \
	"(no-)?(inherit|overwrite)|percore|cpu|aux-.*|metric-id|r(0x)?[[:xdigit:]]+)$"

struct command_line {
	const struct run *run;
	GPtrArray *words;
	bool *placed; /* for each event: perf scales each by its own time, so once is enough */
};

size_t perf_boxes(const struct processor *processor, enum unit unit)
{
	/* The only box of a kind has no number. */
	g_autofree char *pattern =
		xasprintf(PERF_PMUS "/uncore_%s{,_[0-9]*}", processor_pmu(processor, unit));
	glob_t found;
	size_t nr = glob(pattern, GLOB_BRACE, NULL, &found) ? 0 : found.gl_pathc;

	globfree(&found);
	return nr;
}

/* Says why, if the command must do without the unit. */
static bool perf_can_count(const struct run *run, enum unit unit, bool only_some_cpus)
{
	/* Linux 6.1 lacks the CXL boxes, and perf refuses a whole command for one missing PMU. */
	if ((unit == UNIT_CXLCM || unit == UNIT_CXLDP) &&
	    !perf_boxes(topology_processor(&run->topology), unit))
		note("this kernel's perf has no uncore_%s, so its events are left out",
		     unit_name(unit));
	else if (unit != UNIT_CORE && only_some_cpus)
		note("with -C, perf miscounts boxes, so the %s's events are left out; count them without --cpus",
		     unit_label(unit));
	else
		return true;
	return false;
}

/* On one box, an event is NAME.BOX, so that import does not take it for the sum of them all. */
static void append_name(GString *group, const char *own, int box)
{
	g_autofree char *name =
		xasprintf(box == ANY ? "%s%s" : "%s%s.%d",
			  g_ascii_isalpha(*own) || *own == '_' ? "" : "_", own, box);
	bool reserved;

	g_strcanon(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_.:-", '_');
	reserved = g_regex_match_simple(RESERVED_NAMES, name, 0, 0);
	g_string_append_printf(group, reserved ? ",name='%s'" : ",name=%s", name);
}

static void append_event(struct command_line *line, GString *group, const struct event *event,
			 int box)
{
	char terms[PERF_SYNTAX_MAX], *rest = terms;

	event_perf_terms(topology_processor(&line->run->topology), event, terms);
	g_string_append_printf(group, box == ANY ? "%s%s" : "%s%s_%d", group->len ? "," : "",
			       strsep(&rest, "/"), box);
	g_string_append_printf(group, "/%s", rest);
	/* A name with a slash is only the event's terms, which perf prints by itself. */
	if (!strchr(event->name, '/'))
		append_name(group, event->name, box);
	/* /D pins a box's clock. Its running time then tells import how many boxes perf merged. */
	g_string_append_printf(group, "/%s",
			       event->clock && box == ANY ? "D" : event_modifier(event));
	line->placed[layout_find(&line->run->layout, event->name)] = true;
}

static void add_group(struct command_line *line, GString *group, bool together)
{
	if (group->len) {
		g_ptr_array_add(line->words, xstrdup("-e"));
		g_ptr_array_add(line->words, xasprintf(together ? "{%s}" : "%s", group->str));
	}
	g_string_free(group, true);
}

static void add_typed_on(struct command_line *line, const struct raw_event *typed, size_t nr,
			 int box)
{
	GString *group = g_string_new(NULL);

	for (size_t i = 0; i < nr; i++)
		if (typed[i].box == ANY || typed[i].box == box)
			append_event(line, group, &typed[i].event, box);
	add_group(line, group, nr > 1);
}

/* In perf 6.1, braces around the events of many boxes leave them uncounted, so each gets a pair. */
static void add_typed(struct command_line *line, const struct raw_event *typed, size_t nr)
{
	const struct topology *topology = &line->run->topology;
	int last = ANY;

	if (nr == 1 || typed->event.unit == UNIT_CORE) {
		add_typed_on(line, typed, nr, typed->box);
		return;
	}
	for (const struct box *box = topology->boxes; box < topology->boxes + topology->nr_boxes;
	     box++) {
		if (box->unit == typed->event.unit && box->id > last) {
			add_typed_on(line, typed, nr, box->id);
			last = box->id;
		}
	}
}

static void add_planned(struct command_line *line, enum unit unit)
{
	const struct layout *layout = &line->run->layout;
	const struct rotation *rotation = &layout->rotations[unit];
	int cycles = layout_find(layout, EVENT_CYCLES);

	for (const struct group *g = rotation->groups; g < rotation->groups + rotation->nr_groups;
	     g++) {
		GString *group = g_string_new(NULL);

		/* A plan does not list cycles among a core group's events, so they are added here. */
		if (unit == UNIT_CORE && cycles != NO_EVENT && !line->placed[cycles])
			append_event(line, group, &layout->events[cycles], ANY);
		for (const int *event = g->events; event < g->events + g->size; event++)
			if (*event != NO_EVENT && !line->placed[*event])
				append_event(line, group, &layout->events[*event], ANY);
		add_group(line, group, unit == UNIT_CORE);
	}
}

void perf_command_print(const struct setup *setup, const struct options *options, FILE *out)
{
	const struct run *run = &setup->run;
	const struct layout *layout = &run->layout;
	const struct raw_event *typed = setup->typed.list;
	g_autoptr(GPtrArray) words = g_ptr_array_new_with_free_func(free);
	g_autofree bool *placed = xcalloc(layout->nr_events, sizeof(*placed));
	struct command_line line = { run, words, placed };
	bool some_cpus = layout->nr_cpus && layout->nr_cpus < run->topology.nr_cpus;
	struct cpu_list counted = { layout->cpus, layout->nr_cpus };
	g_autofree char *cpus = some_cpus && options->cpus ? cpu_list_text(&counted) : NULL;
	g_autofree char *events = NULL;

	for (enum unit unit = 0; unit < UNITS; unit++) {
		if (!layout->rotations[unit].nr_groups || !perf_can_count(run, unit, cpus))
			continue;
		for (size_t first = 0, last = 0; first < setup->typed.nr; first = ++last) {
			while (typed[last].joins_next)
				last++;
			if (typed[first].event.unit == unit)
				add_typed(&line, &typed[first], last + 1 - first);
		}
		add_planned(&line, unit);
	}
	/* With the reference cycles, it gives the core's frequency. */
	if (layout->rotations[UNIT_CORE].nr_groups)
		add_group(&line, g_string_new("msr/tsc/"), false);
	events = shell_join((const char *const *)words->pdata, words->len);
	fprintf(out, "perf stat %s%s %s -x, -I %" PRIu64 " %s\n", cpus ? "-C " : "-a", cpus ?: "",
		some_cpus ? "-A" : "--per-socket",
		options->time_ns ? options->time_ns / 1000000 : INTERVAL_USUAL_MS, events);
	note("add -o FILE -- PROGRAM to it and run it as root; then pfnl import FILE --processor %s",
	     run->topology.processor);
}
