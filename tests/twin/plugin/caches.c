// SPDX-License-Identifier: GPL-2.0-only
/* A core's L1D and L2, their prefetchers, and the stalls that they cause. All direct-mapped. */
#include "caches.h"
#include "counter.h"
#include "memory.h"

enum {
	L1_BITS = 10,
	STREAM_BITS = 6,
	PAGE_LINES = 64
};
enum {
	L2_DISTANCE = 12,
	LLC_TAIL = 8
}; /* in lines */

struct slot {
	uint64_t tag, line;
	uint64_t ready; /* the cycle at which the data arrives */
	bool dirty, prefetched;
};

struct stream {
	uint64_t last, ahead;
};

static struct core {
	uint64_t space; /* keeps the processes' virtual lines apart */
	uint64_t streaming_line;
	struct slot l1[1 << L1_BITS], l2[1 << L2_BITS];
	struct stream streams[1 << STREAM_BITS];
} cores[MAX_CPUS];

static struct slot *l1_slot(int cpu, uint64_t tag)
{
	return &cores[cpu].l1[scatter(tag) >> (64 - L1_BITS)];
}

static struct slot *l2_slot(int cpu, uint64_t line)
{
	return &cores[cpu].l2[scatter(line) >> (64 - L2_BITS)];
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

static uint64_t cycles_until(int cpu, const struct slot *slot)
{
	uint64_t now = user_cycles(cpu);

	return slot->ready > now ? slot->ready - now : 0;
}

static enum place l2_fetch(int cpu, enum request request, uint64_t line)
{
	struct slot *slot = l2_slot(cpu, line);
	struct reply reply;

	if (slot->line == line) {
		served(cpu, request, L2);
		return L2;
	}
	/* One write-back in 16 is of the kind that keeps a copy, so that both opcodes occur. */
	if (slot->dirty)
		memory_request(cpu, slot->line % 16 ? WRITEBACK : WRITEBACK_KEEP, slot->line);
	reply = memory_request(cpu, request, line);
	*slot = (struct slot){ .line = line,
			       .ready = user_cycles(cpu) + ticks(reply.ns, CORE_MHZ) };
	return reply.place;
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

static enum place l1_fill(int cpu, enum request request, uint64_t tag, uint64_t line)
{
	enum place place = l2_fetch(cpu, request, line);

	*l1_slot(cpu, tag) = (struct slot){
		.tag = tag,
		.line = line,
		.ready = l2_slot(cpu, line)->ready,
		.prefetched = request == L1_PREFETCH,
	};
	l2_prefetch(cpu, line, request == RFO);
	return place;
}

static void l1_prefetch_next(int cpu, uint64_t tag, uint64_t line)
{
	if ((line + 1) % PAGE_LINES && l1_slot(cpu, tag + 1)->tag != tag + 1)
		l1_fill(cpu, L1_PREFETCH, tag + 1, line + 1);
}

static void make_dirty(int cpu, struct slot *slot)
{
	struct slot *below = l2_slot(cpu, slot->line);

	slot->dirty = true;
	if (below->line == slot->line)
		below->dirty = true;
}

bool caches_try_l1(int cpu, enum access access, uint64_t virtual_line)
{
	uint64_t tag = cores[cpu].space | virtual_line, wait;
	struct slot *slot = l1_slot(cpu, tag);

	if (access == ACCESS_STREAM ? cores[cpu].streaming_line != tag : slot->tag != tag)
		return false;
	if (access != ACCESS_LOAD) {
		served(cpu, RFO, L1D);
		if (access == ACCESS_STORE && !slot->dirty)
			make_dirty(cpu, slot);
		return true;
	}
	wait = cycles_until(cpu, slot);
	served(cpu, LOAD, wait ? LFB : L1D);
	if (slot->prefetched) {
		slot->prefetched = false;
		stall(cpu, ON_L1_PREFETCH, wait);
		l1_prefetch_next(cpu, tag, slot->line);
	}
	return true;
}

void caches_miss_l1(int cpu, enum access access, uint64_t virtual_line, uint64_t line)
{
	uint64_t tag = cores[cpu].space | virtual_line, wait;
	struct slot *slot = l1_slot(cpu, tag);
	enum place place;

	if (access == ACCESS_STREAM) {
		cores[cpu].streaming_line = tag;
		memory_request(cpu, STREAMING_STORE, line);
		return;
	}
	place = l1_fill(cpu, access == ACCESS_STORE ? RFO : LOAD, tag, line);
	wait = cycles_until(cpu, slot);
	if (access == ACCESS_STORE) {
		make_dirty(cpu, slot);
		stall(cpu, ON_STORES, place == L2 ? wait : wait / STORES_IN_FLIGHT);
		return;
	}
	if (place == L2) {
		stall(cpu, ON_L2, L2_CYCLES);
		stall(cpu, ON_L2_PREFETCH, wait);
	} else {
		stall(cpu, place == LLC ? ON_LLC : ON_MEMORY, wait / LOADS_IN_FLIGHT);
	}
	if (l1_slot(cpu, tag - 1)->tag == tag - 1)
		l1_prefetch_next(cpu, tag, line);
}

void caches_switch(int cpu, uint32_t pid)
{
	cores[cpu].space = (uint64_t)pid << 41;
}
