// SPDX-License-Identifier: GPL-2.0-only
/* What an uncore control word means, in terms of the cores' traffic. */
#include "box.h"
#include "directory.h"
#include "io.h"
#include "memory.h"
#include "mesh.h"
#include "switches.h"

#define BIT(n) (1ULL << (n))
#define EVENT(code, umask) ((code) | (umask) << 8)
#define THREAD_FILTER BIT(16)
#define THRESHOLD_ONE BIT(24)
#define IGNORED (BIT(17) | BIT(20) | BIT(22)) /* reset, overflow and enable of older parts */

enum {
	TOR_INSERTS = 0x35,
	TOR_OCCUPANCY = 0x36,
	TOR_FROM_CORES = 0x01,
	TOR_FROM_OTHER_SOCKET = 0x40 /* RRQ */
};

/* Bits of a CHA control word's upper half. */
enum {
	HIT,
	MISS,
	DDR,
	LOCAL = 7,
	REMOTE,
	MATCH_OPCODE,
	OPCODE = 11,
	NOT_NEAR = 23,
	NONCOH,
	ISOC
};
enum {
	EVERY_TARGET = 0x7c,
	CXL_ACC_BIT = 60, /* of the whole word */
	CXL_EXP_BIT = 61
};

static bool tor_takes_request(uint64_t ext, enum request request, bool from_other_socket)
{
	enum {
		RD_DATA = 0x502,
		RD_INV_OWN = 0x504,
		INV_X_TO_M = 0x50f
	};
	/* From a core, and as the link between the sockets carries it. */
	static const uint16_t opcodes[REQUESTS][2] = {
		[LOAD] = { 0x102, RD_DATA },
		[RFO] = { 0x100, RD_INV_OWN },
		[L1_PREFETCH] = { 0x112, RD_DATA },
		[L2_PREFETCH] = { 0x112, RD_DATA },
		[L2_PREFETCH_RFO] = { 0x110, RD_INV_OWN },
		[LLC_PREFETCH] = { 0x19a, RD_DATA },
		[LLC_PREFETCH_RFO] = { 0x198, RD_INV_OWN },
		[WRITEBACK] = { 0x184 },
		[WRITEBACK_KEEP] = { 0x185 },
		[STREAMING_STORE] = { 0x10c, INV_X_TO_M },
		[ITOM] = { 0x188, INV_X_TO_M },
		[SPEC_ITOM] = { 0x18a, INV_X_TO_M },
	};

	return !(ext & BIT(MATCH_OPCODE)) ||
	       (ext >> OPCODE & 0x7ff) == opcodes[request][from_other_socket];
}

/* cxl_filter is the bit of a control word to which CXL memory answers. */
static bool tor_takes_place(uint64_t ext, enum place place, enum sight sight, uint64_t cxl_filter)
{
	enum place seen = seen_as(sight, place);
	bool remote = is_remote(seen == PLACES ? place : seen);

	if (!(ext & BIT(place <= SNC_LLC ? HIT : MISS)) || !(ext & BIT(remote ? REMOTE : LOCAL)))
		return false;
	if (!(ext & BIT(NOT_NEAR)) || ext & (BIT(NONCOH) | BIT(ISOC)))
		return false;
	if ((ext & EVERY_TARGET) == EVERY_TARGET)
		return true;
	if (seen >= CXL)
		return seen != PLACES && ext << 32 & cxl_filter;
	return seen >= DRAM && ext & BIT(DDR);
}

static enum sight cha_sight(enum request request, enum place place)
{
	if (is_remote(place) && switches.far_cha != AS_DEMAND_READS)
		return switches.far_cha;
	return sight_for(request, switches.cha, switches.cha_rfo, switches.cha_prefetch);
}

static void add_from_cores(struct flow *sum, const struct box *box, uint64_t control,
			   enum request request, enum place place)
{
	int cpus = machine_cpus() / SOCKETS;

	if (!tor_takes_place(control >> 32, place, cha_sight(request, place),
			     BIT(switches.cxl_bit)))
		return;
	for (int cpu = 0; cpu < cpus; cpu++) {
		unsigned int thread_id = cpu / machine.threads * 8 + cpu % machine.threads;

		if (!(control & THREAD_FILTER) || (box->filter & 0x3ff) == thread_id)
			flow_read(sum,
				  &traffic[box->socket * cpus + cpu].cha[box->id][request][place]);
	}
}

