// SPDX-License-Identifier: GPL-2.0
#include <net/sock.h>

#include "delivery.h"

#define RETRY_MAX_JIFFIES (HZ / 10)

static void close_core_span(struct pf_delivery *delivery, struct pf_snapshot *carrier)
{
	if (delivery->plan->core_event_count && !delivery->core_span_carrier &&
	    pf_cores_close_span(delivery->cores, carrier->final))
		delivery->core_span_carrier = carrier;
}

/* Closes one core span for all that are due. None closes while the last still waits to be sent. */
static void close_due_core_span(struct pf_delivery *delivery, u64 head)
{
	u64 position;

	for (position = head; position > delivery->seen_head; position--) {
		struct pf_snapshot *snapshot = pf_ring_at(delivery->ring, position - 1);

		if (snapshot->ends_core_span) {
			close_core_span(delivery, snapshot);
			break;
		}
	}
	delivery->seen_head = head;
}

static void begin_snapshot(struct pf_delivery *delivery)
{
	struct pf_snapshot *snapshot = pf_ring_at(delivery->ring, delivery->ring->tail);

	if (snapshot->final)
		close_core_span(delivery, snapshot);
	delivery->writer = (struct pf_writer) {
		.plan = delivery->plan,
		.ring = delivery->ring,
		.snapshot = snapshot,
		.cores = snapshot == delivery->core_span_carrier ? delivery->cores : NULL,
	};
}

static void end_snapshot(struct pf_delivery *delivery)
{
	if (delivery->writer.cores) {
		pf_cores_clear_span(delivery->cores);
		delivery->core_span_carrier = NULL;
	}
	delivery->writer.snapshot = NULL;
	pf_ring_pop(delivery->ring);
}

static struct sk_buff *next_datagram(struct pf_delivery *delivery, u64 end)
{
	struct pf_ring *ring = delivery->ring;
	bool with_cores = delivery->core_span_carrier || pf_ring_at(ring, end - 1)->final;
	struct sk_buff *datagram = pf_datagram_new(delivery->plan, end - ring->tail, with_cores);

	while (datagram && ring->tail < end) {
		if (!delivery->writer.snapshot)
			begin_snapshot(delivery);
		if (!pf_datagram_append(datagram, &delivery->writer))
			break;
		end_snapshot(delivery);
	}
	return datagram;
}

/*
 * Queues on the very socket that subscribed. Sending by port number could reach
 * whoever binds that port next, and would raise ENOBUFS on a full socket.
 */
static bool send_all(struct pf_delivery *delivery, u64 end)
{
	while (delivery->unsent || delivery->ring->tail < end) {
		if (!delivery->unsent)
			delivery->unsent = next_datagram(delivery, end);
		if (!delivery->unsent || sock_queue_rcv_skb(delivery->subscriber, delivery->unsent))
			return false;
		delivery->unsent = NULL;
		delivery->retry_jiffies = 0;
		cond_resched();
	}
	return true;
}

static void deliver(struct work_struct *work)
{
	struct pf_delivery *delivery = container_of(work, struct pf_delivery, work.work);
	u64 released = pf_ring_released(delivery->ring);

	mutex_lock(&delivery->lock);
	close_due_core_span(delivery, pf_ring_head(delivery->ring));
	if (delivery->subscriber && !sock_flag(delivery->subscriber, SOCK_DEAD) &&
	    !send_all(delivery, released)) {
		delivery->retry_jiffies = clamp_val(2 * delivery->retry_jiffies, 1,
						    RETRY_MAX_JIFFIES);
		queue_delayed_work(delivery->queue, &delivery->work, delivery->retry_jiffies);
	}
	mutex_unlock(&delivery->lock);
}

void pf_delivery_wake(struct pf_delivery *delivery)
{
	mod_delayed_work(delivery->queue, &delivery->work, 0);
}

void pf_delivery_subscribe(struct pf_delivery *delivery, struct sock *subscriber)
{
	sock_hold(subscriber);
	mutex_lock(&delivery->lock);
	swap(delivery->subscriber, subscriber);
	mutex_unlock(&delivery->lock);
	if (subscriber)
		sock_put(subscriber);
	pf_delivery_wake(delivery);
}

int pf_delivery_init(struct pf_delivery *delivery, const struct pf_plan *plan,
		     struct pf_ring *ring, struct pf_cores *cores)
{
	*delivery = (struct pf_delivery) { .plan = plan, .ring = ring, .cores = cores };
	mutex_init(&delivery->lock);
	INIT_DELAYED_WORK(&delivery->work, deliver);
	/* A high priority closes core spans on time, even when every CPU is busy. */
	delivery->queue = alloc_workqueue(KBUILD_MODNAME, WQ_UNBOUND | WQ_HIGHPRI, 1);
	return delivery->queue ? 0 : -ENOMEM;
}

/* The timers must have stopped. */
void pf_delivery_uninit(struct pf_delivery *delivery)
{
	cancel_delayed_work_sync(&delivery->work);
	destroy_workqueue(delivery->queue);
	kfree_skb(delivery->unsent);
	if (delivery->subscriber)
		sock_put(delivery->subscriber);
	mutex_destroy(&delivery->lock);
}
