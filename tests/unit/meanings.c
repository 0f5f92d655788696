// SPDX-License-Identifier: GPL-2.0
/* The counts whose meaning is in doubt, before a calibration and after each thing it may learn. */
#include "support/imported.h"

#include <string.h>

#include "machine/bind.h"
#include "machine/detect.h"
#include "model/audit.h"
#include "plan/plan.h"

#define TOR "UNC_CHA_TOR_INSERTS.IA_"
#define RETIRED_MISS "MEM_LOAD_L3_MISS_RETIRED."
#define LINK_READS "UNC_CXLCM_RxC_PACK_BUF_INSERTS.MEM_DATA"
#define LINK_WRITES "UNC_CXLCM_TxC_PACK_BUF_INSERTS.MEM_DATA"

enum {
	FAR_SOCKET,
	HOME_SOCKET
};

struct count {
	const char *event;
	double number;
};

static struct run run;
static struct slow_device *device;

static void begin(const struct processor *processor)
{
	run_free(&run);
	run = (struct run){ 0 };
	topology_example_of(&run.topology, processor, 2, 28);
	device = run.topology.devices;
	if (device)
		device->sockets = BIT(HOME_SOCKET);
}

static int end(void **state)
{
	(void)state;
	run_free(&run);
	run = (struct run){ 0 };
	return 0;
}

static void learn_that_all_is_well(void)
{
	for (enum vantage vantage = 0; vantage < VANTAGES; vantage++)
		device->from[vantage] = (struct sight){ { SEEN_AS_ACC, SEEN_AS_ACC, SEEN_AS_ACC },
							{ SEEN_AS_CXL, SEEN_AS_CXL, SEEN_AS_CXL },
							.retired = SEEN_AS_CXL };
}

/* Plans the default run. Each event that is named must be in it, and all others count 0. */
#define READ(socket, quantity, ...) \
	read_counts(socket, quantity, (const struct count[]){ __VA_ARGS__, { 0 } })
static struct value read_counts(int socket, enum quantity quantity, const struct count *given)
{
	struct selection selection;
	struct plan_request request = { &selection, .rows = true, .snapshot_ns = 5000000000,
					.core_group_max = GROUP_SIZE_MAX };
	struct counts counts;
	struct value value;
	struct error err;

	layout_free(&run.layout);
	assert_int_equal(selection_parse(&selection, NULL, NULL, &err), 0);
	assert_int_equal(plan_make(&run.layout, &request, topology_processor(&run.topology),
				   &run.topology, &err),
			 0);
	selection_free(&selection);
	run_bind(&run);
	counts_init(&counts, &run);
	counts.socket = socket;
	for (size_t e = 0; e < run.layout.nr_events; e++)
		counts.values[e] = value_measured(0);
	for (; given->event; given++) {
		int event = layout_find(&run.layout, given->event);

		if (event == NO_EVENT)
			fail_msg("%s is not planned", given->event);
		counts.values[event] = given->number < 0 ? value_unavailable("failed a check") :
							   value_measured(given->number);
	}
	value = counts_quantity(&counts, quantity);
	counts_free(&counts);
	return value;
}

static struct value read_import(const char *text, const char *processor, enum unit unit,
				enum quantity quantity)
{
	struct imported imported;
	struct counts counts;
	struct value value;

	imported_init(&imported, text, processor);
	counts_init(&counts, imported.run);
	if (unit == UNIT_CORE)
		audit_everyone(&(struct analysis){ .run = imported.run }, &counts, &imported.sum);
	else
		counts_of_boxes(&counts, &imported.sum, unit, &RANGE_ALL);
	value = counts_quantity(&counts, quantity);
	counts_free(&counts);
	imported_free(&imported);
	return value;
}

#define assert_value(expression, want, want_caveats)         \
	do {                                                 \
		struct value got = expression;               \
		assert_true(value_known(got));               \
		assert_near(got.number, want, 0);            \
		assert_int_equal(got.caveats, want_caveats); \
	} while (0)