/* The other socket's requests for this one's memory, less their time on the link. */
static void add_from_other_socket(struct flow *sum, const struct box *box, uint64_t control,
				  enum request request, enum place place)
{
	const uint64_t filters[] = { [HOME_AS_CORES] = BIT(switches.cxl_bit),
				     [HOME_ACC] = BIT(CXL_ACC_BIT),
				     [HOME_EXP] = BIT(CXL_EXP_BIT),
				     [HOME_BLIND] = 0 };
	enum place here = place == REMOTE_DRAM ? DRAM : place - 1;
	int cpus = machine_cpus() / SOCKETS;
	struct flow part = { 0 };

	if (place < REMOTE_DRAM || !is_remote(place) ||
	    !tor_takes_place(control >> 32, here, cha_sight(request, here), filters[switches.home]))
		return;
	for (int cpu = 0; cpu < cpus; cpu++)
		flow_read(&part, &traffic[!box->socket * cpus + cpu].cha[box->id][request][place]);
	sum->count += part.count;
	sum->ns += part.ns * (memory_idle_ns(here) - MESH_NS) / (memory_idle_ns(place) - MESH_NS);
}

static struct flow tor(const struct box *box, uint64_t control)
{
	bool from_other_socket = control >> 8 & TOR_FROM_OTHER_SOCKET;
	struct flow sum = { 0 };

	for (int request = 0; request < REQUESTS; request++) {
		if (!tor_takes_request(control >> 32, request, from_other_socket))
			continue;
		for (enum place place = LLC; place < device_place(machine.nr_devices, false);
		     place++)
			if (from_other_socket)
				add_from_other_socket(&sum, box, control, request, place);
			else
				add_from_cores(&sum, box, control, request, place);
	}
	return sum;
}

static uint64_t cha_event(const struct box *box, uint64_t control)
{
	switch ((uint32_t)(control & ~THREAD_FILTER)) {
	case EVENT(0x01, 0):
		return mesh_cycles(box->socket);
	case EVENT(TOR_INSERTS, TOR_FROM_CORES):
	case EVENT(TOR_INSERTS, TOR_FROM_OTHER_SOCKET):
		return tor(box, control).count;
	case EVENT(TOR_OCCUPANCY, TOR_FROM_CORES):
	case EVENT(TOR_OCCUPANCY, TOR_FROM_OTHER_SOCKET):
		return ticks(tor(box, control).ns, MESH_MHZ);
	case EVENT(TOR_OCCUPANCY, TOR_FROM_CORES) | THRESHOLD_ONE: /* few overlap in one CHA */
		return ticks(tor(box, control).ns, MESH_MHZ) * 7 / 8;
	default:
		return fingerprint(control);
	}
}

static struct transfers channel(const struct box *box, unsigned int pseudo_channels)
{
	struct transfers sum = { 0 };

	for (int cpu = 0; cpu < machine_cpus(); cpu++)
		for (int half = 0; half < 2; half++) {
			const struct transfers *part =
				&traffic[cpu].dram[box->socket][box->id][half];

			if (pseudo_channels & BIT(half)) {
				flow_read(&sum.reads, &part->reads);
				flow_read(&sum.writes, &part->writes);
			}
		}
	return sum;
}

static uint64_t imc_event(const struct box *box, uint64_t control)
{
	unsigned int code = control & 0xff, umask = control >> 8 & 0xff;
	struct transfers cas;

	switch (control >> 16 ? 0 : code) {
	case 0x01: /* DCLK, or HCLK at half its rate */
		return ticks(guest_ns(), umask ? DRAM_MHZ : DRAM_MHZ / 2);
	case 0x05: /* CAS_COUNT: plain reads, plain writes, and the pseudo-channels on top */
		cas = channel(box, umask >> 6);
		return (umask & 0x01 ? cas.reads.count : 0) + (umask & 0x10 ? cas.writes.count : 0);
	case 0x10: /* RPQ_INSERTS */
		return channel(box, umask).reads.count;
	case 0x20: /* WPQ_INSERTS */
		return channel(box, umask).writes.count;
	case 0x80: /* RPQ_OCCUPANCY */
	case 0x81:
		return ticks(channel(box, BIT(code & 1)).reads.ns, DRAM_MHZ);
	case 0x82: /* WPQ_OCCUPANCY */
	case 0x83:
		return ticks(channel(box, BIT(code & 1)).writes.ns, DRAM_MHZ);
	default:
		return fingerprint(control);
	}
}

bool box_serves(const struct box *box, unsigned int index)
{
	const struct device *device = &machine.devices[index];
	enum box_type type = box->kind->type;

	if (box->socket != (int)device->socket)
		return false;
	if (type == M2PCIE)
		return box->id == (int)device->m2pcie;
	return type >= CXLCM && box->id == (int)device->cxlcm + (type == CXLDP);
}

