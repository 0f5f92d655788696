// SPDX-License-Identifier: GPL-2.0
/* What --event takes. Intel's lists are in ../shared when that is there. */
#include "support/fixture.h"
#include "support/intel_lists.h"

#include <glib.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "machine/detect.h"
#include "plan/pack.h"
#include "plan/plan.h"

#define OCCUPANCY "UNC_CHA_TOR_OCCUPANCY.IA_MISS_DRD_"

static char folder[] = "/tmp/pfnl-event-names-XXXXXX";
static struct event_names names;
static struct run run;
static struct error err;

static int in_shell(const char *command)
{
	return system(command); /* NOLINT(cert-env33-c): fixed commands */
}

static int set_up(void **state)
{
	(void)state;
	topology_example_of(&run.topology, &processor_emr, 2, 4);
	return !mkdtemp(folder) || setenv("FOLDER", folder, true);
}

static int tear_down(void **state)
{
	(void)state;
	event_names_free(&names);
	run_free(&run);
	return in_shell("rm -r \"$FOLDER\"");
}

static int plan(const char *text)
{
	struct raw_events raw = { .names = &names };
	struct selection selection FREED_BY(selection_free);
	int ret;

	layout_free(&run.layout);
	assert_int_equal(selection_parse(&selection, NULL, NULL, &err), 0);
	ret = raw_events_parse(&raw, text, &processor_emr, &err) ||
	      plan_make(&run.layout,
			&(struct plan_request){ &selection, .raw = &raw, .snapshot_ns = 10000000,
						.core_group_max = 6 },
			&processor_emr, &run.topology, &err);
	free(raw.list);
	return ret;
}

static void assert_planned(const char *text, const char *name, uint64_t config, uint64_t config1)
{
	int event;

	if (plan(text))
		fail_msg("%s: %s", text, err.text);
	event = layout_find(&run.layout, name);
	if (event == NO_EVENT)
		fail_msg("%s is not named %s", text, name);
	assert_int_equal(run.layout.events[event].config, config);
	assert_int_equal(run.layout.events[event].config1, config1);
}

static void assert_refused(const char *text, const char *cause)
{
	if (!plan(text) || !strstr(err.text, cause))
		fail_msg("%s: wanted '%s', got '%s'", text, cause, err.text);
}

static void perfs_spellings_are_taken(void **state)
{
	(void)state;
	assert_planned("cpu/event=0xd1,umask=0x10,period=50021,name=l2/", "l2", 0x10d1, 0);
	assert_planned("cpu-cycles", EVENT_CYCLES, 0x3c, 0);
	assert_planned("cpu/cycles/", EVENT_CYCLES, 0x3c, 0);
	assert_planned("cache-misses", "cache-misses", 0x412e, 0);
	assert_planned("branch-misses/period=9/pp", "branch-misses", 0xc5, 0);
	assert_planned("LLC-loads", "LLC-loads", 0x12a, 0x10001);
	assert_planned("uncore_imc/cas_count_read/", "UNC_M_CAS_COUNT.RD", 0xcf05, 0);
	assert_planned("uncore_imc/clockticks/", "clockticks", 0x1, 0);
	assert_planned("r5320d1", "r5320d1", 0x20d1, 0);
	assert_planned("cpu/r0x20d1/", "cpu/r0x20d1/", 0x20d1, 0);
	assert_refused("cahce-misses", "did you mean cache-misses?");
	assert_refused("cpu/cycels/", "did you mean cycles?");
	assert_refused("unc_m_cas_cuont.rd", "did you mean UNC_M_CAS_COUNT.RD?");
	assert_refused("ASSISTS.PAGE_FAULT", "--event-list the lists from " INTEL_LISTS_URL);
	assert_refused("uncore_cha/cycles/", "unknown event 'cycles'");
}

