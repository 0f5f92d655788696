// SPDX-License-Identifier: GPL-2.0
/* What calibrate learns from the counts of its probes. */
#include "support/fixture.h"

#include <glib.h>

#include "machine/calibration.h"
#include "machine/detect.h"
#include "plan/plan.h"

enum {
	LINES = 100000,
	NODE = 4,
	HOME = 1,
	FAR = 0,
	PROBES_EACH = PROBE_WRITE + 1
};

struct bench {
	struct topology topology;
	struct slow_device *device;
	struct probe probes[2][PROBES_EACH]; /* by socket and kind */
};

static void set(struct probe *probe, enum candidate candidate, double share)
{
	probe->counted[candidate] = value_measured(share * LINES);
	if (candidate < CANDIDATE_MISS)
		probe->latency_ns[candidate] =
			share > 0 && probe->kind == PROBE_READ ?
				value_measured(probe->cpu->socket == HOME ? 300 : 400) :
				value_unavailable("not timed");
}

static void move(struct probe *probe, enum candidate from, enum candidate to)
{
	set(probe, to, probe->counted[from].number / LINES);
	set(probe, from, 0);
}

/* Every counter sees the device as Intel's lists suggest. Sysfs does not tell its socket. */
static int bench_setup(void **state)
{
	struct bench *bench = *state = xcalloc(1, sizeof(*bench));

	topology_example_of(&bench->topology, &processor_emr, 2, 28);
	bench->device = bench->topology.devices;
	for (int socket = 0; socket < 2; socket++) {
		for (enum probe_kind kind = 0; kind <= PROBE_WRITE; kind++) {
			struct probe *probe = &bench->probes[socket][kind];
			double own = kind == PROBE_STREAM ? 0.93 : 1;

			*probe = (struct probe){ kind, NODE, true,
						 topology_cpu(&bench->topology, 2 * socket),
						 .lines = LINES };
			for (enum candidate candidate = 0; candidate < CANDIDATES; candidate++)
				set(probe, candidate, 0);
			set(probe, CANDIDATE_CXL_ACC, own);
			set(probe, CANDIDATE_CORE_CXL, own);
			set(probe, CANDIDATE_MISS, kind == PROBE_READ ? 1 : 1 - own);
			set(probe, CANDIDATE_PREFETCH_MISS, kind == PROBE_STREAM ? own : 0);
			set(probe, CANDIDATE_RETIRED_CXL, kind == PROBE_READ);
			set(probe, CANDIDATE_LINK_READS, 1);
			set(probe, CANDIDATE_LINK_WRITES, kind == PROBE_WRITE ? 4.1 : 0);
			probe->ports[PORT_CXLCM] = (struct ports){ 1, { { HOME, 0 } } };
		}
	}
	return 0;
}

static int bench_teardown(void **state)
{
	topology_free(&((struct bench *)*state)->topology);
	free(*state);
	return 0;
}

static int judge(struct bench *bench)
{
	struct probe probes[2 * PROBES_EACH];
	struct error err;

	memcpy(probes, bench->probes, sizeof(probes));
	return calibration_judge(&bench->topology, probes, ARRAY_SIZE(probes), &err);
}

static void a_device_is_learnt_from_both_sockets(void **state)
{
	struct bench *bench = *state;
	const struct slow_device *device = bench->device;

	assert_int_equal(judge(bench), 0);
	assert_int_equal(device->sockets, BIT(HOME));
	assert_true(ports_have(&device->ports[PORT_CXLCM], HOME, 0));
	assert_near(device->from[FROM_NEAR].idle_ns, 300, 0);
	assert_near(device->from[FROM_FAR].idle_ns, 400, 0);
	assert_near(device->write_bytes, 16, 0);
	assert_int_equal(device->port_reads, PORT_READS_YES);
	for (enum vantage vantage = 0; vantage < VANTAGES; vantage++) {
		assert_int_equal(device->from[vantage].retired, SEEN_AS_CXL);
		for (enum path path = PATH_DRD; path <= PATH_HWPF; path++) {
			assert_int_equal(device->from[vantage].cha[path], SEEN_AS_ACC);
			assert_int_equal(device->from[vantage].core[path], SEEN_AS_CXL);
		}
	}
}

static void a_device_behind_two_sockets_leaves_nothing_untried(void **state)
{
	struct bench *bench = *state;

	bench->probes[0][0].ports[PORT_CXLCM] = (struct ports){ 2, { { 0, 0 }, { 1, 0 } } };
	assert_int_equal(judge(bench), 0);
	assert_int_equal(bench->device->sockets, BIT(0) | BIT(1));
	assert_int_equal(core_sight(&bench->topology, PATH_DRD), SIGHT_SEES);
}