/* A port whose inserts have no size counts none. */
static uint64_t inserts(uint64_t lines, unsigned int bytes_each)
{
	return bytes_each ? lines * 64 / bytes_each : 0;
}

static uint64_t port_event(const struct box *box, uint64_t control)
{
	struct flow reads = { 0 }, writes = { 0 }, backlog = { 0 };
	enum box_type type = box->kind->type;

	for (unsigned int device = 0; device < machine.nr_devices; device++)
		for (int cpu = 0; box_serves(box, device) && cpu < machine_cpus(); cpu++) {
			flow_read(&reads, &traffic[cpu].tally.devices[device].reads);
			flow_read(&writes, &traffic[cpu].tally.devices[device].writes);
			flow_read(&backlog, &traffic[cpu].backlog[device]);
		}
	switch (control >> 16 ? 0 : type << 16 | control) {
	case M2PCIE << 16 | EVENT(0x01, 0x00):
		return mesh_cycles(box->socket);
	case CXLCM << 16 | EVENT(0x01, 0x02):
	case CXLDP << 16 | EVENT(0x01, 0x01):
		return ticks(guest_ns(), CXL_MHZ);
	case M2PCIE << 16 | EVENT(0x11, 0x80): /* RxC_INSERTS.ALL */
		return reads.count + writes.count;
	case M2PCIE << 16 | EVENT(0x10, 0x80): /* RxC_CYCLES_NE.ALL */
		return ticks(reads.ns + writes.ns, MESH_MHZ);
	case M2PCIE << 16 | EVENT(0x24, 0x44): /* TxC_INSERTS on the BL ring */
	case CXLCM << 16 | EVENT(0x02, 0x08): /* TxC_PACK_BUF_INSERTS.MEM_REQ */
	case CXLDP << 16 | EVENT(0x02, 0x10): /* TxC_AGF_INSERTS.M2S_REQ */
		return reads.count;
	case M2PCIE << 16 | EVENT(0x24, 0x22): /* TxC_INSERTS on the AK ring */
		return writes.count;
	case CXLDP << 16 | EVENT(0x02, 0x20): /* TxC_AGF_INSERTS.M2S_DATA */
		return machine.generation == GNR ? inserts(writes.count, switches.write_insert) :
						   writes.count;
	case CXLCM << 16 | EVENT(0x02, 0x10): /* TxC_PACK_BUF_INSERTS.MEM_DATA */
		return inserts(writes.count, switches.write_insert);
	case CXLCM << 16 | EVENT(0x41, 0x10): /* RxC_PACK_BUF_INSERTS.MEM_DATA */
		return inserts(reads.count, switches.read_insert);
	case CXLCM << 16 | EVENT(0x42, 0x10): /* RxC_PACK_BUF_NE.MEM_DATA */
		return ticks(reads.ns, CXL_MHZ);
	case CXLCM << 16 | EVENT(0x52, 0x10): /* RxC_PACK_BUF_FULL.MEM_DATA */
		return ticks(backlog.ns, CXL_MHZ);
	default:
		return fingerprint(control);
	}
}

static bool fits(enum box_type type, unsigned int index, unsigned int code)
{
	if (type == CHA && (code == 0x11 || code == TOR_OCCUPANCY))
		return index == 0;
	if (type == M2PCIE && (code == 0x14 || code == 0x23 || code == 0x2d))
		return index < 2;
	if (type == CXLCM && (code == 0x02 || code == 0x05))
		return index < 4;
	if (type == CXLCM && ((code >= 0x40 && code <= 0x43) || code == 0x4b || code == 0x52))
		return index >= 4;
	return true;
}

uint64_t box_event(const struct box *box, unsigned int index)
{
	uint64_t control = box->counters[index].control, count;
	enum box_type type = box->kind->type;

	if (type == IMC && index == IMC_CLOCK)
		return control & BIT(22) ? ticks(guest_ns(), DRAM_MHZ) : 0;
	control &= ~IGNORED;
	if (!(control & 0xff) || !fits(type, index, control & 0xff))
		return 0;
	if (!machine.traffic)
		return noise(control + scatter((uint64_t)box->socket << 8 | (uint64_t)box->id));
	if ((type == CHA && io_event(box, control, &count)) ||
	    ((type == CHA || type == M2M) && directory_event(box, control, &count)))
		return count;
	switch (type) {
	case CHA:
		return cha_event(box, control);
	case IMC:
		return imc_event(box, control);
	case M2M:
		return fingerprint(control);
	default:
		return port_event(box, control);
	}
}