static void retired_loads_count_reads_where_only_they_see_cxl(void **state)
{
	const struct count counts[] = { { "OCR.DEMAND_DATA_RD.LOCAL_DRAM", 1000 },
					{ "MEM_LOAD_RETIRED.LOCAL_PMM", 700 },
					{ RETIRED_MISS "REMOTE_PMM", 50 },
					{ RETIRED_MISS "LOCAL_DRAM", 300 },
					{ 0 } };

	(void)state;
	begin(&processor_spr);
	assert_int_equal(core_sight(&run.topology, PATH_DRD), SIGHT_UNTRIED);
	learn_that_all_is_well();
	assert_int_equal(core_sight(&run.topology, PATH_DRD), SIGHT_SEES);

	device->from[FROM_NEAR].core[PATH_DRD] = SEEN_AS_DRAM;
	assert_int_equal(core_sight(&run.topology, PATH_DRD), SIGHT_SEES);
	assert_value(read_counts(ANY, Q_CORE_SERVED(PATH_DRD, PLACE_CXL), counts), 750, 0);
	assert_value(read_counts(ANY, Q_CORE_SERVED(PATH_DRD, PLACE_DRAM), counts), 300, 0);

	device->from[FROM_FAR].retired = SEEN_AS_REMOTE_DRAM;
	assert_int_equal(core_sight(&run.topology, PATH_DRD), SIGHT_BLIND);
	assert_int_equal(core_sight(&run.topology, PATH_RFO), SIGHT_SEES);
}

static void what_no_offcore_event_sees_is_no_llc_hit(void **state)
{
	(void)state;
	begin(&processor_spr);
	learn_that_all_is_well();
	device->from[FROM_NEAR].core[PATH_HWPF] = SEEN_NOWHERE;
	assert_int_equal(core_sight(&run.topology, PATH_HWPF), SIGHT_BLIND);
	assert_false(value_known(
		READ(ANY, Q_CORE_SERVED(PATH_HWPF, PLACE_LLC), { "OCR.HWPF.ANY_RESPONSE", 1e6 })));
}

/* Cores that failed a check may be blind to CXL in their retired loads too. */
static void the_witness_is_planned_but_takes_no_failed_count_s_place(void **state)
{
	(void)state;
	for (size_t p = 0; processor_at(p); p++) {
		if (!processor_has_cxl(processor_at(p)))
			continue;
		begin(processor_at(p));
		assert_value(READ(ANY, Q_LOADS_FROM_CXL, { "MEM_LOAD_RETIRED.LOCAL_PMM", 7 },
				  { RETIRED_MISS "REMOTE_PMM", 2 }),
			     9, 0);
		assert_false(value_known(READ(ANY, Q_CORE_SERVED(PATH_DRD, PLACE_CXL),
					      { "OCR.DEMAND_DATA_RD.PMM", -1 })));
	}
}

#define LINE(count, event) count ";;" event ";574055791;100.00;;\n"

static void an_import_s_retired_loads_are_demand_reads_from_cxl(void **state)
{
	static const char local[] = LINE("999873", "mem_load_retired.local_cxl_mem");
	static const char both[] = LINE("999873", "mem_load_retired.local_cxl_mem")
		LINE("7", "mem_load_l3_miss_retired.remote_cxl_mem");
	static const char pmm[] = LINE("5", "mem_load_retired.local_pmm");
	const enum quantity reads = Q_CORE_SERVED(PATH_DRD, PLACE_CXL);

	(void)state;
	assert_value(read_import(local, NULL, UNIT_CORE, reads), 999873, CAVEAT_FAR_CXL_LEFT_OUT);
	assert_value(read_import(local, "GNR", UNIT_CORE, reads), 999873, CAVEAT_FAR_CXL_LEFT_OUT);
	assert_value(read_import(both, "GNR", UNIT_CORE, reads), 999880, 0);
	assert_value(read_import(pmm, "SPR", UNIT_CORE, reads), 5, CAVEAT_FAR_CXL_LEFT_OUT);
	assert_false(value_known(read_import(pmm, "ICX", UNIT_CORE, reads)));
	assert_false(value_known(read_import(pmm, NULL, UNIT_CORE, reads)));
}