static void each_mismatch_is_learnt_and_none_fails(void **state)
{
	struct bench *bench = *state;
	const struct sight *from = bench->device->from;

	move(&bench->probes[FAR][PROBE_READ], CANDIDATE_CXL_ACC, CANDIDATE_REMOTE);
	move(&bench->probes[HOME][PROBE_READ], CANDIDATE_CXL_ACC, CANDIDATE_CXL_EXP);
	move(&bench->probes[HOME][PROBE_READ], CANDIDATE_CORE_CXL, CANDIDATE_CORE_DRAM);
	move(&bench->probes[HOME][PROBE_STREAM], CANDIDATE_CXL_ACC, CANDIDATE_LOCAL);
	set(&bench->probes[HOME][PROBE_STREAM], CANDIDATE_CORE_CXL, 0);
	set(&bench->probes[HOME][PROBE_STREAM], CANDIDATE_LINK_READS, 2);
	set(&bench->probes[HOME][PROBE_WRITE], CANDIDATE_LINK_WRITES, 0);
	assert_int_equal(judge(bench), 0);
	assert_int_equal(bench->topology.tier.filter, CXL_FILTER_EXP);
	assert_int_equal(from[FROM_FAR].cha[PATH_DRD], SEEN_AS_REMOTE_DRAM);
	assert_near(from[FROM_FAR].idle_ns, 400, 0);
	assert_int_equal(from[FROM_NEAR].core[PATH_DRD], SEEN_AS_DRAM);
	assert_int_equal(from[FROM_NEAR].retired, SEEN_AS_CXL);
	assert_int_equal(from[FROM_NEAR].cha[PATH_HWPF], SEEN_AS_DRAM);
	assert_int_equal(from[FROM_NEAR].core[PATH_HWPF], SEEN_NOWHERE);
	assert_int_equal(bench->device->port_reads, PORT_READS_NO);
	assert_int_equal(bench->device->port_writes, PORT_READS_NO);
}

static void prefetchers_that_are_off_teach_nothing(void **state)
{
	struct bench *bench = *state;
	struct probe *stream = &bench->probes[HOME][PROBE_STREAM];

	set(stream, CANDIDATE_MISS, 1);
	set(stream, CANDIDATE_CXL_ACC, 0);
	set(stream, CANDIDATE_CORE_CXL, 0);
	assert_int_equal(judge(bench), 0);
	assert_int_equal(bench->device->from[FROM_NEAR].cha[PATH_HWPF], SEEN_UNTRIED);
	assert_int_equal(bench->device->from[FROM_NEAR].core[PATH_HWPF], SEEN_UNTRIED);
}

static void only_what_nothing_takes_for_cxl_is_a_stand_in(void **state)
{
	struct bench *bench = *state;

	move(&bench->probes[FAR][PROBE_READ], CANDIDATE_CXL_ACC, CANDIDATE_REMOTE);
	move(&bench->probes[HOME][PROBE_READ], CANDIDATE_CXL_ACC, CANDIDATE_LOCAL);
	assert_int_equal(judge(bench), 0);
	assert_int_equal(bench->topology.tier.filter, CXL_FILTER_ACC);

	for (int socket = 0; socket < 2; socket++) {
		set(&bench->probes[socket][PROBE_READ], CANDIDATE_CORE_CXL, 0);
		set(&bench->probes[socket][PROBE_READ], CANDIDATE_RETIRED_CXL, 0);
		for (enum probe_kind kind = 0; kind <= PROBE_WRITE; kind++)
			bench->probes[socket][kind].ports[PORT_CXLCM].nr = 0;
	}
	bench->device->sockets = 0;
	assert_int_equal(judge(bench), 0);
	assert_int_equal(bench->topology.tier.filter, CXL_FILTER_REMOTE);
	assert_int_equal(bench->device->sockets, BIT(HOME));
	assert_near(bench->device->from[FROM_NEAR].idle_ns, 400, 0);
}

static void another_program_s_cxl_traffic_is_no_lesson(void **state)
{
	struct bench *bench = *state;

	set(&bench->probes[HOME][PROBE_READ], CANDIDATE_CXL_ACC, 1.5);
	assert_int_equal(judge(bench), -1);
}

static void samples_give_their_label_and_rate(void **state)
{
	struct bench *bench = *state;
	struct samples samples = { .exposures = { { 1000, 1000 } } };
	struct sample sample = { .pid = 7,
				 .period = 10,
				 .node = NODE,
				 .level = LEVEL_MEMORY,
				 .flags = SAMPLE_LABELLED_SLOW };

	for (int i = 0; i < 100; i++)
		samples_append(&samples, &sample);
	calibration_judge_samples(bench->device, &samples, 8, 57000);
	assert_string_equal(bench->device->sample_label, "");
	calibration_judge_samples(bench->device, &samples, 7, 57000);
	assert_string_equal(bench->device->sample_label, "PMEM or CXL");
	assert_near(bench->device->sample_one_in, 57, 1e-9);
	samples_free(&samples);
}

