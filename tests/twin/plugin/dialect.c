// SPDX-License-Identifier: GPL-2.0-only
#include "dialect.h"
#include "mesh.h"

#define BIT(n) (1ULL << (n))
#define EVENT(code, umask) ((code) | (umask) << 8)
#define AT_LEAST(n) ((n) << 24)
#define INVERT BIT(23)

enum {
	LLC_LOOKUP = 0x34,
	TOR_INSERTS = 0x35,
	TOR_OCCUPANCY = 0x36
};

enum generation dialect_of_model(unsigned int model)
{
	return model == 0x55		      ? SKX :
	       model == 0x6a		      ? ICX :
	       model == 0xad || model == 0xae ? GNR :
						SPR;
}

/* What a Sapphire Rapids box in this one's place would count. */
static uint64_t on_spr(const struct box *box, unsigned int index, uint64_t control)
{
	struct box same = *box;

	same.counters[index].control = control;
	return box_event(&same, index);
}

uint64_t dialect_filter(const struct box *box, uint64_t control)
{
	uint8_t code = control;

	if (machine.generation != SKX || box->kind->type != CHA)
		return 0;
	return code >= LLC_LOOKUP && code <= TOR_OCCUPANCY ? box->filter : 0;
}

/* Skylake's opcodes are in the second filter, and hit and miss in the unit mask. */
static uint64_t skx_tor(const struct box *box, unsigned int index, uint64_t control)
{
	enum {
		HIT = 0x10,
		MISS = 0x20,
		REMOTE = 0x1,
		LOCAL = 0x2,
		ALL_OPCODES = 0x8,
		NOT_NEAR = 0x20,
		EVERY_TARGET = 0xc0007c
	};
	/* Its L1D and L2 prefetches go by the demand opcodes. */
	static const uint16_t opcodes[][2] = {
		{ 0x200, 0x100 }, { 0x200, 0x110 }, { 0x202, 0x102 }, { 0x202, 0x112 },
		{ 0x21e, 0x11e }, { 0x244, 0x184 }, { 0x245, 0x185 }, { 0x248, 0x188 },
		{ 0x258, 0x198 }, { 0x25a, 0x19a },
	};
	uint32_t filter = box->filter >> 32;
	uint8_t umask = control >> 8, source = umask & ~(HIT | MISS);
	uint64_t ext = EVERY_TARGET | !!(umask & HIT) | !!(umask & MISS) << 1 |
		       !!(filter & LOCAL) << 7 | !!(filter & REMOTE) << 8;
	uint64_t word = (control & ~0xff00ULL) | source << 8, sum = 0;

	if ((source != 0x01 && source != 0x04) || filter >> 30)
		return fingerprint(control ^ scatter(box->filter));
	if (!(filter & NOT_NEAR))
		return 0;
	if (filter & ALL_OPCODES)
		return on_spr(box, index, word | ext << 32);
	for (unsigned int i = 0; i < sizeof(opcodes) / sizeof(*opcodes); i++)
		if (opcodes[i][0] == (filter >> 9 & 0x3ff) ||
		    opcodes[i][0] == (filter >> 19 & 0x3ff))
			sum += on_spr(box, index,
				      word | (ext | BIT(9) | opcodes[i][1] << 11) << 32);
	return sum;
}

static uint64_t old_cha(const struct box *box, unsigned int index, uint64_t control)
{
	uint8_t code = control;

	if (!control)
		return on_spr(box, index, EVENT(0x01, 0x00));
	if (machine.generation == SKX && (code == TOR_INSERTS || code == TOR_OCCUPANCY))
		return skx_tor(box, index, control);
	if (code <= 0x01 || dialect_filter(box, control))
		return fingerprint(control ^ scatter(dialect_filter(box, control)));
	return on_spr(box, index, control);
}

static uint64_t old_imc(const struct box *box, unsigned int index, uint64_t control)
{
	/* A channel's event, and the one or two that make it up. */
	static const struct {
		enum generation generation;
		uint16_t word, parts[2];
	} events[] = {
		{ SKX, EVENT(0x04, 0x03), { EVENT(0x05, 0xcf) } },
		{ SKX, EVENT(0x04, 0x0c), { EVENT(0x05, 0xf0) } },
		{ SKX, EVENT(0x10, 0x00), { EVENT(0x10, 0x03) } },
		{ SKX, EVENT(0x20, 0x00), { EVENT(0x20, 0x03) } },
		{ SKX, 0x80, { 0x80, 0x81 } },
		{ SKX, 0x81, { 0x82, 0x83 } },
		{ ICX, EVENT(0x04, 0x0f), { EVENT(0x05, 0xcf) } },
		{ ICX, EVENT(0x04, 0x30), { EVENT(0x05, 0xf0) } },
	};
	uint8_t code = control;

	if (!control)
		return on_spr(box, index, EVENT(0x01, 0x01));
	for (unsigned int i = 0; i < sizeof(events) / sizeof(*events); i++)
		if (events[i].generation == machine.generation && events[i].word == control)
			return on_spr(box, index, events[i].parts[0]) +
			       on_spr(box, index, events[i].parts[1]);
	if (machine.generation == ICX && code >= 0x10)
		return on_spr(box, index, control);
	return fingerprint(control);
}