static void writes_at_the_link_are_marked_until_an_insert_s_size_is_learnt(void **state)
{
	const enum quantity writes = Q_LINK_LINES(PATH_ST);

	(void)state;
	begin(&processor_emr);
	assert_value(READ(ANY, writes, { LINK_WRITES, 400 }), 200, CAVEAT_INSERT_SIZE);
	assert_non_null(strstr(caveats_of_meaning(CAVEAT_INSERT_SIZE), "32 bytes"));
	device->write_bytes = 16;
	assert_value(READ(ANY, writes, { LINK_WRITES, 400 }), 100, 0);
	device->port_writes = PORT_READS_NO;
	assert_false(value_known(READ(ANY, writes, { LINK_WRITES, 0 })));

	begin(&processor_gnr);
	assert_value(READ(ANY, writes, { "UNC_CXLDP_TxC_AGF_INSERTS.M2S_DATA", 400 }), 400, 0);
	device->write_bytes = 32;
	assert_value(READ(ANY, writes, { "UNC_CXLDP_TxC_AGF_INSERTS.M2S_DATA", 400 }), 200, 0);
}

static void reads_are_counted_at_the_link_where_it_can(void **state)
{
	const enum quantity reads = Q_LINK_LINES(PATH_LD);

	(void)state;
	begin(&processor_spr);
	assert_false(value_known(READ(ANY, reads, { LINK_READS, 9 })));
	device->port_reads = PORT_READS_YES;
	assert_value(READ(ANY, reads, { LINK_READS, 9 }), 9, 0);

	begin(&processor_emr);
	assert_near(READ(ANY, reads, { LINK_READS, 9 }).number, 9, 0);
	device->port_reads = PORT_READS_NO;
	assert_false(value_known(READ(ANY, reads, { LINK_READS, 0 })));
	assert_int_equal(quantity_reach(&run, reads), REACH_NOWHERE);

	assert_near(read_import("10000000,,unc_cxlcm_rxc_pack_buf_inserts.mem_data,1000,100.00,,\n",
				"EMR", UNIT_CXLCM, reads)
			    .number,
		    1e7, 0);
}

static void stores_of_whole_lines_are_no_llc_hits(void **state)
{
	static const char difference[] =
		LINE("1000", "offcore_requests.demand_rfo") LINE("30", "ocr.demand_rfo.l3_miss");
	const struct count memset_counts[] = { { "OFFCORE_REQUESTS.DEMAND_RFO", 1000 },
					       { "OCR.DEMAND_RFO.L3_MISS", 30 },
					       { "OCR.DEMAND_RFO.L3_HIT", 20 },
					       { 0 } };
	const enum quantity hits = Q_CORE_SERVED(PATH_RFO, PLACE_LLC);

	(void)state;
	for (size_t p = 0; processor_at(p); p++) {
		begin(processor_at(p));
		assert_value(read_counts(ANY, hits, memset_counts), 20, 0);
	}
	assert_value(read_counts(ANY, Q_FULL_LINE_STORES, memset_counts), 950, 0);
	assert_value(READ(0, Q_CHA_FULL_LINE_STORES, { TOR "ITOM", 900 }, { TOR "SPECITOM", 50 }),
		     950, 0);
	assert_value(read_import(difference, "SPR", UNIT_CORE, hits), 970,
		     CAVEAT_FULL_LINES_AS_HITS);
}

#define AT_CHA(place) Q_CHA_SERVED(PATH_DRD, PLACE_##place)
#define CXL(number)                         \
	{ TOR "MISS_DRD_CXL_ACC", number }, \
	{                                   \
		TOR "MISS_CXL_ACC", number  \
	}
#define REMOTE(number)                            \
	{                                         \
		TOR "MISS_DRD_REMOTE_DDR", number \
	}