/* Models go by names, so no part of a count, and no other count, may have the name of the whole. */
static void a_changed_event_loses_its_name(void **state)
{
	(void)state;
	assert_planned("instructions:k", "INST_RETIRED.ANY:k", 0xc0 | CORE_KERNEL, 0);
	assert_planned("cpu/instructions/u", "INST_RETIRED.ANY:u", 0xc0 | CORE_USER, 0);
	assert_planned("{r20d1,cycles}:u,r10d1", "r20d1:u", 0x20d1 | CORE_USER, 0);
	assert_planned("{r20d1,cycles}:u,r10d1", "r10d1", 0x10d1, 0);
	assert_planned("r20d1:uk", "r20d1", 0x20d1, 0);
	assert_planned("cpu/instructions,cmask=2/", "cpu/instructions,cmask=2/", 0x20000c0, 0);
	assert_refused("cpu/instructions,name=INST_RETIRED.ANY/k", "two different events");
	assert_refused("cycles:G", "modifier 'G'");
	assert_refused("uncore_imc/cas_count_read/u", "only a core");
}

static void the_kernels_aliases_are_taken(void **state)
{
	(void)state;
	assert_refused("slots", "unknown event");
	assert_int_equal(in_shell("cd \"$FOLDER\" && mkdir -p cpu/events uncore_imc_0/events &&"
				  "echo event=0x00,umask=0x4 >cpu/events/slots &&"
				  "echo event=0x00,umask=0x80 >cpu/events/topdown-retiring &&"
				  "echo event=0xcd,umask=0x1,ldlat=3 >cpu/events/mem-loads &&"
				  "echo event=0x02,umask=0xff >uncore_imc_0/events/acts &&"
				  "echo MiB >uncore_imc_0/events/acts.unit"),
			 0);
	event_names_add_kernels(&names, folder, &processor_emr);
	assert_planned("slots", "slots", 0x400, 0);
	assert_planned("uncore_imc_1/acts/", "acts", 0xff02, 0);
	assert_refused("uncore_imc/acts.unit/", "unknown event");
	assert_refused("topdown-retiring", "not a count");
	assert_refused("cpu/mem-loads,ldlat=30/P", "only while it is sampled");
}

/* Wherever the event is planned, the other is on counter 0. */
static void assert_follows(const char *follower, const char *occupancy)
{
	const struct rotation *chas = &run.layout.rotations[UNIT_CHA];
	size_t found = 0;

	for (const struct group *g = chas->groups; g < chas->groups + chas->nr_groups; g++) {
		if (!group_has(g, layout_find(&run.layout, follower)))
			continue;
		assert_string_equal(run.layout.events[g->events[0]].name, occupancy);
		found++;
	}
	assert_true(found);
}

static void counter0s_event_joins_the_occupancy_before_it(void **state)
{
#define BUSY(name) "uncore_cha/event=0x1f,thresh=1,name=" name "/"
#define FILL "uncore_cha/event=2/,uncore_cha/event=3/,uncore_cha/event=4/"
	(void)state;
	assert_int_equal(plan(OCCUPANCY "LOCAL_DDR," OCCUPANCY "CXL_ACC," BUSY("b")), 0);
	assert_follows("b", OCCUPANCY "CXL_ACC");
	assert_int_equal(plan(OCCUPANCY "LOCAL_DDR," FILL ",r3c," BUSY("a") "," OCCUPANCY
									    "CXL_ACC," BUSY("b")),
			 0);
	assert_follows("a", OCCUPANCY "LOCAL_DDR");
	assert_follows("b", OCCUPANCY "CXL_ACC");
	assert_refused(BUSY("a"), "put an occupancy before it");
	assert_refused(OCCUPANCY "LOCAL_DDR," BUSY("a") "," OCCUPANCY "CXL_ACC," BUSY("a"),
		       "give each a name");
	assert_refused("{" OCCUPANCY "LOCAL_DDR," FILL "," BUSY("a") "}", "no free counter");
}

static uint64_t field(char **row, enum column column)
{
	return strtoull(row[column], NULL, 0);
}

