// SPDX-License-Identifier: GPL-2.0
#include "machine/probe.h"

#include <glib.h>
#include <math.h>

#include "machine/processor.h"

#define TIMED_AT_LEAST 0.4 /* the L2 keeps a part of the buffer that is meant for the LLC */

#define INSERTS "UNC_CHA_TOR_INSERTS.IA_"
#define RETIRED "MEM_LOAD_L3_MISS_RETIRED."
#define READS (BIT(PROBE_READ) | BIT(PROBE_LLC))
#define ALL_KINDS (BIT(PROBE_KINDS) - 1)

enum {
	PARTS = 2 /* the most events that a candidate adds up */
};

/* clang-format off */
static const struct {
	const char *name, *offcore;
	enum path path;
	struct {
		const char *name;
		unsigned int mask; /* of the CHA's extended mask, without the byte for the target */
	} opcodes[PARTS];
} kinds[PROBE_KINDS] = {
	[PROBE_READ]	= { "read", "OCR.DEMAND_DATA_RD", PATH_DRD, { { "DRD", 0xc81700 } } },
	[PROBE_STREAM]	= { "stream", "OCR.HWPF", PATH_HWPF,
			    { { "DRD_PREF", 0xc89700 }, { "LLCPREFDATA", 0xccd700 } } },
	[PROBE_WRITE]	= { "write", "OCR.DEMAND_RFO", PATH_RFO, { { "RFO", 0xc80700 } } },
	[PROBE_LLC]	= { "cached", "OCR.DEMAND_DATA_RD", PATH_DRD, { { "DRD", 0xc81700 } } },
};

/* An event's name that starts with "_" follows a miss of an opcode; with ".", an offcore request. */
static const struct {
	const char *name;
	enum unit unit;
	unsigned int processors, kinds;
	const char *events[PARTS];
	unsigned int target; /* the rest of the extended mask, if the event is not a known one */
} candidates[CANDIDATES] = {
#define CXL_FILTER(name, ending, target) \
	{ name, UNIT_CHA, FROM_SPR_ON, ALL_KINDS, { ending }, target }
#define OF(name, unit, on, kinds, ...)	{ name, UNIT_##unit, on, kinds, { __VA_ARGS__ }, 0 }
#define PORT(name, unit, on, event)	OF(name, unit, on, ALL_KINDS, event)
	[CANDIDATE_CXL_ACC]	= CXL_FILTER("cha_cxl_acc", "_CXL_ACC", 0x10000082),
	[CANDIDATE_CXL_EXP]	= CXL_FILTER("cha_cxl_exp", "_CXL_EXP", 0x20000082),
	[CANDIDATE_PMM]		= CXL_FILTER("cha_pmm", "_PMM", 0x8a),
	[CANDIDATE_REMOTE]	= OF("cha_remote_ddr", CHA, ON_ALL, ALL_KINDS, "_REMOTE_DDR"),
	[CANDIDATE_LOCAL]	= OF("cha_local_ddr", CHA, ON_ALL, ALL_KINDS, "_LOCAL_DDR"),
	[CANDIDATE_HIT]		= OF("cha_hit", CHA, ON_ALL, READS, INSERTS "HIT_DRD"),
	[CANDIDATE_MISS]	= OF("cha_any_miss", CHA, ON_ALL, ALL_KINDS, INSERTS "MISS_DRD"),
	[CANDIDATE_PREFETCH_MISS] = OF("cha_prefetch_miss", CHA, FROM_SPR_ON, BIT(PROBE_STREAM),
				       INSERTS "MISS_DRD_PREF"),
	[CANDIDATE_CORE_DRAM]	= OF("core_dram", CORE, FROM_SPR_ON, ALL_KINDS,
				     ".LOCAL_DRAM", ".SNC_DRAM"),
	[CANDIDATE_CORE_REMOTE]	= OF("core_remote_dram", CORE, ON_ALL, ALL_KINDS, ".REMOTE_DRAM"),
	[CANDIDATE_CORE_CXL]	= OF("core_cxl", CORE, FROM_SPR_ON, ALL_KINDS, ".PMM"),
	[CANDIDATE_RETIRED_DRAM] = OF("retired_dram", CORE, FROM_SPR_ON, READS, RETIRED "LOCAL_DRAM"),
	[CANDIDATE_RETIRED_REMOTE] = OF("retired_remote_dram", CORE, FROM_SPR_ON, READS,
					RETIRED "REMOTE_DRAM"),
	[CANDIDATE_RETIRED_CXL]	= OF("retired_cxl", CORE, FROM_SPR_ON, READS,
				     "MEM_LOAD_RETIRED.LOCAL_PMM", RETIRED "REMOTE_PMM"),
	[CANDIDATE_PORT_INGRESS] = PORT("port_ingress", M2PCIE, ON_SPR | ON_EMR,
					"UNC_M2P_RxC_INSERTS.ALL"),
	[CANDIDATE_PORT_LOADS]	= PORT("port_loads", M2PCIE, ON_SPR | ON_EMR,
				       "UNC_M2P_TxC_INSERTS.BL"),
	[CANDIDATE_PORT_STORES]	= PORT("port_stores", M2PCIE, ON_SPR | ON_EMR,
				       "UNC_M2P_TxC_INSERTS.AK"),
	[CANDIDATE_LINK_READS]	= PORT("link_reads", CXLCM, FROM_SPR_ON,
				       "UNC_CXLCM_RxC_PACK_BUF_INSERTS.MEM_DATA"),
	[CANDIDATE_LINK_WRITES]	= PORT("link_writes", CXLCM, ON_SPR | ON_EMR,
				       "UNC_CXLCM_TxC_PACK_BUF_INSERTS.MEM_DATA"),
	[CANDIDATE_DATA_WRITES]	= PORT("link_data_writes", CXLDP, ON_GNR,
				       "UNC_CXLDP_TxC_AGF_INSERTS.M2S_DATA"),
};
/* clang-format on */

