// SPDX-License-Identifier: GPL-2.0-only
/* Adaptive records (format 4), with Sapphire Rapids' data sources and latency field. */
#include <stddef.h>

#include "counter.h"
#include "pebs.h"
#include "switches.h"

enum {
	GROUP_MEMORY = 1,
	GROUP_REGISTERS = 2,
	GROUP_VECTORS = 4
};
enum {
	REGISTERS = 16,
	VECTOR_WORDS = 32,
	RECORD_WORDS_MAX = 4 + 4 + 2 + REGISTERS + VECTOR_WORDS,
	USUAL_FLAGS = 0x202
};

struct debug_store {
	uint64_t branch_trace[4];
	uint64_t base, index, maximum, threshold;
	uint64_t resets[12];
};

static uint64_t data_source(const struct retired *retired)
{
	enum {
		LOCAL_HITM = 0x7,
		REMOTE_HITM = 0xd,
		LOCKED = 1 << 5
	};
	/* The core has no code for CXL. It borrows Optane's, or calls it RAM. */
	static const uint8_t codes[PLACES + 1] = {
		[L1D] = 0x1,	     [LFB] = 0x2,	 [L2] = 0x3,	     [LLC] = 0x4,
		[SNC_LLC] = 0x4,     [REMOTE_LLC] = 0xc, [DRAM] = 0xa,	     [SNC_DRAM] = 0xa,
		[REMOTE_DRAM] = 0xb, [CXL] = 0x8,	 [REMOTE_CXL] = 0x9,
	};
	static const enum sight sights[] = {
		[LABEL_RAM] = AS_DRAM, [LABEL_PMEM] = AS_CXL, [LABEL_UNKNOWN] = AS_NOTHING
	};
	const struct service *service = &retired->service;
	unsigned int code = codes[seen_as(sights[switches.label], service->place)];
	unsigned int hitm = service->place == REMOTE_LLC ? REMOTE_HITM : LOCAL_HITM;

	if (!retired->address)
		return 0;
	return (service->hitm ? hitm : code) | (retired->locked ? LOCKED : 0);
}

/*
 * Linux finds no physical address for some real samples. Most of those are otherwise sound; a few
 * have an address of the kernel's and a weight under the threshold.
 */
static struct retired spoil(struct retired retired)
{
	enum {
		UNMAPPED_PAGE = 0x1000,
		STRAY_ONE_IN = 16,
		STRAY_CYCLES = 5
	};
	static __thread uint64_t records;

	if (!retired.address || retired.store || spread(++records, 100) >= switches.addressless)
		return retired;
	retired.address = UNMAPPED_PAGE + retired.address % 4096;
	if (!spread(~records, STRAY_ONE_IN)) {
		retired.address |= 0xfffffe1300000000;
		retired.service = (struct service){ L1D, STRAY_CYCLES, false };
	}
	return retired;
}

/* Gives the record's size in bytes. */
static size_t compose(uint64_t *record, const struct pebs_request *request,
		      const struct retired *retired)
{
	uint64_t groups = request->groups & (GROUP_MEMORY | GROUP_REGISTERS | GROUP_VECTORS);
	uint64_t *word = record + 1, cycles = retired->service.cycles;
	size_t size;

	*word++ = retired->ip;
	*word++ = 1ULL << request->bit;
	*word++ = guest_tsc();
	if (groups & GROUP_MEMORY) {
		*word++ = retired->address;
		*word++ = data_source(retired);
		*word++ = cycles << 32 | cycles; /* of the cache, and of the whole instruction */
		word++;
	}
	if (groups & GROUP_REGISTERS) {
		*word++ = USUAL_FLAGS;
		*word++ = retired->ip;
		for (unsigned int i = 0; i < REGISTERS; i++)
			*word++ = guest_register(i);
	}
	if (groups & GROUP_VECTORS)
		word += VECTOR_WORDS;
	size = (size_t)(word - record) * sizeof(*word);
	record[0] = (uint64_t)size << 48 | groups;
	return size;
}

bool pebs_record(const struct pebs_request *request, const struct retired *retired,
		 uint64_t *counter)
{
	uint64_t record[RECORD_WORDS_MAX] = { 0 };
	struct retired recorded = spoil(*retired);
	size_t size = compose(record, request, &recorded);
	struct debug_store store;

	if (!guest_memory(request->area, &store, sizeof(store), false))
		return false;
	*counter = store.resets[request->reset_slot] & COUNTER_MASK;
	if (store.index + size <= store.maximum && guest_memory(store.index, record, size, true)) {
		store.index += size;
		guest_memory(request->area + offsetof(struct debug_store, index), &store.index,
			     sizeof(store.index), true);
	}
	return store.index >= store.threshold;
}
