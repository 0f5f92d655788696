// SPDX-License-Identifier: GPL-2.0-only
#include "discovery.h"

enum {
	ENTRY_WORDS = 4,
	HOLE = 3 /* firmware leaves unused entries, too */
};

/* No public source gives the addresses of M2PCIe, CXLCM and CXLDP boxes: those are made up. */
static const struct box_kind cha = { "cha", CHA, SPACE_MSR, 4, 2, 1, 8, 1 };
static const struct box_kind m2pcie = { "m2pcie", M2PCIE, SPACE_MSR, 4, 2, 1, 8, 1 };
static const struct box_kind imc = { "imc", IMC, SPACE_MMIO, 4, 0x40, 4, 8, 8 };
static const struct box_kind m2m = { "m2m", M2M, SPACE_PCI, 4, 0x30, 8, 8, 8 };
static const struct box_kind cxlcm = { "cxlcm", CXLCM, SPACE_MMIO, 8, 0x50, 8, 8, 8 };
static const struct box_kind cxldp = { "cxldp", CXLDP, SPACE_MMIO, 4, 0x30, 8, 8, 8 };

struct socket sockets[SOCKETS];

static void add(int socket, const struct box_kind *kind, int id, uint32_t address)
{
	sockets[socket].boxes[sockets[socket].count++] =
		(struct box){ .kind = kind, .socket = socket, .id = id, .address = address };
}

void discovery_init(void)
{
	for (int s = 0; s < SOCKETS; s++) {
		for (int id = 0; id < (int)machine.chas; id++)
			add(s, &cha, id, 0x2000 + 0x10 * id);
		for (int id = 0; id <= CXL_M2PCIE; id++)
			add(s, &m2pcie, id, 0x3040 + 0x10 * id);
		for (int id = 0; id < CHANNELS; id++)
			add(s, &imc, id, 0x22800 + 0x80000 * (id / 2) + 0x8000 * (id % 2));
		for (int id = 0; id < CHANNELS / 2; id++)
			add(s, &m2m, id, (12 + id) << 15 | 0x438);
		/* Sparse ids, and one port more on the device's socket. */
		for (int i = 0; machine.cxl_bit && i <= 4; i += s == CXL_SOCKET ? 2 : 4) {
			add(s, &cxlcm, CXL_CM + i, 0x200400 + 0x8000 * (CXL_CM + i));
			add(s, &cxldp, CXL_DP + i, 0x200400 + 0x8000 * (CXL_DP + i));
		}
	}
}

static uint64_t unit_word(const struct box *box, unsigned int bus, uint64_t bar, unsigned int word)
{
	const struct box_kind *kind = box->kind;
	const uint64_t base[] = { [SPACE_MMIO] = bar, [SPACE_PCI] = bus << 20 };
	const uint64_t words[ENTRY_WORDS] = {
		kind->counters | kind->control << 8 | COUNTER_WIDTH << 16 | kind->count << 24 |
			(uint64_t)kind->space << 62,
		base[kind->space] + box->address,
		kind->type | box->id << 16,
	};

	return words[word];
}

uint64_t discovery_read(int socket, unsigned int bus, uint64_t bar, uint64_t offset)
{
	unsigned int entry = offset / 8 / ENTRY_WORDS, word = offset / 8 % ENTRY_WORDS;
	unsigned int units = sockets[socket].count + 1;
	const uint64_t global[ENTRY_WORDS] = { ENTRY_WORDS << 8 | units << 16, MSR_GLOBAL_FREEZE };

	if (entry == 0)
		return global[word];
	if (entry == HOLE || entry > units)
		return 0;
	return unit_word(&sockets[socket].boxes[entry - 1 - (entry > HOLE)], bus, bar, word);
}
