/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Snapshots on their way from the timers to the subscriber. There is one
 * producer and one consumer, so the ring needs no lock of its own.
 */
#ifndef PF_RING_H
#define PF_RING_H

#include <linux/types.h>
#include <asm/barrier.h>
#include <uapi/pathfinder.h>

struct pf_snapshot {
	u64 number;
	struct pf_span span;
	struct pf_cost cost;
	bool ends_core_span;
	bool final;
	bool any_fault;
	u64 words[];	/* then a byte for each planned box: its enum pf_fault_reason */
};

/*
 * Positions only grow. The slots from tail up to released wait to be sent. Those from there up to
 * head are closed, but may still gain faults. The slot at head is open.
 */
struct pf_ring {
	void *slots;
	size_t slot_size;
	unsigned int slot_count;
	unsigned int word_count;
	u64 head;	/* written by the producer */
	u64 released;	/* likewise */
	u64 tail;	/* written by the consumer */
};

int pf_ring_init(struct pf_ring *ring, unsigned int words, unsigned int boxes, u64 period_ns);
void pf_ring_uninit(struct pf_ring *ring);
bool pf_ring_push(struct pf_ring *ring, bool last);
void pf_ring_pop(struct pf_ring *ring);
bool pf_ring_copy_newest(const struct pf_ring *ring, struct pf_snapshot *copy);

static inline struct pf_snapshot *pf_ring_at(const struct pf_ring *ring, u64 position)
{
	return ring->slots + position % ring->slot_count * ring->slot_size;
}

static inline u64 pf_ring_head(const struct pf_ring *ring)
{
	/* Pairs with pf_ring_push(): the slots below head are closed. */
	return smp_load_acquire(&ring->head);
}

static inline void pf_ring_release(struct pf_ring *ring, u64 position)
{
	/* Pairs with pf_ring_released(). */
	smp_store_release(&ring->released, position);
}

static inline u64 pf_ring_released(const struct pf_ring *ring)
{
	/* Pairs with pf_ring_release(): the slots below it are complete. */
	return smp_load_acquire(&ring->released);
}

static inline size_t pf_ring_bytes(const struct pf_ring *ring)
{
	return ring->slot_count * ring->slot_size;
}

static inline u8 *pf_snapshot_faults(const struct pf_ring *ring, struct pf_snapshot *snapshot)
{
	return (u8 *)&snapshot->words[ring->word_count];
}

#endif
