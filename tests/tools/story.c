// SPDX-License-Identifier: GPL-2.0
/*
 * usage: story RUN SNAPSHOTS [NAME]
 *
 * Records a made-up run that has all that an output must show. A process, NAME, has its pages
 * promoted from CXL to DRAM; a second streams from CXL in the middle third; snapshots are lost,
 * the CHAs are overwritten for a while, and two moments are marked, one of them with NAME.
 */
#include <math.h>
#include <stdio.h>

#include "support/fixture.h"

#include "store/recorder.h"

#define TOR "UNC_CHA_TOR_"
#define CHA_HZ 2e9
#define CORE_HZ 3e9

/* Lines a second. */
struct load {
	double dram, cxl;
};

static struct run run;
static struct snapshot snapshot;
static uint64_t seed = 1;

static double noisy(double number)
{
	return number * (0.97 + (double)(fixture_random(&seed) % 600) / 10000);
}

static void count(size_t task, const char *event, double total)
{
	if (layout_find(&run.layout, event) != NO_EVENT)
		fixture_count(&snapshot, &run, task, event, total);
}

static void count_boxes(const char *event, double total)
{
	if (layout_find(&run.layout, event) != NO_EVENT)
		fixture_boxes(&snapshot, &run, 0, event, total);
}

static void count_path(size_t task, const char *request, const char *leaving, struct load load,
		       double share)
{
	const struct {
		const char *supplier;
		double lines;
	} places[] = {
		{ "LOCAL_DRAM", 0.8 * load.dram },
		{ "SNC_DRAM", 0.2 * load.dram },
		{ "PMM", load.cxl },
		{ "L3_MISS", load.dram + load.cxl },
		{ "L3_HIT", 0.3 * (load.dram + load.cxl) },
	};
	char event[EVENT_NAME_MAX];

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		snprintf(event, sizeof(event), "OCR.%s.%s", request, places[i].supplier);
		count(task, event, share * places[i].lines);
	}
	count(task, leaving, 1.3 * share * (load.dram + load.cxl));
}

static void add_process(int cpu, int pid, const char *name, struct load load, double cxl_ns)
{
	size_t task = fixture_task(&snapshot, &run, cpu, pid, name, TASK_WATCHED, CORE_HZ);
	double lines = load.dram + load.cxl;
	double waiting = 0.4 * (110 * load.dram + cxl_ns * load.cxl) * CORE_HZ / 1e9;

	count_path(task, "DEMAND_DATA_RD", "OFFCORE_REQUESTS.DEMAND_DATA_RD", load, 0.4);
	count_path(task, "DEMAND_RFO", "OFFCORE_REQUESTS.DEMAND_RFO", load, 0.1);
	count_path(task, "HWPF", "OCR.HWPF.ANY_RESPONSE", load, 0.5);
	count(task, "OCR.MODIFIED_WRITE.ANY_RESPONSE", 0.15 * lines);
	count(task, "MEM_LOAD_RETIRED.L1_HIT", 20 * lines);
	count(task, "MEM_LOAD_RETIRED.FB_HIT", 2 * lines);
	count(task, "MEM_LOAD_RETIRED.L2_HIT", lines);
	count(task, "MEM_LOAD_RETIRED.L2_MISS", 0.52 * lines);
	count(task, "MEM_LOAD_RETIRED.L1_MISS", 1.52 * lines);
	count(task, "MEM_INST_RETIRED.ALL_LOADS", 23.52 * lines);
	count(task, "MEM_INST_RETIRED.ALL_STORES", 6 * lines);
	count(task, "INST_RETIRED.ANY", 60 * lines);
	count(task, "OFFCORE_REQUESTS_OUTSTANDING.DEMAND_DATA_RD", waiting);
	count(task, "MEMORY_ACTIVITY.STALLS_L3_MISS", waiting / 16);
	count(task, "MEMORY_ACTIVITY.STALLS_L2_MISS", waiting / 15);
	count(task, "MEMORY_ACTIVITY.STALLS_L1D_MISS", waiting / 14);
	count(task, "EXE_ACTIVITY.BOUND_ON_LOADS", waiting / 13);
}

