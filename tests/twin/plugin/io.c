// SPDX-License-Identifier: GPL-2.0-only
#include "io.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

#define BIT(n) (1ULL << (n))

enum {
	SPELLS_MAX = 256,
	MODELLED_BITS = 56, /* of a control word */
	TOR_INSERTS = 0x35,
	TOR_FROM_IO = 0x04
};

enum opcode {
	RFO = 0x100,
	READ_CURRENT = 0x11e,
	ITOM = 0x188,
	ITOM_CACHE_NEAR = 0x1a8
};

/* No two shares are alike, so that one event cannot pass for another. */
static const struct kind {
	const char *name;
	unsigned int opcode;
	double share, hit_ratio;
} kinds[] = {
	{ "read", READ_CURRENT, 0.50, 0.30 },
	{ "full-write", ITOM, 0.32, 0.85 },
	{ "partial-write", ITOM_CACHE_NEAR, 0.12, 0.60 },
	{ "RFO", RFO, 0.06, 0.20 },
};

#define for_each_kind(kind) \
	for (const struct kind *kind = kinds; kind < kinds + sizeof(kinds) / sizeof(*kinds); kind++)

/* A steady rate, from one command until the socket's next. */
struct spell {
	uint64_t start_ns, end_ns;
	int socket, hot_cha;
	double rate, hot_share;
};

static pthread_mutex_t spells_lock = PTHREAD_MUTEX_INITIALIZER;
static struct spell spells[SPELLS_MAX];
static int nr_spells;

void io_command(FILE *out, const char *words)
{
	struct spell spell = { guest_ns(), UINT64_MAX, .socket = -1 };
	double numbers[4] = { 0 };
	int nr = 0;

	for (char *end; nr < 4; words = end, nr++) {
		numbers[nr] = strtod(words, &end);
		if (end == words)
			break;
	}
	if (*words || (nr != 2 && nr != 4) || numbers[0] < 0 || numbers[0] >= SOCKETS ||
	    numbers[1] < 0 || numbers[2] < 0 || numbers[2] >= machine.chas || numbers[3] < 0 ||
	    numbers[3] > 100 || nr_spells == SPELLS_MAX) {
		fprintf(out,
			"usage, up to %d times: twin io SOCKET REQUESTS_PER_SECOND [CHA PERCENT]\n",
			SPELLS_MAX);
		return;
	}
	spell.socket = (int)numbers[0];
	spell.rate = numbers[1];
	spell.hot_cha = (int)numbers[2];
	spell.hot_share = numbers[3] / 100;

	pthread_mutex_lock(&spells_lock);
	for (struct spell *old = spells; old < spells + nr_spells; old++)
		if (old->socket == spell.socket && old->end_ns == UINT64_MAX)
			old->end_ns = spell.start_ns;
	spells[nr_spells++] = spell;
	pthread_mutex_unlock(&spells_lock);
}

static double requests(int socket, int cha, uint64_t from_ns, uint64_t to_ns)
{
	double sum = 0;

	pthread_mutex_lock(&spells_lock);
	for (const struct spell *spell = spells; spell < spells + nr_spells; spell++) {
		uint64_t start = spell->start_ns > from_ns ? spell->start_ns : from_ns;
		uint64_t end = spell->end_ns < to_ns ? spell->end_ns : to_ns;
		double share = (1 - spell->hot_share) / machine.chas +
			       (cha == spell->hot_cha ? spell->hot_share : 0);

		if (spell->socket == socket && end > start)
			sum += spell->rate * share * (double)(end - start) / 1e9;
	}
	pthread_mutex_unlock(&spells_lock);
	return sum;
}

static uint64_t part(double all, const struct kind *kind, bool hits)
{
	return (uint64_t)(all * kind->share * (hits ? kind->hit_ratio : 1 - kind->hit_ratio));
}

/* What a control word lets through. */
struct match {
	bool hits, misses, any_opcode;
	unsigned int opcode;
};

static struct match match_by_mask(uint64_t ext)
{
	enum {
		EVERY_TARGET_AND_HOME = 0x1fc,
		MATCH_OPCODE = 9,
		OPCODE = 11,
		NOT_NEAR = 23
	};

	if ((ext & EVERY_TARGET_AND_HOME) != EVERY_TARGET_AND_HOME || !(ext & BIT(NOT_NEAR)))
		return (struct match){ 0 };
	return (struct match){ ext & BIT(0), ext & BIT(1), !(ext & BIT(MATCH_OPCODE)),
			       ext >> OPCODE & 0x7ff };
}

/* Skylake makes every partial write an RFO. */
static unsigned int opcode_of(const struct kind *kind)
{
	return machine.generation == SKX && kind->opcode == ITOM_CACHE_NEAR ? RFO : kind->opcode;
}

bool io_event(const struct box *cha, uint64_t control, uint64_t *count)
{
	struct match match = match_by_mask(control >> 32);
	double all;

	if ((uint32_t)control != (TOR_INSERTS | TOR_FROM_IO << 8) || control >> MODELLED_BITS)
		return false;
	all = requests(cha->socket, cha->id, 0, guest_ns());
	*count = 0;
	for_each_kind(kind)
		if (match.any_opcode || match.opcode == opcode_of(kind))
			*count += match.hits * part(all, kind, true) +
				  match.misses * part(all, kind, false);
	return true;
}

void io_print_ledger(FILE *out, uint64_t from_ns, uint64_t to_ns)
{
	uint64_t now = guest_ns();

	for (int socket = 0; socket < SOCKETS; socket++)
		for (int cha = 0; cha < (int)machine.chas; cha++) {
			double all = requests(socket, cha, from_ns, to_ns < now ? to_ns : now);

			for_each_kind(kind)
				if (part(all, kind, true) || part(all, kind, false))
					fprintf(out,
						"{\"scope\":\"io\",\"socket\":%d,\"cha\":%d,\"kind\":\"%s\","
						"\"hits\":%" PRIu64 ",\"misses\":%" PRIu64 "}\n",
						socket, cha, kind->name, part(all, kind, true),
						part(all, kind, false));
		}
}
