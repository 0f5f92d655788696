// SPDX-License-Identifier: GPL-2.0
/* Holds the event table against Intel's list, which is in ../shared when that is there. */
#include "support/fixture.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "machine/processor.h"

#define INTEL_LIST "../shared/data/intel-events/spr.tsv.xz"

enum {
	NAME,
	UNIT,
	CODE,
	UMASK,
	EXT,
	CMASK,
	INVERT,
	EDGE,
	MSR,
	MSR_VALUE,
	FILTER,
	COUNTER,
	FIELDS
};

struct listed {
	char *line;
	const char *fields[FIELDS];
};

static struct listed *list;
static size_t nr_listed;

static int read_list(void **state)
{
	FILE *file;
	char *line = NULL;
	size_t size = 0;

	(void)state;
	if (access(INTEL_LIST, R_OK))
		return 0;
	file = popen("xzcat " INTEL_LIST, "r"); /* NOLINT(cert-env33-c): a fixed command */
	while (getline(&line, &size, file) > 0) {
		struct listed *row = APPEND(list, nr_listed);
		char *rest = row->line = xstrdup(line);

		for (size_t i = 0; i < FIELDS; i++)
			row->fields[i] = strsep(&rest, "\t\n");
	}
	free(line);
	return pclose(file);
}

static int free_list(void **state)
{
	(void)state;
	while (nr_listed)
		free(list[--nr_listed].line);
	free(list);
	return 0;
}

static const struct listed *find_listed(const char *name)
{
	for (size_t i = 0; i < nr_listed; i++)
		if (!strcmp(list[i].fields[NAME], name))
			return &list[i];
	return NULL;
}

static uint64_t field(const struct listed *row, size_t which)
{
	return strtoull(row->fields[which], NULL, 0);
}

static void check_event(const struct event *event)
{
	/* Intel lists these by their fixed counters; their architectural codes count the same. */
	const char *name = !strcmp(event->name, EVENT_CYCLES)	    ? EVENT_CYCLES "_P" :
			   !strcmp(event->name, "INST_RETIRED.ANY") ? "INST_RETIRED.ANY_P" :
								      event->name;
	const struct listed *row = find_listed(name);
	unsigned int counters = 0;

	if (!row != event->derived)
		fail_msg("%s is %s", name, row ? "listed, yet marked as derived" : "not listed");
	if (!row)
		return;
	if (event->config !=
		    (field(row, CODE) | field(row, UMASK) << 8 | field(row, EDGE) << 18 |
		     field(row, INVERT) << 23 | field(row, CMASK) << 24 | field(row, EXT) << 32) ||
	    event->config1 != field(row, MSR_VALUE))
		fail_msg("%s differs from Intel's encoding", name);
	assert_int_equal(strcasecmp(row->fields[UNIT], unit_name(event->unit)), 0);

	if (strstr(row->fields[COUNTER], "Fixed"))
		return;
	for (const char *digit = row->fields[COUNTER]; *digit; digit++)
		counters |= *digit == ',' ? 0 : BIT(*digit - '0');
	/* Boxes but the CXLCM have only four counters. */
	if (event->unit != UNIT_CORE && event->unit != UNIT_CXLCM)
		counters |= 0xf0;
	if (processor_counters(&processor_spr, event) & ~counters)
		fail_msg("%s is allowed on a counter that cannot count it", name);
}

static void every_event_is_intels_or_marked_derived(void **state)
{
	size_t checked = 0;

	(void)state;
	if (!nr_listed)
		skip();
	for (enum cxl_filter filter = 0; filter < CXL_FILTERS; filter++) {
		for (size_t b = 0; b < processor_spr.nr_bundles; b++) {
			const struct bundle *bundle = &processor_spr.bundles[b];

			for (size_t i = 0; i < BUNDLE_SIZE_MAX && bundle->events[i].name; i++) {
				struct event event = processor_event(&processor_spr, bundle->unit,
								     &bundle->events[i], filter);

				if (filter == CXL_FILTER_ACC || !event.derived)
					check_event(&event);
				checked++;
			}
		}
	}
	assert_true(checked > 300);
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

	return cmocka_run_group_tests(tests, read_list, free_list);
}
