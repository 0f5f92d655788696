// SPDX-License-Identifier: GPL-2.0
#include "data/run.h"

#include <glib.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "data/binding.h"

static struct fact *find_fact(const struct run *run, const char *key)
{
	for (size_t i = 0; i < run->nr_facts; i++)
		if (!strcmp(run->facts[i].key, key))
			return &run->facts[i];
	return NULL;
}

void run_set_fact(struct run *run, const char *key, const char *format, ...)
{
	struct fact *fact = find_fact(run, key);
	va_list args;
	char *text;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		text = xstrdup("");
	va_end(args);
	if (!fact) {
		fact = APPEND(run->facts, run->nr_facts);
		*fact = (struct fact){ .key = xstrdup(key) };
	}
	free(fact->text);
	fact->text = text;
}

const char *run_fact(const struct run *run, const char *key)
{
	const struct fact *fact = find_fact(run, key);

	return fact ? fact->text : NULL;
}

const char *run_counted_part(const struct run *run)
{
	/* What 0.1.0 imported has no such fact. */
	if (!run_fact(run, FACT_PART) && run->layout.prescaled &&
	    layout_find(&run->layout, "cycles:u") != NO_EVENT &&
	    layout_find(&run->layout, "cycles") == NO_EVENT)
		return "only in user mode";
	return run_fact(run, FACT_PART);
}

const char *run_extent(const struct run *run)
{
	return run_fact(run, FACT_CPUS) ?: "the whole machine";
}

const char *run_processor(const struct run *run)
{
	return run->topology.processor;
}

bool runs_differ_in_processor(const struct run *a, const struct run *b)
{
	return *run_processor(a) && *run_processor(b) &&
	       strcmp(run_processor(a), run_processor(b)) != 0;
}

bool run_knows_processes(const struct run *run)
{
	return !run->layout.prescaled;
}

bool run_is_emulated(const struct run *run)
{
	return !g_strcmp0(run_fact(run, "system_vendor"), "QEMU");
}

bool run_was_planned(const struct run *run)
{
	return !run->layout.prescaled;
}

bool run_event_is_alias(const struct run *run, size_t event)
{
	return run->layout.prescaled && run->layout.events[event].derived;
}

void run_unbind(struct run *run)
{
	struct bindings *bindings = run->bindings;

	if (!bindings)
		return;
	for (size_t s = 0; s < bindings->nr_sets; s++)
		for (enum quantity q = 0; q < QUANTITIES; q++)
			free(bindings->sets[s].of[q].sums);
	free(bindings->sets);
	free(bindings->set_of_socket);
	free(bindings->checks);
	free(bindings);
	run->bindings = NULL;
}

void run_free(struct run *run)
{
	for (size_t i = 0; i < run->nr_facts; i++) {
		free(run->facts[i].key);
		free(run->facts[i].text);
	}
	free(run->facts);
	for (size_t i = 0; i < run->nr_marks; i++)
		free(run->marks[i].text);
	free(run->marks);
	free(run->name);
	free(run->host);
	free(run->application);
	topology_free(&run->topology);
	layout_free(&run->layout);
	run_unbind(run);
	*run = (struct run){ 0 };
}
