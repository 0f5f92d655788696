/* SPDX-License-Identifier: GPL-2.0 */
/* Gives one CPU's core groups their turns. */
#ifndef PF_TURNS_H
#define PF_TURNS_H

#include <linux/interrupt.h>
#include <linux/irq_work.h>
#include <linux/timer.h>
#include <linux/workqueue.h>

#include "company.h"
#include "deck.h"

struct pf_core;

/* While its core counts, only that CPU touches this, with interrupts off. */
struct pf_turns {
	struct timer_list timer;	/* takes the steps */
	struct work_struct work;	/* changes the group, as perf's calls for that may sleep */
	struct irq_work waker;		/* restarts a parked timer, or takes an owed step */
	struct tasklet_struct catch_up;	/* restarts a timer that was long overdue */
	bool parked;
	bool owes_step;			/* to the task that a softirq thread displaced */
	s32 last_tgid;			/* of the process that the last step found */
	unsigned int gave_way;		/* in this span; taken from any CPU, by xchg() */
	struct pf_company company;
	struct pf_deck deck;
};

/* Once the core has its events and before it counts. Switches the first group on. */
void pf_turns_init(struct pf_core *core);

/* Once the core has stopped counting, and before it loses its events. May sleep. */
void pf_turns_cancel(struct pf_core *core);

/* On the core's CPU, with interrupts off, once it counts. */
void pf_turns_start(struct pf_core *core);

/* At a context switch. A timer cannot be set under the runqueue's lock. */
static inline void pf_turns_wake(struct pf_turns *turns)
{
	if (unlikely(turns->parked | turns->owes_step))
		irq_work_queue(&turns->waker);
}

#endif
