// SPDX-License-Identifier: GPL-2.0-only
/*
 * A core's L1D and L2, their prefetchers, and the stalls that they cause.
 * The L2 includes the L1D and holds a line's state, so that other cores need only snoop the L2.
 */
#include "caches.h"
#include "counter.h"
#include "latencies.h"
#include "memory.h"
#include "switches.h"

enum {
	L1_BITS = 10,
	L2_WAY_BITS = 2,
	STREAM_BITS = 6,
	PAGE_LINES = 64,
	NO_CPU = -1
};
enum {
	L2_DISTANCE = 12,
	LLC_TAIL = 8
}; /* in lines */

enum {
	L1_HIT_CYCLES = 5,
	L2_HIT_CYCLES = 16,
	CONTESTED_HOLD_CYCLES = 16, /* for which a core keeps a line that another wants */
	RECENT_CYCLES = 1000
};

/* The core from which a modified line came, and that core's cycle at its last store to it. */
struct rival {
	uint64_t stored_at; /* 0 if there is none */
	int cpu;
};

/* Other cores' threads read these, and clear line and dirty. */
struct l2_slot {
	uint64_t line;
	uint64_t ready; /* the cycle at which the data arrives */
	uint64_t stored_at;
	struct rival rival;
	bool dirty;
};

struct l1_slot {
	uint64_t tag, line, ready;
	uint64_t written; /* a bit for each byte that the core has stored to */
	struct l2_slot *below;
	bool prefetched;
};

struct stream {
	uint64_t last, ahead;
};

static struct core {
	uint64_t space; /* keeps the processes' virtual lines apart */
	uint64_t streaming_line;
	uint64_t switched_at; /* the cycle of the last task switch */
	struct l1_slot l1[1 << L1_BITS];
	struct l2_slot l2[1 << L2_BITS];
	struct stream streams[1 << STREAM_BITS];
} cores[MAX_CPUS];

static struct l1_slot *l1_slot(int cpu, uint64_t tag)
{
	return &cores[cpu].l1[scatter(tag) >> (64 - L1_BITS)];
}

static bool holds(const struct l2_slot *slot, uint64_t line)
{
	return __atomic_load_n(&slot->line, __ATOMIC_RELAXED) == line;
}

/*
 * The slot that holds a line, or else the one that it would replace. With only one way, two lines
 * of a loop could evict each other at every pass, and load two CHAs as no real core would.
 */
static struct l2_slot *l2_slot(int cpu, uint64_t line)
{
	uint64_t set = scatter(line) >> (64 - L2_BITS + L2_WAY_BITS);
	struct l2_slot *ways = &cores[cpu].l2[set << L2_WAY_BITS], *oldest = ways, *empty = NULL;

	for (struct l2_slot *way = ways; way < ways + (1 << L2_WAY_BITS); way++) {
		if (holds(way, line))
			return way;
		if (holds(way, 0))
			empty = way;
		if (way->ready < oldest->ready)
			oldest = way;
	}
	return empty ?: oldest;
}

static void served(int cpu, enum request request, enum place place)
{
	traffic[cpu].tally.served[request][place].count++;
}

static void stall(int cpu, enum stall cause, uint64_t cycles)
{
	traffic[cpu].tally.stalls[cause] += cycles;
	traffic[cpu].stalled += cycles;
}

static uint64_t cycles_until(int cpu, const struct l1_slot *slot)
{
	uint64_t now = user_cycles(cpu);

	return slot->ready > now ? slot->ready - now : 0;
}

/*
 * Takes a line from the other cores, or only their right to write it. The caller has already
 * claimed it, so of two cores that race, at least one sees the other.
 */
static struct rival snoop(int cpu, uint64_t line, bool exclusive)
{
	struct rival owner = { 0 };

