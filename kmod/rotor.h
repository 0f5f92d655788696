/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A rotor runs one box through its rotation. Except for init and uninit, all
 * of this runs with interrupts off on the CPU that reads the box's socket.
 * Functions that take a sweep may let interrupts in, so the caller must be in
 * a softirq and hold no lock.
 */
#ifndef PF_ROTOR_H
#define PF_ROTOR_H

#include "plan.h"
#include "stopwatch.h"

struct pf_counter {
	u64 control;	/* what we wrote; 0 if the counter is not ours */
	u64 echo;	/* how that reads back */
	u64 count;	/* at the last visit */
	u64 delta;	/* what the last visit added, if the box rotates */
};

struct pf_rotor {
	const struct pf_box *box;
	const struct pf_rotation *rotation;
	u64 *words;		/* this box's share of the snapshot to come */
	u64 *echoes;		/* [groups][width]; PF_UNREADABLE until first seen */
	u64 count_mask;
	u64 visited_ns;
	u64 filter;		/* what we wrote; 0 if the filter registers are not ours */
	unsigned int group;
	bool steady;		/* a full MSR box with one group, which is quicker to read */
	enum pf_fault_reason absence;	/* why the box is not ours now, if it is not */
	enum pf_fault_reason fault;	/* the first since the words were last taken */
	enum pf_fault_reason late_fault;	/* spoils all counts since the last check, too */
	u64 products[PF_COUNTERS_MAX / 2];	/* of each pair's last deltas, in fixed point */
	struct pf_counter counters[PF_COUNTERS_MAX];
};

/* A visit that takes longer than this has lost its CPU to firmware or a hypervisor. */
#define PF_STALL_NS (250 * NSEC_PER_USEC)

/* The most register accesses that are made without letting interrupts in. */
#define PF_STRETCH_ACCESSES 256

/*
 * Of the boxes with one group, the pairs of counters that have risen and fallen most in a sweep.
 * A change is the product before, divided by the new one, in fixed point.
 */
struct pf_suspects {
	u64 least_change;
	u64 spread;		/* from that to the greatest change */
	struct pf_suspect {
		struct pf_rotor *rotor;	/* NULL if no count has changed much */
		unsigned int pair;
	} fallen, risen;
};

/* One pass over a socket's rotors, in stretches with interrupts off. */
struct pf_sweep {
	struct pf_stopwatch stopwatch;
	u64 now_ns;		/* each visit moves it on */
	u64 stall_ns;		/* in place of PF_STALL_NS, for a box that rotates */
	u64 stretch_ns;		/* when the present stretch began */
	struct pf_cost cost;	/* since it was last handed to the timeline */
	bool any_fault;
	struct pf_suspects suspects;
};

void pf_rotor_init(struct pf_rotor *rotor, const struct pf_planned_box *planned, u64 *words,
		   u64 *echoes);
void pf_rotor_uninit(const struct pf_rotor *rotor);
int pf_rotor_find_busy(const struct pf_rotor *rotor, u64 *control);
void pf_rotor_claim(struct pf_rotor *rotor, struct pf_sweep *sweep, bool force);
void pf_rotor_release(struct pf_rotor *rotor, enum pf_fault_reason reason);
void pf_rotor_mark(struct pf_rotor *rotor, struct pf_sweep *sweep, enum pf_fault_reason reason);
bool pf_rotor_has_counted(const struct pf_rotor *rotor);
bool pf_rotor_clock_runs(struct pf_rotor *rotor, struct pf_sweep *sweep);
void pf_rotors_sweep(struct pf_rotor *rotors, unsigned int count, struct pf_sweep *sweep);
void pf_rotors_check(struct pf_rotor *rotors, unsigned int count, struct pf_sweep *sweep);
void pf_rotors_check_suspects(struct pf_rotor *rotors, unsigned int count, struct pf_sweep *sweep);
void pf_sweep_pause(struct pf_sweep *sweep);

static inline u64 pf_sweep_begin(struct pf_sweep *sweep)
{
	sweep->now_ns = pf_stopwatch_start(&sweep->stopwatch, sweep->now_ns);
	sweep->stretch_ns = sweep->now_ns;
	return sweep->now_ns;
}

static inline void pf_sweep_end_stretch(struct pf_sweep *sweep)
{
	u64 took = sweep->now_ns - sweep->stretch_ns;

	sweep->cost.busy_ns += took;
	sweep->cost.longest_ns = max(sweep->cost.longest_ns, took);
	sweep->stretch_ns = sweep->now_ns;
}

static inline u64 pf_count_delta(u64 before, u64 after, u64 mask)
{
	return (after - before) & mask;
}

#endif