static void assert_as_listed(char **row)
{
	int index = layout_find(&run.layout, row[NAME]);
	const struct event *event = &run.layout.events[index];
	const struct group *group = run.layout.rotations[event->unit].groups;
	uint64_t config = field(row, CODE) | field(row, UMASK) << 8 | field(row, EDGE) << 18 |
			  field(row, INVERT) << 23 | field(row, CMASK) << 24 |
			  field(row, EXT) << 32;
	unsigned int counters =
		processor_counters(&processor_emr, event) & (event->counters ?: ~0U);

	/* Linux knows two of the fixed counters' events only by their architectural codes. */
	if (!strcmp(row[NAME], "INST_RETIRED.ANY") || !strcmp(row[NAME], EVENT_CYCLES))
		config = config == 0x100 ? 0xc0 : 0x3c;
	if (event->config != config || event->config1 != field(row, MSR_VALUE) ||
	    strcasecmp(row[UNIT], unit_name(event->unit)) != 0)
		fail_msg("%s is not planned as it is listed", row[NAME]);
	/* On a box pfnl chooses the counter. On a core it only tells how many fit a group. */
	for (unsigned int c = 0; !strstr(row[COUNTER], "Fixed") && c < GROUP_SIZE_MAX; c++)
		if ((event->unit == UNIT_CORE ? counters & BIT(c) : group->events[c] == index) &&
		    !strchr(row[COUNTER], '0' + (int)c))
			fail_msg("%s may land on counter %u", row[NAME], c);
}

/* The published files are held to a table that was made from them by other means. */
static void emerald_rapids_names_plan_as_listed(void **state)
{
	g_autofree char *path = xasprintf("%s/table", folder), *table = NULL;
	g_auto(GStrv) lines = NULL;
	size_t planned = 0, all = 0;

	(void)state;
	if (access(INTEL_LISTS, R_OK))
		skip();
	assert_int_equal(in_shell("tar -C \"$FOLDER\" -xf " INTEL_LISTS
				  "/emr-as-published.tar.xz &&"
				  "xzcat " INTEL_LISTS "/emr.tsv.xz >\"$FOLDER/table\""),
			 0);
	assert_int_equal(event_names_add_intels(&names, folder, &run.topology, &err), 0);
	assert_true(g_file_get_contents(path, &table, NULL, NULL));
	lines = g_strsplit(g_strchomp(table), "\n", 0);
	for (char **line = lines + 1; *line; line++, all++) {
		g_auto(GStrv) row = g_strsplit(*line, "\t", 0);

		if (plan(row[NAME])) {
			assert_non_null(strstr(err.text, "counts only while it is sampled"));
			continue;
		}
		assert_as_listed(row);
		planned++;
	}
	print_message("%zu of %zu names are planned\n", planned, all);
	assert_true(all > 1600 && planned >= all * 95 / 100);
	assert_refused("UNC_UPI_CLOCKTICKS", "does not drive that kind of box");

	/* These two need counter 0, and these two the one register of the front end. */
	assert_int_equal(plan("TOPDOWN.BAD_SPEC_SLOTS,TOPDOWN.BR_MISPREDICT_SLOTS"), 0);
	assert_true(plan_coverage(&run.layout, run.layout.nr_events - 1) < 1);
	assert_int_equal(plan("FRONTEND_RETIRED.DSB_MISS,FRONTEND_RETIRED.L1I_MISS"), 0);
	assert_true(plan_coverage(&run.layout, run.layout.nr_events - 1) < 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(perfs_spellings_are_taken),
		cmocka_unit_test(a_changed_event_loses_its_name),
		cmocka_unit_test(the_kernels_aliases_are_taken),
		cmocka_unit_test(counter0s_event_joins_the_occupancy_before_it),
		cmocka_unit_test(emerald_rapids_names_plan_as_listed),
	};

	return cmocka_run_group_tests(tests, set_up, tear_down);
}
