// SPDX-License-Identifier: GPL-2.0
/* Holds the event tables against Intel's lists, which are in ../shared when that is there. */
#include "support/fixture.h"
#include "support/intel_lists.h"

#include <glib.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "machine/processor.h"

struct listed {
	char *line;
	const char *fields[FIELDS];
};

static struct listed *list;
static size_t nr_listed;

static void read_list(const struct processor *processor)
{
	g_autofree char *name = g_ascii_strdown(processor->name, -1);
	g_autofree char *command = xasprintf("xzcat " INTEL_LISTS "/%s.tsv.xz", name);
	FILE *file = popen(command, "r"); /* NOLINT(cert-env33-c): a fixed command */
	char *line = NULL;
	size_t size = 0;

	while (getline(&line, &size, file) > 0) {
		struct listed *row = APPEND(list, nr_listed);
		char *rest = row->line = xstrdup(line);

		for (size_t i = 0; i < FIELDS; i++)
			row->fields[i] = strsep(&rest, "\t\n");
	}
	free(line);
	assert_int_equal(pclose(file), 0);
}

static void free_list(void)
{
	while (nr_listed)
		free(list[--nr_listed].line);
	free(list);
	list = NULL;
}

static const struct listed *find_listed(const char *name)
{
	for (size_t i = 0; i < nr_listed; i++)
		if (!strcasecmp(list[i].fields[NAME], name))
			return &list[i];
	return NULL;
}

static uint64_t field(const struct listed *row, size_t which)
{
	return strtoull(row->fields[which], NULL, 0);
}

static const char *flaw(const struct processor *processor, const struct event *event)
{
	/* Intel lists these by their fixed counters; their architectural codes count the same. */
	const char *name = !strcmp(event->name, EVENT_CYCLES) ?
				   EVENT_CYCLES "_P" :
			   !strcmp(event->name, "INST_RETIRED.ANY") ?
				   "INST_RETIRED.ANY_P" :
				   processor_listed_name(processor, event->name);
	const struct listed *row = find_listed(name);
	unsigned int counters = 0;

	if (!row != event->derived)
		return row ? "is listed, yet marked as derived" : "is not listed";
	if (!row)
		return NULL;
	if (event->config !=
		    (field(row, CODE) | field(row, UMASK) << 8 | field(row, EDGE) << 18 |
		     field(row, INVERT) << 23 | field(row, CMASK) << 24 | field(row, EXT) << 32) ||
	    event->config1 != (field(row, MSR_VALUE) | field(row, FILTER) << 32))
		return "differs from Intel's encoding";
	if (strcasecmp(row->fields[UNIT], processor_pmu(processor, event->unit)) != 0)
		return "is another unit's";

	if (strstr(row->fields[COUNTER], "Fixed"))
		return NULL;
	for (const char *digit = row->fields[COUNTER]; *digit; digit++)
		counters |= *digit == ',' ? 0 : BIT(*digit - '0');
	/* Boxes but the CXLCM have only four counters. */
	if (event->unit != UNIT_CORE && event->unit != UNIT_CXLCM)
		counters |= 0xf0;
	if (processor_counters(processor, event) & ~counters)
		return "is allowed on a counter that cannot count it";
	return NULL;
}

/* Gives how many of the set's events are wrong. */
static size_t check_set(const struct processor *processor, const struct event_set *set,
			size_t *checked)
{
	size_t wrong = 0;

	for (size_t i = 0; i < SET_SIZE_MAX && set->events[i].name; i++) {
		bool slow = set->events[i].flags & EVENT_CXL;

		for (enum cxl_filter filter = 0; filter < (slow ? CXL_FILTERS : 1); filter++) {
			struct event event =
				processor_event(processor, set->unit, &set->events[i], filter);
			const char *found = flaw(processor, &event);

			if (slow && filter != CXL_FILTER_REMOTE && !processor_has_cxl(processor))
				continue;
			if (found)
				print_error("%s: %s %s\n", processor->name, event.name, found);
			wrong += !!found;
			++*checked;
		}
	}
	return wrong;
}

static void every_event_is_intels_or_marked_derived(void **state)
{
	size_t wrong = 0;

	(void)state;
	if (access(INTEL_LISTS, R_OK))
		skip();
	for (size_t p = 0; processor_at(p); p++) {
		size_t checked = 0;

		read_list(processor_at(p));
		for_each_event_set(set, processor_at(p))
			wrong += check_set(processor_at(p), set, &checked);
		free_list();
		assert_true(checked > 70);
	}
	assert_int_equal(wrong, 0);
}

static uint64_t planned(enum cxl_filter filter, const char *name)
{
	struct run run;
	uint64_t config;
	int index;

	fixture_run(&run, (struct fixture){ .filter = filter });
	index = layout_find(&run.layout, name);
	config = index == NO_EVENT ? 0 : run.layout.events[index].config;
	run_free(&run);
	return config;
}

static void cxl_events_follow_the_filter(void **state)
{
	(void)state;
	assert_int_equal(planned(CXL_FILTER_ACC, "UNC_CHA_TOR_INSERTS.IA_MISS_DRD_CXL_ACC"),
			 0x10c8178200000135);
	assert_int_equal(planned(CXL_FILTER_EXP, "UNC_CHA_TOR_INSERTS.IA_MISS_DRD_CXL_EXP"),
			 0x20c8178200000135);
	assert_int_equal(planned(CXL_FILTER_EXP, "UNC_CHA_TOR_INSERTS.IA_MISS_DRD_CXL_ACC"), 0);
	assert_int_equal(planned(CXL_FILTER_REMOTE, "UNC_CHA_TOR_OCCUPANCY.IA_MISS_RFO_REMOTE_DDR"),
			 0x00c8070600000136);
	/* Under a remote stand-in, Intel's swapped pair of opcodes is not swapped. */
	assert_int_equal(
		planned(CXL_FILTER_REMOTE, "UNC_CHA_TOR_INSERTS.IA_MISS_RFO_PREF_REMOTE_DDR"),
		0x00c8870600000135);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_event_is_intels_or_marked_derived),
		cmocka_unit_test(cxl_events_follow_the_filter),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
