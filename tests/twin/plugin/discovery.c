// SPDX-License-Identifier: GPL-2.0-only
#include "discovery.h"

enum {
	ENTRY_WORDS = 4,
	HOLE = 3 /* firmware leaves unused entries, too */
};

/* The PCI functions that hold no box, as tests/twin/machines places them. */
enum {
	TABLE_DEVFN = 0,
	SECOND_TABLE_DEVFN = 0x01 << 3,
	MEMORY_DEVFN = 0x1c << 3,
	UBOX_DEVFN = 0x1d << 3,
	CAPID_DEVFN = 0x1e << 3
};
enum {
	CAPID_CHAS = 0x9c,
	UBOX_NODE = 0xc0,
	UBOX_NODE_MAP = 0xd4,
	MEMORY_BASE = 0xd0,
	MEMORY_CONTROLLERS = 0xd8,
	DVSEC = 0x100
};
enum {
	FIRST_CHANNEL = 0x22800,
	CONTROLLER_STEP = 0x80000
};

/* clang-format off */
#define KIND(name, type, space, counters, size, box_control, control, control_step, count, ...) \
	{ name, type, SPACE_##space, counters, size, box_control, control, control_step, count, \
	  SPACE_##space == SPACE_MSR ? 1 : 8, __VA_ARGS__ }
#define PLAIN .filter = 0

/* No public source gives the addresses of M2PCIe, B2CXL, CXLCM and CXLDP boxes: those are made up. */
static const struct box_kind
	cha = KIND("cha", CHA, MSR, 4, 0x10, 0, 2, 1, 8, .filter = 0xe),
	m2pcie = KIND("m2pcie", M2PCIE, MSR, 4, 0x10, 0, 2, 1, 8, PLAIN),
	imc = KIND("imc", IMC, MMIO, 4, 0x90, 0, 0x40, 4, 8, .clock_control = 0x54, .clock_count = 0x38),
	m2m = KIND("m2m", M2M, PCI, 4, 0x90, 0, 0x30, 8, 8, PLAIN),
	cxlcm = KIND("cxlcm", CXLCM, MMIO, 8, 0x90, 0, 0x50, 8, 8, PLAIN),
	cxldp = KIND("cxldp", CXLDP, MMIO, 4, 0x90, 0, 0x30, 8, 8, PLAIN),
	b2cmi = KIND("b2cmi", M2M, PCI, 4, 0x90, 0, 0x30, 8, 8, .renumbered = 16),
	b2cxl = KIND("b2cxl", M2PCIE, MMIO, 4, 0x90, 0, 0x30, 8, 8, .renumbered = 17),
	old_cha = KIND("cha", CHA, MSR, 4, 14, 0, 1, 1, 8, .filter = 5),
	icx_m2pcie = KIND("m2pcie", M2PCIE, MSR, 4, 0x10, 0, 6, 1, 1, PLAIN),
	skx_imc = KIND("imc", IMC, PCI, 4, 0x58, 0x54, 0x38, 4, 0, .clock_control = 0x50, .clock_count = 0x30),
	skx_m2m = KIND("m2m", M2M, PCI, 4, 0x60, 0x58, 0x28, 8, 0, PLAIN);
/* clang-format on */

struct socket sockets[SOCKETS];

static struct box *add(int socket, const struct box_kind *kind, int id, uint32_t address)
{
	struct box *box = &sockets[socket].boxes[sockets[socket].count++];

	*box = (struct box){ .kind = kind, .socket = socket, .id = id, .address = address };
	return box;
}

static uint32_t in_function(int device, int function, uint32_t offset)
{
	return device << 15 | function << 12 | offset;
}

static void add_skx_boxes(int s)
{
	static const int functions[] = { 2, 6, 8 + 2 };

	for (int id = 0; id < (int)machine.chas; id++)
		add(s, &old_cha, id, 0xe00 + 0x10 * id);
	for (int id = 0; id < (int)machine.channels; id++)
		add(s, &skx_imc, id, in_function(10 + id / 3 * 2, functions[id % 3], 0xa0));
	for (int id = 0; id < 2; id++)
		add(s, &skx_m2m, id, in_function(8 + id, 0, 0x200));
}

static void add_icx_boxes(int s)
{
	static const uint32_t ports[] = { 0xa40, 0xa60, 0xa80, 0xad0, 0xaf0, 0xb10 };

	for (int id = 0; id < (int)machine.chas; id++)
		add(s, &old_cha, id,
		    id < 34 ? 0xe00 + 14 * (id + (id >= 18)) : 0xb60 + 14 * (id - 34));
	for (int id = 0; id < 6; id++)
		add(s, &icx_m2pcie, id, ports[id]);
	for (int id = 0; id < (int)machine.channels; id++)
		add(s, &imc, id, FIRST_CHANNEL + CONTROLLER_STEP * (id / 2) + 0x4000 * (id % 2));
	for (int id = 0; id < 4; id++)
		add(s, &m2m, id, in_function(12 + id, 0, 0x438));
}

static void add_listed_boxes(int s)
{
	bool gnr = machine.generation == GNR;

	for (int id = 0; id < (int)machine.chas; id++)
		add(s, &cha, id, 0x2000 + 0x10 * id)->table = gnr && id >= (int)machine.chas / 2;
	for (int id = 0; id < M2PCIES; id++)
		add(s, gnr ? &b2cxl : &m2pcie, id,
		    gnr ? 0x380400 + 0x8000 * id : 0x3040 + 0x10 * id);
	for (int id = 0; id < (int)machine.channels; id++)
		add(s, &imc, id, FIRST_CHANNEL + CONTROLLER_STEP * (id / 2) + 0x8000 * (id % 2))
			->table = gnr && id >= (int)machine.channels / 2;
	for (int id = 0; id < 4; id++)
		add(s, gnr ? &b2cmi : &m2m, id, in_function(12 + id, 0, 0x438));
	for (int id = 0; machine.cxl && id < 2 * MAX_PORTS; id += 2)
		if (machine.ports[s] >> id & 1) {
			add(s, &cxlcm, id, 0x200400 + 0x8000 * id);
			add(s, &cxldp, id + 1, 0x200400 + 0x8000 * (id + 1));
		}
}

void discovery_init(void)
{
	for (int s = 0; s < SOCKETS; s++) {
		sockets[s].mmcfg_base = USUAL_MMCFG_BASE;
		if (machine.generation == SKX)
			add_skx_boxes(s);
		else if (machine.generation == ICX)
			add_icx_boxes(s);
		else
			add_listed_boxes(s);
	}
}

uint32_t discovery_freeze_msr(void)
{
	if (machine.generation < SPR)
		return MSR_OLD_GLOBAL_FREEZE;
	return machine.generation == GNR ? MSR_GNR_GLOBAL_FREEZE : MSR_GLOBAL_FREEZE;
}

uint32_t discovery_cha_count_msr(void)
{
	if (machine.generation < SPR)
		return 0;
	return machine.generation == GNR ? 0x3fed : 0x2ffe;
}

static uint64_t unit_word(const struct box *box, unsigned int bus, uint64_t bar, unsigned int word)
{
	const struct box_kind *kind = box->kind;
	const uint64_t base[] = {
		[SPACE_MMIO] = bar,
		[SPACE_PCI] = sockets[box->socket].mmcfg_base + (bus << 20),
	};
	const uint64_t words[ENTRY_WORDS] = {
		kind->counters | kind->control << 8 | COUNTER_WIDTH << 16 | kind->count << 24 |
			(uint64_t)kind->space << 62,
		base[kind->space] + box->address,
		(kind->renumbered ?: kind->type) | box->id << 16,
	};

	return words[word];
}

static uint64_t read_table(int socket, int table, unsigned int bus, uint64_t bar, uint64_t offset)
{
	unsigned int entry = offset / 8 / ENTRY_WORDS, word = offset / 8 % ENTRY_WORDS, units = 0;

	for (int i = 0; i < sockets[socket].count; i++) {
		const struct box *box = &sockets[socket].boxes[i];

		if (box->table != table)
			continue;
		units += 1 + (units + 1 == HOLE);
		if (units == entry)
			return unit_word(box, bus, bar, word);
	}
	if (entry || word > 1)
		return 0;
	return word ? discovery_freeze_msr() : ENTRY_WORDS << 8 | units << 16;
}

uint64_t discovery_read(int socket, unsigned int bus, uint64_t bar, uint64_t offset)
{
	return read_table(socket, 0, bus, bar, offset);
}

uint64_t discovery_read_second(int socket, uint64_t bar, uint64_t offset)
{
	return read_table(socket, 1, 0, bar, offset);
}

bool discovery_config_read(int socket, unsigned int devfn, uint64_t bar, uint32_t offset,
			   uint32_t *dword)
{
	/* A vendor-specific capability that points to the discovery table in BAR 0. */
	static const uint32_t dvsec[] = { 0x23 | 1 << 16, 0x8086 | 16 << 20, 1, 0 };

	if ((devfn == TABLE_DEVFN || devfn == SECOND_TABLE_DEVFN) && offset - DVSEC < sizeof(dvsec))
		*dword = dvsec[(offset - DVSEC) / 4];
	else if (devfn == CAPID_DEVFN && offset - CAPID_CHAS < 8)
		*dword = (machine.chas < 64 ? (1ULL << machine.chas) - 1 : UINT64_MAX) >>
			 8 * (offset - CAPID_CHAS);
	else if (devfn == UBOX_DEVFN && offset == UBOX_NODE)
		*dword = socket;
	else if (devfn == UBOX_DEVFN && offset == UBOX_NODE_MAP)
		*dword = 1 << 3; /* three bits for each socket */
	else if (devfn == MEMORY_DEVFN && offset == MEMORY_BASE)
		*dword = bar >> 23;
	else if (devfn == MEMORY_DEVFN && offset - MEMORY_CONTROLLERS < 16)
		*dword = (offset - MEMORY_CONTROLLERS) / 4 * CONTROLLER_STEP >> 12;
	else
		return false;
	return true;
}