const char *candidate_name(enum candidate candidate)
{
	return candidates[candidate].name;
}

const char *probe_kind_name(enum probe_kind kind)
{
	return kinds[kind].name;
}

enum path probe_path(enum probe_kind kind)
{
	return kinds[kind].path;
}

/* The name of one of a candidate's events, which lasts for good; NULL past the last. */
static const char *event_name(enum probe_kind kind, enum candidate candidate, size_t part)
{
	bool by_opcode = **candidates[candidate].events == '_';
	const char *given = candidates[candidate].events[by_opcode ? 0 : part];
	g_autofree char *name = NULL;

	if (by_opcode && kinds[kind].opcodes[part].name)
		name = g_strconcat(INSERTS "MISS_", kinds[kind].opcodes[part].name, given, NULL);
	else if (!by_opcode && given)
		name = g_strconcat(*given == '.' ? kinds[kind].offcore : "", given, NULL);
	return g_intern_string(name);
}

static const char *occupancy_name(const char *inserts)
{
	g_autofree char *name =
		g_strconcat("UNC_CHA_TOR_OCCUPANCY.IA_", inserts + strlen(INSERTS), NULL);

	return g_intern_string(name);
}

static bool is_timed(enum probe_kind kind, enum candidate candidate)
{
	return BIT(kind) & READS && candidate < CANDIDATE_MISS;
}

static bool has_unit(const struct topology *topology, enum unit unit)
{
	for (size_t b = 0; b < topology->nr_boxes; b++)
		if (topology->boxes[b].unit == unit)
			return true;
	return unit == UNIT_CORE;
}

static void append_event(GString *events, const char *name, unsigned int code, unsigned int mask)
{
	if (mask)
		g_string_append_printf(events, "uncore_cha/event=%#x,umask=%#x01,name=%s/", code,
				       mask, name);
	else
		g_string_append(events, name);
}

char *probe_events(const struct topology *topology, enum probe_kind kind)
{
	GString *events = g_string_new(NULL);

	for (enum candidate c = 0; c < CANDIDATES; c++) {
		if (!(candidates[c].processors & topology_processor(topology)->bit) ||
		    !(candidates[c].kinds & BIT(kind)) || !has_unit(topology, candidates[c].unit))
			continue;
		for (size_t part = 0; part < PARTS && event_name(kind, c, part); part++) {
			const char *name = event_name(kind, c, part);
			unsigned int target = candidates[c].target;
			unsigned int mask = target ? target | kinds[kind].opcodes[part].mask : 0;

			g_string_append(events, events->len ? ",{" : "{");
			if (is_timed(kind, c)) {
				append_event(events, occupancy_name(name), 0x36, mask);
				g_string_append(events, ",UNC_CHA_CLOCKTICKS,");
			}
			append_event(events, name, 0x35, mask);
			g_string_append(events, "}");
		}
	}
	return g_string_free(events, false);
}

struct value probe_share(const struct probe *probe, enum candidate candidate)
{
	return value_times(probe->counted[candidate], 1 / (double)probe->lines);
}