static void a_far_socket_s_counts_are_in_doubt_unless_the_run_settles_it(void **state)
{
	(void)state;
	begin(&processor_emr);
	assert_value(READ(FAR_SOCKET, AT_CHA(CXL), REMOTE(1e6)), 0, CAVEAT_FAR_CXL_LEFT_OUT);
	assert_value(READ(FAR_SOCKET, AT_CHA(REMOTE_DRAM), REMOTE(1e6)), 1e6,
		     CAVEAT_CXL_MAY_BE_REMOTE);
	assert_value(READ(ANY, AT_CHA(CXL), CXL(1e6), REMOTE(1e6)), 1e6, CAVEAT_FAR_CXL_LEFT_OUT);

	/* Nothing could hide; the socket's CHAs show that they see it; the socket has the device. */
	assert_value(READ(ANY, AT_CHA(CXL), CXL(1e6), REMOTE(1e4)), 1e6, 0);
	assert_value(READ(FAR_SOCKET, AT_CHA(CXL), CXL(1e6), REMOTE(1e6)), 1e6, 0);
	assert_value(READ(FAR_SOCKET, AT_CHA(REMOTE_DRAM), CXL(1e6), REMOTE(1e6)), 1e6, 0);
	assert_value(READ(HOME_SOCKET, AT_CHA(REMOTE_DRAM), REMOTE(1e6)), 1e6, 0);

	learn_that_all_is_well();
	assert_value(READ(FAR_SOCKET, AT_CHA(CXL), REMOTE(1e6)), 0, 0);
	assert_value(READ(ANY, AT_CHA(REMOTE_DRAM), REMOTE(1e6)), 1e6, 0);
}

static void a_far_socket_that_calls_cxl_remote_dram_is_marked(void **state)
{
	(void)state;
	begin(&processor_emr);
	learn_that_all_is_well();
	device->from[FROM_FAR].cha[PATH_DRD] = SEEN_AS_REMOTE_DRAM;
	assert_false(value_known(READ(FAR_SOCKET, AT_CHA(CXL), REMOTE(1e6))));
	assert_value(READ(FAR_SOCKET, AT_CHA(REMOTE_DRAM), REMOTE(1e6)), 1e6, CAVEAT_CXL_AS_DRAM);
	assert_value(READ(ANY, AT_CHA(CXL), CXL(1e6), REMOTE(1e6)), 1e6, CAVEAT_FAR_CXL_LEFT_OUT);
	assert_value(READ(ANY, AT_CHA(CXL), CXL(1e6)), 1e6, 0);
	assert_value(READ(HOME_SOCKET, AT_CHA(CXL), CXL(1e6), REMOTE(1e6)), 1e6, 0);
}

static void prefetches_that_the_chas_miss_are_not_0(void **state)
{
	const struct count counts[] = { { TOR "MISS_DRD_PREF_LOCAL_DDR", 1e6 }, CXL(1e5), { 0 } };

	(void)state;
	begin(&processor_emr);
	learn_that_all_is_well();
	device->from[FROM_NEAR].cha[PATH_HWPF] = SEEN_AS_DRAM;
	assert_false(
		value_known(read_counts(HOME_SOCKET, Q_CHA_SERVED(PATH_HWPF, PLACE_CXL), counts)));
	assert_false(value_known(read_counts(ANY, Q_CHA_SERVED(PATH_HWPF, PLACE_CXL), counts)));
	assert_value(read_counts(HOME_SOCKET, Q_CHA_SERVED(PATH_HWPF, PLACE_DRAM), counts), 1e6,
		     CAVEAT_CXL_AS_DRAM);
	assert_value(read_counts(HOME_SOCKET, AT_CHA(CXL), counts), 1e5, 0);
}

static void sockets_that_are_alike_are_bound_once(void **state)
{
	(void)state;
	begin(&processor_icx);
	READ(ANY, Q_CYCLES, { EVENT_CYCLES, 1 });
	assert_int_equal(run.bindings->nr_sets, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(retired_loads_count_reads_where_only_they_see_cxl),
		cmocka_unit_test(what_no_offcore_event_sees_is_no_llc_hit),
		cmocka_unit_test(the_witness_is_planned_but_takes_no_failed_count_s_place),
		cmocka_unit_test(an_import_s_retired_loads_are_demand_reads_from_cxl),
		cmocka_unit_test(writes_at_the_link_are_marked_until_an_insert_s_size_is_learnt),
		cmocka_unit_test(reads_are_counted_at_the_link_where_it_can),
		cmocka_unit_test(stores_of_whole_lines_are_no_llc_hits),
		cmocka_unit_test(a_far_socket_s_counts_are_in_doubt_unless_the_run_settles_it),
		cmocka_unit_test(a_far_socket_that_calls_cxl_remote_dram_is_marked),
		cmocka_unit_test(prefetches_that_the_chas_miss_are_not_0),
		cmocka_unit_test(sockets_that_are_alike_are_bound_once),
	};

	return cmocka_run_group_tests(tests, NULL, end);
}
