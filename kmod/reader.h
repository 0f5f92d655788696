/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A reader is the timer that sweeps one socket's boxes. Between init and
 * uninit, the functions here need the CPU hotplug lock.
 */
#ifndef PF_READER_H
#define PF_READER_H

#include <linux/completion.h>
#include <linux/hrtimer.h>

#include "delivery.h"
#include "rotor.h"
#include "timeline.h"

struct pf_reader {
	struct pf_timeline *timeline;
	struct pf_delivery *delivery;
	unsigned int socket;
	unsigned int first_box;		/* in the plan */
	unsigned int rotor_count;
	struct pf_share share;		/* guarded by the timeline's lock */
	struct hrtimer timer;
	int cpu;			/* changes only while the timer is cancelled */

	/* Work for cpu outside its ticks, such as claiming the boxes. */
	struct hrtimer errand_timer;
	void (*errand)(struct pf_reader *reader);
	struct completion errand_done;

	/* Only cpu touches these, in the softirq of one of the two timers. */
	struct pf_rotor *rotors;
	u64 *words;
	u64 *echoes;
	u64 due_ns;			/* of the next tick, from the session's start */
	u64 checked_ns;			/* when the last tick that checked was due */
	bool checked;			/* the last sweep checked every control */
	struct pf_sweep sweep;
	bool was_frozen;		/* at the last tick */
	u64 thaw_ns;			/* when to try to end that freeze */
};

struct pf_readers {
	struct pf_reader *each;
	unsigned int count;
	/* From PLACE_READERS. They change under pf_session_lock and the CPU hotplug lock. */
	struct cpumask wanted;
	struct cpumask spared;
};

int pf_readers_init(struct pf_readers *readers, struct pf_timeline *timeline,
		    struct pf_delivery *delivery);
void pf_readers_uninit(struct pf_readers *readers);
int pf_readers_check_free(struct pf_readers *readers, struct netlink_ext_ack *extack);
void pf_readers_choose(struct pf_readers *readers);
void pf_readers_start(struct pf_readers *readers);
void pf_readers_move(struct pf_readers *readers, int leaving_cpu);
u64 pf_readers_catch_up(struct pf_readers *readers);
u64 pf_readers_stop(struct pf_readers *readers);

#endif