static struct value count_of(const struct counts *counts, enum probe_kind kind,
			     enum candidate candidate)
{
	struct value sum = value_measured(0);

	for (size_t part = 0; part < PARTS && event_name(kind, candidate, part); part++)
		sum = value_add(sum, counts_get(counts, event_name(kind, candidate, part)));
	return sum;
}

static void take(struct probe *probe, const struct counts *counts, enum unit unit)
{
	for (enum candidate candidate = 0; candidate < CANDIDATES; candidate++)
		if (candidates[candidate].unit == unit)
			probe->counted[candidate] = count_of(counts, probe->kind, candidate);
}

static void take_chas(struct probe *probe, struct counts *counts, const struct snapshot *sum)
{
	struct value ticks_per_ns;

	counts_of_boxes(counts, sum, UNIT_CHA, &(struct range){ probe->cpu->socket, ANY, ANY });
	take(probe, counts, UNIT_CHA);
	ticks_per_ns =
		value_divide(counts_get(counts, "UNC_CHA_CLOCKTICKS"),
			     value_measured(counts->nr_boxes * (double)sum->span.covered_ns));
	for (enum candidate candidate = 0; candidate < CANDIDATE_MISS; candidate++) {
		const char *occupancy = occupancy_name(event_name(probe->kind, candidate, 0));
		struct value share = probe_share(probe, candidate);
		struct value ticks =
			value_divide(counts_get(counts, occupancy), probe->counted[candidate]);

		probe->latency_ns[candidate] =
			value_reaches(share, TIMED_AT_LEAST) && value_below(share, COUNTS_AT_MOST) ?
				value_divide(ticks, ticks_per_ns) :
				value_unavailable("the CHAs' count is not the probe's alone");
	}
}

/* Reads one box into the counts, and gives the most that any of its candidates counted. */
static double traffic_of(const struct probe *probe, struct counts *counts,
			 const struct snapshot *sum, const struct box *box)
{
	double most = 0;

	counts_of_boxes(counts, sum, box->unit, &(struct range){ box->socket, box->id, box->id });
	for (enum candidate candidate = 0; candidate < CANDIDATES; candidate++)
		if (candidates[candidate].unit == box->unit)
			most = fmax(most, value_number(count_of(counts, probe->kind, candidate)));
	return most;
}

/* Interleaved devices share the traffic evenly, so each is about as busy as the busiest. */
static void take_ports(struct probe *probe, struct counts *counts, const struct snapshot *sum,
		       enum port_kind kind)
{
	const struct topology *topology = &counts->run->topology;
	const struct box *end = topology->boxes + topology->nr_boxes;
	struct ports *ports = &probe->ports[kind];
	double most = 0, carried = 0;

	for (const struct box *box = topology->boxes; box < end; box++)
		if (box->unit == port_unit(kind))
			most = fmax(most, traffic_of(probe, counts, sum, box));
	for (const struct box *box = topology->boxes; box < end && ports->nr < PORTS_MAX; box++) {
		double traffic =
			box->unit == port_unit(kind) ? traffic_of(probe, counts, sum, box) : -1;

		if (traffic < most / 2)
			continue;
		for (enum candidate c = 0; c < CANDIDATES; c++) {
			struct value *total = &probe->counted[c],
				     own = count_of(counts, probe->kind, c);

			if (candidates[c].unit == box->unit)
				*total = value_or(value_add(*total, own), value_or(*total, own));
		}
		ports->list[ports->nr++] = (struct port){ box->socket, box->id };
		carried += traffic;
	}
	if (carried < COUNTS_AT_LEAST * (double)probe->lines)
		ports->nr = 0;
}

void probe_take_counts(struct probe *probe, const struct run *run, const struct snapshot *sum)
{
	struct processes processes FREED_BY(processes_free);
	struct counts counts FREED_BY(counts_free) = counts_new(run);

	for (enum candidate candidate = 0; candidate < CANDIDATES; candidate++)
		probe->counted[candidate] = value_unavailable("the machine has no such box");
	probe->ns = sum->span.covered_ns;
	take_chas(probe, &counts, sum);
	for (enum port_kind kind = 0; kind < PORT_KINDS; kind++)
		take_ports(probe, &counts, sum, kind);

	processes_sum(&processes, sum, run, &(struct range){ ANY, probe->cpu->id, probe->cpu->id });
	counts_of_processes(&counts, &processes, 0, processes.nr_watched);
	take(probe, &counts, UNIT_CORE);
}
