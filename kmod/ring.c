// SPDX-License-Identifier: GPL-2.0
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <linux/string.h>
#include <linux/time64.h>
#include <linux/vmalloc.h>

#include "ring.h"

/* The ring holds this much time for a subscriber that has stalled, if BUDGET bytes allow. */
#define STALL_NS (8 * NSEC_PER_SEC)
#define BUDGET (2 * SZ_1M)
#define SPARE_SLOTS 8
#define SLOTS_MIN 4

int pf_ring_init(struct pf_ring *ring, unsigned int words, unsigned int boxes, u64 period_ns)
{
	size_t size = ALIGN(sizeof(struct pf_snapshot) + words * sizeof(u64) + boxes, sizeof(u64));
	u64 slots = min_t(u64, STALL_NS / period_ns + SPARE_SLOTS, BUDGET / size);

	*ring = (struct pf_ring) {
		.slot_size = size,
		.slot_count = max_t(u64, slots, SLOTS_MIN),
		.word_count = words,
	};
	ring->slots = vzalloc(pf_ring_bytes(ring));
	return ring->slots ? 0 : -ENOMEM;
}

void pf_ring_uninit(struct pf_ring *ring)
{
	vfree(ring->slots);
}

/* Fails if that would leave no slot to open. The last snapshot needs none, so it always fits. */
bool pf_ring_push(struct pf_ring *ring, bool last)
{
	/* Pairs with pf_ring_pop(): the consumer has finished with the slots below tail. */
	if (!last && ring->head + 1 - smp_load_acquire(&ring->tail) == ring->slot_count)
		return false;
	/* Pairs with pf_ring_head(). */
	smp_store_release(&ring->head, ring->head + 1);
	return true;
}

void pf_ring_pop(struct pf_ring *ring)
{
	/* Pairs with pf_ring_push(). */
	smp_store_release(&ring->tail, ring->tail + 1);
}

/* For debugfs. Fails if there is no snapshot yet, or if its slot was reused during the copy. */
bool pf_ring_copy_newest(const struct pf_ring *ring, struct pf_snapshot *copy)
{
	u64 head = pf_ring_head(ring);

	if (!head)
		return false;
	memcpy(copy, pf_ring_at(ring, head - 1), ring->slot_size);
	/* Finish the copy before reading head again. */
	smp_rmb();
	return pf_ring_head(ring) - head < ring->slot_count - 1;
}