static void add_uncore(struct load all, double cxl_ns)
{
	double dram_ticks = 0.4 * all.dram * noisy(110) * CHA_HZ / 1e9;
	double cxl_ticks = 0.4 * all.cxl * cxl_ns * CHA_HZ / 1e9;

	for (size_t e = 0; e < run.layout.nr_events; e++)
		for (int socket = 0; run.layout.events[e].clock && socket < 2; socket++)
			for (size_t b = 0, boxes = 0; b < run.topology.nr_boxes; b++)
				if (run.topology.boxes[b].unit == run.layout.events[e].unit &&
				    run.topology.boxes[b].socket == socket)
					fixture_boxes(&snapshot, &run, socket,
						      run.layout.events[e].name,
						      CHA_HZ * (double)++boxes);
	count_boxes(TOR "INSERTS.IA_DRD", 0.52 * (all.dram + all.cxl));
	count_boxes(TOR "INSERTS.IA_HIT_DRD", 0.12 * (all.dram + all.cxl));
	count_boxes(TOR "INSERTS.IA_MISS_DRD", 0.4 * (all.dram + all.cxl));
	count_boxes(TOR "OCCUPANCY.IA_MISS_DRD", dram_ticks + cxl_ticks);
	count_boxes(TOR "INSERTS.IA_MISS_DRD_LOCAL_DDR", 0.4 * all.dram);
	count_boxes(TOR "OCCUPANCY.IA_MISS_DRD_LOCAL_DDR", dram_ticks);
	count_boxes(TOR "INSERTS.IA_MISS_DRD_CXL_ACC", 0.4 * all.cxl);
	count_boxes(TOR "OCCUPANCY.IA_MISS_DRD_CXL_ACC", cxl_ticks);
	count_boxes(TOR "OCCUPANCY.IA_HIT_DRD", 0.12 * (all.dram + all.cxl) * 20 * CHA_HZ / 1e9);
	count_boxes(TOR "INSERTS.IA_MISS_RFO_CXL_ACC", 0.1 * all.cxl);
	count_boxes(TOR "OCCUPANCY.IA_MISS_RFO_CXL_ACC", cxl_ticks / 4);
	count_boxes(TOR "INSERTS.IA_MISS_DRD_PREF_CXL_ACC", 0.5 * all.cxl);
	count_boxes(TOR "OCCUPANCY.IA_MISS_DRD_PREF_CXL_ACC", 1.25 * cxl_ticks);
	count_boxes(TOR "INSERTS.IA_MISS_CXL_ACC", all.cxl);
	count_boxes("UNC_M_CAS_COUNT.RD", all.dram);
	count_boxes("UNC_M_CAS_COUNT.WR", 0.15 * all.dram);
	count_boxes("UNC_CXLCM_TxC_PACK_BUF_INSERTS.MEM_DATA", 0.3 * all.cxl);
}

static void add_pages(double promoted, bool moving)
{
	struct tiering *tiering = &snapshot.tiering;

	tiering->span = snapshot.span;
	tiering->promoted_pages = moving ? (uint64_t)noisy(9000) : 0;
	tiering->demoted_pages = (uint64_t)noisy(300);
	for (size_t n = 0; snapshot.number % 3 == 0 && n < run.topology.nr_nodes; n++)
		if (run.topology.nodes[n].slow || n == 0)
			*APPEND(tiering->residency, tiering->nr_residency) = (struct residency){
				412, run.topology.nodes[n].id,
				.bytes = (uint64_t)(8e9 * (n ? 1 - promoted : promoted))
			};
}

/* The moment runs from 0 to 1. */
static void make_snapshot(uint64_t number, double moment, const char *name)
{
	bool streaming = moment >= 1 / 3.0 && moment < 2 / 3.0;
	double promoted = fmin(0.1 + 1.5 * fmax(moment - 0.45, 0), 0.8);
	double cxl_ns = noisy(streaming ? 420 : 260);
	struct load first = { noisy(3e7 * promoted), noisy(2e7 * (1 - promoted)) };
	struct load second = { noisy(4e6), noisy(streaming ? 6e7 : 0) };

	fixture_snapshot(&snapshot, &run, number);
	add_process(0, 412, name, first, cxl_ns);
	add_process(1, 413, "stream", second, cxl_ns);
	add_uncore((struct load){ first.dram + second.dram, first.cxl + second.cxl }, cxl_ns);
	add_pages(promoted, promoted > 0.1 && promoted < 0.8);
	for (size_t b = 0; moment >= 0.8 && moment < 0.85 && b < run.topology.nr_boxes; b++)
		if (run.topology.boxes[b].unit == UNIT_CHA)
			snapshot_set_fault(&snapshot, &run, b, FAULT_OVERWRITTEN);
}

int main(int argc, char **argv)
{
	uint64_t nr = argc > 2 ? strtoull(argv[2], NULL, 10) : 0;
	const char *name = argc > 3 ? argv[3] : "redis-server";
	struct error err = { "usage: story RUN SNAPSHOTS [NAME]", true };
	struct recorder *recorder = NULL;
	bool failed;

	fixture_run(&run, (struct fixture){ .cores = 2, .chas = 4, .seconds = 1 });
	run.started_ns = 1700000000000000000;
	run_set_fact(&run, "command", "%s", name);
	*APPEND(run.marks, run.nr_marks) =
		(struct mark){ nr * 333000000, xstrdup("stream starts") };
	*APPEND(run.marks, run.nr_marks) = (struct mark){ nr * 700000000, xstrdup(name) };
	snapshot_init(&snapshot, &run);
	if (nr)
		recorder = recorder_open(&run, argv[1], true, RECORDER_WHOLE, &err);
	failed = !recorder || recorder_start(recorder, &err);
	for (uint64_t n = 0; !failed && n < nr; n++) {
		double moment = (double)n / (double)nr;

		make_snapshot(n, moment, name);
		if (moment < 0.15 || moment >= 0.2)
			failed = recorder_add(recorder, &snapshot, &err);
	}
	if (failed && recorder)
		recorder_discard(recorder);
	failed = failed || recorder_close(recorder, 0, &err);
	if (failed)
		note("%s", err.text);
	snapshot_free(&snapshot);
	run_free(&run);
	return failed;
}
