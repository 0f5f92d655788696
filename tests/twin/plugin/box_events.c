// SPDX-License-Identifier: GPL-2.0-only
/* What an uncore control word means, in terms of the cores' traffic. */
#include "box.h"
#include "directory.h"
#include "io.h"
#include "traffic.h"

#define BIT(n) (1ULL << (n))
#define EVENT(code, umask) ((code) | (umask) << 8)
#define THREAD_FILTER BIT(16)
#define THRESHOLD_ONE BIT(24)
#define IGNORED (BIT(17) | BIT(20) | BIT(22)) /* reset, overflow and enable of older parts */

enum {
	TOR_INSERTS = 0x35,
	TOR_OCCUPANCY = 0x36,
	TOR_FROM_CORES = 0x01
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
	EVERY_TARGET = 0x7c
};

static bool tor_takes_request(uint64_t ext, enum request request)
{
	static const uint16_t opcodes[REQUESTS] = {
		[LOAD] = 0x102,
		[RFO] = 0x100,
		[L1_PREFETCH] = 0x112,
		[L2_PREFETCH] = 0x112,
		[L2_PREFETCH_RFO] = 0x110,
		[LLC_PREFETCH] = 0x19a,
		[LLC_PREFETCH_RFO] = 0x198,
		[WRITEBACK] = 0x184,
		[WRITEBACK_KEEP] = 0x185,
		[STREAMING_STORE] = 0x10c,
	};

	return !(ext & BIT(MATCH_OPCODE)) || (ext >> OPCODE & 0x7ff) == opcodes[request];
}

static bool tor_takes_place(uint64_t ext, enum place place)
{
	bool remote = place == REMOTE_LLC || place == REMOTE_DRAM || place == REMOTE_CXL;

	if (!(ext & BIT(place <= SNC_LLC ? HIT : MISS)) || !(ext & BIT(remote ? REMOTE : LOCAL)))
		return false;
	if (!(ext & BIT(NOT_NEAR)) || ext & (BIT(NONCOH) | BIT(ISOC)))
		return false;
	if ((ext & EVERY_TARGET) == EVERY_TARGET)
		return true;
	if (place >= CXL)
		return ext << 32 & BIT(machine.cxl_bit);
	return place >= DRAM && ext & BIT(DDR);
}

static struct flow tor(const struct box *box, uint64_t control)
{
	int first = box->socket * machine_cpus() / SOCKETS;
	struct flow sum = { 0 };

	for (int core = 0; core < machine_cpus() / SOCKETS; core++) {
		if (control & THREAD_FILTER && (box->filter & 0x3ff) != 8U * core)
			continue;
		for (int request = 0; request < REQUESTS; request++) {
			const struct flow *flows = traffic[first + core].cha[box->id][request];

			if (!tor_takes_request(control >> 32, request))
				continue;
			for (int place = LLC; place < PLACES; place++)
				if (tor_takes_place(control >> 32, place))
					flow_read(&sum, &flows[place]);
		}
	}
	return sum;
}

static uint64_t cha_event(const struct box *box, uint64_t control)
{
	switch ((uint32_t)(control & ~THREAD_FILTER)) {
	case EVENT(0x01, 0):
		return ticks(guest_ns(), MESH_MHZ);
	case EVENT(TOR_INSERTS, TOR_FROM_CORES):
		return tor(box, control).count;
	case EVENT(TOR_OCCUPANCY, TOR_FROM_CORES):
		return ticks(tor(box, control).ns, MESH_MHZ);
	case EVENT(TOR_OCCUPANCY, TOR_FROM_CORES) | THRESHOLD_ONE: /* few overlap in one CHA */
		return ticks(tor(box, control).ns, MESH_MHZ) * 7 / 8;
	default:
		return fingerprint(control);
	}
}

static struct device channel(const struct box *box, unsigned int pseudo_channels)
{
	struct device sum = { 0 };

	for (int cpu = 0; cpu < machine_cpus(); cpu++)
		for (int half = 0; half < 2; half++) {
			const struct device *part = &traffic[cpu].dram[box->socket][box->id][half];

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
	struct device cas;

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

static uint64_t port_event(const struct box *box, uint64_t control)
{
	static const int wired[] = { [M2PCIE] = CXL_M2PCIE, [CXLCM] = CXL_CM, [CXLDP] = CXL_DP };
	struct flow reads = { 0 }, writes = { 0 }, backlog = { 0 };
	enum box_type type = box->kind->type;

	if (box->socket == CXL_SOCKET && box->id == wired[type])
		for (int cpu = 0; cpu < machine_cpus(); cpu++) {
			flow_read(&reads, &traffic[cpu].cxl.reads);
			flow_read(&writes, &traffic[cpu].cxl.writes);
			flow_read(&backlog, &traffic[cpu].cxl_backlog);
		}
	switch (control >> 16 ? 0 : type << 16 | control) {
	case M2PCIE << 16 | EVENT(0x01, 0x00):
		return ticks(guest_ns(), MESH_MHZ);
	case CXLCM << 16 | EVENT(0x01, 0x02):
	case CXLDP << 16 | EVENT(0x01, 0x01):
		return ticks(guest_ns(), CXL_MHZ);
	case M2PCIE << 16 | EVENT(0x11, 0x80): /* RxC_INSERTS.ALL */
		return reads.count + writes.count;
	case M2PCIE << 16 | EVENT(0x10, 0x80): /* RxC_CYCLES_NE.ALL */
		return ticks(reads.ns + writes.ns, MESH_MHZ);
	case M2PCIE << 16 | EVENT(0x24, 0x44): /* TxC_INSERTS on the BL ring */
	case CXLCM << 16 | EVENT(0x02, 0x08): /* TxC_PACK_BUF_INSERTS.MEM_REQ */
	case CXLCM << 16 | EVENT(0x41, 0x10): /* RxC_PACK_BUF_INSERTS.MEM_DATA */
	case CXLDP << 16 | EVENT(0x02, 0x10): /* TxC_AGF_INSERTS.M2S_REQ */
		return reads.count;
	case M2PCIE << 16 | EVENT(0x24, 0x22): /* TxC_INSERTS on the AK ring */
	case CXLDP << 16 | EVENT(0x02, 0x20): /* TxC_AGF_INSERTS.M2S_DATA */
		return writes.count;
	case CXLCM << 16 | EVENT(0x02, 0x10): /* TxC_PACK_BUF_INSERTS.MEM_DATA, in half lines */
		return 2 * writes.count;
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