static void dropped_samples_give_a_label_but_no_rate(void **state)
{
	struct bench *bench = *state;
	struct samples dropped[] = { { .lost = 1 }, { .loss_untold = true }, { .throttles = 1 } };
	struct sample sample = { .pid = 7, .period = 10, .node = NODE, .level = LEVEL_MEMORY };

	for (struct samples *samples = dropped; samples < dropped + G_N_ELEMENTS(dropped);
	     samples++) {
		samples->exposures[SAMPLE_LOAD] = (struct exposure){ 1000, 1000 };
		for (int i = 0; i < 100; i++)
			samples_append(samples, &sample);
		*bench->device->sample_label = '\0';
		calibration_judge_samples(bench->device, samples, 7, 57000);
		assert_string_equal(bench->device->sample_label, "memory");
		assert_true(!bench->device->sample_one_in);
		samples_free(samples);
	}
}

static void plan_probe(struct run *run, const struct processor *processor, enum probe_kind kind)
{
	g_autofree char *events = probe_events(&run->topology, kind);
	struct raw_events raw = { 0 };
	struct selection selection;
	struct plan_request request = { &selection, .raw = &raw, .snapshot_ns = 1000000000,
					.core_group_max = GROUP_SIZE_MAX };
	struct error err;

	request.cpus = (struct cpu_list){ &run->topology.cpus->id, 1 };
	if (raw_events_parse(&raw, events, processor, &err) ||
	    selection_parse(&selection, NULL, NULL, &err) ||
	    plan_make(&run->layout, &request, processor, &run->topology, &err))
		fail_msg("%s, %s: %s", processor->name, probe_kind_name(kind), err.text);
	selection_free(&selection);
	free(raw.list);
}

/* A probe must try the very control words that a run will use. */
static void every_processor_can_be_probed(void **state)
{
	(void)state;
	for (size_t p = 0; processor_at(p); p++) {
		for (enum probe_kind kind = 0; kind < PROBE_KINDS; kind++) {
			struct run run = { 0 };
			struct event known;

			if (!processor_has_cxl(processor_at(p)) && probe_path(kind) != PATH_DRD)
				continue;
			topology_example_of(&run.topology, processor_at(p), 2, 28);
			plan_probe(&run, processor_at(p), kind);
			for (size_t e = 0; e < run.layout.nr_events; e++)
				if (processor_event_by_name(processor_at(p),
							    run.layout.events[e].name, &known))
					assert_int_equal(run.layout.events[e].config, known.config);
			run_free(&run);
		}
	}
}

static void a_probe_has_its_own_cpu_s_counts_and_every_interleaved_port(void **state)
{
	struct run run = { 0 };
	struct snapshot snapshot;
	struct probe probe = { PROBE_READ, NODE, true, .lines = LINES };
	const double shares[] = { 0, 0.5, 0.1, 0.5, 0, 0 };

	(void)state;
	topology_example_of(&run.topology, &processor_spr, 2, 28);
	plan_probe(&run, &processor_spr, PROBE_READ);
	snapshot_init(&snapshot, &run);
	fixture_snapshot(&snapshot, &run, 0);
	/* The box's one group has its time, and then the ingress. */
	for (int id = 0; id < (int)ARRAY_SIZE(shares); id++) {
		ptrdiff_t box =
			topology_box(&run.topology, UNIT_M2PCIE, HOME, id) - run.topology.boxes;

		snapshot.words[run.layout.seats[box].offset + 1] = (uint64_t)(shares[id] * LINES);
	}
	probe.cpu = run.topology.cpus;
	fixture_count(&snapshot, &run,
		      fixture_task(&snapshot, &run, 0, 7, "pfnl", TASK_WATCHED, 1e9),
		      "OCR.DEMAND_DATA_RD.PMM", LINES);
	probe_take_counts(&probe, &run, &snapshot);
	assert_near(value_number(probe.counted[CANDIDATE_CORE_CXL]), LINES, 1e-3);
	assert_int_equal(probe.ports[PORT_M2PCIE].nr, 2);
	assert_true(ports_have(&probe.ports[PORT_M2PCIE], HOME, 1));
	assert_true(ports_have(&probe.ports[PORT_M2PCIE], HOME, 3));
	assert_near(probe.counted[CANDIDATE_PORT_INGRESS].number, LINES, 1e-6);
	assert_int_equal(probe.ports[PORT_CXLCM].nr, 0);
	snapshot_free(&snapshot);
	run_free(&run);
}

#define bench_test(test) cmocka_unit_test_setup_teardown(test, bench_setup, bench_teardown)

int main(void)
{
	const struct CMUnitTest tests[] = {
		bench_test(a_device_is_learnt_from_both_sockets),
		bench_test(a_device_behind_two_sockets_leaves_nothing_untried),
		bench_test(each_mismatch_is_learnt_and_none_fails),
		bench_test(prefetchers_that_are_off_teach_nothing),
		bench_test(only_what_nothing_takes_for_cxl_is_a_stand_in),
		bench_test(another_program_s_cxl_traffic_is_no_lesson),
		bench_test(samples_give_their_label_and_rate),
		bench_test(dropped_samples_give_a_label_but_no_rate),
		cmocka_unit_test(every_processor_can_be_probed),
		cmocka_unit_test(a_probe_has_its_own_cpu_s_counts_and_every_interleaved_port),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