	__atomic_thread_fence(__ATOMIC_SEQ_CST);
	for (int other = 0; other < machine_cpus(); other++) {
		struct l2_slot *slot = l2_slot(other, line);

		if (other == cpu || !holds(slot, line))
			continue;
		if (__atomic_exchange_n(&slot->dirty, false, __ATOMIC_RELAXED))
			owner = (struct rival){ slot->stored_at, other };
		if (exclusive)
			__atomic_store_n(&slot->line, 0, __ATOMIC_RELAXED);
	}
	return owner;
}

/*
 * The host seldom runs two cores at once. One that it stopped just after a store would on
 * silicon have gone on storing, so until it moves again it is taken to win the line back.
 */
static bool lost_to_rival(int cpu, const struct l2_slot *slot)
{
	const struct rival *rival = &slot->rival;

	return rival->stored_at && rival->stored_at > cores[rival->cpu].switched_at &&
	       user_cycles(cpu) >= slot->ready + CONTESTED_HOLD_CYCLES &&
	       user_cycles(rival->cpu) - rival->stored_at < RECENT_CYCLES;
}

static struct service l2_fetch(int cpu, enum request request, uint64_t line)
{
	struct l2_slot *slot = l2_slot(cpu, line), before = *slot;
	struct rival owner;
	struct reply reply;

	if (before.line == line && !lost_to_rival(cpu, slot)) {
		served(cpu, request >= ITOM ? RFO : request, L2);
		return (struct service){ .place = L2 };
	}
	/* One write-back in 16 is of the kind that keeps a copy, so that both opcodes occur. */
	if (before.dirty && before.line && before.line != line)
		memory_request(cpu, before.line % 16 ? WRITEBACK : WRITEBACK_KEEP, before.line);
	*slot = (struct l2_slot){ .line = line };
	owner = snoop(cpu, line, request == RFO || request >= ITOM);
	if (!owner.stored_at && before.line == line)
		owner = before.rival;
	reply = owner.stored_at ? memory_forward(cpu, request, line, owner.cpu) :
				  memory_request(cpu, request, line);
	slot->rival = owner;
	slot->ready = user_cycles(cpu) + ticks(reply.ns, CORE_MHZ);
	return (struct service){ .place = reply.place, .hitm = owner.stored_at };
}

/* Runs ahead of a rising stream within its page, whose last lines go to the LLC first. */
static void l2_prefetch(int cpu, uint64_t line, bool store)
{
	struct stream *stream =
		&cores[cpu].streams[scatter(line / PAGE_LINES) >> (64 - STREAM_BITS)];
	uint64_t end = line | (PAGE_LINES - 1);
	bool rising = line == stream->last + 1 && line % PAGE_LINES;

	stream->last = line;
	if (!rising || stream->ahead < line)
		stream->ahead = line;
	if (!rising)
		return;
	while (stream->ahead < end && stream->ahead < line + L2_DISTANCE)
		l2_fetch(cpu, store ? L2_PREFETCH_RFO : L2_PREFETCH, ++stream->ahead);
	if (line % PAGE_LINES == PAGE_LINES / 2)
		for (int i = 0; i < LLC_TAIL; i++)
			memory_request(cpu, store ? LLC_PREFETCH_RFO : LLC_PREFETCH, end - i);
}

static struct service l1_fill(int cpu, enum request request, uint64_t tag, uint64_t line)
{
	struct service service = l2_fetch(cpu, request, line);
	struct l2_slot *below = l2_slot(cpu, line);

	*l1_slot(cpu, tag) = (struct l1_slot){
		.tag = tag,
		.line = line,
		.ready = below->ready,
		.below = below,
		.prefetched = request == L1_PREFETCH,
	};
	if (request < ITOM)
		l2_prefetch(cpu, line, request == RFO);
	return service;
}

static void l1_prefetch_next(int cpu, uint64_t tag, uint64_t line)
{
	if ((line + 1) % PAGE_LINES && l1_slot(cpu, tag + 1)->tag != tag + 1)
		l1_fill(cpu, L1_PREFETCH, tag + 1, line + 1);
}

