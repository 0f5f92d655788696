/* SPDX-License-Identifier: GPL-2.0 */
/* The worker that closes core spans, and sends the ring's snapshots to the subscriber. */
#ifndef PF_DELIVERY_H
#define PF_DELIVERY_H

#include <linux/workqueue.h>

#include "datagram.h"

struct pf_delivery {
	const struct pf_plan *plan;
	struct pf_ring *ring;
	struct pf_cores *cores;
	struct workqueue_struct *queue;
	struct delayed_work work;

	/* Guards all below. The worker holds it throughout, outside the CPU hotplug lock. */
	struct mutex lock;
	struct sock *subscriber;
	struct pf_writer writer;	/* its snapshot is NULL between snapshots */
	struct sk_buff *unsent;		/* found the subscriber's queue full */
	unsigned long retry_jiffies;
	u64 seen_head;
	struct pf_snapshot *core_span_carrier;	/* NULL when no closed span waits */
};

int pf_delivery_init(struct pf_delivery *delivery, const struct pf_plan *plan,
		     struct pf_ring *ring, struct pf_cores *cores);
void pf_delivery_uninit(struct pf_delivery *delivery);
void pf_delivery_subscribe(struct pf_delivery *delivery, struct sock *subscriber);
/* May be called in interrupt context. */
void pf_delivery_wake(struct pf_delivery *delivery);

#endif
