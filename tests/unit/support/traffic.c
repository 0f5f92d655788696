// SPDX-License-Identifier: GPL-2.0
#include "support/traffic.h"

#include <stdio.h>

const struct timing paper_timing = { .llc = 20, .dram = 103.2, .cxl = 355.3, .mesh = 15 };

struct target {
	struct snapshot *snapshot;
	const struct run *run;
	size_t task;
	int socket;
};

/* An event that the run's plan leaves out is skipped. */
PRINTF_LIKE(3, 4)
static void set(const struct target *to, double total, const char *format, ...)
{
	char name[EVENT_NAME_MAX];
	va_list args;
	int event;

	va_start(args, format);
	vsnprintf(name, sizeof(name), format, args);
	va_end(args);
	event = layout_find(&to->run->layout, name);
	if (event == NO_EVENT)
		return;
	if (to->run->layout.events[event].unit == UNIT_CORE)
		fixture_count(to->snapshot, to->run, to->task, name, total);
	else
		fixture_boxes(to->snapshot, to->run, to->socket, name, total);
}

static double all_of(struct lines lines)
{
	return lines.llc + lines.dram + lines.cxl;
}

static double cycles_out(const struct target *to, struct lines lines, struct timing ns)
{
	return (lines.llc * ns.llc + lines.dram * ns.dram + lines.cxl * ns.cxl +
		all_of(lines) * ns.mesh) *
	       to->run->topology.tsc_hz / 1e9;
}

static void set_offcore(const struct target *to, const char *request, struct lines lines)
{
	set(to, lines.dram, "OCR.%s.LOCAL_DRAM", request);
	set(to, lines.cxl, "OCR.%s.PMM", request);
	set(to, lines.dram + lines.cxl, "OCR.%s.L3_MISS", request);
	set(to, lines.llc, "OCR.%s.L3_HIT", request);
	set(to, all_of(lines), "OCR.%s.ANY_RESPONSE", request);
	set(to, all_of(lines), "OFFCORE_REQUESTS.%s", request);
}

static void set_core(const struct target *to, const struct program *p, struct timing ns)
{
	double l1_misses = p->l2_hits + all_of(p->reads), reads_out = cycles_out(to, p->reads, ns);

	set_offcore(to, "DEMAND_DATA_RD", p->reads);
	set_offcore(to, "DEMAND_RFO", p->rfos);
	set_offcore(to, "HWPF", p->prefetches);
	set(to, reads_out, "OFFCORE_REQUESTS_OUTSTANDING.DEMAND_DATA_RD");
	set(to, reads_out + cycles_out(to, p->prefetches, ns),
	    "OFFCORE_REQUESTS_OUTSTANDING.DATA_RD");
	set(to, cycles_out(to, p->rfos, ns), "OFFCORE_REQUESTS_OUTSTANDING.DEMAND_RFO");
	set(to, p->l1_hits + l1_misses, "MEM_INST_RETIRED.ALL_LOADS");
	set(to, p->instructions, "INST_RETIRED.ANY");
	set(to, p->l1_hits, "MEM_LOAD_RETIRED.L1_HIT");
	set(to, l1_misses, "MEM_LOAD_RETIRED.L1_MISS");
	set(to, p->l2_hits, "MEM_LOAD_RETIRED.L2_HIT");
	set(to, all_of(p->reads), "MEM_LOAD_RETIRED.L2_MISS");
	set(to, p->reads.llc, "MEM_LOAD_RETIRED.L3_HIT");
	set(to, p->reads.dram + p->reads.cxl, "MEM_LOAD_RETIRED.L3_MISS");
	set(to, p->on_memory, "MEMORY_ACTIVITY.STALLS_L3_MISS");
	set(to, p->on_memory + p->on_llc, "MEMORY_ACTIVITY.STALLS_L2_MISS");
	set(to, p->on_memory + p->on_llc + p->on_l2, "MEMORY_ACTIVITY.STALLS_L1D_MISS");
	set(to, p->on_memory + p->on_llc + p->on_l2, "EXE_ACTIVITY.BOUND_ON_LOADS");
	set(to, p->on_stores, "EXE_ACTIVITY.BOUND_ON_STORES");
}