static void store_to(int cpu, const struct l1_slot *slot)
{
	slot->below->stored_at = user_cycles(cpu);
	if (slot->below->dirty)
		return;
	slot->below->dirty = true;
	snoop(cpu, slot->line, true);
}

static bool was_filled(int cpu, uint64_t tag)
{
	const struct l1_slot *slot = l1_slot(cpu, tag);

	return slot->tag == tag && slot->written == UINT64_MAX;
}

/* A core that has just written all of one line expects to write all of the next, and reads none. */
static enum request store_request(int cpu, enum access access, uint64_t tag)
{
	if (!switches.itom || !(was_filled(cpu, tag - 1) || was_filled(cpu, tag + 1)))
		return RFO;
	if (access == ACCESS_STRING_STORE)
		return ITOM;
	return machine.generation == SKX ? RFO : SPEC_ITOM;
}

void caches_stored(int cpu, uint64_t virtual_address, unsigned int size)
{
	uint64_t tag = cores[cpu].space | virtual_address / 64;

	l1_slot(cpu, tag)->written |= ((1ULL << size) - 1) << virtual_address % 64;
}

void caches_flush(int cpu, uint64_t line)
{
	memory_flush(cpu, line, snoop(NO_CPU, line, true).stored_at);
}

bool caches_try_l1(int cpu, enum access access, uint64_t virtual_line, struct service *service)
{
	uint64_t tag = cores[cpu].space | virtual_line, wait;
	struct l1_slot *slot = l1_slot(cpu, tag);

	if (access == ACCESS_STREAM ?
		    cores[cpu].streaming_line != tag :
		    slot->tag != tag || !slot->below || !holds(slot->below, slot->line) ||
			    lost_to_rival(cpu, slot->below))
		return false;
	if (access != ACCESS_LOAD) {
		*service = (struct service){ L1D, L1_HIT_CYCLES, false };
		served(cpu, RFO, L1D);
		if (access != ACCESS_STREAM)
			store_to(cpu, slot);
		return true;
	}
	wait = cycles_until(cpu, slot);
	*service = (struct service){ wait ? LFB : L1D, L1_HIT_CYCLES + wait, false };
	served(cpu, LOAD, service->place);
	if (slot->prefetched) {
		slot->prefetched = false;
		stall(cpu, ON_L1_PREFETCH, wait);
		l1_prefetch_next(cpu, tag, slot->line);
	}
	return true;
}

struct service caches_miss_l1(int cpu, enum access access, uint64_t virtual_line, uint64_t line)
{
	uint64_t tag = cores[cpu].space | virtual_line, wait;
	struct l1_slot *slot = l1_slot(cpu, tag);
	struct service service;

	if (access == ACCESS_STREAM) {
		cores[cpu].streaming_line = tag;
		return (struct service){ .place =
						 memory_request(cpu, STREAMING_STORE, line).place };
	}
	service = l1_fill(cpu, access == ACCESS_LOAD ? LOAD : store_request(cpu, access, tag), tag,
			  line);
	wait = cycles_until(cpu, slot);
	service.cycles = wait + (service.place == L2 ? L2_HIT_CYCLES : 0);
	if (access != ACCESS_LOAD) {
		stall(cpu, ON_STORES,
		      service.place == L2 || service.hitm ? wait : wait / STORES_IN_FLIGHT);
		store_to(cpu, slot);
		return service;
	}
	latencies_add(cpu, &service);
	if (service.place == L2) {
		stall(cpu, ON_L2, L2_CYCLES);
		stall(cpu, ON_L2_PREFETCH, wait);
	} else {
		stall(cpu, service.place == LLC ? ON_LLC : ON_MEMORY,
		      service.hitm ? wait : wait / LOADS_IN_FLIGHT);
	}
	if (l1_slot(cpu, tag - 1)->tag == tag - 1)
		l1_prefetch_next(cpu, tag, line);
	return service;
}

void caches_switch(int cpu, uint32_t pid)
{
	cores[cpu].space = (uint64_t)pid << 41;
	cores[cpu].switched_at = user_cycles(cpu);
}