/* The model's two halves of a channel are the sub-channels. Their own halves share evenly. */
static uint64_t gnr_imc(const struct box *box, unsigned int index, uint64_t control)
{
	unsigned int code = control & 0xff, umask = control >> 8 & 0xff;
	uint64_t halves = 0;

	switch (control >> 16 ? 0 : code) {
	case 0x01:
		return on_spr(box, index, control);
	case 0x05:
	case 0x06:
		return on_spr(box, index,
			      EVENT(0x05, (umask & 0x3f) | (code == 0x05 ? 0x40 : 0x80)));
	case 0x10:
	case 0x22:
		for (int quarter = 0; quarter < 4; quarter++)
			if (umask & 0x10 << quarter)
				halves += on_spr(box, index, EVENT(code & 0x30, 1 << quarter / 2));
		return halves / 2;
	case 0x80 ... 0x87:
		return on_spr(box, index, 0x80 + (code - 0x80) / 2) / 2;
	default:
		return fingerprint(control);
	}
}

static uint64_t gnr_event(const struct box *box, unsigned int index, uint64_t control)
{
	if (!(control & 0xff) || box->kind->type == CHA || box->kind->type == M2M)
		return box_event(box, index);
	if (box->kind->type == IMC)
		return gnr_imc(box, index, control);
	/* Intel lists one event for each kind of port. */
	if (control == (box->kind->type == M2PCIE ? EVENT(0x01, 0x00) :
			box->kind->type == CXLCM  ? EVENT(0x41, 0x10) :
						    EVENT(0x02, 0x20)))
		return box_event(box, index);
	return fingerprint(control);
}

uint64_t dialect_box_event(const struct box *box, unsigned int index)
{
	uint64_t control = box->counters[index].control;

	if (machine.generation == SPR || (box->kind->type == IMC && index == IMC_CLOCK))
		return box_event(box, index);
	if (machine.generation == GNR)
		return gnr_event(box, index, control);
	if (!(control & OLD_ENABLE))
		return 0;
	control &= ~OLD_ENABLE;
	if (box->kind->type == CHA)
		return old_cha(box, index, control);
	if (box->kind->type == IMC)
		return old_imc(box, index, control);
	return control & 0xff ? on_spr(box, index, control) : mesh_cycles(box->socket);
}

uint64_t dialect_core_select(uint64_t select)
{
	static const struct {
		enum generation newest;
		uint32_t mask, from, to;
	} changes[] = {
		{ ICX, 0xff, 0xb7, 0x2a },
		{ ICX, 0xff, 0xbb, 0x2b },
		{ ICX, 0xff, 0xb0, 0x21 },
		{ ICX, 0xff, 0x60, 0x20 },
		{ ICX, 0xff00ffff, EVENT(0xa3, 0x14) | AT_LEAST(20),
		  EVENT(0xa6, 0x21) | AT_LEAST(5) },
		{ SKX, 0xff00ffff, EVENT(0xa6, 0x40), EVENT(0xa6, 0x40) | AT_LEAST(2) },
		{ SKX, 0xff00ffff, EVENT(0x48, 0x02) | AT_LEAST(1), EVENT(0x48, 0x02) },
		{ SKX, 0xffff, EVENT(0x14, 0x01), EVENT(0xb0, 0x09) },
		{ ICX, 0xffff, EVENT(0x14, 0x09), EVENT(0xb0, 0x09) },
		{ SKX, 0xff00ffff, EVENT(0x59, 0x01), EVENT(0xa2, 0x02) },
	};
	static const uint8_t newer_codes[] = { 0x20, 0x21, 0x2a, 0x2b, 0x2d, 0x43, 0x44, 0x47 };

	if (machine.generation >= SPR)
		return select;
	for (unsigned int i = 0; i < sizeof(changes) / sizeof(*changes); i++)
		if (machine.generation <= changes[i].newest &&
		    (select & changes[i].mask) == changes[i].from)
			return (select & ~(uint64_t)changes[i].mask) | changes[i].to;
	/* No modelled event is inverted, so these fall outside the model. */
	for (unsigned int i = 0; i < sizeof(newer_codes); i++)
		if ((uint8_t)select == newer_codes[i])
			return select | INVERT;
	return select;
}

/* On Skylake, a line from memory comes with a snoop that missed. */
uint64_t dialect_offcore(uint64_t filter)
{
	if (machine.generation != SKX)
		return filter;
	return (filter & ~BIT(32)) | (filter & BIT(33)) >> 1;
}