static void set_tor(const struct target *to, const char *opcode, struct lines lines,
		    struct timing ns)
{
	const struct {
		const char *before, *after;
		double lines, ns;
	} filters[] = {
		{ "", "", all_of(lines), 0 },
		{ "MISS_", "", lines.dram + lines.cxl, 0 },
		{ "HIT_", "", lines.llc, ns.llc },
		{ "MISS_", "_LOCAL_DDR", lines.dram, ns.dram },
		{ "MISS_", "_CXL_ACC", lines.cxl, ns.cxl },
	};

	for (size_t i = 0; i < ARRAY_SIZE(filters); i++) {
		set(to, filters[i].lines, "UNC_CHA_TOR_INSERTS.IA_%s%s%s", filters[i].before,
		    opcode, filters[i].after);
		set(to, filters[i].lines * filters[i].ns * TRAFFIC_CHA_GHZ,
		    "UNC_CHA_TOR_OCCUPANCY.IA_%s%s%s", filters[i].before, opcode, filters[i].after);
	}
}

static void add_lines(struct lines *sum, struct lines lines)
{
	*sum = (struct lines){ sum->llc + lines.llc, sum->dram + lines.dram, sum->cxl + lines.cxl };
}

static void set_clock(const struct target *to, enum unit unit, const char *event)
{
	const struct topology *topology = &to->run->topology;
	double boxes = 0;

	for (size_t b = 0; b < topology->nr_boxes; b++)
		boxes += topology->boxes[b].unit == unit && topology->boxes[b].socket == to->socket;
	if (boxes > 0)
		set(to, boxes * TRAFFIC_CHA_GHZ * (double)to->snapshot->span.covered_ns, "%s",
		    event);
}

static void set_socket(const struct target *to, const struct program *programs, struct timing ns)
{
	struct program sum = { 0 };

	for (const struct program *p = programs; p->name; p++) {
		if (to->run->topology.cpus[p->cpu].socket != to->socket)
			continue;
		add_lines(&sum.reads, p->reads);
		add_lines(&sum.rfos, p->rfos);
		add_lines(&sum.prefetches, p->prefetches);
	}
	set_tor(to, "DRD", sum.reads, ns);
	set_tor(to, "RFO", sum.rfos, ns);
	set_tor(to, "DRD_PREF", sum.prefetches, ns);
	set(to, sum.reads.cxl + sum.rfos.cxl + sum.prefetches.cxl,
	    "UNC_CHA_TOR_INSERTS.IA_MISS_CXL_ACC");
	set(to, sum.reads.dram + sum.rfos.dram + sum.prefetches.dram, "UNC_M_CAS_COUNT.RD");
	set_clock(to, UNIT_CHA, "UNC_CHA_CLOCKTICKS");
	set_clock(to, UNIT_IMC, "UNC_M_CLOCKTICKS");
	set_clock(to, UNIT_M2PCIE, "UNC_M2P_CLOCKTICKS");
	set_clock(to, UNIT_CXLCM, "UNC_CXLCM_CLOCKTICKS");
}

void traffic_fill(struct snapshot *snapshot, const struct run *run, struct timing timing,
		  const struct program *programs)
{
	struct target to = { .snapshot = snapshot, .run = run };

	for (const struct program *p = programs; p->name && run->layout.nr_cpus; p++) {
		to.task = fixture_task(snapshot, run, p->cpu, p->pid, p->name,
				       p->neighbour ? 0 : TASK_WATCHED, p->cycles);
		set_core(&to, p, timing);
	}
	for (to.socket = 0; to.socket < (int)run->topology.nr_sockets; to.socket++)
		set_socket(&to, programs, timing);
}
